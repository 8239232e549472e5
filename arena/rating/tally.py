"""All that the ratings need to know of one table's deals, in a size that does not grow with them.

A deal's gradient in the fit is linear in its pairwise points, so their sum and the sum of their products give
the covariance clustered by deal. Points are doubled to stay whole: 2 for finishing ahead and 1 for a tie.

The stored form is one byte that gives a width (1, 2, 4 or 8, the least that fits), and then unsigned
little-endian integers of that many bytes:

    deals           1 number
    wins            per entrant: its first places, shared ones too
    pair_points     per pair (0, 1), (0, 2) … (1, 2) …: the first one's points against the second
    pair_products   per two pairs p <= q, row by row: the sum over deals of p's points times q's
    seat_points     per seat: its points against all the other seats
    seat_squares    per seat: the sum over deals of the square of those points

If the game gives scores, JSON follows: for each entrant, how many scores it has, and their sum in millionths.
"""

import json
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, combinations, combinations_with_replacement, pairwise
from typing import NamedTuple, Self

Placing = tuple[bytes, bytes]
"""The seating and the places, both by seat. A seating holds indexes of the table's entrants."""

SPENT_WEIGHT = 0.1
"""Once a deal's weight is this low, more deals would only repeat what is known."""

_FORMATS = {1: "B", 2: "H", 4: "I", 8: "Q"}


class _Layout(NamedTuple):
    wins: slice
    pair_points: slice
    pair_products: slice
    seat_points: slice
    seat_squares: slice
    size: int


