"""Is NEW stronger than OLD? A two-bot tournament that stops as soon as the sequential test knows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from arena.errors import BadInput, located
from arena.intake.lookup import find_bot_or_entrant
from arena.rating.sequential import MIN_DEALS, Duel, Verdict
from arena.roster.bot import Bot
from arena.roster.manifest import split_words
from arena.roster.names import NAME_LIMIT, name_key
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tournaments import DivisionPlan, Tournament
from arena.text import counted
from arena.tournament.file import MOST_DEALS, read_name
from arena.tournament.plan import Plan, name_for
from arena.tournament.run import Goal, run_tournament
from arena.tournament.wanted import DivisionSchedule
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool

DEFAULT_MAX_DEALS = 20_000


@dataclass(frozen=True)
class DuelResult:
    """What `arena duel --format json` prints. The score is NEW's."""

    verdict: Verdict
    matches: int
    """Those that the test used."""
    score: float
    interval: tuple[float, float]


class Duellist(NamedTuple):
    bot: str
    """A path, or a name as `find_bot_or_entrant` takes it."""
    args: str | Sequence[str] = ()


class PlayedDuel(NamedTuple):
    result: DuelResult
    tournament: Tournament
    bots: list[Bot]
    """NEW and OLD, each with a name of its own."""


def run_duel(
    home: Home,
    new: Duellist,
    old: Duellist,
    division: DivisionPlan,
    options: RunOptions,
    listener: Listener,
    *,
    margin: float,
    name: str | None = None,
    seed: str | None = None,
    is_private: bool = False,
) -> PlayedDuel:
    """Play a two-seat division until there is a verdict, or to its last deal."""
    if not 0 < margin < 0.5:
        raise BadInput("--margin must be a number between 0 and 0.5.")
    if not 1 <= division.deals <= MOST_DEALS:
        raise BadInput(f"max_deals must be from 1 to {MOST_DEALS:,}.")
    pair = [_bot(home, new), _bot(home, old)]
    plan = Plan("", _told_apart(*pair), [division], kind="duel", seed=seed, is_private_by_flag=is_private)
    plan.name, title = read_name(name or name_for(plan, "duel-", details=[bot.version for bot in pair]))
    plan.title = title or ""
    verdict = _Verdict(plan.bots[0].name, margin)
    with open_pool(home, options, plan.bots, listener) as pool:
        tournament = run_tournament(home, plan, pool, listener, goal=verdict)
    test = verdict.test
    if test.verdict == "undecided":
        _require_both(home, tournament)
    return PlayedDuel(
        DuelResult(test.verdict, 2 * test.deals, test.score, test.interval), tournament, plan.bots
    )


def _bot(home: Home, duellist: Duellist) -> Bot:
    bot = find_bot_or_entrant(home, duellist.bot)
    with located("--new-args or --old-args"):
        return replace(bot, args=bot.args + split_words(duellist.args))


def _told_apart(new: Bot, old: Bot) -> list[Bot]:
    if name_key(new.name) != name_key(old.name):
        return [new, old]
    stem = new.name[: NAME_LIMIT - 4]
    return [replace(new, name=f"{stem}-new"), replace(old, name=f"{stem}-old")]


def _require_both(home: Home, tournament: Tournament) -> None:
    for division in tournaments.divisions(home, tournament)[:1]:
        out = tournaments.disqualified(home, division.id)
        for entrant in tournaments.entrants(home, tournament).values():
            if entrant.is_current and entrant.id in out:
                raise BadInput(
                    f"there is no verdict: {entrant.name} is disqualified ({out[entrant.id]}). Mend it."
                )


class _Verdict(Goal):
    def __init__(self, new: str, margin: float) -> None:
        self.test = Duel(margin)
        self._new = new

    def is_reached(self, home: Home, schedules: list[DivisionSchedule]) -> bool:
        # Only unbroken runs of deals count: short matches arrive first, and may favour one side.
        for table in schedules[0].tables:
            new = [entrant.name for entrant in schedules[0].field].index(self._new)
            end = min(tables.by_id(home, table.id).complete_deals, table.wanted)
            while self.test.verdict == "undecided" and self.test.deals < end:
                deals = range(self.test.deals, min(end, self.test.deals + 1000))
                for matches in tables.results(home, table.id, deals).values():
                    self.test.add(sum(_points(places, seating.index(new)) for seating, places in matches))
        return self.test.verdict != "undecided"

    def largest_leg(self, done: int) -> int:
        return max(MIN_DEALS, done // 2)

    def progress(self, played: int, total: int) -> tuple[float, float, str]:
        score = f", {self._new} scores {self.test.score:.1%}" if self.test.deals else ""
        return self.test.progress, 1.0, counted(2 * self.test.deals, "match") + score


def _points(places: bytes, seat: int) -> float:
    return 0.5 if places[0] == places[1] else float(places[seat] == 1)
