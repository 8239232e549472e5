"""Submitted bots as data, and why one of them does not play."""

from typing import Any

from arena.report.findings import summary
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
        return f"it was submitted at {current.when}, and was late or has not been entered in a run"
    failure = last_failure(home, listing)
    return f"it failed its check: {failure}" if failure else "its check has not ended"
