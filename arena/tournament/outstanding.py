"""Submissions that a tournament owes a place, and that closing it would drop."""

from collections.abc import Iterator
from datetime import datetime

from arena.roster.names import name_key
from arena.store import roster, seedings, tournaments
from arena.store.home import Home
from arena.store.tournaments import Entrant, Tournament


def outstanding(home: Home, tournament: Tournament) -> Iterator[str]:
    """For each bot that came in time and whose latest version has not been entered, a clause that says so."""
    if tournament.is_duel or tournament.kind == "knockout":
        return
    deadline = datetime.fromisoformat(tournament.deadline) if tournament.deadline else None
    since = datetime.fromisoformat(tournament.since) if tournament.since else None
    fixed = set(seedings.of_tournament(home, tournament))
    # Without a ladder or a deadline, nothing says that a later submission was meant for it.
    takes_later_ones = tournament.admits == "uploads" or deadline is not None
    entered = {name_key(e.name): e for e in tournaments.entrants(home, tournament).values() if e.is_current}
    for listing in roster.every(home):
        entrant = entered.get(name_key(listing.name))
        is_own = entrant is not None and any(
            entrant.source_hash == s.source_hash for s in listing.submissions
        )
        if not is_own and (entrant or tournament.admits == "listed"):
            continue
        if entrant and (entrant.id in fixed or entrant.is_opponent):
            continue
        current, pending = listing.current(deadline, since), listing.latest("pending", deadline, since)
        if entrant and current and _is_pinned(home, tournament, entrant, listing, current):
            continue
        if pending and (current is None or pending.order > current.order) and listing.would_admit(pending):
            yield f"{listing.name}@{pending.version} is still being checked"
        elif (
            takes_later_ones
            and current
            and not listing.is_retired
            and (entrant is None or entrant.source_hash != current.source_hash)
        ):
            yield f"{listing.name}@{current.version} has passed its check, and has not been entered"


def _is_pinned(
    home: Home, tournament: Tournament, entrant: Entrant, listing: roster.Listing, current: roster.Submission
) -> bool:
    """Whether the last run could have entered the current version, and entered another."""
    if entrant.source_hash == current.source_hash:
        return False
    # Submitting either again, with another time, can change which of the two is current.
    rivals = [s for s in listing.submissions if s.source_hash in (entrant.source_hash, current.source_hash)]
    return all(roster.checked_at(home, each) < tournament.ran_at for each in rivals)
