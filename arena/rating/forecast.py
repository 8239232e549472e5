"""Predicting, from the model and the current ratings, how much more deals would reveal about a gap."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np

from arena.rating.fit import hessian
from arena.rating.models import TRUESKILL, Floats, Model
from arena.rating.tally import TalliedTable

_SLIGHT = 0.05
"""A table is not worth playing if it gives less than this share of the best table's information."""


class Forecast:
    def __init__(self, mu: Floats, tables: Sequence[TalliedTable], model: Model = TRUESKILL) -> None:
        self._model = model
        met = [(index, a, b) for index, (seated, _) in enumerate(tables) for a, b in combinations(seated, 2)]
        self._table, self._a, self._b = np.array(met, dtype=np.intp).T
        self._deals = np.array([tally.deals for _, tally in tables], dtype=float)
        self._seats = np.array([tally.seats for _, tally in tables], dtype=float)
        self._curvature = model.chances(mu) * model.v_and_w(model.gaps(mu))[1]
        """The information that one match is expected to add, for each ordered pair of entrants."""

    def after_filling(self, a: int, b: int, tables: Collection[int], deals: int) -> tuple[float, set[int]]:
        """Return the share of the gap's variance left once these tables are full, and the useful tables."""
        filled = self._deals.copy()
        filled[list(tables)] = deals
        before, after = self._response(a, b, self._deals), self._response(a, b, filled)
        both_ways = (self._curvature + self._curvature.T)[self._a, self._b]
        by_pair = both_ways * (after[self._a] - after[self._b]) ** 2
        per_deal = np.bincount(self._table, by_pair, len(filled))
        best = max(per_deal[index] for index in tables)
        useful = {index for index in tables if per_deal[index] >= _SLIGHT * best}
        return float((after[a] - after[b]) / (before[a] - before[b])), useful

    def _response(self, a: int, b: int, deals: Floats) -> Floats:
        """Return the covariance of each rating with the gap between a and b."""
        matches = np.zeros_like(self._curvature)
        np.add.at(matches, (self._a, self._b), (deals * self._seats)[self._table])
        gap = np.zeros(len(matches))
        gap[[a, b]] = 1, -1
        return np.linalg.solve(hessian(matches + matches.T, self._curvature, self._model), gap).astype(float)
