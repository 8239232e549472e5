"""The official rating: the TrueSkill model without drift, fitted to all matches at once."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from arena.rating.normal import log_cdf
from arena.rating.ratings import (
    PRIOR_MU,
    PRIOR_SIGMA,
    SCALE,
    Floats,
    Indexes,
    Ratings,
    gap_variances,
)
from arena.rating.tally import TalliedTable

IMAGINED_DEALS = 3
"""How many deals' worth of the model's own spread is added to the spread that was seen."""


def fit(count: int, tables: Sequence[TalliedTable]) -> Ratings:
    """Rate entrants 0 to `count` - 1. A table may appear more than once, or have no deals."""
    return fit_with_evidence(count, tables)[0]


def fit_with_evidence(count: int, tables: Sequence[TalliedTable]) -> tuple[Ratings, Floats]:
    """The ratings, and for every two entrants how many evenly matched deals would tell as much of their gap.

    That counts what is known through other opponents, and discounts results that were a foregone conclusion.
    """
    by_seats = defaultdict(list)
    for table in tables:
        if table[1].deals:
            by_seats[table[1].seats].append(table)
    stacks = [_Stack(count, seats, alike) for seats, alike in sorted(by_seats.items())]
    won = sum((stack.won for stack in stacks), np.zeros((count, count)))
    mu = _posterior_mode(won)

    v, w = v_and_w(np.subtract.outer(mu, mu) / SCALE)
    curvature = hessian(won, w)
    inverse = np.linalg.inv(curvature).astype(float)
    # Between equals w is 2/π, and a deal has `seats` rotations that each tell `seats / 2` pairs' worth.
    per_deal = max(by_seats, default=2) ** 2 / (math.pi * SCALE**2)
    evidence = 1 / (per_deal * (gap_variances(inverse) + np.eye(count)))
    doubt = IMAGINED_DEALS / (IMAGINED_DEALS + np.maximum(evidence - 1, 0))

    spread = _prior_precision(count)
    for stack in stacks:
        spread += stack.seen_spread(v) + stack.imagined_spread(w, doubt)
    # Only differences are known. The weights keep one barely known entrant from blurring all the others.
    centring = np.eye(count) - curvature.diagonal() / curvature.trace()
    response = centring @ inverse
    # Rounding lets equal results give equal ratings, whatever noise the solver leaves.
    return Ratings.from_results(mu.round(9), response @ spread @ response.T, won), evidence


def v_and_w(z: Floats) -> tuple[Floats, Floats]:
    """The slope of log Φ and its curvature, negated: TrueSkill's `v_win` and `w_win`, finite at any gap."""
    v = np.exp(-z * z / 2 - log_cdf(z)) / math.sqrt(math.tau)
    return v, v * (v + z)


class _Stack:
    """The tallies of tables with the same number of seats, as arrays with a row per table."""

    def __init__(self, count: int, seats: int, tables: Sequence[TalliedTable]) -> None:
        self.count, self.seats = count, seats
        self.entrants = np.array([entrants for entrants, _ in tables], dtype=np.intp)
        self.deals = np.array([[tally.deals] for _, tally in tables], dtype=float)
        self.points = np.array([tally.pair_points for _, tally in tables], dtype=float) / 2
        self.products = np.array([tally.pair_products for _, tally in tables], dtype=float) / 4
        first, second = np.triu_indices(seats, 1)
        self.a, self.b = self.entrants[:, first], self.entrants[:, second]
        self.signs = np.eye(seats)[first] - np.eye(seats)[second]
        self.won = self._gather(self.a, self.b, self.points)
        self.won += self._gather(self.b, self.a, self.deals * seats - self.points)

    def seen_spread(self, v: Floats) -> Floats:
        """The sum over deals of the outer product of each deal's gradient."""
        up, down = v[self.a, self.b], v[self.b, self.a]
        # A pair pulls on the ratings by `slope` for each point that it scores above `par` in a deal.
        slope, par = (up + down) / SCALE, self.seats * down / (up + down)
        p, q = np.triu_indices(len(self.signs))
        about_par = self.products - self.points[:, p] * par[:, q]
        about_par -= par[:, p] * (self.points - self.deals * par)[:, q]
        by_pair = np.empty((len(par), len(self.signs), len(self.signs)))
        by_pair[:, p, q] = by_pair[:, q, p] = about_par * slope[:, p] * slope[:, q]
        by_entrant = self.signs.T @ by_pair @ self.signs
        return self._gather(self.entrants[:, :, None], self.entrants[:, None, :], by_entrant)

    def imagined_spread(self, w: Floats, doubt: Floats) -> Floats:
        """The share `doubt`, by pair, of what the model expects of `seen_spread`."""
        # The pairs of a match move together: a place among k equals varies (k + 1) / 3 times as much as the
        # sum of k - 1 separate results would.
        together = (self.seats + 1) / 3
        # Beyond two seats a bot keeps its neighbours through a deal, so rotations may repeat its luck. Until
        # there are deals enough to show how much, take it to be up to a third.
        repeated = 1 + doubt * (self.seats - 2) / 3
        return together * _laplacian(self.won * w * doubt * repeated) / SCALE**2

    def _gather(self, rows: Indexes, columns: Indexes, values: Floats) -> Floats:
        cells = np.bincount((rows * self.count + columns).ravel(), values.ravel(), self.count**2)
        return np.asarray(cells, dtype=float).reshape(self.count, self.count)


def _posterior_mode(won: Floats) -> Floats:
    """Climb the log posterior, which is concave, by Newton's method."""
    mu: Floats = np.full(len(won), PRIOR_MU)
    height = _log_posterior(mu, won)
    for _ in range(100):
        v, w = v_and_w(np.subtract.outer(mu, mu) / SCALE)
        pull = won * v / SCALE
        gradient = (pull - pull.T).sum(axis=1) - (mu - PRIOR_MU) / PRIOR_SIGMA**2
        step: Floats = np.linalg.solve(hessian(won, w), gradient).astype(float)
        if np.all(np.abs(step) < 1e-6):
            return mu + step
        # A full step can overshoot where results are lopsided. The allowance is for rounding.
        while (reached := _log_posterior(mu + step, won)) < height - 1e-12 * (1 - height):
            step /= 2
        mu, height = mu + step, reached
    return mu


def _log_posterior(mu: Floats, won: Floats) -> float:
    likelihood = np.sum(won * log_cdf(np.subtract.outer(mu, mu) / SCALE))
    return float(likelihood - np.sum((mu - PRIOR_MU) ** 2) / (2 * PRIOR_SIGMA**2))


def hessian(won: Floats, w: Floats) -> Floats:
    """The curvature of the log posterior, negated."""
    return _laplacian(won * w) / SCALE**2 + _prior_precision(len(won))


def _prior_precision(count: int) -> Floats:
    return np.eye(count) / PRIOR_SIGMA**2


def _laplacian(weights: Floats) -> Floats:
    """The sum of `weights[a, b]` times the outer product of (a - b) with itself."""
    both_ways = weights + weights.T
    totals: Floats = both_ways.sum(axis=1)
    return np.diag(totals) - both_ways
