"""A simulated figure with its sampling error, and the tables that show them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from arena.rating.score import Z95


class Figure(NamedTuple):
    value: float
    error: float
    """Half the width of the 95% interval that the number of trials allows."""

    def percent(self) -> str:
        return f"{100 * self.value:.1f} ± {100 * self.error:.1f}%"

    def plain(self, digits: int = 0) -> str:
        return f"{self.value:,.{digits}f} ± {self.error:,.{digits}f}"


def mean(trials: Sequence[float]) -> Figure:
    """The mean of one value per trial. Trials are independent, whatever goes on within one."""
    return Figure(float(np.mean(trials)), Z95 * float(np.std(trials, ddof=1)) / math.sqrt(len(trials)))


def rate(trials: Sequence[float]) -> Figure:
    """Like `mean`, for shares. What n trials never showed may still happen in 3 of every n."""
    figure = mean(trials)
    return Figure(figure.value, figure.error or 3 / len(trials))


def ratio(tops: Sequence[float], bottoms: Sequence[float]) -> Figure:
    """The ratio of two totals, to which each trial adds a top and a bottom."""
    value = sum(tops) / sum(bottoms)
    misses = [top - value * bottom for top, bottom in zip(tops, bottoms, strict=True)]
    return Figure(value, mean(misses).error / float(np.mean(bottoms)))


def marked(text: str, *, met: bool) -> str:
    return text if met else f"{text} (misses)"


def show(title: str, headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"{title}\n\n{tabulate(rows, headers, tablefmt='github', disable_numparse=True)}\n", flush=True)
