"""Is NEW stronger than OLD? A small tournament that stops as soon as the sequential test knows."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.analysis.judge import network_for
from arena.analysis.network import Network
from arena.base.errors import BadInput, located
from arena.base.text import counted
from arena.boards.without_luck import DealShare, deal_shares
from arena.bots.bot import Bot, numbered
from arena.bots.manifest import split_words
from arena.bots.names import NAME_LIMIT, name_key
from arena.games.chance import has_chance
from arena.match.record import Division
from arena.rating.score import Shares
from arena.rating.sequential import DEFAULT_MARGIN, MIN_DEALS, Duel, Verdict
from arena.store import matches, tables, tournaments
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import RESULTS, DivisionPlan, Entrant, Tournament
from arena.submissions.lookup import find_bot_or_entrant
from arena.tournament.file import MOST_DEALS, read_name
from arena.tournament.plan import Plan, name_for
from arena.tournament.run import Goal, run_tournament
from arena.tournament.wanted import DivisionSchedule
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool
from arena.workers.tasks import Pool

DEFAULT_MAX_DEALS = 20_000

_DEALS_AT_ONCE = 25


@dataclass(frozen=True)
class DuelResult:
    """What `arena duel --format json` prints. The score is NEW's, with the luck taken out where it can be."""

    verdict: Verdict
    matches: int
    """Those that the test used."""
    score: float
    interval: tuple[float, float]
    raw_score: float | None = None
    """Of the same matches, with their luck."""
    forfeits: dict[str, int] = field(default_factory=dict, hash=False)
    """Under "new" and "old", in all the matches that were played."""


class Duellist(NamedTuple):
    bot: str
    """A path, or a name as `find_bot_or_entrant` takes it."""
    args: str | Sequence[str | float] = ()


class Question(NamedTuple):
    margin: float = DEFAULT_MARGIN
    not_worse: bool = False
    keep_luck: bool = False
    against: Sequence[str] = ()


class PlayedDuel(NamedTuple):
    result: DuelResult
    tournament: Tournament
    bots: list[Bot]
    """NEW, OLD and any opponents, each with a name of its own."""
    is_without_luck: bool
    problem: str
    """Why there is no verdict, if a disqualification is the cause."""
    repeats: int
    """How many of the matches that the test used were the same as an earlier one."""
    is_spent: bool
    """Whether it stopped because more deals would only repeat those."""


def run_duel(
    home: Home,
    new: Duellist,
    old: Duellist,
    division: DivisionPlan,
    question: Question,
    options: RunOptions,
    listener: Listener,
    *,
    name: str | None = None,
    seed: str | None = None,
    is_private: bool = False,
) -> PlayedDuel:
    """Play a two-seat division until there is a verdict, or to its last deal."""
    if not 0 < question.margin < 0.5:
        raise BadInput("--margin must be a number between 0 and 0.5.")
    if not 1 <= division.deals <= MOST_DEALS:
        raise BadInput(f"max_deals must be from 1 to {MOST_DEALS:,}.")
    pair = _told_apart(_bot(home, new), _bot(home, old))
    bots = numbered([*pair, *find_opponents(home, question.against, division)])
    plan = Plan("", bots, [division], "gauntlet" if question.against else "duel", seed)
    plan.opponents, plan.is_private_by_flag = [bot.name for bot in bots[2:]], is_private
    plan.name, title = read_name(name or _name(home, plan, question.keep_luck))
    plan.title = title or ""
    network = choose_judge(home, plan, question.keep_luck, listener)
    with open_pool(home, options, plan.bots, listener) as pool:
        return play_duel(home, plan, question, network, pool, listener)


def find_opponents(home: Home, given: Sequence[str], division: DivisionPlan) -> list[Bot]:
    with located("--against"):
        bots = [find_bot_or_entrant(home, each) for each in given]
        for bot in bots:
            if not bot.plays(division.terms.game, 2):
                raise BadInput(f"{bot.name} does not play {division.terms.game} at two seats. Leave it out.")
    return list({bot.version: bot for bot in bots}.values())


def _bot(home: Home, duellist: Duellist) -> Bot:
    bot = find_bot_or_entrant(home, duellist.bot)
    with located("--new-args or --old-args"):
        return bot.with_args(split_words(duellist.args))


def _told_apart(new: Bot, old: Bot) -> list[Bot]:
    if name_key(new.name) != name_key(old.name):
        return [new, old]
    stem = new.name[: NAME_LIMIT - 4]
    return [replace(new, name=f"{stem}-new"), replace(old, name=f"{stem}-old")]


def _name(home: Home, plan: Plan, keep_luck: bool) -> str:
    """Each way of judging has its own, but a duel of format 1 is still found by its command."""
    terms, versions = plan.divisions[0].terms, [bot.version for bot in plan.bots]
    plain = name_for(plan, "duel-", details=versions)
    stored = tournaments.find(home, plain)
    if keep_luck or (stored and not stored.judged_by) or not network_for(terms.game, 2, terms.rules):
        return plain
    return name_for(plan, "duel-", details=[*versions, "without luck"])


