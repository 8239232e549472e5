"""The official rating: a model without drift, fitted to all matches at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.rating.models import TRUESKILL, Floats, Model
from arena.rating.ratings import Indexes, Ratings, gap_variances
from arena.rating.tally import TalliedTable

IMAGINED_DEALS = 3
"""How many deals' worth of the model's own spread is added to the spread that was seen."""


class SharedDeals(NamedTuple):
    """One opponent's tables against its challengers. Deals with the same number have the same cards."""

    opponent: int
    seats: int
    points: Mapping[int, Mapping[int, int]]
    """By challenger and deal number, the challenger's doubled points against all the opponent's copies."""
    weights: Mapping[int, float] = {}
    """By challenger, the weight of its tally."""


def fit(
    count: int, tables: Sequence[TalliedTable], model: Model = TRUESKILL, shared: Sequence[SharedDeals] = ()
) -> Ratings:
    """Rate entrants 0 to `count` - 1. A table may appear more than once, or have no deals."""
    return fit_with_evidence(count, tables, model, shared)[0]


def fit_with_evidence(
    count: int, tables: Sequence[TalliedTable], model: Model = TRUESKILL, shared: Sequence[SharedDeals] = ()
) -> tuple[Ratings, Floats]:
    """Return the ratings, and the evidence about the gap between every two entrants.

    The evidence is the number of evenly matched deals that would give as much information about the gap. It
    includes what is known through other opponents, and discounts results that were almost certain in advance.
    """
    by_seats = defaultdict(list)
    for entrants, tally in tables:
        if tally.deals:
            by_seats[tally.seats].append((entrants, tally))
    stacks: list[_Stack | _SharedStack] = [
        _Stack(count, seats, by_seats[seats]) for seats in sorted(by_seats)
    ]
    stacks += [_SharedStack(count, deals) for deals in shared]
    won = sum((stack.won for stack in stacks), np.zeros((count, count)))
    mu = _posterior_mode(won, model)

    v, w = model.v_and_w(model.gaps(mu))
    curvature = hessian(won, w, model)
    inverse = np.linalg.inv(curvature).astype(float)
    # The diagonal has w between equals, and a deal's rotations each tell `seats / 2` pairs' worth.
    per_deal = max((stack.seats for stack in stacks), default=2) ** 2 * w.diagonal() / (2 * model.scale**2)
    evidence = 1 / (per_deal * (gap_variances(inverse) + np.eye(count)))
    doubt = IMAGINED_DEALS / (IMAGINED_DEALS + np.maximum(evidence - 1, 0))

    spread = np.eye(count) / model.prior_sigma**2
    for stack in stacks:
        imagined = _imagined_spread(stack.seats, stack.won * w, doubt)
        spread += (stack.seen_spread(v) + imagined) / model.scale**2
    # Only differences are known. The weights keep one barely known entrant from blurring all the others.
    weights = curvature.diagonal().copy()
    for deals in shared:
        # An opponent sits at every table, and is still only one of those whose ratings are averaged.
        weights[deals.opponent] = min(weights[deals.opponent], weights[list(deals.points)].max())
    centring = np.eye(count) - weights / weights.sum()
    response = centring @ inverse
    # Rounding lets equal results give equal ratings, whatever noise the solver leaves.
    return Ratings.from_results(mu.round(9), response @ spread @ response.T, won, model), evidence


class _Stack:
    """The tallies of tables with the same number of seats, as arrays with a row per table."""

    def __init__(self, count: int, seats: int, tables: Sequence[TalliedTable]) -> None:
        self.count, self.seats = count, seats
        self.entrants = np.array([entrants for entrants, _ in tables], dtype=np.intp)
        weights = np.array([[tally.weight] for _, tally in tables])
        self.deals = weights * np.array([[tally.deals] for _, tally in tables], dtype=float)
        self.points = weights * np.array([tally.pair_points for _, tally in tables], dtype=float) / 2
        self.products = weights * np.array([tally.pair_products for _, tally in tables], dtype=float) / 4
        first, second = np.triu_indices(seats, 1)
        self.a, self.b = self.entrants[:, first], self.entrants[:, second]
        self.signs = np.eye(seats)[first] - np.eye(seats)[second]
        self.won = self._gather(self.a, self.b, self.points)
        self.won += self._gather(self.b, self.a, self.deals * seats - self.points)

    def seen_spread(self, v: Floats) -> Floats:
        """Return the sum over deals of the outer product of each deal's gradient."""
        up, down = v[self.a, self.b], v[self.b, self.a]
        # A pair pulls on the ratings by `slope` for each point that it scores above `par` in a deal.
        slope, par = up + down, self.seats * down / (up + down)
        p, q = np.triu_indices(len(self.signs))
        about_par = self.products - self.points[:, p] * par[:, q]
        about_par -= par[:, p] * (self.points - self.deals * par)[:, q]
        by_pair = np.empty((len(par), len(self.signs), len(self.signs)))
        by_pair[:, p, q] = by_pair[:, q, p] = about_par * slope[:, p] * slope[:, q]
        by_entrant = self.signs.T @ by_pair @ self.signs
        return self._gather(self.entrants[:, :, None], self.entrants[:, None, :], by_entrant)

    def _gather(self, rows: Indexes, columns: Indexes, values: Floats) -> Floats:
        cells = np.bincount((rows * self.count + columns).ravel(), values.ravel(), self.count**2)
        return np.asarray(cells, dtype=float).reshape(self.count, self.count)


