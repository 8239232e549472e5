"""Submitted bots that are on no board, and rows that account for them."""

from collections.abc import Sequence
from dataclasses import replace

from arena.report.boards import Rated, Row
from arena.roster.names import name_key
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import Listing


def absentees(home: Home, boards: Sequence[Rated]) -> list[Listing]:
    """The submitted bots that are no entrants."""
    entrants = {name_key(row.bot) for row in boards[-1].board.rows}
    return [listing for listing in roster.every(home) if name_key(listing.name) not in entrants]


def with_absentees(home: Home, boards: Sequence[Rated]) -> list[Rated]:
    """The boards with an unrated row at the end of each for every submitted bot that is no entrant."""
    # It brings in pydantic, which a plain leaderboard does without.
    from arena.report.roster import why_absent

    rows = []
    for listing in absentees(home, boards):
        names = listing.name, listing.author, (listing.current() or listing.submissions[-1]).version
        rows.append(Row(None, None, *names, None, None, None, 0, 0, 0, "unrated", why_absent(home, listing)))
    return [each._replace(board=replace(each.board, rows=each.board.rows + rows)) for each in boards]
