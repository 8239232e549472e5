"""Whether two deals can give different matches."""

from functools import cache
from random import Random

from arena.base.errors import ArenaError
from arena.games.catalogue import get_game
from arena.games.game import MOVE_LIMIT, OPENING_MOVES, Game, Rules, State
from arena.games.keys import derive

_PLAYOUTS = 24


def deal_matters(game: str, seats: int, rules: Rules) -> bool:
    """Return whether the deal makes any difference in a Python game.

    For one that is not installed, say no.
    """
    return _deal_matters(game, seats, tuple(rules.items()))


@cache
def _deal_matters(name: str, seats: int, rules: tuple[tuple[str, bool | int | float | str], ...]) -> bool:
    try:
        game = get_game(name)
    except ArenaError:
        return False
    if game.has_chance is not None:
        return game.has_chance or bool(dict(rules).get(OPENING_MOVES))
    # The game does not say, so it is tried out.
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
