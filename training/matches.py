"""Matches to learn from, between a mix of plain and strong players."""

import runpy
from collections.abc import Sequence
from copy import deepcopy
from random import Random
from typing import Any, NamedTuple, cast

import numpy as np

from arena.analysis.judge import chances_after
from arena.analysis.network import Network
from arena.base.bundled import DATA
from arena.games import Event, Game, Message, Move, Position, State
from arena.games.stepping import DEFAULT_LIMITS, SteppedMatch, hello_message

EXPLORING = 0.03
"""The share of moves that are random, so that the network learns what bad moves lead to."""
WHOLE_POSITIONS = 0.3
"""The share that is kept of the positions that follow a chance step."""
OPENINGS = 0.15
"""The share of first deals that is kept. A duel's two seatings have the same one, so it matters less."""


class Played(NamedTuple):
    positions: list[Position]
    follows_random_move: list[bool]
    result: float
    """For seat 0."""


class BuiltIn:
    def __init__(self, name: str, hello: Message) -> None:
        self._bot = runpy.run_path(str(DATA / "bots" / name / "bot.py"))["Bot"]()
        self._bot.answer(hello)

    def choose(self, match: SteppedMatch, seat: int, rng: Random) -> Move:
        move: Move = self._bot.answer(match.turn_message(seat, 0, 0))["move"]
        return move


class QuickRule(BuiltIn):
    """The rule by which `search` plays on."""

    def choose(self, match: SteppedMatch, seat: int, rng: Random) -> Move:
        move: Move = self._bot.strategy.quick_move(list(match.legal), match.state.view(seat))
        return move


class OwnPlay:
    """`expert` on few samples. They ignore what the other seat's draws have shown, which is much quicker."""

    def __init__(self, network: Network, samples: int) -> None:
        self._network, self._samples = network, samples

    def choose(self, match: SteppedMatch, seat: int, rng: Random) -> Move:
        states = [self._dealt_anew(match.state, 1 - seat, rng) for _ in range(self._samples)]
        return match.legal[int(np.argmax(chances_after(self._network, states, match.legal).sum(axis=0)))]

    @staticmethod
    def _dealt_anew(state: Any, other: int, rng: Random) -> State:
        state = deepcopy(state)
        size, unseen = len(state.hands[other]), state.hands[other] + state.piles.stock
        for index in range(size):
            chosen = rng.randrange(index, len(unseen))
            unseen[index], unseen[chosen] = unseen[chosen], unseen[index]
        state.hands[other], state.piles.stock = unseen[:size], unseen[size:]
        return cast(State, state)


def plain_players(game: Game) -> list[list[BuiltIn]]:
    """By seat, since a bot remembers its match."""
    hello = hello_message(game.name, 2, game.rules(2), DEFAULT_LIMITS)
    return [
        [BuiltIn("greedy", hello), BuiltIn("careful", hello), QuickRule("search", hello)] for _ in range(2)
    ]


def play(game: Game, players: list[BuiltIn | OwnPlay], rng: Random) -> Played:
    assert game.evaluator
    evaluator, positions, flags = game.evaluator, list[Position](), list[bool]()
    is_random = False

    def watch(seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        nonlocal is_random
        if state.to_move is not None:
            is_wanted = seat is not None or rng.random() < OPENINGS
            found = [*evaluator.chance_steps(state, events)] if is_wanted else []
            if not found or rng.random() < WHOLE_POSITIONS:
                found.append(evaluator.position(state))
            positions.extend(found)
            flags.extend([is_random, *[False] * (len(found) - 1)])
            is_random = False

    match = SteppedMatch(game, rng.randbytes(32), 2, game.rules(2), watch)
    match.begin()
    while (seat := match.seat) is not None:
        is_random = rng.random() < EXPLORING
        match.play(rng.choice(match.legal) if is_random else players[seat].choose(match, seat, rng))
    first, second = match.state.places()
    return Played(positions, [*flags, is_random], 0.5 + (second - first) / 2)
