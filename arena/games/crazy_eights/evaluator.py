"""A position as the network sees it. The weights rest on these numbers, so none may change.

Suits go by their place: the one to follow, and then the others by their length in the two hands. A card's
kind is its suit's place, and who else holds its rank.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from arena.games.cards import read_weights
from arena.games.crazy_eights.rules import DECK, PLAYABLE, QUEEN, RANKS, SUITS, CrazyEights
from arena.games.evaluator import Evaluator, Numbering, Position
from arena.games.game import Event

_MINE, _THEIRS, _ON_TOP = 1, 2, 4
_TIES = 5
_EIGHT, _QUEEN, _KINDS = 4 * _TIES, 4 * _TIES + 1, 4 * _TIES + 3
_MOST_CARDS, _MOST_OF_A_SORT = 14, 5
# What comes next. A penalty's number is followed by one for each further card that is due.
_PLAY, _OWING, _HAS_DRAWN, _DRAW, _DEAL_MINE, _DEAL_THEIRS, _TURN_UP, _PENALTY = range(8)

_next = Numbering()
_PHASE, _DRAWN, _STOCK = _next(_PENALTY + 5), _next(_KINDS), _next(10)
_SPADES, _QUEEN_ON_TOP, _SMALL_SIZES = _next(4), _next(1), _next(25)
_SHARED_RANKS = _next(16)
_ANSWERS, _FOLLOW_UPS = _next(3 * 3), _next(3 * 3)
# These are for the seat to move, and then for the other.
_SIZE, _LENGTHS, _EIGHTS, _PLAYABLE, _HELD, _RANK, _BRIDGES, _HIGHEST = (
    (_next(size), _next(size))
    for size in (_MOST_CARDS + 1, 4 * (_MOST_OF_A_SORT + 1), 5, _MOST_OF_A_SORT + 1, _KINDS, 13, 16, _KINDS)
)
_BY_LENGTH = [
    [
        [start + place * (_MOST_OF_A_SORT + 1) + min(n, _MOST_OF_A_SORT) for n in range(13)]
        for place in range(4)
    ]
    for start in _LENGTHS
]
_ORDER = {rank: order for order, rank in enumerate(RANKS)}
_INDEX = {card: index for index, card in enumerate(DECK)}
# By a suit's place, a table for `bytes.translate` from a rank's ties to its card's kind.
_KIND_BY_TIES = [bytes([*range(place * _TIES, (place + 1) * _TIES), _EIGHT]).ljust(256) for place in range(4)]


def _kinds(top: str, own: str, other: str, suits: list[str], playable: frozenset[str]) -> bytearray:
    """By index in the deck. Working on whole suits at once halves the cost of judging a match."""
    ties = bytearray([(rank in own) * _MINE + (rank in other) * _THEIRS for rank in RANKS])
    if top:
        ties[_ORDER[top]] = _ON_TOP
    ties[_ORDER["8"]] = _TIES
    kinds = bytearray().join([ties.translate(_KIND_BY_TIES[suits.index(suit)]) for suit in SUITS])
    kinds[_INDEX[QUEEN]] = _QUEEN + (QUEEN in playable)
    return kinds.ljust(256)


def _describe(
    state: CrazyEights, phase: int, mine: list[str], theirs: list[str], stock: list[str], came: str = ""
) -> Position:
    is_dealing = phase in (_DEAL_MINE, _DEAL_THEIRS, _TURN_UP)
    top, follow = ("", "") if is_dealing else (state.top[0], state.suit)
    playable = PLAYABLE.get(top + follow, frozenset())
    plain = [card for card in mine if card[0] != "8"], [card for card in theirs if card[0] != "8"]
    # Each hand's cards but the eights, as one text in which ranks and suits can be counted.
    own, other = letters = "".join(plain[0]), "".join(plain[1])
    order = sorted([(suit != follow, -own.count(suit), -other.count(suit), suit) for suit in SUITS])
    suits = [suit for _, _, _, suit in order]
    place = suits.index
    kinds = _kinds(top, own, other, suits, playable)

    features = [_PHASE + phase, _STOCK + min(len(stock) // 4, 9), _SPADES + place("S")]
    if phase == _HAS_DRAWN and state.drawn:
        features.append(_DRAWN + kinds[_INDEX[state.drawn]])
    if top == QUEEN[0]:
        features.append(_QUEEN_ON_TOP)
    if len(mine) < 5 and len(theirs) < 5:
        features.append(_SMALL_SIZES + 5 * len(mine) + len(theirs))
    for side, hand in enumerate((mine, theirs)):
        cards, text, held, ranks = plain[side], letters[side], _HELD[side], _RANK[side]
        fitting = [(_ORDER[card[0]], kinds[_INDEX[card]]) for card in playable.intersection(cards)]
        features += (
            _SIZE[side] + min(len(hand), _MOST_CARDS),
            _EIGHTS[side] + len(hand) - len(cards),
            _PLAYABLE[side] + min(len(fitting), _MOST_OF_A_SORT),
        )
        if fitting:
            features.append(_HIGHEST[side] + max(fitting)[1])
        features += [row[text.count(suit)] for row, suit in zip(_BY_LENGTH[side], suits, strict=True)]
        for card in cards:
            features += held + kinds[_INDEX[card]], ranks + _ORDER[card[0]]
            if text.count(card[0]) > 1:
                row = _BRIDGES[side] + 4 * place(card[1])
                features += [row + place(mate[1]) for mate in cards if mate[0] == card[0] and mate != card]
    if not is_dealing:
        features += _prospects(plain[0], plain[1], suits, playable)
    in_stock = bytes(map(_INDEX.__getitem__, stock)).translate(kinds)
    return Position(state.to_move or 0, features, in_stock, kinds[_INDEX[came]] if came else None)


def _prospects(mine: list[str], theirs: list[str], suits: list[str], playable: frozenset[str]) -> list[int]:
    """For each of the mover's cards: who shares its rank, and how many cards of each hand could follow it."""
    own, other, features = "".join(mine), "".join(theirs), []
    for card in mine:
        rank, suit = card[0], card[1]
        shared = other.count(rank)
        if shared:
            row = _SHARED_RANKS + 4 * suits.index(suit)
            features += [row + suits.index(mate[1]) for mate in theirs if mate[0] == rank]
        row = 0 if card in playable else 3 if shared else 6
        features += (
            _ANSWERS + row + min(shared + other.count(suit), 2),
            _FOLLOW_UPS + row + min(own.count(rank) + own.count(suit) - 2, 2),
        )
    return features


