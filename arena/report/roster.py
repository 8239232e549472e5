"""Submitted bots as data, and why one of them is on no board."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.report.boards import Rated, Row
from arena.report.findings import summary
from arena.roster.names import name_key
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import Listing
from arena.tournament.submission import findings_of


def listing_json(home: Home, listing: Listing) -> dict[str, Any]:
    current = listing.current()
    return {
        "name": listing.name,
        "author": listing.author,
        "version": current.version if current else None,
        "versions": listing.versions,
        "status": listing.status,
        "reason": last_failure(home, listing),
    }


def last_failure(home: Home, listing: Listing) -> str | None:
    """Why its latest submission failed, if it did."""
    last = listing.submissions[-1]
    findings = findings_of(home, last) if last.status == "failed" else None
    return summary(findings) if findings else None


def why_absent(home: Home, listing: Listing) -> str:
    if listing.is_retired:
        return "it is retired"
    if current := listing.current():
        when = current.submitted_at[:16].replace("T", " ")
        return f"it was submitted at {when} UTC, and was late or not entered"
    failure = last_failure(home, listing)
    return f"it failed its check: {failure}" if failure else "its check has not ended"


def absentees(home: Home, boards: Sequence[Rated]) -> list[Listing]:
    """The submitted bots that are no entrants."""
    entrants = {name_key(row.bot) for row in boards[-1].board.rows}
    return [listing for listing in roster.every(home) if name_key(listing.name) not in entrants]


def with_absentees(home: Home, boards: Sequence[Rated]) -> list[Rated]:
    """The boards with an unrated row at the end of each for every submitted bot that is no entrant."""
    rows = []
    for listing in absentees(home, boards):
        names = listing.name, listing.author, (listing.current() or listing.submissions[-1]).version
        rows.append(Row(None, None, *names, None, None, None, 0, 0, 0, "unrated", why_absent(home, listing)))
    return [each._replace(board=replace(each.board, rows=each.board.rows + rows)) for each in boards]
