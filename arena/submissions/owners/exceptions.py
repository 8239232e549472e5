"""The class's work as one tournament counts it, after its exceptions and its terms for late work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput, located
from arena.base.text import counted, quoted
from arena.model.grading import Excuse, Grading
from arena.model.tournament import TournamentInfo, Window
from arena.store import grading, people, roster, tournaments
from arena.store.home import Home
from arena.store.people import ClassRecords
from arena.store.roster import Listing, Submission
from arena.submissions.owners.claims import owners
from arena.submissions.owners.finding import find_owners, require_owners


class Counted(NamedTuple):
    records: ClassRecords
    """Its bots have only the versions that may count, and those that may play are marked as on time."""
    excuses: dict[int, Excuse]
    """By the id of the bot."""
    late: set[int]
    """The ids of the bots that play although all their work came late."""


def numbered_versions(bot: Listing) -> dict[int, Submission]:
    """Number the versions in the order of their storing, so that later ones never change a number."""
    distinct = {(each.source_hash, each.submitted_at): each for each in bot.submissions}
    return dict(enumerate(distinct.values(), 1))


def check_exceptions(home: Home, exceptions: Sequence[Excuse], window: Window) -> None:
    """Raise BadInput for an exception that names nobody, an unknown version or an earlier deadline."""
    everyone = owners(people.records(home))[0] if exceptions else []
    earlier: dict[int, Excuse] = {}
    for excuse in exceptions:
        bot = require_owners(everyone, excuse.who)[0].bot
        versions = numbered_versions(bot) if bot else {}
        with located(quoted(excuse.who)):
            if excuse.deadline and window.deadline and excuse.deadline < window.deadline:
                raise BadInput("its deadline is before the class's, so it is no extension. Check the date.")
            if excuse.version and excuse.version not in versions:
                raise BadInput(
                    f"there is no version {excuse.version} among {counted(len(versions), 'version')}. "
                    "`arena grades --person` lists them."
                )
            if bot and (other := earlier.setdefault(bot.id, excuse)) is not excuse:
                raise BadInput(
                    f"the exception for {quoted(other.who)} is for the same bot. Keep one of them."
                )


def count_work(records: ClassRecords, terms: Grading, window: Window) -> Counted:
    everyone = owners(records)[0] if terms.exceptions else []
    excuses = {
        owned.bot.id: excuse
        for excuse in terms.exceptions
        for owned in find_owners(everyone, excuse.who)
        if owned.bot
    }
    bots = [_excused(bot, excuses[bot.id], window) if bot.id in excuses else bot for bot in records.bots]
    takes_late_work = terms.marks is not None and terms.marks.late is not None
    late = {
        bot.id
        for bot in bots
        if takes_late_work and not bot.current(*window) and bot.current(None, window.since)
    }
    bots = [
        replace(bot, submissions=[*map(_on_time, bot.submissions)]) if bot.id in late else bot for bot in bots
    ]
    return Counted(replace(records, bots=bots), excuses, late)


def _on_time(submission: Submission) -> Submission:
    return replace(submission, mark="on-time")


def _excused(bot: Listing, excuse: Excuse, window: Window) -> Listing:
    chosen = numbered_versions(bot).get(excuse.version or 0)
    versions = [chosen] if chosen else bot.submissions
    if excuse.deadline:
        # A site's late mark is about the class's deadline, and comes without a time.
        versions = [
            _on_time(each)
            if each.mark or not each.is_late(excuse.deadline)
            else (each if each.is_late(window.deadline) else replace(each, mark="late"))
            for each in versions
        ]
    return replace(bot, submissions=versions)


def counted_bots(home: Home, terms: Grading, window: Window) -> list[Listing]:
    """Return every submitted bot, as a tournament with these terms counts it."""
    if terms == Grading():
        return roster.every(home)
    return count_work(people.records(home), terms, window).records.bots


def bots_in(home: Home, tournament: TournamentInfo) -> list[Listing]:
    return counted_bots(home, grading.of_tournament(home, tournament), tournament.window)


def has_exception(home: Home, who: str) -> bool:
    every = (grading.of_tournament(home, each) for each in tournaments.every(home))
    return any(
        excuse.who.casefold() == who.strip().casefold() for terms in every for excuse in terms.exceptions
    )


@contextmanager
def erasing_exceptions(home: Home) -> Iterator[None]:
    """Afterwards, remove the exceptions of those whom the block has erased from the class.

    What their team was granted stays, under the team's name and without the reason.
    """
    with_any = [each for each in tournaments.every(home) if grading.of_tournament(home, each).exceptions]
    before = [owners(people.records_of(home, each))[0] for each in with_any]
    yield
    for tournament, earlier in zip(with_any, before, strict=True):
        terms, now = grading.of_tournament(home, tournament), owners(people.records_of(home, tournament))[0]
        kept = []
        for excuse in terms.exceptions:
            covered = [each.person for each in find_owners(earlier, excuse.who)]
            if covered and covered == [each.person for each in find_owners(now, excuse.who)]:
                kept.append(excuse)
            elif covered and any(each.person.team == covered[0].team != "" for each in now):
                kept.append(replace(excuse, who=covered[0].team, reason=""))
        grading.keep(home, tournament, replace(terms, exceptions=tuple(kept)))
