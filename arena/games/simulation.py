"""Matches inside one Python process, with no referee: for training and for tests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import SystemRandom

from arena.base.errors import located
from arena.games.catalogue import get_game
from arena.games.game import Message, Move, State, illegal
from arena.games.keys import key_from_seed
from arena.games.stepping import DEFAULT_LIMITS, SteppedMatch, hello_message


@dataclass(frozen=True)
class Outcome:
    """How a simulated match went. Its moves, played on `new_match` with the same seed, repeat it."""

    places: list[int]
    moves: list[Move]


def new_match(
    game: str,
    *,
    seats: int = 2,
    rules: Mapping[str, object] | None = None,
    seed: int | str | bytes | None = None,
) -> State:
    """A match before its first move. The seed fixes the cards; bytes are taken as the deal itself."""
    found = get_game(game)
    return found.start(_deal(seed), seats, found.rules(seats, rules))


def simulate(
    game: str,
    players: Sequence[Callable[[Message], Move | None]],
    *,
    rules: Mapping[str, object] | None = None,
    seed: int | str | bytes | None = None,
) -> Outcome:
    """Play one match. Each player, by seat, is called with every message that a bot would be sent.

    It answers a `turn` with a move; its other answers are ignored. An illegal move raises ValueError.
    """
    found, seats = get_game(game), len(players)
    chosen = found.rules(seats, rules)
    match = SteppedMatch(found, _deal(seed), seats, chosen)
    for number, player in enumerate(players):
        # Players are told the arena's default limits, so that they think as long. None is enforced.
        player(hello_message(found.name, seats, chosen, DEFAULT_LIMITS))
        player(match.start_message(number))

    turns, time_ms = [0] * seats, DEFAULT_LIMITS["move_ms"] + DEFAULT_LIMITS["bank_ms"]
    match.begin()
    while (seat := match.seat) is not None:
        turns[seat] += 1
        move = players[seat](match.turn_message(seat, turns[seat], time_ms))
        if move is None or move not in match.legal:
            with located(f"seat {seat}"):
                raise illegal(move, match.legal)
        match.play(move)

    places = list(match.state.places())
    for number, player in enumerate(players):
        player(match.end_message(number, places))
    return Outcome(places, match.moves)


def _deal(seed: int | str | bytes | None) -> bytes:
    if seed is None:
        return SystemRandom().randbytes(32)
    return seed if isinstance(seed, bytes) else key_from_seed(seed)
