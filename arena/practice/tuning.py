"""Searching for a bot's best arguments. Each round plays candidates on fresh deals, and a duel ends it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace as with_fields

from arena.analysis.network import Network
from arena.base.errors import BadInput
from arena.base.text import counted, one_line
from arena.boards.without_luck import deal_shares
from arena.bots.bot import Bot, numbered
from arena.bots.names import NAME_LIMIT
from arena.model.tournament import Tournament
from arena.practice.duel import (
    DuelSettings,
    PlayedDuel,
    find_opponents,
    play_duel,
    practice_plan,
    require_plays,
    with_judge,
)
from arena.practice.parameters import Parameter, arguments, other_arguments
from arena.rating.sequential import MIN_DEALS
from arena.rating.surface import Surface, Trial, spread_out
from arena.store import tournaments
from arena.store.home import Home
from arena.submissions.lookup import find_bot_or_entrant
from arena.tournament.file import read_name
from arena.tournament.pace import Pace
from arena.tournament.plan import Plan, name_for
from arena.tournament.run import run_tournament
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool
from arena.workers.tasks import HandshakeResult, Pool

DEFAULT_MATCHES = 40_000
"""With this many, `benchmarks.tune` finds a flat peak, and can tell that a parameter does not matter."""

_PER_ROUND = 12
_MOST_ROUNDS = 8
# With fewer deals, a trial would cost more in starting its bots than in playing.
_LEAST_DEALS = 20
_FEWEST_TRIALS = 4
NEGLIGIBLE = 0.05
"""A parameter does not matter if its whole range is shown to change the score by less than this."""


class Budget(NamedTuple):
    rounds: int
    trials: int
    """The number of trials in each round."""
    deals: int
    """The number of deals that a trial plays against each opponent."""


class Tuned(NamedTuple):
    best: dict[str, float]
    args: tuple[str, ...]
    """The best arguments, including the arguments that the bot was given."""
    unimportant: list[str]
    """The parameters that are shown not to matter."""
    undecided: dict[str, float]
    """The parameters of which the search cannot tell, each with the most that it may change the score."""
    matches: int
    """The number of matches that the search played."""
    duel: PlayedDuel

    @property
    def has_won(self) -> bool:
        return self.duel.result.verdict == "stronger"


def share_out(matches: int, opponents: int, seats: int = 2) -> Budget:
    deals = matches // (seats * opponents)
    if deals < _FEWEST_TRIALS * 5:
        fewest = _FEWEST_TRIALS * 5 * seats * opponents
        raise BadInput(f"--matches {matches} is too few to compare anything. Give at least {fewest}.")
    trials = min(_PER_ROUND, max(_FEWEST_TRIALS, deals // _LEAST_DEALS))
    rounds = min(_MOST_ROUNDS, max(1, deals // (trials * _LEAST_DEALS)))
    return Budget(rounds, trials, deals // (rounds * trials))


def run_tuning(
    home: Home,
    given: str,
    parameters: Sequence[Parameter],
    settings: DuelSettings,
    options: RunOptions,
    listener: Listener,
    *,
    matches: int,
) -> Tuned:
    bot = find_bot_or_entrant(home, given)
    require_plays(bot, settings, "See its bot.toml.")
    bots = numbered([bot, *find_opponents(home, settings, [bot])])
    opponents = bots[1:] or bots
    budget = share_out(matches, len(opponents), settings.division().terms.seats)
    plan = practice_plan(bots, opponents, settings, "tuning")
    details = [[player.version for player in bots], parameters, budget, settings.keep_luck]
    name, _ = read_name(settings.name or name_for(plan, "tune-", details=details))
    plan, network = with_judge(home, replace(plan, name=name), settings, listener)
    with open_pool(home, options, bots, listener) as pool:
        listener.note(
            f"Tuning as {plan.name}: {counted(budget.rounds, 'round')} of {budget.trials} candidates, "
            f"with {counted(budget.deals, 'deal')} each."
        )
        search = _Search(home, plan, parameters, budget, network, pool, listener)
        surface = search.play()
        # Where the trials prefer no value, the middle is the least likely to be a bad one.
        args = arguments(parameters, np.where(surface.is_flat, 0.5, surface.best()).tolist())
        tuned = replace(bot, args=search.fixed + args, name=f"{bot.name[: NAME_LIMIT - 6]}-tuned")
        # The tuned bot is numbered last, so that the others keep the names that they had in the search.
        tuned = numbered([*bots, tuned])[-1]
        final = _stage(plan, "duel", [tuned, *bots], max(MIN_DEALS, search.deals))
        duel = play_duel(home, final, settings, network, pool, _QuietListener(listener, final.lineup.bots))

    best, unimportant, undecided = {}, [], {}
    for axis, (parameter, word) in enumerate(zip(parameters, args[1::2], strict=True)):
        best[parameter.name] = parameter.value(word)
        if surface.matters(axis):
            continue
        effect = min(1.0, surface.most_effect(axis))
        if effect < NEGLIGIBLE:
            unimportant.append(parameter.name)
        else:
            undecided[parameter.name] = effect
    return Tuned(best, tuned.args, unimportant, undecided, search.total, duel)


def _stage(plan: Plan, name: str, bots: list[Bot], deals: int) -> Plan:
    """Return the plan of one stage. Deals depend on the division's name, so each stage gets new deals."""
    division = plan.divisions[0]
    terms = with_fields(division.terms, name=name)
    return replace(
        plan, lineup=replace(plan.lineup, bots=bots), divisions=[division._replace(terms=terms, deals=deals)]
    )


