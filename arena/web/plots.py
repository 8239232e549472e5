"""The geometry of the rating plot, and the shades of the heat map. The templates draw them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

_MOST_TICKS = 6
_SHADES = 4


class Axis(NamedTuple):
    low: int
    high: int
    step: int

    def at(self, value: float) -> str:
        """Return a position as a percentage, so the plot fits any width without scaling its text."""
        return f"{100 * (value - self.low) / (self.high - self.low):.2f}%"

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, self.step)


def axis_for(values: Iterable[float]) -> Axis:
    """Return the finest axis with round ticks that includes all these values."""
    ordered = sorted(values) or [0.0]
    scale = 1
    while True:
        for step in (scale, 2 * scale, 5 * scale):
            low = math.floor(ordered[0] / step)
            high = max(math.ceil(ordered[-1] / step), low + 1)
            if high - low < _MOST_TICKS:
                return Axis(low * step, high * step, step)
        scale *= 10


def shade(score: float) -> int:
    """Return the shade of a score, from -4 (always behind) through 0 (even) to 4 (always ahead)."""
    # Most pairs lie near a half, so the scale is finer there.
    strength = abs(2 * score - 1) ** 0.75
    return int(math.copysign(round(_SHADES * strength), score - 0.5))


def whole_percent(score: float) -> int:
    """Return the score as a whole percentage, so that a pair's two scores add up to 100.

    A half is rounded to the even number, whatever the floating-point error.
    """
    return round(round(100 * score, 6))
