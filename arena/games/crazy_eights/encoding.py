"""A turn as numbers."""

from arena.games.cards.encoding import counts, discards, from_own_seat, one_of
from arena.games.crazy_eights.rules import DECK, MOVES, RANKS, SUITS
from arena.games.game import Encoding, Seen

_DECKS = 2
_MANY_CARDS = 20


def vector(seen: Seen) -> list[float]:
    view, target = seen.view, int(seen.rules["target"])
    return [
        *counts(view["hand"], DECK, _DECKS),
        *counts(discards(seen), DECK, _DECKS),
        *one_of(view["top"][0], RANKS),
        *one_of(view["suit"], SUITS),
        min(view["owed"] / _MANY_CARDS, 1.0),
        *map(float, (bool(view["drawn"]), view["direction"] == 1)),
        view["stock"] / (_DECKS * len(DECK)),
        *(min(size / _MANY_CARDS, 1.0) for size in from_own_seat(seen, view["hand_sizes"])),
        *(min(score / target, 1.0) for score in from_own_seat(seen, view["scores"])),
    ]


ENCODING = Encoding(moves=(*(move for card in DECK for move in MOVES[card]), "draw", "pass"), vector=vector)
