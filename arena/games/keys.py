"""Every random choice of the arena, as bytes of a keyed hash.

Stored matches are replayed from these functions, so their results may never change. "Shuffles and seeds"
in docs/rules.md defines them, and test vectors pin them.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import shake_256
from operator import itemgetter
from struct import unpack
from typing import Any, TypeVar

T = TypeVar("T")


class Stacked(bytes):
    """A deal that remembers each shuffle and fraction that it gives.

    Those can be changed, or given to another.
    """

    def __init__(self, key: bytes) -> None:
        self.orders: dict[tuple[int, int], list[int]] = {}
        """By round and reshuffle, the index of each card, the top one first."""
        self.fractions: dict[str, float] = {}

    def __deepcopy__(self, memo: object) -> "Stacked":
        return self


def derive(key: bytes, label: str, size: int = 32) -> bytes:
    """Return `size` bytes that reveal nothing about `key`, or about what another label gives."""
    return shake_256(key + label.encode()).digest(size)


def ordered(items: Sequence[T], key: bytes, label: str) -> list[T]:
    """Give each item the next eight bytes as a big-endian number, and sort by it."""
    return [*_order(key, label, len(items))(items)] if len(items) > 1 else [*items]


# Every rotation of a deal has the same shuffles, and so has every challenger of a gauntlet. This holds those
# of a leg, in about 10 MB at most. Without it, shuffling is an eighth of a referee's work.
@lru_cache(maxsize=2**14)
def _order(key: bytes, label: str, count: int) -> Callable[[Sequence[Any]], Sequence[Any]]:
    stream = derive(key, label, 8 * count)
    # The first two bytes nearly always decide, and Python sorts such small numbers much faster.
    ranks = [*unpack("!" + "H6x" * count, stream)]
    if len(set(ranks)) < count:
        ranks = [*unpack(f"!{count}Q", stream)]
    return itemgetter(*sorted(range(count), key=ranks.__getitem__))


def shuffled(cards: Sequence[T], deal: bytes, round: int = 1, reshuffle: int = 0) -> list[T]:
    """Return the cards in the order that `deal` fixes for this shuffle, the top card first."""
    label = f"shuffle/{round}/{reshuffle}"
    if not isinstance(deal, Stacked):
        return ordered(cards, deal, label)
    if len(deal.orders.get((round, reshuffle), ())) != len(cards):
        deal.orders[round, reshuffle] = ordered(range(len(cards)), deal, label)
    return [cards[index] for index in deal.orders.get((round, reshuffle), ())]


def key_from_seed(seed: int | str) -> bytes:
    """Return the key for a seed that a person chose. 42 and "42" are the same seed."""
    # A command line that is not UTF-8 arrives with lone surrogates, which no label can hold.
    return derive(b"", f"seed/{seed}".encode(errors="backslashreplace").decode())


def deal_key(seed: bytes, division: str, table: str, number: int) -> bytes:
    return derive(seed, f"deal/{division}/{table}/{number}")


def seating(deal: bytes, seats: int, rotation: int) -> list[int]:
    """Return, by seat, which of a table's entrants sits there."""
    order = ordered(range(seats), deal, "seating")
    return order[rotation:] + order[:rotation]


def bot_seed(deal: bytes, seat: int) -> int:
    return int.from_bytes(derive(deal, f"bot/{seat}", 4)) >> 1


def stand_in_move(deal: bytes, index: int, legal: Sequence[str]) -> str:
    """Return the match's move number `index`, made for a seat that has forfeited."""
    return legal[int.from_bytes(derive(deal, f"stand-in/{index}", 8)) % len(legal)]


def opening_choice(deal: bytes, index: int, choices: int) -> int:
    """Return which of the legal moves is tried first for the opening's choice number `index`."""
    return int.from_bytes(derive(deal, f"opening/{index}", 8)) % choices


def fraction(deal: bytes, label: str) -> float:
    """Return a number from 0 up to, but not including, 1."""
    found = (int.from_bytes(derive(deal, label, 8)) >> 11) / 2**53
    return deal.fractions.setdefault(label, found) if isinstance(deal, Stacked) else found
