"""A turn as numbers."""

from arena.games.cards.encoding import counts, discards, from_own_seat, one_of
from arena.games.down_under.rules import CHIPS, DECKS, HAND_SIZE, HIGHEST_TOTAL, VALUES
from arena.games.game import Encoding, Seen

_CARDS = tuple(VALUES)
_MOST_COPIES = 8


def vector(seen: Seen) -> list[float]:
    view, total = seen.view, seen.view["total"]

    def costs(value: int) -> bool:
        after = total + value
        return after > HIGHEST_TOTAL or bool(
            after % 11 == 0 and after and (value or seen.rules["repeats_cost"])
        )

    return [
        *counts(view["hand"], _CARDS, HAND_SIZE),
        *counts(discards(seen), _CARDS, _MOST_COPIES),
        *(float(costs(VALUES[card])) for card in _CARDS),
        *one_of(max(total, -1), range(-1, HIGHEST_TOTAL + 1)),
        *map(float, (view["to_play"] == 2, view["doubled"], view["direction"] == 1)),
        view["stock"] / len(DECKS["lobo"]),
        *(chips / CHIPS for chips in from_own_seat(seen, view["chips"])),
        *map(float, from_own_seat(seen, view["out"])),
    ]


ENCODING = Encoding(moves=_CARDS, vector=vector)
