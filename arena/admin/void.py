"""Dropping matches, so that the next run plays them again."""

from datetime import datetime

from arena.admin.asking import Confirm, remove_after_asking
from arena.base.errors import BadInput
from arena.base.text import counted, listed
from arena.base.timestamps import timestamp, to_the_minute
from arena.bots.names import without_number
from arena.model.parts import Entrant, Void
from arena.model.tournament import Tournament
from arena.store import removal, tidying, tournaments
from arena.store.home import Home
from arena.store.loading import load, load_named
from arena.submissions.listing import entrants_named

REASON_LIMIT = 500


def void_matches(
    home: Home, name: str, *, bot: str | None, after: datetime | None, reason: str, confirm: Confirm
) -> None:
    """Drop matches, so that the next run plays them again."""
    reason = " ".join(reason.split()).encode(errors="replace").decode()
    if not 0 < len(reason) <= REASON_LIMIT:
        raise BadInput(
            f"--reason is published with the results. Give one of up to {REASON_LIMIT} characters."
        )
    since = timestamp(after) if after else None
    with home.running(tournaments.get(home, name).name):
        remove_after_asking(home, lambda: _drop(home, load_named(home, name), bot, since, reason), confirm)


def _drop(home: Home, tournament: Tournament, bot: str | None, since: str | None, reason: str) -> list[str]:
    """Drop the matches, and return sentences that say what was dropped."""
    if not tournament.is_rated:
        raise BadInput(f"{tournament.name} is practice, and is never played again. Use `arena delete`.")
    if tournament.closed_at:
        raise BadInput(f"{tournament.name} is closed for good, so nothing in it can be played again.")
    ids, who, which = None, None, ""
    if bot is not None:
        versions = entrants_named(home, tournament, bot)
        ids = {entrant.id for entrant in versions}
        who = _name_of(versions)
        which = f" with {who}"
    if since:
        which += f" after {to_the_minute(since)} UTC"

    tidying.note_removal(home)
    matches, readmitted = removal.drop_matches(home, tournament, ids, since)
    following = _drop_later_ties(home, tournament)
    readmitted += following.readmitted
    if not (matches or readmitted):
        raise BadInput(f"{tournament.name} has no match{which}, so there is nothing to void.")
    removal.add_void(home, tournament, Void(timestamp(), who, since, matches + following.matches, reason))

    said = [f"This drops {counted(matches, 'match')} of {tournament.name}{which}."]
    outdated = _outdated_matches(tournament) - _outdated_matches(load(home, tournament, each_deal=False))
    if outdated:
        these = "They" if outdated == matches else f"{outdated:,} of them"
        said.append(f"{these} will not be played again, since their versions or divisions no longer play.")
    if outdated < matches:
        said.append(f"The next run or a ladder plays {'the others' if outdated else 'them'} again.")
    if following.matches:
        said.append(f"It also drops {counted(following.matches, 'match')} of the ties that followed.")
    if tournament.is_frozen:
        said.append("The frozen boards lose them too, and show the new ones only once it is closed.")
    if readmitted:
        names = [tournament.entrants[entrant_id].name for entrant_id in readmitted]
        said.append(f"It lifts the disqualification of {listed(names)}.")
    return said


def _outdated_matches(tournament: Tournament) -> int:
    """Count the stored matches of versions and divisions that no longer play."""
    playing = {entrant.id for entrant in tournament.entrants.values() if entrant.is_current}
    outdated = 0
    for division in tournament.divisions:
        for table in division.tables:
            if not (division.is_current and playing.issuperset(table.entrants)):
                outdated += table.played
    return outdated


def _drop_later_ties(home: Home, before: Tournament) -> removal.Dropped:
    """Delete the later ties whose pairings depended on the results that were just deleted."""
    if not before.standings:
        return removal.Dropped(0, [])
    after = load(home, before).standings
    assert after
    meetings_left = {}
    for (a, b), result in before.standings.ties.items():
        left = after.ties[a, b].meeting + 1 if (a, b) in after.ties else 0
        if left <= result.meeting:
            meetings_left[frozenset((before.seeds[a - 1], before.seeds[b - 1]))] = left
    dropped = removal.drop_meetings(home, before, meetings_left)
    if not dropped.readmitted:
        return dropped
    # A disqualification that is lifted can reopen an earlier tie, and so more pairings fall.
    more = _drop_later_ties(home, before)
    return removal.Dropped(dropped.matches + more.matches, [*dropped.readmitted, *more.readmitted])


def _name_of(versions: list[Entrant]) -> str:
    return versions[0].name if len(versions) == 1 else without_number(versions[0].name)
