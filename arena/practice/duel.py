"""Is NEW stronger than OLD? A small tournament that stops as soon as the sequential test knows."""

import math
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.analysis.judge import network_for
from arena.analysis.network import Network
from arena.base.errors import BadInput, located
from arena.base.text import counted
from arena.boards.without_luck import DealShare, deal_shares
from arena.bots.bot import Bot, numbered
from arena.bots.names import NAME_LIMIT, name_key
from arena.formats import default_format
from arena.match.record import Division
from arena.model.parts import DivisionPlan
from arena.model.tournament import RESULTS, Purpose, Tournament
from arena.rating.score import Shares
from arena.rating.sequential import DEFAULT_MARGIN, MIN_DEALS, Duel, Verdict
from arena.rating.tally import Tally
from arena.store import matches, tables, timing, tournaments
from arena.store.home import Home
from arena.store.loading import load, load_named
from arena.store.tables import TableRow
from arena.submissions.lookup import each_version, find_bot_or_entrant
from arena.tournament.file import MOST_DEALS, read_name
from arena.tournament.plan import Audience, Lineup, Plan, name_for
from arena.tournament.planning import division_from_flags
from arena.tournament.run import Goal, run_tournament
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool
from arena.workers.tasks import Pool

DEFAULT_MAX_DEALS = 20_000

_DEALS_AT_ONCE = 25


@dataclass(frozen=True)
class DuelSettings:
    """Each field is a flag of `arena duel`, and an argument of `arena.duel`."""

    game: str
    seats: int | None = None
    """By default, the smallest table of the game."""
    rules: Mapping[str, object] = field(default_factory=dict)
    limits: Mapping[str, int | None] = field(default_factory=dict)
    """With the keys of a tournament file's [limits]."""
    against: Sequence[str] = ()
    margin: float = DEFAULT_MARGIN
    max_deals: int = DEFAULT_MAX_DEALS
    not_worse: bool = False
    keep_luck: bool = False
    seed: str | None = None
    name: str | None = None
    private: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.margin < 0.5:
            raise BadInput("--margin must be a number between 0 and 0.5.")
        if not 1 <= self.max_deals <= MOST_DEALS:
            raise BadInput(f"max_deals must be from 1 to {MOST_DEALS:,}.")
        self.division()

    def division(self) -> DivisionPlan:
        terms, max_forfeits = division_from_flags(self.game, self.seats, self.rules, self.limits)
        return DivisionPlan(terms, self.max_deals, max_forfeits)


@dataclass(frozen=True)
class DuelResult:
    """What `arena duel --format json` prints. The score is NEW's, with the luck taken out where it can be."""

    verdict: Verdict
    matches: int
    """The number of matches that the test used."""
    score: float
    interval: tuple[float, float]
    raw_score: float | None = None
    """The score of the same matches, with the luck left in."""
    forfeits: dict[str, int] = field(default_factory=dict, hash=False)
    """The number of forfeits of "new" and of "old", in all the matches that were played."""
    metrics: dict[str, dict[str, float]] = field(default_factory=dict, hash=False)
    """For "new" and for "old", the mean of each metric over the moves that had it."""
    wins: int = 0
    """NEW's first places in those matches. As on a board, they include its `draws`."""
    draws: int | None = 0
    """It is None at more than two seats."""
    elo: float | None = None
    """NEW's lead in Elo, from `score`.

    It is None against opponents, at larger tables, and at a score of 0 or 1.
    """


class PlayedDuel(NamedTuple):
    result: DuelResult
    tournament: Tournament
    bots: Sequence[Bot]
    """NEW, OLD and any opponents, each with a name of its own."""
    is_without_luck: bool
    problem: str
    """Why there is no verdict, if a disqualification is the cause."""
    repeats: int
    """How many of the matches that the test used were the same as an earlier one."""
    is_spent: bool
    """Whether the duel stopped because more deals would only repeat earlier matches."""


class DuelInterrupted(KeyboardInterrupt):
    def __init__(self, so_far: PlayedDuel) -> None:
        self.so_far = so_far


