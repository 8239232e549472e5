"""A position as the network sees it. The weights rest on these numbers, so none may change."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from arena.games.cards import read_weights
from arena.games.down_under.rules import CHIPS, DECKS, HAND_SIZE, HIGHEST_TOTAL, VALUES, DownUnder
from arena.games.evaluator import Evaluator, Numbering, Position
from arena.games.game import Event

_KIND = {card: kind for kind, card in enumerate(dict.fromkeys(DECKS["standard"]))}
_LOWEST = -10

_next = Numbering()
_TOTAL, _TENS, _REMAINDER = _next(HIGHEST_TOTAL - _LOWEST + 1), _next(9), _next(11)
_CHIPS, _LEAD = _next((CHIPS + 1) ** 2), _next(2 * CHIPS + 1)
_BEGAN, _CARDS_DUE = _next(2), _next(3)
_SIZES = _next(2 * HAND_SIZE + 1)
_SQUEEZES, _NEAR_SQUEEZES = _next(HAND_SIZE + 1), _next(HAND_SIZE + 1)
# These are for the seat to move, and then for the other.
_HELD = _next(len(_KIND)), _next(len(_KIND))
_HELD_UNSAFE = _next(len(_KIND)), _next(len(_KIND))
_SAFE = _next(HAND_SIZE + 1), _next(HAND_SIZE + 1)


def _safe_on(total: int) -> frozenset[str]:
    """Return the cards that cost no chip."""
    safe = []
    for card in _KIND:
        after = total + VALUES[card]
        reaches_multiple = after % 11 == 0 and after != 0 and VALUES[card] != 0
        if after <= HIGHEST_TOTAL and not reaches_multiple:
            safe.append(card)
    return frozenset(safe)


class _AtTotal(NamedTuple):
    """All that follows from the total alone. Judging a match would otherwise mostly be this."""

    features: tuple[int, ...]
    safe: frozenset[str]
    held: list[dict[str, tuple[int, ...]]]
    """By side and card, its features."""
    answers: dict[str, frozenset[str]]
    """By safe card, the cards that are safe after it."""


@cache
def _at(total: int) -> _AtTotal:
    level, safe = max(total, _LOWEST) - _LOWEST, _safe_on(total)
    return _AtTotal(
        (_TOTAL + level, _TENS + level // 10, _REMAINDER + total % 11),
        safe,
        [
            {
                card: (held + kind,) if card in safe else (held + kind, unsafe + kind)
                for card, kind in _KIND.items()
            }
            for held, unsafe in zip(_HELD, _HELD_UNSAFE, strict=True)
        ],
        {card: _safe_on(total + VALUES[card]) for card in safe},
    )


def _describe(
    state: DownUnder, mine: list[str], theirs: list[str], stock: bytes, came: int | None
) -> Position:
    seat = state.to_move or 0
    own, other = state.chips[seat], state.chips[1 - seat]
    of_total, safe, (held_by_me, held_by_them), answers_to = _at(state.total)
    features = [
        *of_total,
        _CHIPS + own * (CHIPS + 1) + other,
        _LEAD + CHIPS + own - other,
        _BEGAN + (state.first == seat),
        _CARDS_DUE + state.doubled * state.to_play,
        _SIZES + len(mine) + len(theirs),
    ]
    # For each of its safe cards, how many safe answers the other seat would have.
    answers, their_safe = [], 0
    for card in mine:
        features += held_by_me[card]
        if card in safe:
            answers.append(len(answers_to[card].intersection(theirs)))
    for card in theirs:
        features += held_by_them[card]
        their_safe += card in safe
    features += _SAFE[0] + len(answers), _SAFE[1] + their_safe
    if state.total:
        features += _SQUEEZES + answers.count(0), _NEAR_SQUEEZES + answers.count(1)
    return Position(seat, features, stock, came)


def _kinds(cards: list[str]) -> bytes:
    return bytes(map(_KIND.__getitem__, cards))


def position(state: DownUnder) -> Position:
    seat = state.to_move or 0
    return _describe(state, state.hands[seat], state.hands[1 - seat], _kinds(state.piles.stock), None)


def chance_steps(state: DownUnder, events: Sequence[Event]) -> Iterator[Position]:
    last, seat = events[-1], state.to_move or 0
    # Whether a draw needs a reshuffle does not depend on what it brings, so leaving it out biases nothing.
    if last["event"] not in ("deal", "draw") or (len(events) > 1 and events[-2]["event"] == "reshuffle"):
        return
    cards = state.hands[seat] + state.hands[1 - seat]
    known = 0 if last["event"] == "deal" else len(cards) - len(last["cards"])
    stock = _kinds(state.piles.stock + cards[known:][::-1])
    for count in range(known, len(cards)):
        yield _describe(state, cards[: min(count, HAND_SIZE)], cards[HAND_SIZE:count], stock, stock[-1])
        stock = stock[:-1]


EVALUATOR = Evaluator(
    features=_next.count,
    kinds=len(_KIND),
    position=position,
    chance_steps=chance_steps,
    weights=partial(read_weights, __name__),
)
