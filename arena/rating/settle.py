"""`deals = "auto"`: which neighbours on the board are settled, and where the next wave of deals goes."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal

import numpy as np

from arena.rating.fit import fit_with_evidence, hessian
from arena.rating.models import TRUESKILL, Floats, Model
from arena.rating.ratings import Ratings
from arena.rating.tally import SPENT_WEIGHT, TalliedTable

Status = Literal["separated", "level", "open"]

FIRST_WAVE = 20
"""The number of deals that every table plays."""

DEFAULT_MAX_DEALS = 10_000
"""The most deals per table. At the default margin, the hardest pair (half a margin apart) needs about this.
"""

_GROWTH = 0.5
"""A wave adds this share to what is known of an open gap. More would mean fewer waves but more overshoot."""

_LUCK = 2.0
"""Other tables play for a pair if they would settle it with this many standard errors of luck."""

_SLIGHT = 0.05
"""A table is not worth playing if it gives less than this share of the best table's information."""

_ERROR_RATE = 0.05
_TYPICAL_SCORE = 0.593168
"""The confidence sequence is valid for any value here, and is tightest for gaps that give about this."""


@dataclass(frozen=True)
class Settlement:
    order: list[int]
    """The entrants, best first. Those without a deal come last."""
    pairs: list[tuple[int, int, Status]]
    """Every two neighbours in that order, with their status."""
    wanted: list[int]
    """The deals that each table should have after the next wave. Without a next wave, the deals it has."""


def settle(
    count: int, tables: Sequence[TalliedTable], *, margin: float, max_deals: int, model: Model = TRUESKILL
) -> Settlement:
    """Judge the order and plan a wave, from the tallies alone. It may be asked any number of times.

    Neighbours are level when their expected score against each other is known to be within `margin` of a
    half. No table is asked to go beyond `max_deals`, or to give up deals that it has.
    """
    ratings, evidence = fit_with_evidence(count, tables, model)
    have = [tally.deals for _, tally in tables]
    tables_of: list[set[int]] = [set() for _ in range(count)]
    for index, (entrants, _) in enumerate(tables):
        for entrant in entrants:
            tables_of[entrant].add(index)
    has_played = [any(have[index] for index in own) for own in tables_of]
    order = sorted(range(count), key=lambda entrant: (not has_played[entrant], -ratings.mu[entrant]))
    pairs = [(a, b, _status(ratings, a, b, margin)) for a, b in pairwise(order)]

    wanted = [max(deals, min(FIRST_WAVE, max_deals)) for deals in have]
    if wanted != have:
        return Settlement(order, pairs, wanted)

    with_room = {index for index, deals in enumerate(have) if deals < max_deals}
    with_room -= {index for index, (_, tally) in enumerate(tables) if tally.weight <= SPENT_WEIGHT}
    forecast = None
    for a, b, status in pairs:
        if status != "open" or not ratings.linked[a, b]:
            continue
        shared = tables_of[a] & tables_of[b]
        chosen = shared & with_room
        if not chosen:
            others = (tables_of[a] | tables_of[b]) & with_room
            if not others and not shared:
                # They are compared only through others, so the doubt that is left lies at those tables.
                others = {index for index in with_room if ratings.linked[a, tables[index][0][0]]}
            if others:
                forecast = forecast or _Forecast(ratings.mu, tables, model)
                chosen = _worth_playing(ratings, forecast, a, b, others, margin=margin, max_deals=max_deals)
        for index in chosen:
            more = math.ceil(_GROWTH * max(have[index], evidence[a, b] / len(chosen)))
            wanted[index] = max(wanted[index], min(have[index] + more, max_deals))
    return Settlement(order, pairs, wanted)


class _Forecast:
    """Predicts, from the model and the current ratings, how much more deals would reveal about a gap."""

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


def _worth_playing(
    ratings: Ratings, forecast: _Forecast, a: int, b: int, others: set[int], *, margin: float, max_deals: int
) -> set[int]:
    """Return the tables in `others` that inform the gap between a and b, or none if they cannot settle it."""
    share, useful = forecast.after_filling(a, b, others, max_deals)
    gap, sigma = ratings.mu[a] - ratings.mu[b], ratings.gap_sigma[a, b]
    # What is learnt moves the gap as well: by about this much, either way.
    shift = sigma * math.sqrt(max(0.0, 1 - share))
    ends = (gap + _LUCK * shift, max(0.0, gap - _LUCK * shift))
    outcomes = {_judge(ratings.model, end, sigma * math.sqrt(share), margin) for end in ends}
    return set() if outcomes == {"open"} else useful


def _status(ratings: Ratings, a: int, b: int, margin: float) -> Status:
    if not ratings.linked[a, b]:
        return "open"
    return _judge(ratings.model, ratings.mu[a] - ratings.mu[b], ratings.gap_sigma[a, b], margin)


def _judge(model: Model, gap: float, sigma: float, margin: float) -> Status:
    reach = _reach(sigma, model.scale * model.inverse_cdf(_TYPICAL_SCORE))
    if gap > reach:
        return "separated"
    return "level" if gap + reach < model.scale * model.inverse_cdf(0.5 + margin) else "open"


def _reach(sigma: float, typical_gap: float) -> float:
    """Return half the width of Robbins's normal-mixture confidence sequence, which is valid at every look."""
    # The floor is for a bot that always wins: its sigma stays large however long it plays, and the
    # sequence would never let it go. No other pair stays under the floor for more than a look or two.
    information = max((typical_gap / sigma) ** 2, 2.0)
    return sigma * math.sqrt((1 + 1 / information) * math.log((1 + information) / _ERROR_RATE**2))
