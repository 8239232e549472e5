"""How often `deals = "auto"` declares a wrong order, and what it saves over an even schedule."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from arena.rating.models import SCALE, Floats
from arena.rating.sequential import DEFAULT_MARGIN
from arena.rating.settle import DEFAULT_MAX_DEALS, FIRST_WAVE, Settlement, settle
from benchmarks.calibration.figures import marked, mean, rate, ratio, show
from benchmarks.calibration.play import CARDS, empty_tables, play_up_to

Field = Callable[[np.random.Generator], Floats]

# Seats, the strengths, trials, and how many of those are also played on an even schedule.
FIELDS: dict[str, tuple[int, Field, int, int]] = {
    "12 at random": (2, lambda rng: rng.normal(0, 3, 12), 100, 50),
    "12 evenly spaced": (2, lambda _: 0.6 * np.arange(12.0), 100, 50),
    "6 pairs of equals": (2, lambda _: np.repeat(1.5 * np.arange(6), 2), 100, 20),
    "2 equals": (2, lambda _: np.zeros(2), 500, 0),
    "3 pairs of equals": (4, lambda _: np.repeat(1.5 * np.arange(3), 2), 60, 0),
}


class Run(NamedTuple):
    settlement: Settlement
    matches: int
    waves: int


def auto(rng: np.random.Generator, strengths: Floats, seats: int, margin: float) -> Run:
    tables, waves = empty_tables(len(strengths), seats), 0
    while True:
        settlement = settle(len(strengths), tables, margin=margin, max_deals=DEFAULT_MAX_DEALS)
        if settlement.wanted == [tally.deals for _, tally in tables]:
            return Run(settlement, sum(tally.matches for _, tally in tables), waves)
        play_up_to(rng, strengths, tables, settlement.wanted, CARDS)
        waves += 1


def even_matches(rng: np.random.Generator, strengths: Floats, seats: int, margin: float, goal: Run) -> int:
    """The matches after which equal deals at every table leave no more pairs open, by the same test.

    It looks after every 20% more deals, so it overshoots less than `auto` does.
    """
    tables, deals = empty_tables(len(strengths), seats), FIRST_WAVE
    while True:
        play_up_to(rng, strengths, tables, [deals] * len(tables), CARDS)
        settlement = settle(len(strengths), tables, margin=margin, max_deals=deals)
        if open_pairs(settlement) <= open_pairs(goal.settlement) or deals == DEFAULT_MAX_DEALS:
            return sum(tally.matches for _, tally in tables)
        deals = min(math.ceil(1.2 * deals), DEFAULT_MAX_DEALS)


def open_pairs(settlement: Settlement) -> int:
    return sum(status == "open" for _, _, status in settlement.pairs)


def wrong_orders(settlement: Settlement, strengths: Floats) -> int:
    """To separate two equal bots counts as wrong, whichever is put first."""
    return sum(status == "separated" and strengths[a] <= strengths[b] for a, b, status in settlement.pairs)


def wrong_levels(settlement: Settlement, strengths: Floats, margin: float) -> int:
    scores = ndtr(np.abs(np.subtract.outer(strengths, strengths)) / SCALE)
    return sum(status == "level" and scores[a, b] > 0.5 + margin for a, b, status in settlement.pairs)


def report(rng: np.random.Generator, effort: float) -> None:
    margin, errors, costs = DEFAULT_MARGIN, [], []
    for name, (seats, field, trials, compared) in FIELDS.items():
        fields = [field(rng) for _ in range(math.ceil(trials * effort))]
        runs = [(strengths, auto(rng, strengths, seats, margin)) for strengths in fields]
        pairs = len(fields[0]) - 1
        wrong = [wrong_orders(run.settlement, strengths) for strengths, run in runs]
        per_pair = rate([count / pairs for count in wrong])
        errors.append(
            [
                name,
                seats,
                len(runs),
                marked(per_pair.percent(), met=per_pair.value <= 0.05),
                rate([count > 0 for count in wrong]).percent(),
                rate([wrong_levels(run.settlement, truth, margin) / pairs for truth, run in runs]).percent(),
                rate([open_pairs(run.settlement) / pairs for _, run in runs]).percent(),
            ]
        )
        if sample := runs[: math.ceil(compared * effort)]:
            spent = [run.matches for _, run in sample]
            even = [even_matches(rng, strengths, seats, margin, run) for strengths, run in sample]
            share = ratio(spent, even)
            saving = marked(share.percent(), met=share.value <= 0.5)
            waves = mean([run.waves for _, run in sample])
            costs.append([name, waves.plain(1), mean(spent).plain(), mean(even).plain(), saving])
    show(
        "Auto. Target: a wrong order for at most 5% of neighbouring pairs.",
        ["field", "seats", "runs", "pairs in wrong order", "runs with any", "wrongly level", "left open"],
        errors,
    )
    show(
        "Auto. Target: at most half the matches of an even schedule that settles as many pairs.",
        ["field", "waves", "matches", "even schedule", "share"],
        costs,
    )