@cache
def _layout(seats: int) -> _Layout:
    pairs = seats * (seats - 1) // 2
    ends = list(accumulate([1, seats, pairs, pairs * (pairs + 1) // 2, seats, seats]))
    wins, points, products, seat_points, seat_squares = (slice(*span) for span in pairwise(ends))
    return _Layout(wins, points, products, seat_points, seat_squares, ends[-1])


class ScoreSum(NamedTuple):
    """Some of a game's own scores. Their sum is whole, so that it does not depend on their order."""

    number: int = 0
    millionths: int = 0

    def plus(self, other: "ScoreSum") -> "ScoreSum":
        return ScoreSum(self.number + other.number, self.millionths + other.millionths)

    @property
    def mean(self) -> float | None:
        return round(self.millionths / self.number / 10**6, 6) if self.number else None


class Tally:
    """Exact sums over a table's complete deals. The order in which they are added makes no difference."""

    __slots__ = ("_layout", "_sums", "distinct", "scores", "seats")

    def __init__(self, seats: int) -> None:
        self.seats = seats
        self.distinct: int | None = None
        """In a game without chance, how many of its matches differ. This is not stored with the sums."""
        self.scores = [ScoreSum()] * seats
        """By entrant, the game's own scores."""
        self._layout = _layout(seats)
        self._sums = [0] * self._layout.size

    def add(self, deals: Iterable[Sequence[Placing]]) -> None:
        """Count these deals, each given as one match per rotation. If one is incomplete, none is counted."""
        sums = self._sums
        # Two-seat deals end in only a few ways, so counting equal ones first does nearly all of the work.
        for deal, times in Counter(map(tuple, deals)).items():
            sums = [old + times * new for old, new in zip(sums, _sums_of(self.seats, deal), strict=True)]
        self._sums = sums

    def add_scores(self, seating: Sequence[int], scores: Sequence[float | None]) -> None:
        """Count the scores of one match of a complete deal."""
        for entrant, score in zip(seating, scores, strict=True):
            if score is not None:
                self.scores[entrant] = self.scores[entrant].plus(ScoreSum(1, round(score * 10**6)))

    @property
    def deals(self) -> int:
        return self._sums[0]

    @property
    def matches(self) -> int:
        return self._sums[0] * self.seats

    @property
    def weight(self) -> float:
        """The evidence in each deal, as a share of a full deal. It is less than 1 if matches repeat."""
        return self.distinct / self.matches if self.distinct else 1.0

    @property
    def wins(self) -> list[int]:
        return self._sums[self._layout.wins]

    @property
    def draws(self) -> int:
        """At two seats, how many matches both entrants came first in."""
        return sum(self.wins) - self.matches

    @property
    def pair_points(self) -> list[int]:
        return self._sums[self._layout.pair_points]

    @property
    def pair_products(self) -> list[int]:
        return self._sums[self._layout.pair_products]

    @property
    def seat_points(self) -> list[int]:
        return self._sums[self._layout.seat_points]

    @property
    def seat_squares(self) -> list[int]:
        return self._sums[self._layout.seat_squares]

    def is_possible(self) -> bool:
        """Return whether every sum is within what this many deals can give."""
        sums, layout, most = self._sums, self._layout, 2 * self.seats
        return (
            max(sums[layout.wins]) <= self.matches <= sum(sums[layout.wins])
            and max(sums[layout.pair_points]) <= most * sums[0]
            and max(sums[layout.pair_products]) <= most**2 * sums[0]
            and sum(sums[layout.seat_points]) == self.seats * (self.seats - 1) * self.matches
            and max(sums[layout.seat_squares]) <= (most * self.seats) ** 2 * sums[0]
        )

    def to_bytes(self) -> bytes:
        largest = max(self._sums)
        width = next(width for width in _FORMATS if largest < 256**width)
        sums = struct.pack(f"<B{len(self._sums)}{_FORMATS[width]}", width, *self._sums)
        has_scores = any(own.number for own in self.scores)
        return sums + json.dumps(self.scores).encode() if has_scores else sums

    @classmethod
    def from_bytes(cls, seats: int, data: bytes) -> Self:
        """Read what `to_bytes` wrote. Raises ValueError if it has the wrong shape."""
        tally = cls(seats)
        size = tally._layout.size
        if not data or data[0] not in _FORMATS or len(data) < 1 + size * data[0]:
            raise ValueError(f"these {len(data)} bytes are not the tally of a table with {seats} seats")
        tally._sums = list(struct.unpack_from(f"<{size}{_FORMATS[data[0]]}", data, 1))
        rest = data[1 + size * data[0] :]
        if rest:
            tally.scores = _read_scores(rest, seats)
        return tally

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tally) and (self._sums, self.scores) == (other._sums, other.scores)

    def __repr__(self) -> str:
        return f"<Tally of {self.deals} deals at {self.seats} seats>"


def _read_scores(data: bytes, seats: int) -> list[ScoreSum]:
    try:
        scores = [ScoreSum(int(number), int(millionths)) for number, millionths in json.loads(data)]
    except (TypeError, ValueError):
        scores = []
    if len(scores) != seats:
        raise ValueError(f"these bytes are not the tally of a table with {seats} seats")
    return scores


TalliedTable = tuple[Sequence[int], Tally]
"""A table's entrants, as indexes in the field and in the order that its seatings use, and its tally."""


@lru_cache(maxsize=256)
def points_of_first(deal: tuple[Placing, ...]) -> int:
    """Return the doubled points of a table's first entrant against all the others, in one deal."""
    points = 0
    for seating, places in deal:
        own = places[seating.index(0)]
        points += sum(1 + (own < place) - (own > place) for place in places) - 1
    return points


@lru_cache(maxsize=256)
def _sums_of(seats: int, deal: tuple[Placing, ...]) -> tuple[int, ...]:
    """Return the sums of a tally that holds only this deal."""
    if len(deal) != seats:
        raise ValueError(f"a deal at {seats} seats has {seats} rotations, not {len(deal)}")
    pairs = list(combinations(range(seats), 2))
    wins, pair_points, seat_points = [0] * seats, [0] * len(pairs), [0] * seats
    for seating, places in deal:
        place_of = dict(zip(seating, places, strict=True))
        for index, (a, b) in enumerate(pairs):
            pair_points[index] += 1 + (place_of[a] < place_of[b]) - (place_of[a] > place_of[b])
        ranked = sorted(places)
        for seat, place in enumerate(places):
            wins[seating[seat]] += place == 1
            seat_points[seat] += 2 * (seats - ranked.index(place)) - ranked.count(place) - 1
    products = [p * q for p, q in combinations_with_replacement(pair_points, 2)]
    return (1, *wins, *pair_points, *products, *seat_points, *(points**2 for points in seat_points))
