"""How often the intervals of Elo boards and of gauntlets hold the truth."""

import math
from itertools import combinations

import numpy as np

from arena.rating.fit import SharedDeals, fit
from arena.rating.models import BETA, ELO, PRIOR_MU, Floats
from arena.rating.ratings import Ratings
from arena.rating.tally import Tally
from benchmarks.calibration.figures import Figure, rate, show

DEALS = (3, 10, 100)
CHALLENGERS = 6


def _held(ratings: Ratings, truth: Floats) -> float:
    low, high = ratings.interval.T
    return float(np.mean((low <= truth) & (truth <= high)))


def elo_coverage(rng: np.random.Generator, trials: int, *, seats: int, bots: int, deals: int) -> Figure:
    """With Gumbel luck, bots finish ahead as Bradley–Terry says. Half of it is the seat's cards."""
    held, turned = [], np.add.outer(np.arange(seats), np.arange(seats)) % seats
    for _ in range(trials):
        truth = rng.normal(0, 150, bots)
        truth += ELO.prior_mu - truth.mean()
        tables = []
        for entrants in combinations(range(bots), seats):
            # The larger of two Gumbel variables is one too.
            luck = np.maximum(rng.gumbel(size=(deals, 1, seats)), rng.gumbel(size=(deals, seats, seats)))
            seating = rng.random((deals, seats)).argsort()[:, turned]
            places = (-truth[list(entrants)][seating] - ELO.scale * luck).argsort().argsort() + 1
            tally = Tally(seats)
            tally.add(
                [
                    [(bytes(order), bytes(result)) for order, result in zip(*deal, strict=True)]
                    for deal in zip(seating.tolist(), places.tolist(), strict=True)
                ]
            )
            tables.append((entrants, tally))
        held.append(_held(fit(bots, tables, ELO), truth))
    return rate(held)


def gauntlet(rng: np.random.Generator, strengths: Floats, seats: int, deals: int) -> SharedDeals:
    """The last bot is the opponent. All challengers get the same cards, which are 60% of the luck."""
    count, own = len(strengths) - 1, np.eye(seats, dtype=bool)
    performance = np.where(own, strengths[:-1, None, None, None], strengths[-1]) + BETA * (
        math.sqrt(0.6) * rng.standard_normal((deals, 1, seats))
        + math.sqrt(0.4) * rng.standard_normal((count, deals, seats, seats))
    )
    points = 2 * (performance[..., own][..., None] > performance).sum(axis=(2, 3))
    return SharedDeals(
        count, seats, {index: dict(enumerate(row)) for index, row in enumerate(points.tolist())}
    )


def gauntlet_coverage(
    rng: np.random.Generator, trials: int, *, seats: int, deals: int
) -> tuple[Figure, Figure]:
    """The ratings' intervals that hold, and those of the gap between two challengers."""
    held, gaps = [], []
    for _ in range(trials):
        truth = rng.normal(0, 3, CHALLENGERS + 1)
        truth += PRIOR_MU - truth.mean()
        ratings = fit(len(truth), [], shared=[gauntlet(rng, truth, seats, deals)])
        held.append(_held(ratings, truth))
        miss = np.subtract.outer(ratings.mu - truth, ratings.mu - truth)
        gaps.append(float(np.mean((abs(miss) <= 1.96 * ratings.gap_sigma)[np.triu_indices(CHALLENGERS, 1)])))
    return rate(held), rate(gaps)


def report(rng: np.random.Generator, effort: float) -> None:
    trials, rows = round(600 * effort), []
    for seats, bots in ((2, 2), (2, 6), (4, 5)):
        cells = [elo_coverage(rng, trials, seats=seats, bots=bots, deals=deals) for deals in DEALS]
        rows.append([f"Elo, {bots} bots", seats, *(cell.percent() for cell in cells)])
    for seats in (2, 4):
        both = [gauntlet_coverage(rng, trials, seats=seats, deals=deals) for deals in DEALS]
        for index, name in enumerate(("gauntlet, ratings", "gauntlet, gaps between challengers")):
            rows.append([name, seats, *(cell[index].percent() for cell in both)])
    show("Intervals that hold the truth.", ["board", "seats", *(f"deals = {deals}" for deals in DEALS)], rows)
