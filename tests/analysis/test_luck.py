"""The luck of a match has no bias, whoever plays and whoever judges."""

from random import Random
from statistics import fmean, stdev, variance

import numpy as np
import pytest

from arena.analysis.judge import network_for, result_of, why_no_evaluator
from arena.analysis.luck import luck_of, swings_of
from arena.analysis.network import Network
from arena.games import get_game
from arena.games.keys import key_from_seed
from arena.match.record import Fault
from arena.match.referee import Forfeit, play_match
from arena.match.retell import steps_of
from benchmarks.luck import GAMES, played
from benchmarks.strength import player
from tests.played import division
from training.learning import new_network
from training.rounds import train


class Last:
    """No evaluator has met it: it makes the last legal move."""

    def begin(self, match, seat, record):
        self.seat = seat

    def choose(self, match):
        return match.legal[-1]

    def finish(self, match, places):
        pass


class Quitter(Last):
    def choose(self, match):
        view = match.state.view(self.seat)
        own, other = (view.get("chips") or [-size for size in view["hand_sizes"]])[:: 1 - 2 * self.seat]
        if own < other:
            raise Forfeit(Fault(len(match.moves), self.seat, "crash", "it gave up"))
        return match.legal[0]


def shipped(game):
    return network_for(game, 2, get_game(game).rules(2))


def senseless(game):
    network = new_network(get_game(game).evaluator, (64, 32), np.random.default_rng(3))
    network.layers[-1][0][:] *= 8
    return network


def matches(game, players, count):
    terms = division(game)
    for number in range(count):
        deal = key_from_seed(number)
        yield terms, deal, play_match(terms.load_game(), terms, deal, players)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(("judge", "first"), [(shipped, Last), (shipped, Quitter), (senseless, Last)])
def test_the_mean_luck_is_zero(game, judge, first):
    network = judge(game)
    lucks = [luck_of(network, *match) for match in matches(game, [first(), Last()], 250)]
    assert stdev(lucks) > 0.05
    assert abs(fmean(lucks)) < 3 * stdev(lucks) / len(lucks) ** 0.5


@pytest.mark.edge
@pytest.mark.parametrize("game", GAMES)
def test_each_card_that_could_come_is_as_likely_as_the_evaluator_is_told(game):
    """Over all the cards of a stock, luck adds up to nothing exactly. So it remains to check the stocks."""
    evaluator, network, surprises = get_game(game).evaluator, senseless(game), []
    for terms, deal, record in matches(game, [Last(), Last()], 150):
        state = terms.load_game().start(deal, 2, terms.rules)
        steps = [*evaluator.chance_steps(state, state.opening)]
        for move in record.moves[:-1]:
            steps += evaluator.chance_steps(state, state.play(move))
        assert all(step.came in step.stock for step in steps)
        surprises += [
            [
                (step.came == kind) - step.stock.count(kind) / len(step.stock)
                for kind in range(evaluator.kinds)
            ]
            for step in steps
        ]
    assert network.judge([steps[-1]._replace(came=kind) for kind in steps[-1].stock])[
        1
    ].sum() == pytest.approx(0, abs=1e-4)
    assert (np.abs(np.mean(surprises, axis=0)) <= 4 * np.std(surprises, axis=0) / len(surprises) ** 0.5).all()


@pytest.mark.edge
@pytest.mark.parametrize("game", GAMES)
def test_two_copies_cancel_exactly_and_two_bots_lose_much_of_their_variance(game):
    assert set(played(game, player("careful"), player("careful"), 10)[1]) == {0.5}
    raw, adjusted, _ = played(game, player("careful"), player("greedy"), 150)
    assert variance(adjusted) < 0.65 * variance(raw)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("first", [Last, Quitter])
def test_the_swings_lead_from_a_half_to_the_result(game, first):
    for match in matches(game, [first(), Last()], 4):
        swings = list(swings_of(shipped(game), *match))
        assert len(swings) == len(steps_of(*match))
        assert 0.5 + sum(each.luck + (each.play or 0) + each.drift for each in swings) == pytest.approx(
            result_of(match[2].places)
        )
        assert sum(each.luck for each in swings) == pytest.approx(luck_of(shipped(game), *match), abs=1e-4)


def test_an_evaluator_says_where_it_does_not_fit():
    rules = get_game("down-under").rules
    assert "two seats, not 3" in why_no_evaluator("down-under", 3, rules(3))
    assert "default rules" in why_no_evaluator("down-under", 2, rules(2, {"deck": "lobo"}))
    assert "not installed" in why_no_evaluator("gone", 2, {})


@pytest.mark.parametrize(("game", "name"), [("down-under", "27671be7c115"), ("crazy-eights", "4382e5d9ec00")])
def test_the_weights_are_those_that_stored_duels_began_with(game, name):
    evaluator = get_game(game).evaluator
    assert len(evaluator.weights()) < 1_000_000
    assert Network.load(evaluator).name == name


@pytest.mark.edge
def test_training_is_repeatable_and_learns():
    first, again = (train("crazy-eights", 4, seed=5) for _ in range(2))
    assert all(np.array_equal(a[0], b[0]) for a, b in zip(first.layers, again.layers, strict=True))
    game, rng = get_game("crazy-eights"), Random(1)
    ahead, behind = (game.start(rng.randbytes(32), 2, game.rules(2)) for _ in range(2))
    del ahead.hands[0][1:], behind.hands[1][1:]
    chances, _ = first.judge([game.evaluator.position(state) for state in (ahead, behind)])
    assert chances[0] > chances[1] + 0.1
