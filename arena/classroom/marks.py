"""Verdicts and marks from scores, and how many more deals would settle them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.model.grading import Scale, Scheme
from arena.rating.score import Score
from arena.rating.sequential import DEFAULT_MARGIN, Verdict

# Points in proportion to a score never stop moving. They are settled within this share of full marks.
_TOLERANCE = 0.01
_BARS, _BAR_WIDTH = 10, 40


@dataclass(frozen=True)
class Part:
    """One term of a mark's sum. The fields are the keys of its JSON."""

    part: str
    points: float
    why: str

    def __str__(self) -> str:
        return f"{self.part}: {self.points:g} ({self.why})"


class Marked(NamedTuple):
    parts: list[Part]
    settled: bool = True
    growth: float | None = None
    """By what factor the deals must grow to settle it, if that can be estimated."""

    @property
    def mark(self) -> float:
        return round(max(0.0, sum(each.points for each in self.parts)), 2)


def verdict_of(score: Score) -> Verdict:
    low, high = score.interval
    return "stronger" if low > 0.5 else "not-stronger" if high < 0.5 + DEFAULT_MARGIN else "undecided"


def growth_for_verdict(score: Score) -> float:
    """A verdict is decided once the interval is above 0.5, or below 0.5 plus the margin."""
    return _growth(score, max(score.score - 0.5, 0.5 + DEFAULT_MARGIN - score.score))


def _growth(score: Score, reach: float) -> float:
    """An interval shrinks with the square root of the number of deals."""
    low, high = score.interval
    return ((high - low) / 2 / reach) ** 2


def advice_on_deals(growths: Sequence[float], deals: int) -> str:
    if not growths:
        return ""
    needed = deals * max(1.5, sorted(growths)[len(growths) * 2 // 3])
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return (
        f" If their scores hold, about {math.ceil(needed / step) * step:,} deals in place of {deals:,}"
        " would settle most of them: raise `deals`, and run again."
    )


def mark_working_bot(scheme: Scheme, scores: Mapping[str, Score], *, is_late: bool) -> Marked:
    """Mark a bot that has passed its check. `scores` lacks the opponents that it has not met."""
    parts = [] if scheme.works is None else [Part("works", scheme.works, "it passed its check")]
    growths = []
    for name, points in scheme.beats.items():
        score = scores.get(name)
        verdict = verdict_of(score) if score else "undecided"
        why = f"{verdict}, with {_told(score)}" if score else "they have not played"
        parts.append(Part(f"beats {name}", points if verdict == "stronger" else 0, why))
        if score and points and verdict == "undecided":
            growths.append(growth_for_verdict(score))
    if scale := scheme.score:
        score = scores.get(scale.against)
        ends = f"{scale.low:.0%} gives 0, and {scale.high:.0%} gives {scale.points:g}"
        why = f"{_told(score)}; {ends}" if score else "they have not played"
        points = round(scale.points_at(score.score), 2) if score else 0
        parts.append(Part(f"score against {scale.against}", points, why))
        growths += _growth_for_scale(scale, score, _TOLERANCE * scheme.full_marks) if score else []
    if is_late and scheme.late is not None:
        parts.append(Part("late", scheme.late, "it came late"))
    has_met_all = scores.keys() >= set(scheme.opponents)
    return Marked(parts, has_met_all and not growths, max(growths, default=None))


def _told(score: Score) -> str:
    return f"a score of {score.score:.1%}, between {score.interval[0]:.1%} and {score.interval[1]:.1%}"


def _growth_for_scale(scale: Scale, score: Score, tolerance: float) -> list[float]:
    points = scale.points_at(score.score)
    if all(abs(scale.points_at(end) - points) <= tolerance for end in score.interval):
        return []
    beyond = max(0, scale.low - score.score, score.score - scale.high)
    return [_growth(score, beyond + tolerance / scale.points * (scale.high - scale.low))]


def histogram(marks: Sequence[float], full_marks: float) -> Iterator[str]:
    """Yield a line for each tenth of full marks, the best first."""
    step = full_marks / _BARS
    counts = Counter(min(_BARS - 1, int(round(mark / step, 6))) for mark in marks)
    labels = [f"from {round(index * step, 2):g}" for index in range(_BARS)]
    scale = min(1, _BAR_WIDTH / max(counts.values()))
    for index in reversed(range(_BARS)):
        bar = f"{'█' * math.ceil(counts[index] * scale)} {counts[index]}" if counts[index] else ""
        yield f"{labels[index]:>{max(map(len, labels))}} │{bar}"