def position(state: CrazyEights) -> Position:
    seat = state.to_move or 0
    if state.owed:
        phase = _OWING
    elif state.has_drawn:
        phase = _HAS_DRAWN
    else:
        phase = _PLAY
    return _describe(state, phase, state.hands[seat], state.hands[1 - seat], state.piles.stock)


def chance_steps(state: CrazyEights, events: Sequence[Event]) -> Iterator[Position]:
    # Whether a draw needs a reshuffle does not depend on what it brings, so leaving it out biases nothing.
    if events[0]["event"] == "deal":
        yield from _deal(state)
    elif events[0]["event"] == "draw":
        yield from _draw(state, events[0]["seat"], events[0]["cards"])


def _deal(state: CrazyEights) -> Iterator[Position]:
    cards, size = state.hands[0] + state.hands[1], len(state.hands[0])
    rest = [*state.piles.stock, state.top]
    for count, card in enumerate(cards):
        phase = _DEAL_MINE if count < size else _DEAL_THEIRS
        yield _describe(
            state, phase, cards[: min(count, size)], cards[size:count], rest + cards[count:], card
        )
    yield _describe(
        state, _TURN_UP, cards[:size], cards[size:], [card for card in rest if card[0] != "8"], state.top
    )


def _draw(state: CrazyEights, seat: int, cards: list[str]) -> Iterator[Position]:
    hand, other = state.hands[seat], state.hands[1 - seat]
    # The buried eights cannot come until all else has.
    buried = 0 if state.piles.reshuffles else state.buried
    for count, card in enumerate(cards):
        due = len(cards) - count
        stock = (state.piles.stock + cards[count:][::-1])[buried:] or [card]
        if state.to_move == seat:
            yield _describe(state, _DRAW, hand[:-due], other, stock, card)
        else:
            yield _describe(state, _PENALTY + due - 1, other, hand[:-due], stock, card)


EVALUATOR = Evaluator(
    features=_next.count,
    kinds=_KINDS,
    position=position,
    chance_steps=chance_steps,
    weights=partial(read_weights, __name__),
)
