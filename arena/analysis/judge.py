"""What each legal move is worth, from what its seat could know.

Stored copies of the built-in bot `expert` import `network_for` and `move_chances` from here.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from itertools import product
from random import Random

import numpy as np

from arena.analysis.network import Floats, Network
from arena.base.errors import ArenaError
from arena.games import Move, Observer, Rules, State, get_game


def why_no_evaluator(game: str, seats: int, rules: Rules) -> str:
    """Return why no evaluator fits this game, seats and rules, or "" if one does."""
    try:
        found = get_game(game)
    except ArenaError:
        return f"{game} is not installed as a Python game, and so has no evaluator"
    if found.evaluator is None:
        return f"{game} has no evaluator"
    if seats != 2:
        return f"the evaluator of {game} is for two seats, not {seats}"
    return "" if rules == found.rules(2) else f"the evaluator of {game} is for the default rules"


def why_no_review(game: str, seats: int, rules: Rules) -> str:
    why = why_no_evaluator(game, seats, rules)
    if why:
        return why
    return "" if get_game(game).sampler else f"{game} has no sampler"


def network_for(game: str, seats: int, rules: Rules) -> Network | None:
    return None if why_no_evaluator(game, seats, rules) else _network(game)


@cache
def _network(game: str) -> Network:
    evaluator = get_game(game).evaluator
    assert evaluator
    return Network.load(evaluator)


def result_of(places: Sequence[int]) -> float:
    """Return seat 0's share of the win."""
    return 0.5 + (places[1] - places[0]) / 2


def chances_after(network: Network, states: Sequence[State], moves: Sequence[Move]) -> Floats:
    """Return, by state and move, the mover's chance of winning after the move, before any card is drawn."""
    evaluator, chances = network.evaluator, np.empty(len(states) * len(moves), np.float32)
    positions, cells = [], []
    for cell, (before, move) in enumerate(product(states, moves)):
        state = deepcopy(before)
        events = state.play(move)
        if state.to_move is None:
            chances[cell] = result_of(state.places())
        else:
            before_draw = next(iter(evaluator.chance_steps(state, events)), None)
            positions.append(before_draw or evaluator.position(state))
            cells.append(cell)
    if positions:
        chances[cells] = network.judge(positions)[0]
    return (1 - chances if states[0].to_move else chances).reshape(len(states), len(moves))


def move_chances(
    network: Network, observer: Observer, legal: Sequence[Move], samples: int, rng: Random
) -> list[float]:
    """Return the mover's chance of winning after each legal move.

    Every move is tried with the same hidden cards, so that luck cancels out of the comparison.
    """
    states = [observer.sample(rng) for _ in range(samples)]
    found: list[float] = chances_after(network, states, legal).mean(axis=0).tolist()
    return found
