"""Submissions that a tournament owes a place, and that closing it would drop."""

from collections.abc import Iterator

from arena.bots.names import name_key
from arena.store import roster, seedings, tournaments
from arena.store.home import Home
from arena.store.tournaments import Entrant, Tournament


def outstanding(home: Home, tournament: Tournament) -> Iterator[str]:
    """For each bot that came in time and whose latest version has not been entered, a clause that says so."""
    if tournament.is_duel or tournament.kind == "knockout":
        return
    deadline, since = tournament.window
    fixed = set(seedings.of_tournament(home, tournament))
    # Without a ladder or a deadline, nothing says that a later submission was meant for it.
    takes_later_ones = tournament.admits == "uploads" or deadline is not None
    entered = [each for each in tournaments.entrants(home, tournament).values() if each.is_current]
    for listing in roster.every(home):
        own = [each for each in entered if each.bot_id == listing.id]
        current = listing.current(deadline, since)
        # Where several of its versions play, the current one among them settles it.
        entrant = max(
            own, key=lambda each: bool(current and each.source_hash == current.source_hash), default=None
        )
        is_replaced = any(
            name_key(each.name) == name_key(listing.name) and not each.is_opponent for each in entered
        )
        if entrant is None and (is_replaced or tournament.admits == "listed"):
            continue
        if entrant and (entrant.id in fixed or entrant.is_opponent):
            continue
        pending = listing.latest("pending", deadline, since)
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
