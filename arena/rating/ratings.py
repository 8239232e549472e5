"""A field's ratings with their uncertainty, and who is clearly ahead of whom."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arena.rating.models import TRUESKILL, Floats, Model
from arena.rating.score import Z95

Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Ratings:
    """Arrays by entrant, and matrices by two entrants."""

    mu: Floats
    covariance: Floats
    linked: Flags
    """Whether a chain of opponents joins two entrants. Without a chain, results cannot compare them."""
    never_won: Flags
    """Whether an entrant finished behind every opponent in every match. Only the prior then bounds its rating
    from below.
    """
    never_lost: Flags
    model: Model = TRUESKILL
    known_ahead: Flags | None = None
    """Who is clearly ahead, where that is known without the model."""

    @classmethod
    def from_results(cls, mu: Floats, covariance: Floats, won: Floats, model: Model = TRUESKILL) -> Self:
        """Return the ratings. `won[a, b]` counts the matches in which a beat b, and a tie counts as half."""
        gained, dropped = won.sum(axis=1) > 0, won.sum(axis=0) > 0
        return cls(
            mu=mu,
            covariance=covariance,
            linked=_linked(won + won.T > 0),
            never_won=dropped & ~gained,
            never_lost=gained & ~dropped,
            model=model,
        )

    @cached_property
    def sigma(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0.0))

    @cached_property
    def interval(self) -> Floats:
        """The low and high ends of each 95% interval."""
        return np.column_stack([self.mu - Z95 * self.sigma, self.mu + Z95 * self.sigma])

    @cached_property
    def gap_sigma(self) -> Floats:
        """The standard error of `mu[a] - mu[b]`."""
        return np.sqrt(gap_variances(self.covariance))

    @cached_property
    def ahead(self) -> Flags:
        """Whether a is clearly ahead of b: the 95% interval of their difference lies above zero."""
        if self.known_ahead is not None:
            return self.known_ahead
        return self.linked & (np.subtract.outer(self.mu, self.mu) > Z95 * self.gap_sigma)

    @cached_property
    def rank_range(self) -> Indexes:
        """The best and the worst rank that the results leave possible, from 1."""
        return np.column_stack([1 + self.ahead.sum(axis=0), len(self.mu) - self.ahead.sum(axis=1)])


def gap_variances(covariance: Floats) -> Floats:
    """Return the variance of the difference between every two entrants."""
    own = covariance.diagonal()
    return np.maximum(np.add.outer(own, own) - covariance - covariance.T, 0.0)


def _linked(met: Flags) -> Flags:
    group = np.full(len(met), -1)
    for first in range(len(met)):
        if group[first] >= 0:
            continue
        reached = np.array([first])
        while reached.size:
            group[reached] = first
            opponents = np.flatnonzero(met[reached].any(axis=0))
            reached = opponents[group[opponents] < 0]
    linked: Flags = np.equal.outer(group, group)
    return linked


def overall(parts: Sequence[tuple[Ratings, Sequence[int]]]) -> Ratings:
    """Return the mean ratings over one or more divisions, for the entrants at the given indexes of each.

    Divisions share no deals, so their errors are independent. An entrant never won, or never lost, only if
    that is so in all of them.
    """
    chosen = [(part, np.array(indexes, dtype=np.intp)) for part, indexes in parts]
    first, at = chosen[0]
    return Ratings(
        known_ahead=first.ahead[np.ix_(at, at)] if len(parts) == 1 else None,
        mu=np.mean([part.mu[at] for part, at in chosen], axis=0),
        covariance=np.mean([part.covariance[np.ix_(at, at)] for part, at in chosen], axis=0) / len(parts),
        linked=np.logical_and.reduce([part.linked[np.ix_(at, at)] for part, at in chosen]),
        never_won=np.logical_and.reduce([part.never_won[at] for part, at in chosen]),
        never_lost=np.logical_and.reduce([part.never_lost[at] for part, at in chosen]),
        model=parts[0][0].model,
    )
