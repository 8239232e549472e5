"""Is NEW stronger than OLD? A two-bot tournament that stops as soon as the sequential test knows."""

from dataclasses import replace
from typing import NamedTuple

from arena.errors import BadInput
from arena.rating.sequential import MIN_DEALS, Duel
from arena.roster.bot import Bot
from arena.roster.names import NAME_LIMIT, name_key
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.text import counted
from arena.tournament.listener import Listener
from arena.tournament.plan import Plan
from arena.tournament.run import Goal, run_tournament
from arena.tournament.tasks import Pool
from arena.tournament.wanted import Want


class DuelResult(NamedTuple):
    verdict: str
    matches: int
    """Those that the test used."""
    score: float
    interval: tuple[float, float]


def told_apart(new: Bot, old: Bot) -> list[Bot]:
    if name_key(new.name) != name_key(old.name):
        return [new, old]
    stem = new.name[: NAME_LIMIT - 4]
    return [replace(new, name=f"{stem}-new"), replace(old, name=f"{stem}-old")]


def run_duel(home: Home, plan: Plan, pool: Pool, listener: Listener, *, margin: float) -> DuelResult:
    """Play a plan of one two-seat division whose bots are NEW and OLD, in that order."""
    verdict = _Verdict(plan.bots[0].name, margin)
    tournament = run_tournament(home, plan, pool, listener, goal=verdict)
    test = verdict.test
    for division in tournaments.divisions(home, tournament)[:1]:
        out = tournaments.disqualified(home, division.id)
        for entrant in tournaments.entrants(home, tournament).values():
            if entrant.is_current and entrant.id in out and test.verdict == "undecided":
                raise BadInput(
                    f"there is no verdict: {entrant.name} is disqualified ({out[entrant.id]}). Mend it."
                )
    return DuelResult(test.verdict, 2 * test.deals, test.score, test.interval)


class _Verdict(Goal):
    def __init__(self, new: str, margin: float) -> None:
        self.test = Duel(margin)
        self._new = new

    def is_reached(self, home: Home, wants: list[Want]) -> bool:
        # Only unbroken runs of deals count: short matches arrive first, and may favour one side.
        for table in wants[0].tables:
            new = [entrant.name for entrant in wants[0].field].index(self._new)
            end = min(tables.by_id(home, table.id).solid, table.wanted)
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