def elo_of(score: float) -> float | None:
    """Return the lead in Elo that gives this score, or None if no lead is that large."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def run_duel(
    home: Home, new: str, old: str, settings: DuelSettings, options: RunOptions, listener: Listener
) -> PlayedDuel:
    """Play until there is a verdict, or to the last deal. `new` and `old` may include arguments."""
    pair = _with_distinct_names(find_bot_or_entrant(home, new), find_bot_or_entrant(home, old))
    bots = numbered([*pair, *find_opponents(home, settings, pair)])
    opponents = bots[2:]
    if not opponents and settings.division().terms.seats > 2:
        # At a larger table, copies of OLD fill the other seats.
        opponents = [bots[1]]
    plan = practice_plan(bots, opponents, settings, "duel")
    details = [bot.version for bot in bots]
    if _network(plan) and not settings.keep_luck:
        details.append("without luck")
    name, title = read_name(settings.name or name_for(plan, "duel-", details=details))
    plan, network = with_judge(home, replace(plan, name=name, title=title or ""), settings, listener)
    with open_pool(home, options, bots, listener) as pool:
        return play_duel(home, plan, settings, network, pool, listener)


def practice_plan(
    bots: Sequence[Bot], opponents: Sequence[Bot], settings: DuelSettings, purpose: Purpose
) -> Plan:
    """Return the plan of a duel or a tuning, still without its name and its judge."""
    return Plan(
        "",
        Lineup(bots, [bot.name for bot in opponents]),
        [settings.division()],
        default_format(has_opponents=bool(opponents))(),
        purpose,
        settings.seed,
        audience=Audience(is_private_by_flag=settings.private),
    )


def find_opponents(home: Home, settings: DuelSettings, contestants: Sequence[Bot]) -> list[Bot]:
    """Return the bots of `--against`, each version once. `mine@*` stands for all but the contestants."""
    contesting = {bot.version for bot in contestants}
    opponents: dict[str, Bot] = {}
    with located("--against"):
        for given in settings.against:
            for name in each_version(home, given):
                bot = find_bot_or_entrant(home, name)
                require_plays(bot, settings, "Leave it out.")
                is_named = name == given
                if is_named or bot.version not in contesting:
                    opponents[bot.version] = bot
    return list(opponents.values())


def require_plays(bot: Bot, settings: DuelSettings, remedy: str) -> None:
    terms = settings.division().terms
    if not bot.plays(terms.game, terms.seats):
        raise BadInput(f"{bot.name} does not play {terms.game} at {terms.seats} seats. {remedy}")


def _with_distinct_names(new: Bot, old: Bot) -> list[Bot]:
    if name_key(new.name) != name_key(old.name):
        return [new, old]
    stem = new.name[: NAME_LIMIT - 4]
    return [replace(new, name=f"{stem}-new"), replace(old, name=f"{stem}-old")]


def _network(plan: Plan) -> Network | None:
    terms = plan.divisions[0].terms
    return network_for(terms.game, terms.seats, terms.rules)


def with_judge(
    home: Home, plan: Plan, settings: DuelSettings, listener: Listener
) -> tuple[Plan, Network | None]:
    """Return the plan with `judged_by` set, and the network that takes the luck out, if any.

    A duel that has begun goes on as it began, so that it keeps its answer.
    """
    network, stored = _network(plan), tournaments.find(home, plan.name)
    judged_by = network.name if network and not settings.keep_luck else RESULTS
    if stored and stored.judged_by and load(home, stored, each_deal=False).has_begun:
        if network and stored.judged_by != judged_by:
            way = "with its luck" if stored.judged_by == RESULTS else "with the luck taken out"
            listener.note(f"{stored.name} began {way}, and stays so. For the other way, give a new --name.")
        judged_by = stored.judged_by
    if judged_by != RESULTS and (network is None or network.name != judged_by):
        raise BadInput(
            f"{plan.name} began with an evaluator that is not installed, or does not fit these terms. "
            "Go back to what it began with, or give a new --name."
        )
    return replace(plan, judged_by=judged_by), None if judged_by == RESULTS else network


def play_duel(
    home: Home, plan: Plan, settings: DuelSettings, network: Network | None, pool: Pool, listener: Listener
) -> PlayedDuel:
    """Play a duel. The plan's first two bots are NEW and OLD. Any others are opponents that both play."""
    bots = plan.lineup.bots
    goal = _UntilVerdict([bot.name for bot in bots], settings, network, listener)
    try:
        tournament = run_tournament(home, plan, pool, listener, goal=goal, stop=goal.stop)
    except KeyboardInterrupt:
        if not goal.test.deals:
            raise
        raise DuelInterrupted(_outcome(home, load_named(home, plan.name), bots, goal)) from None
    return _outcome(home, tournament, bots, goal)


def _outcome(home: Home, tournament: Tournament, bots: Sequence[Bot], goal: "_UntilVerdict") -> PlayedDuel:
    test, division = goal.test, tournament.divisions[0]
    seats = division.terms.seats
    ids = {entrant.name: entrant.id for entrant in tournament.current_entrants}
    sides = {"new": ids[bots[0].name], "old": ids[bots[1].name]}
    forfeits = _forfeits_by_entrant(tournament)
    metrics = {}
    for side, entrant_id in sides.items():
        metrics[side] = timing.of_entrant(home, division.id, entrant_id).mean_metrics
    wins, draws = _wins_and_draws(home, tournament, sides["new"], range(test.deals))
    result = DuelResult(
        verdict=test.verdict,
        matches=goal.matches,
        score=test.score,
        interval=test.interval,
        raw_score=goal.raw.mean,
        forfeits={side: forfeits[entrant_id] for side, entrant_id in sides.items()},
        metrics=metrics,
        wins=wins,
        draws=draws if seats == 2 else None,
        elo=elo_of(test.score) if len(bots) == seats == 2 else None,
    )

    problem = ""
    disqualified = [entrant for entrant in tournament.current_entrants if entrant.id in division.disqualified]
    if disqualified and test.verdict == "undecided":
        first = disqualified[0]
        reason = division.disqualified[first.id].text
        problem = f"there is no verdict: {first.name} is disqualified ({reason}). Fix it."
    return PlayedDuel(
        result=result,
        tournament=tournament,
        bots=bots,
        is_without_luck=goal.network is not None,
        problem=problem,
        repeats=round(goal.matches * (1 - test.weight)),
        is_spent=test.is_spent,
    )


