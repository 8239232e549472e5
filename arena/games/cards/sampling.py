"""The part of a sampler that is the same for every game with hands, a stock and discards."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from random import Random
from typing import Protocol

from arena.games.cards.hidden import Hidden
from arena.games.cards.piles import Piles
from arena.games.game import Event, Seen, State


class CardState(State, Protocol):
    to_move: int | None
    opening: list[Event]
    deal: bytes
    round: int
    hands: list[list[str]]
    piles: Piles


def last_round(seen: Seen, deck: Sequence[str]) -> tuple[Hidden, Event, Sequence[Event]]:
    """The hidden cards as the current round was dealt, its `deal` event, and the events since."""
    start = next(at for at in reversed(range(len(seen.events))) if seen.events[at]["event"] == "deal")
    deal = seen.events[start]
    hidden = Hidden(deck, seen.seats, seen.seat)
    for seat, hand in enumerate(deal["hands"]):
        hidden.draw(seat, hand)
    return hidden, deal, seen.events[start + 1 :]


def dealer(public: CardState, seen: Seen, hidden: Hidden) -> Callable[[Random], State]:
    """Complete a state that is right in all but its cards."""
    public.to_move = seen.seat
    public.opening = []
    hand = list(seen.view["hand"])

    def sample(rng: Random) -> State:
        state = deepcopy(public)
        state.hands, stock = hidden.deal(rng)
        state.hands[seen.seat] = hand.copy()
        state.deal = rng.randbytes(32)
        state.piles = Piles(state.deal, state.round, stock, hidden.discards.copy())
        return state

    return sample
