"""How near a bot has come to its limits."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from arena.protocol.metrics import MOST_METRICS

_MOST_NAMES = 4 * MOST_METRICS
_STEP = 2 ** (1 / 16)
_SHORTEST = 1e-6


class Times(Struct):
    """A bot's move times, the worst figure that was seen for each of its limits, and its metrics."""

    moves: dict[int, int] = field(default_factory=dict)
    """A histogram: the number of moves up to each power of `_STEP` microseconds. Unlike medians, histograms
    can be added.
    """
    worst_ms: float = 0.0
    bank_ms: int = 0
    """The most of the time bank that was used in one match."""
    start_ms: float = 0.0
    memory_mb: float = 0.0
    metrics: dict[str, tuple[float, int]] = field(default_factory=dict)
    """For each of the first few names that the bot gave, the sum of its values and their number."""

    @property
    def mean_metrics(self) -> dict[str, float]:
        return {name: total / count for name, (total, count) in self.metrics.items()}

    @property
    def median_ms(self) -> float:
        """The median time of a move, accurate to about 2%."""
        left = sum(self.moves.values()) / 2
        for power, count in sorted(self.moves.items()):
            left -= count
            if left <= 0:
                return min(self.worst_ms, 1000 * _SHORTEST * math.pow(_STEP, power - 0.5))
        return 0.0

    def count_moves(self, seconds: Sequence[float]) -> None:
        """Add these move times to the histogram.

        Sorting and slicing them costs a tenth as much as taking a logarithm for each move.
        """
        ordered, start = sorted(seconds), 0
        while start < len(ordered):
            power = math.ceil(math.log(max(ordered[start] / _SHORTEST, 1), _STEP))
            end = bisect_right(ordered, _SHORTEST * _STEP**power, start + 1)
            self.moves[power] = self.moves.get(power, 0) + end - start
            self.worst_ms = max(self.worst_ms, 1000 * ordered[end - 1])
            start = end

    def count_metrics(self, sums: Mapping[str, float], count: int = 1) -> None:
        for name, value in sums.items():
            if name in self.metrics or len(self.metrics) < _MOST_NAMES:
                total, before = self.metrics.get(name, (0.0, 0))
                self.metrics[name] = total + value, before + count

    def __add__(self, other: "Times") -> "Times":
        both = Times(
            moves=dict(Counter(self.moves) + Counter(other.moves)),
            worst_ms=max(self.worst_ms, other.worst_ms),
            bank_ms=max(self.bank_ms, other.bank_ms),
            start_ms=max(self.start_ms, other.start_ms),
            memory_mb=max(self.memory_mb, other.memory_mb),
            metrics=self.metrics.copy(),
        )
        for name, (total, count) in other.metrics.items():
            both.count_metrics({name: total}, count)
        return both