def choose_judge(home: Home, plan: Plan, keep_luck: bool, listener: Listener) -> Network | None:
    """Set `plan.judged_by`. What has begun goes on as it began, so that it keeps its answer."""
    terms, stored = plan.divisions[0].terms, tournaments.find(home, plan.name)
    network = network_for(terms.game, terms.seats, terms.rules)
    plan.judged_by = network.name if network and not keep_luck else RESULTS
    if stored and (stored.is_duel or stored.judged_by) and tournaments.has_begun(home, stored):
        if network and (stored.judged_by or RESULTS) != plan.judged_by:
            way = "with its luck" if stored.judged_by in ("", RESULTS) else "with the luck taken out"
            listener.note(f"{stored.name} began {way}, and stays so. For the other way, give a new --name.")
        plan.judged_by = stored.judged_by
    if plan.judged_by in ("", RESULTS):
        return None
    if network is None or network.name != plan.judged_by:
        raise BadInput(
            f"{plan.name} began with an evaluator that is not installed, or does not fit these terms. "
            "Go back to what it began with, or give a new --name."
        )
    return network


def play_duel(
    home: Home, plan: Plan, question: Question, network: Network | None, pool: Pool, listener: Listener
) -> PlayedDuel:
    """The plan's first two bots are NEW and OLD. Any others are the opponents that both play."""
    goal = _Verdict([bot.name for bot in plan.bots], question, network, listener)
    tournament = run_tournament(home, plan, pool, listener, goal=goal, stop=goal.stop)
    test, current = (
        goal.test,
        {e.name: e for e in tournaments.entrants(home, tournament).values() if e.is_current},
    )
    forfeits = {
        side: sum(each.number for each in matches.forfeits(home, current[bot.name].id))
        for side, bot in zip(("new", "old"), plan.bots, strict=False)
    }
    result = DuelResult(test.verdict, goal.matches, test.score, test.interval, goal.raw.mean, forfeits)
    problem = _disqualification(home, tournament, [*current.values()]) if test.verdict == "undecided" else ""
    repeats = round(goal.matches * (1 - test.weight))
    return PlayedDuel(result, tournament, plan.bots, network is not None, problem, repeats, test.is_spent)


def _disqualification(home: Home, tournament: Tournament, entrants: Sequence[Entrant]) -> str:
    out = tournaments.disqualified(home, tournaments.divisions(home, tournament)[0].id)
    causes = (f"{each.name} is disqualified ({out[each.id]})" for each in entrants if each.id in out)
    return next((f"there is no verdict: {cause}. Fix it." for cause in causes), "")


class _Verdict(Goal):
    def __init__(
        self, names: list[str], question: Question, network: Network | None, listener: Listener
    ) -> None:
        self.test = Duel(question.margin, not_worse=question.not_worse)
        self.raw = Shares()
        self.stop = threading.Event()
        self._seen: set[int] = set()
        self._new, _, *opponents = names
        self._tables = 2 * len(opponents) or 1
        self._network, self._listener = network, listener

    @property
    def matches(self) -> int:
        return 2 * self._tables * self.test.deals

    def is_reached(self, home: Home, schedules: list[DivisionSchedule]) -> bool:
        laid = [tables.by_id(home, table.id) for table in schedules[0].tables]
        if len(laid) < self._tables:
            return True
        # Only unbroken runs of deals count: short matches arrive first, and may favour one side.
        end = min(min(table.complete_deals, table.wanted) for table in laid)
        ids = {entrant.name: entrant.id for entrant in schedules[0].field}
        while self._goes_on() and self.test.deals < end and not self.stop.is_set():
            deals = range(self.test.deals, min(end, self.test.deals + _DEALS_AT_ONCE))
            for share in self._shares(home, laid, ids[self._new], deals):
                if self._goes_on():
                    self.test.add(2 * share.adjusted, self._novelty(home, schedules[0].division.terms, laid))
                    self.raw.add_deal(share.raw)
            self._listener.progress(*self.progress(0, 0))
        return not self._goes_on()

    def _goes_on(self) -> bool:
        return self.test.verdict == "undecided" and not self.test.is_spent

    def _novelty(self, home: Home, terms: Division, laid: list[Table]) -> float:
        """Return the share of the next deal's matches that repeat no earlier one."""
        if has_chance(terms.game, terms.seats, terms.rules):
            return 1.0
        deal, before = range(self.test.deals, self.test.deals + 1), len(self._seen)
        for match in (each for table in laid for each in matches.of_table(home, table.id, deal)):
            self._seen.add(
                hash((*(each.id for each in match.entrants), *match.record.places, *match.record.moves))
            )
        return (len(self._seen) - before) / (2 * len(laid))

    def _shares(self, home: Home, laid: list[Table], new: int, deals: range) -> list[DealShare]:
        """Against other opponents, a share is a half plus what NEW scored more than OLD."""
        if len(laid) == 1:
            return [*deal_shares(home, laid[0].id, new, deals, self._network)]
        by_table = [
            # What the opponent won at OLD's table is what OLD left.
            deal_shares(
                home, table.id, new if new in table.entrants else table.entrants[1], deals, self._network
            )
            for table in laid
        ]
        return [
            DealShare(*(2 * sum(shares) / len(laid) - 0.5 for shares in zip(*deal, strict=True)))
            for deal in zip(*by_table, strict=True)
        ]

    def largest_leg(self, done: int) -> int:
        return max(MIN_DEALS, done // 2)

    def progress(self, played: int, total: int) -> tuple[float, float, str]:
        score = f", {self._new} scores {self.test.score:.1%}" if self.test.deals else ""
        return self.test.progress, 1.0, counted(self.matches, "match") + score