class _SharedStack:
    """Like `_Stack`, for shared deals. A deal has one gradient for all challengers, so its luck cancels."""

    def __init__(self, count: int, shared: SharedDeals) -> None:
        self.count, self.seats, self.opponent = count, shared.seats, shared.opponent
        self.challengers = np.array(list(shared.points), dtype=np.intp)
        self.pairs = self.seats * (self.seats - 1)
        """How often a challenger is compared with a copy of the opponent in one deal."""
        deals = 1 + max(max(by_deal) for by_deal in shared.points.values())
        self.points = np.full((len(self.challengers), deals), np.nan)
        for row, by_deal in zip(self.points, shared.points.values(), strict=True):
            row[list(by_deal)] = np.array(list(by_deal.values())) / 2
        self.weights = np.array([shared.weights.get(challenger, 1.0) for challenger in shared.points])
        self.won = np.zeros((count, count))
        self.won[self.challengers, self.opponent] = self.weights * np.nansum(self.points, axis=1)
        self.won[self.opponent, self.challengers] = self.weights * np.nansum(self.pairs - self.points, axis=1)

    def seen_spread(self, v: Floats) -> Floats:
        up, down = v[self.challengers, self.opponent, None], v[self.opponent, self.challengers, None]
        pulls = np.nan_to_num(up * self.points - down * (self.pairs - self.points))
        pulls *= np.sqrt(self.weights)[:, None]
        gradients = np.vstack([pulls, -pulls.sum(axis=0)])
        members = np.append(self.challengers, self.opponent)
        spread = np.zeros((self.count, self.count))
        spread[np.ix_(members, members)] = gradients @ gradients.T
        return spread


def _imagined_spread(seats: int, curvatures: Floats, doubt: Floats) -> Floats:
    """Return the `seen_spread` that the model expects of a stack, scaled for each pair by `doubt`."""
    # The pairs of a match move together: a place among k equals varies (k + 1) / 3 times as much as the
    # sum of k - 1 separate results would.
    together = (seats + 1) / 3
    # Beyond two seats a bot keeps its neighbours through a deal, so rotations may repeat its luck. Until
    # there are deals enough to show how much, take it to be up to a third.
    repeated = 1 + doubt * (seats - 2) / 3
    return together * _laplacian(curvatures * doubt * repeated)


def _posterior_mode(won: Floats, model: Model) -> Floats:
    """Return the most probable ratings. Newton's method finds them, since the log posterior is concave."""
    mu: Floats = np.full(len(won), model.prior_mu)
    height = _log_posterior(mu, won, model)
    for _ in range(100):
        v, w = model.v_and_w(model.gaps(mu))
        pull = won * v / model.scale
        gradient = (pull - pull.T).sum(axis=1) - (mu - model.prior_mu) / model.prior_sigma**2
        step: Floats = np.linalg.solve(hessian(won, w, model), gradient).astype(float)
        if np.all(np.abs(step) < 1e-6):
            return mu + step
        # A full step can overshoot where results are lopsided. The allowance is for rounding.
        while (reached := _log_posterior(mu + step, won, model)) < height - 1e-12 * (1 - height):
            step /= 2
        mu, height = mu + step, reached
    return mu


def _log_posterior(mu: Floats, won: Floats, model: Model) -> float:
    likelihood = np.sum(won * model.log_cdf(model.gaps(mu)))
    return float(likelihood - np.sum((mu - model.prior_mu) ** 2) / (2 * model.prior_sigma**2))


def hessian(won: Floats, w: Floats, model: Model) -> Floats:
    """Return the negated curvature of the log posterior."""
    return _laplacian(won * w) / model.scale**2 + np.eye(len(won)) / model.prior_sigma**2


def _laplacian(weights: Floats) -> Floats:
    """Return the sum of `weights[a, b]` times the outer product of (a - b) with itself."""
    both_ways = weights + weights.T
    totals: Floats = both_ways.sum(axis=1)
    return np.diag(totals) - both_ways
