"""A new deal that leads to the same position as a stored one, as far as one seat can tell.

Two cards of a shuffle are swapped at random, and the swap is kept if the same moves still show that seat the
same things. Many such swaps mix all the cards that it has not seen. This needs no code for each game, and the
bots get a past that agrees with their new cards.
"""

import secrets
from collections.abc import Iterator, Sequence
from copy import deepcopy
from random import Random
from time import monotonic

from arena.games import Game, Move, State
from arena.games.keys import Stacked
from arena.match.record import Division

_SWAPS = 2000
_SECONDS = 1.0
"""A very long round gets fewer swaps."""


def can_redeal(division: Division, deal: bytes, moves: Sequence[Move]) -> bool:
    """Return whether a match can go on from its positions without its own deal and its secrets."""
    if division.referee:
        return False
    game, fresh = division.load_game(), _same_past(division, deal, moves)
    # Secrets that are not cards, such as hidden moves, cannot be dealt again.
    if game.has_secrets and not fresh.orders:
        return False
    old = game.start(deal, division.seats, division.rules)
    new = game.start(fresh, division.seats, division.rules)
    if old.opening != new.opening:
        return False
    return all(move in new.legal_moves() and old.play(move) == new.play(move) for move in moves)


def redeal(division: Division, deal: bytes, moves: Sequence[Move], seat: int) -> bytes:
    """Return a deal on which these moves show `seat` what they did on `deal`. All else in it is new."""
    game, fresh = division.load_game(), _same_past(division, deal, moves)
    if not fresh.orders:
        return fresh
    last_round = max(fresh.orders)[0]
    orders = [order for (number, _), order in fresh.orders.items() if number == last_round and len(order) > 1]
    before, done = _before_round(division, deal, moves, fresh, last_round)

    def as_seen() -> Iterator[object]:
        state = deepcopy(before) if before else game.start(fresh, division.seats, division.rules)
        return _seen(game, state, moves[done:], seat)

    wanted = list(as_seen())
    rng, ends_at = Random(), monotonic() + _SECONDS
    for _ in range(_SWAPS * len(orders)):
        order = rng.choice(orders)
        a, b = rng.sample(range(len(order)), 2)
        order[a], order[b] = order[b], order[a]
        if any(old != new for old, new in zip(wanted, as_seen(), strict=False)):
            order[a], order[b] = order[b], order[a]
        if monotonic() > ends_at:
            break
    return fresh


def _same_past(division: Division, deal: bytes, moves: Sequence[Move]) -> Stacked:
    """Return a new deal that repeats what `deal` gave during these moves, and nothing more."""
    old, fresh = Stacked(deal), Stacked(secrets.token_bytes(32))
    state = division.load_game().start(old, division.seats, division.rules)
    for move in moves:
        state.play(move)
    fresh.orders, fresh.fractions = old.orders, old.fractions
    return fresh


def _before_round(
    division: Division, deal: bytes, moves: Sequence[Move], fresh: Stacked, number: int
) -> tuple[State | None, int]:
    """Return the last state before a round is shuffled, if there is one, and how many moves lead to it."""
    game, old = division.load_game(), Stacked(deal)
    scout = game.start(old, division.seats, division.rules)
    state = game.start(fresh, division.seats, division.rules)

    def has_begun() -> bool:
        return any(shuffled == number for shuffled, _ in old.orders)

    if not has_begun():
        for done, move in enumerate(moves):
            scout.play(move)
            if has_begun():
                return state, done
            state.play(move)
    return None, 0


def _seen(game: Game, state: State, moves: Sequence[Move], seat: int) -> Iterator[object]:
    """Yield what a seat sees before and after each move, and end with None at a move that is not legal."""
    yield game.conceal(state.opening, seat), state.view(seat), state.to_move
    for move in moves:
        if move not in state.legal_moves():
            yield None
            return
        yield game.conceal(state.play(move), seat), state.view(seat), state.to_move
