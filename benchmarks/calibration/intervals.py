"""How often the 95% intervals of a board hold the true strength."""

import numpy as np

from arena.rating.fit import fit
from arena.rating.models import PRIOR_MU
from arena.rating.pairs import judged_head_to_head
from benchmarks.calibration.figures import Figure, marked, rate, show
from benchmarks.calibration.play import CARDS, NO_DEAL_LUCK, STYLE, Luck, round_robin

DEALS = (1, 3, 10, 100)
# Seats, bots and trials. A trial with fewer bots gives fewer intervals, so there are more such trials.
FIELDS = ((2, 2, 2000), (2, 6, 500), (4, 5, 500), (8, 8, 400))
# The standard deviation of the strengths, and the luck.
SETTINGS = {
    "no deal luck": (3.0, NO_DEAL_LUCK),
    "cards": (3.0, CARDS),
    "style": (3.0, STYLE),
    "cards, wide field": (6.0, CARDS),
}


def coverage(
    rng: np.random.Generator, trials: int, *, seats: int, bots: int, deals: int, spread: float, luck: Luck
) -> Figure:
    covered = []
    for _ in range(trials):
        strengths = rng.normal(0, spread, bots)
        # Results show only differences, and a board's ratings average PRIOR_MU.
        strengths += PRIOR_MU - strengths.mean()
        low, high = fit(bots, round_robin(rng, strengths, seats, deals, luck)).interval.T
        covered.append(float(np.mean((low <= strengths) & (strengths <= high))))
    return rate(covered)


def false_gaps(rng: np.random.Generator, trials: int, *, seats: int, bots: int, deals: int) -> Figure:
    """The share of pairs of equal bots that a board calls clearly apart."""
    played = (round_robin(rng, np.zeros(bots), seats, deals, CARDS) for _ in range(trials))
    boards = (judged_head_to_head(fit(2, each), each) if bots == 2 else fit(bots, each) for each in played)
    return rate([board.ahead.sum() / (bots * (bots - 1) / 2) for board in boards])


def report(rng: np.random.Generator, effort: float) -> None:
    headers = [f"deals = {deals}" for deals in DEALS]
    rows, false_rows = [], []
    for seats, bots, usual in FIELDS:
        trials = round(usual * effort)
        for name, (spread, luck) in SETTINGS.items():
            cells = []
            for deals in DEALS:
                figure = coverage(rng, trials, seats=seats, bots=bots, deals=deals, spread=spread, luck=luck)
                met = 0.93 <= figure.value <= (0.97 if deals == 100 else 1)
                cells.append(marked(figure.percent(), met=met))
            rows.append([seats, bots, name, *cells])
        false = [false_gaps(rng, trials, seats=seats, bots=bots, deals=deals).percent() for deals in DEALS]
        false_rows.append([seats, bots, *false])
    show(
        "Intervals that hold the truth. Target: 93 to 97% with 100 deals, and at least 93% with fewer.",
        ["seats", "bots", "setting", *headers],
        rows,
    )
    show("Pairs of equal bots that a board calls clearly apart.", ["seats", "bots", *headers], false_rows)
