"""An average share of the points, and how precisely a number of deals determines it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

Z95 = 1.959963984540054
"""A 95% interval reaches this many standard errors to each side."""


class Score(NamedTuple):
    """A share of the points from 0 to 1, a tie being half, with its 95% interval."""

    score: float
    interval: tuple[float, float]
    matches: int


@dataclass(slots=True)
class Shares:
    """Sums over deals of a share from 0 to 1. The deal is the unit, since its matches have the same cards."""

    deals: float = 0
    matches: int = 0
    total: float = 0.0
    squares: float = 0.0
    has_repeats: bool = False

    def add(
        self, deals: float, matches: int, *, points: float, squares: float, most: int, weight: float = 1
    ) -> None:
        """Add deals, given the sums of their points and squared points. `most` is a deal's maximum points.

        A `weight` below 1 keeps their mean, but makes them count as less evidence.
        """
        self.deals += weight * deals
        self.matches += matches
        self.total += weight * points / most
        self.squares += weight * squares / most**2
        self.has_repeats |= weight < 1

    def weighted(self, weight: float) -> "Shares":
        """Return the same shares, with their evidence scaled by `weight`."""
        less = Shares()
        less.add(self.deals, self.matches, points=self.total, squares=self.squares, most=1, weight=weight)
        return less

    def add_deal(self, share: float) -> None:
        """Add one deal of two matches. With its luck taken out, the share may lie outside 0 to 1."""
        self.add(1, 2, points=share, squares=share * share, most=1)

    def merge(self, other: "Shares", *, opposite: bool = False) -> None:
        """Add the deals of `other`. With `opposite`, add the shares of its opponent instead."""
        total, squares = other.total, other.squares
        if opposite:
            total, squares = other.deals - total, other.deals - 2 * total + squares
        self.add(other.deals, other.matches, points=total, squares=squares, most=1)
        self.has_repeats |= other.has_repeats

    @property
    def mean(self) -> float:
        return _within_range(self.total / self.deals) if self.deals else 0.5

    def padded(self, each_way: int) -> tuple[float, float]:
        """Return the mean and variance of a deal's share, after adding `each_way` imagined wins and losses.

        Without them, a few deals that happen to end alike would look like certainty.
        """
        deals = self.deals + 2 * each_way
        mean = (self.total + each_way) / deals
        return mean, (self.squares + each_way) / deals - mean**2

    def score(self, z: float = Z95) -> Score:
        """Return the mean with the Agresti–Coull interval, extended to shares that lie between 0 and 1."""
        centre, variance = self.padded(2)
        reach = z * math.sqrt(variance / (self.deals + 4)) if self.deals else 0.5
        return Score(self.mean, (_within_range(centre - reach), _within_range(centre + reach)), self.matches)


def _within_range(share: float) -> float:
    return min(1.0, max(0.0, share))