class _QuietListener(Listener):
    """A listener that passes on a stage's progress, and raises an error if a bot cannot start."""

    def __init__(self, listener: Listener, bots: Sequence[Bot]) -> None:
        self._listener, self._args = listener, {bot.name: bot.args for bot in bots}

    def refused(self, name: str, divisions: list[str], result: HandshakeResult) -> None:
        output = result.fault.log if result.fault else result.output
        last_lines = [line for line in output.strip().split("\n")[-5:] if line]
        raise _failure(name, self._args[name], "\n  ".join([result.reason, *last_lines]))

    def progress(self, done: float, total: float, label: str) -> None:
        self._listener.progress(done, total, f"the closing duel: {label}")


class _Round(_QuietListener):
    def __init__(self, listener: Listener, bots: Sequence[Bot], home: Home, name: str, total: int) -> None:
        super().__init__(listener, bots)
        self._home, self._name, self._total = home, name, total

    def progress(self, done: float, total: float, label: str) -> None:
        stored = tournaments.find(self._home, self._name)
        played = min(self._total, tournaments.match_count(self._home, stored)) if stored else 0
        self._listener.progress(played, self._total, f"{played:,} of {counted(self._total, 'match')}")


def _failure(name: str, args: Sequence[str], reason: str) -> BadInput:
    if not args:
        return BadInput(f"{name} cannot play: {reason}\nFix it, and tune again.")
    return BadInput(
        f"the bot cannot play with {one_line(' '.join(args))}: {reason}\n"
        "It must take each --param as --NAME VALUE, over the whole range."
    )


class _Search:
    def __init__(
        self,
        home: Home,
        plan: Plan,
        parameters: Sequence[Parameter],
        budget: Budget,
        network: Network | None,
        pool: Pool,
        listener: Listener,
    ) -> None:
        self._home, self._plan, self._parameters, self._budget = home, plan, parameters, budget
        self._network, self._pool, self._listener = network, pool, listener
        self._opponents = [bot for bot in plan.lineup.bots if bot.name in plan.lineup.opponents]
        self.fixed = other_arguments(parameters, plan.lineup.bots[0].args)
        self._seats = plan.divisions[0].terms.seats
        self.deals = len(self._opponents) * budget.rounds * budget.trials * budget.deals
        self.total = self._seats * self.deals

    def play(self) -> Surface:
        trials, pace = list[Trial](), Pace()
        for number in range(self._budget.rounds):
            candidates = [*self._candidates(number, trials)]
            stage = _stage(
                self._plan, f"round-{number + 1}", candidates + self._opponents, self._budget.deals
            )
            listener = _Round(self._listener, stage.lineup.bots, self._home, stage.name, self.total)
            played = run_tournament(self._home, stage, self._pool, listener, pace=pace)
            trials += self._trials(played, number, candidates)
        return Surface(trials)

    def _candidates(self, number: int, trials: Sequence[Trial]) -> Iterator[Bot]:
        """Yield the round's candidates.

        Stored candidates are reused, because another machine's arithmetic might choose different ones.
        """
        bot = self._plan.lineup.bots[0]
        rng = np.random.default_rng(number)
        if trials:
            points = Surface(trials).promising(self._budget.trials, rng)
        else:
            points = spread_out(self._budget.trials, len(self._parameters), rng)
        stored = tournaments.find(self._home, self._plan.name)
        earlier = tournaments.entrants(self._home, stored).values() if stored else ()
        known = {entrant.name: entrant.args for entrant in earlier if entrant.source_hash == bot.source_hash}
        fixed = len(self.fixed)
        for index, point in enumerate(points.tolist(), 1):
            name, args = f"trial.{number + 1}.{index}", arguments(self._parameters, point)
            before = known.get(name, ())
            is_same_search = before[:fixed] == self.fixed and self._is_possible(before[fixed:])
            yield replace(bot, name=name, args=before if is_same_search else self.fixed + args)

    def _is_possible(self, args: Sequence[str]) -> bool:
        flags = [f"--{parameter.name}" for parameter in self._parameters]
        return list(args[::2]) == flags and all(0 <= share <= 1 for share in self._point(args))

    def _point(self, args: Sequence[str]) -> list[float]:
        words = args[-2 * len(self._parameters) :][1::2]
        return [parameter.share(word) for parameter, word in zip(self._parameters, words, strict=True)]

    def _trials(self, tournament: Tournament, number: int, candidates: Sequence[Bot]) -> list[Trial]:
        home, deals = self._home, self._budget.deals
        division = tournament.divisions[0]
        entrants = {entrant.name: entrant for entrant in tournament.current_entrants}
        for entrant in entrants.values():
            if entrant.id in division.disqualified:
                args = () if entrant.is_opponent else entrant.args
                raise _failure(entrant.name, args, division.disqualified[entrant.id].text)
        by_entrants = {table.entrants: table for table in division.tables}
        shares = np.zeros((len(candidates), deals))
        for row, bot in zip(shares, candidates, strict=True):
            own = entrants[bot.name].id
            for opponent in self._opponents:
                others = [entrants[opponent.name].id] * (self._seats - 1)
                table = by_entrants[own, *others]
                if table.complete_deals < deals:
                    raise BadInput("the machine was too busy to judge some matches. Run again to go on.")
                row += [
                    share.adjusted for share in deal_shares(home, table.id, own, range(deals), self._network)
                ]
        shares /= len(self._opponents)
        # Luck that a deal gave to every candidate equally adds no noise to a comparison between them.
        apart = shares - shares.mean(axis=0) - shares.mean(axis=1, keepdims=True) + shares.mean()
        variance = float((apart**2).sum()) / ((len(candidates) - 1) * (deals - 1) * deals)
        return [
            Trial(self._point(bot.args), score, variance, number)
            for bot, score in zip(candidates, shares.mean(axis=1).tolist(), strict=True)
        ]