def _forfeits_by_entrant(tournament: Tournament) -> Counter[int]:
    counts = Counter[int]()
    for division in tournament.divisions:
        for table in division.tables:
            for forfeits in table.forfeits:
                counts[forfeits.entrant_id] += forfeits.number
    return counts


def _wins_and_draws(home: Home, tournament: Tournament, entrant_id: int, deals: range) -> tuple[int, int]:
    """Count an entrant's first places and its draws in these deals, against those who still play."""
    division = tournament.divisions[0]
    playing = {entrant.id for entrant in tournament.current_entrants}
    wins = draws = 0
    for table in division.tables:
        if entrant_id in table.entrants and playing.issuperset(table.entrants):
            tally = Tally(division.terms.seats)
            tally.add(tables.results(home, table.id, deals).values())
            wins += tally.wins[table.entrants.index(entrant_id)]
            draws += tally.draws
    return wins, draws


class _UntilVerdict(Goal):
    def __init__(
        self, names: list[str], settings: DuelSettings, network: Network | None, listener: Listener
    ) -> None:
        self.test = Duel(settings.margin, not_worse=settings.not_worse)
        self.raw = Shares()
        self.stop = threading.Event()
        self._seen: set[int] = set()
        self._new, _, *opponents = names
        self._tables = 2 * len(opponents) or 1
        self._seats = settings.division().terms.seats
        self.network, self._listener = network, listener

    @property
    def matches(self) -> int:
        return self._seats * self._tables * self.test.deals

    def is_reached(self, home: Home, tournament: Tournament) -> bool:
        division = tournament.divisions[0]
        seated = [tables.by_id(home, table.id) for table in tournament.tables_in_play(division)]
        if len(seated) < self._tables:
            return True
        # Only unbroken runs of deals count: short matches arrive first, and may favour one side.
        end = min(min(table.complete_deals, table.wanted) for table in seated)
        ids = {entrant.name: entrant.id for entrant in tournament.current_entrants}
        while self._goes_on() and self.test.deals < end and not self.stop.is_set():
            deals = range(self.test.deals, min(end, self.test.deals + _DEALS_AT_ONCE))
            for share in self._shares(home, seated, ids[self._new], deals):
                if self._goes_on():
                    self.test.add(2 * share.adjusted, self._novelty(home, division.terms, seated))
                    self.raw.add_deal(share.raw)
            self._listener.progress(*self.progress(0, 0))
        return not self._goes_on()

    def _goes_on(self) -> bool:
        return self.test.verdict == "undecided" and not self.test.is_spent

    def _novelty(self, home: Home, terms: Division, seated: list[TableRow]) -> float:
        """Return the share of the next deal's matches that repeat no earlier one."""
        if terms.deal_matters:
            return 1.0
        deal = range(self.test.deals, self.test.deals + 1)
        seen_before = len(self._seen)
        for table in seated:
            for match in matches.of_table(home, table.id, deal):
                ids = [entrant.id for entrant in match.entrants]
                self._seen.add(hash((*ids, *match.record.places, *match.record.moves)))
        return (len(self._seen) - seen_before) / (self._seats * len(seated))

    def _shares(self, home: Home, seated: list[TableRow], new: int, deals: range) -> list[DealShare]:
        """Return NEW's share of each deal. Against opponents, it is a half plus NEW's lead over OLD."""
        if len(seated) == 1:
            return list(deal_shares(home, seated[0].id, new, deals, self.network))
        by_table = []
        for table in seated:
            # At OLD's table, the opponent's share is one minus OLD's share.
            side = new if new in table.entrants else table.entrants[1]
            by_table.append(deal_shares(home, table.id, side, deals, self.network))
        opponents = len(seated) / 2
        shares = []
        for deal in zip(*by_table, strict=True):
            raw = sum(share.raw for share in deal) / opponents - 0.5
            adjusted = sum(share.adjusted for share in deal) / opponents - 0.5
            shares.append(DealShare(raw=raw, adjusted=adjusted))
        return shares

    def largest_leg(self, done: int) -> int:
        return max(MIN_DEALS, done // 2)

    def progress(self, played: int, total: int) -> tuple[float, float, str]:
        score = ""
        if self.test.deals:
            low, high = self.test.interval
            score = f", {self._new} scores {self.test.score:.1%} ({low:.0%} to {high:.0%})"
        return self.test.progress, 1.0, counted(self.matches, "match") + score
