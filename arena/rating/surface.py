"""Where a bot plays best, from noisy scores at many points: a Gaussian process over the unit cube.

Every trial informs the estimate at all points near it, so a lucky one moves the answer only a little.
"""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rating.score import Z95

Points = NDArray[np.float64]

# How far along an axis the score stays alike, each with the log of its prior weight. The last is a flat axis.
_REACHES = {0.25: -1.0, 0.4: 0.0, 0.7: 0.0, 1.2: -0.5, 20.0: -0.5}
_HEIGHTS = (0.01, 0.02, 0.04, 0.08, 0.16, 0.32)
_HILLY, _HILL_HEIGHT = 0.7, 0.08
_CANDIDATES = 400
# Trials at some distance from a peak place it better than trials on top of it.
_BOLDNESS = 3.0
_AXIS = np.linspace(0, 1, 101)


class Trial(NamedTuple):
    point: Sequence[float]
    score: float
    variance: float
    """The variance of the score that comes from the cards."""
    round: int
    """The round's number. Trials of one round had the same deals."""


def spread_out(count: int, axes: int, rng: np.random.Generator) -> Points:
    """Return points that cover each axis evenly, including both its ends."""
    return np.column_stack([rng.permutation(np.linspace(0, 1, count)) for _ in range(axes)])


class Surface:
    def __init__(self, trials: Sequence[Trial]) -> None:
        self._points, scores, variances, rounds = (np.array(column) for column in zip(*trials, strict=True))
        self._scores = scores - scores.mean()
        self._noise = np.diag(variances + 1e-6) + variances.mean() * (rounds[:, None] == rounds)
        self._reaches, self._height = np.full(self._points.shape[1], 0.7), 0.04
        for _ in range(2):
            self._height = max(_HEIGHTS, key=lambda height: self._evidence(self._reaches, height))
            for axis in range(len(self._reaches)):
                self._reaches[axis] = self._likeliest_reach(axis)
        self._inverse = np.linalg.inv(self._alike(self._points, self._points) + self._noise)

    @property
    def is_flat(self) -> NDArray[np.bool_]:
        """For each axis, whether the score seems not to depend on it."""
        return np.array(self._reaches == max(_REACHES))

    def mean(self, points: Points) -> Points:
        return np.array(self._alike(points, self._points) @ (self._inverse @ self._scores))

    def best(self) -> Points:
        point = self._points[self.mean(self._points).argmax()]
        for axis in [*range(len(point))] * 3:
            line = self._line(point, axis)
            point = line[self.mean(line).argmax()]
        return np.array(point)

    def matters(self, axis: int) -> bool:
        """Return whether some value on this axis is clearly worse than the best."""
        line = self._line(self.best(), axis)
        mean, covariance = self.mean(line), self._covariance(line)
        top, low = mean.argmax(), mean.argmin()
        error = np.sqrt(covariance[top, top] + covariance[low, low] - 2 * covariance[top, low] + 1e-12)
        return bool(mean[top] - mean[low] > max(0.01, 2.5 * error))

    def most_effect(self, axis: int) -> float:
        """Return an upper bound, at 95%, on how much the score changes along this axis.

        The fit may take an axis for flat for lack of evidence. So here it is assumed to have hills.
        """
        wary = copy(self)
        wary._reaches = self._reaches.copy()
        wary._reaches[axis] = min(self._reaches[axis], _HILLY)
        wary._height = max(self._height, _HILL_HEIGHT)
        wary._inverse = np.linalg.inv(wary._alike(self._points, self._points) + self._noise)
        line = self._line(self.best(), axis)
        mean, covariance = wary.mean(line), wary._covariance(line)
        variance = np.diag(covariance)
        errors = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 0))
        return float((mean[:, None] - mean + Z95 * errors).max())

    def promising(self, count: int, rng: np.random.Generator) -> Points:
        """Return points to try next. Each is the peak of one plausible surface, as in Thompson sampling."""
        shape = (_CANDIDATES // 2, len(self._reaches))
        points = np.vstack([rng.random(shape), np.clip(self.best() + rng.normal(0, 0.25, shape), 0, 1)])
        root = np.linalg.cholesky(self._covariance(points) + 1e-7 * np.eye(_CANDIDATES))
        drawn = self.mean(points)[:, None] + _BOLDNESS * root @ rng.standard_normal((_CANDIDATES, count))
        return np.array(points[drawn.argmax(axis=0)])

    def _likeliest_reach(self, axis: int) -> float:
        def log_posterior(reach: float) -> float:
            reaches = self._reaches.copy()
            reaches[axis] = reach
            return _REACHES[reach] + self._evidence(reaches, self._height)

        return max(_REACHES, key=log_posterior)

    def _evidence(self, reaches: Points, height: float) -> float:
        covariance = _kernel(self._points, self._points, reaches, height) + self._noise
        misfit = self._scores @ np.linalg.solve(covariance, self._scores)
        return float(-(misfit + np.linalg.slogdet(covariance)[1]) / 2)

    def _alike(self, some: Points, others: Points) -> Points:
        return _kernel(some, others, self._reaches, self._height)

    def _covariance(self, points: Points) -> Points:
        across = self._alike(points, self._points)
        return self._alike(points, points) - across @ self._inverse @ across.T

    @staticmethod
    def _line(through: Points, axis: int) -> Points:
        line = np.tile(through, (len(_AXIS), 1))
        line[:, axis] = _AXIS
        return line


def _kernel(some: Points, others: Points, reaches: Points, height: float) -> Points:
    """Return the covariance between two sets of points. The constant allows any overall level."""
    distances = (((some[:, None] - others) / reaches) ** 2).sum(axis=2)
    return np.array(height**2 * np.exp(-distances / 2) + 0.1)
