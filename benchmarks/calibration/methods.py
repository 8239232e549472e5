"""How near the true order the official rating comes, beside the trueskill package's match-by-match one."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import trueskill

from arena.rating.classic import classic
from arena.rating.fit import fit
from arena.rating.models import Floats
from benchmarks.calibration.figures import mean, show
from benchmarks.calibration.play import CARDS, empty_tables, play

STRENGTHS = 0.4 * np.arange(8.0)
# Deals per table, and trials. The package is slow, so trials are few.
SIZES = ((100, 20), (500, 10))

Result = tuple[list[int], list[int]]


def package_defaults(count: int, matches: Sequence[Result]) -> Floats:
    ratings = [trueskill.Rating() for _ in range(count)]
    for (a, b), places in matches:
        (ratings[a],), (ratings[b],) = trueskill.rate([(ratings[a],), (ratings[b],)], ranks=places)
    return np.array([rating.mu for rating in ratings])


def kendall_tau(mu: Floats, truth: Floats) -> float:
    """1 for the true order and -1 for its reverse."""
    pairs = combinations(range(len(mu)), 2)
    return float(np.mean([np.sign((mu[a] - mu[b]) * (truth[a] - truth[b])) for a, b in pairs]))


def trial(rng: np.random.Generator, strengths: Floats, deals: int) -> dict[str, float]:
    """Each method's Kendall's tau on the same matches, which interleave the tables as a schedule does."""
    count = len(strengths)
    tables = empty_tables(count, 2)
    played = [play(rng, strengths[list(entrants)], deals, CARDS) for entrants, _ in tables]
    for (_, tally), its_deals in zip(tables, played, strict=True):
        tally.add(its_deals)
    matches = [
        ([entrants[index] for index in seating], list(places))
        for number in range(deals)
        for (entrants, _), its_deals in zip(tables, played, strict=True)
        for seating, places in its_deals[number]
    ]
    return {
        "official": kendall_tau(fit(count, tables).mu, strengths),
        "classic": kendall_tau(classic(count, matches).mu, strengths),
        "trueskill.rate, defaults": kendall_tau(package_defaults(count, matches), strengths),
    }


def report(rng: np.random.Generator, effort: float) -> None:
    columns = [
        [trial(rng, rng.permutation(STRENGTHS), deals) for _ in range(max(2, math.ceil(trials * effort)))]
        for deals, trials in SIZES
    ]
    show(
        f"Kendall's tau to the true order of {len(STRENGTHS)} close bots; 1 is perfect.",
        ["method", *(f"{2 * deals:,} matches a pair" for deals, _ in SIZES)],
        [
            [method, *(mean([taus[method] for taus in column]).plain(2) for column in columns)]
            for method in columns[0][0]
        ],
    )
