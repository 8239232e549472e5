"""Finding out whether a game has chance."""

from functools import cache
from random import Random

from arena.base.errors import ArenaError
from arena.games.catalogue import get_game
from arena.games.game import MOVE_LIMIT, Game, Rules, State
from arena.games.keys import derive

_PLAYOUTS = 24


def has_chance(game: str, seats: int, rules: Rules) -> bool:
    """Return whether the deal makes any difference to a match. A game that is not installed has none."""
    return _has_chance(game, seats, tuple(rules.items()))


@cache
def _has_chance(name: str, seats: int, rules: tuple[tuple[str, bool | int | str], ...]) -> bool:
    try:
        game = get_game(name)
    except ArenaError:
        return False
    return any(_deals_differ(game, seats, dict(rules), number) for number in range(_PLAYOUTS))


def _deals_differ(game: Game, seats: int, rules: Rules, number: int) -> bool:
    """Play the same random moves on two deals, and return whether anything differs."""
    one, other = (game.start(derive(b"chance", f"{number}/{side}"), seats, rules) for side in "ab")
    if one.opening != other.opening:
        return True
    rng = Random(number)
    for _ in range(MOVE_LIMIT):
        if _position(one, seats) != _position(other, seats):
            return True
        if one.to_move is None:
            break
        move = rng.choice(one.legal_moves())
        if one.play(move) != other.play(move):
            return True
    return one.places() != other.places()


def _position(state: State, seats: int) -> object:
    return state.to_move, state.legal_moves(), [state.view(seat) for seat in range(seats)]
