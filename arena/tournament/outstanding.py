"""Submissions that a tournament owes a place, and that closing it would drop."""

from collections.abc import Iterator
from datetime import datetime

from arena.roster.names import name_key
from arena.store import roster, tournaments
from arena.store.home import Home
from arena.store.tournaments import Tournament


def outstanding(home: Home, tournament: Tournament) -> Iterator[str]:
    """For each bot that came in time and whose latest version has not been entered, a clause that says so."""
    if tournament.kind == "duel":
        return
    deadline = datetime.fromisoformat(tournament.deadline) if tournament.deadline else None
    entered = {name_key(e.name): e for e in tournaments.entrants(home, tournament).values() if e.is_current}
    for listing in roster.every(home):
        entrant = entered.get(name_key(listing.name))
        is_own = entrant is not None and any(
            entrant.source_hash == s.source_hash for s in listing.submissions
        )
        if not is_own and (entrant or tournament.admits == "listed"):
            continue
        current, pending = listing.current(deadline), listing.latest("pending", deadline)
        if pending and (current is None or pending.order > current.order) and listing.would_admit(pending):
            yield f"{listing.name}@{pending.version} is still being checked"
        elif (
            current
            and not listing.is_retired
            and (entrant is None or entrant.source_hash != current.source_hash)
        ):
            # Without a ladder or a deadline, nothing says that a later submission was meant for it.
            is_owed = tournament.admits == "uploads" or (tournament.admits == "submitted" and deadline)
            if is_owed:
                yield f"{listing.name}@{current.version} has passed its check, and has not been entered"
