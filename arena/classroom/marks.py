"""Verdicts and marks from scores."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.classroom.scheme import Scale, Scheme
from arena.rating.score import Score
from arena.rating.sequential import DEFAULT_MARGIN, Verdict
from arena.store.assignments import Override

# Points in proportion to a score never stop moving. They are settled within this share of full marks.
_TOLERANCE = 0.01
_BARS = 10
_BAR_WIDTH = 40


@dataclass(frozen=True)
class Part:
    """One term of a mark's sum. The fields are the keys of its JSON."""

    part: str
    points: float
    why: str

    def __str__(self) -> str:
        return f"{self.part}: {self.points:g} ({self.why})"


class Evidence(NamedTuple):
    """How a bot has done against one opponent."""

    score: Score | None
    is_complete: bool = True
    """Whether it has played all the deals of one look."""
    is_last: bool = False
    """Whether no more deals will be played."""


class Marked(NamedTuple):
    parts: list[Part]
    settled: bool = True
    is_waiting: bool = False
    """Whether it is not even known which work is to be marked."""

    @property
    def mark(self) -> float | None:
        if self.is_waiting:
            return None
        total = sum(part.points for part in self.parts)
        return round(max(0.0, total), 2)


def waiting(why: str) -> Marked:
    return Marked([Part("waiting", 0, why)], settled=False, is_waiting=True)


def verdict_of(score: Score) -> Verdict:
    low, high = score.interval
    if low > 0.5:
        return "stronger"
    if high < 0.5 + DEFAULT_MARGIN:
        return "not-stronger"
    return "undecided"


def is_decided(scheme: Scheme, opponent: str, score: Score | None) -> bool:
    """Return whether this score is precise enough for every part of the mark that rests on it."""
    if score is None:
        return False
    if scheme.beats.get(opponent) and verdict_of(score) == "undecided":
        return False
    scale = scheme.score
    if scale is None or scale.against != opponent:
        return True
    moves = (abs(scale.points_at(end) - scale.points_at(score.score)) for end in score.interval)
    return max(moves) <= _TOLERANCE * scheme.full_marks


def mark_working_bot(scheme: Scheme, evidence: Mapping[str, Evidence], *, is_late: bool) -> Marked:
    """Mark a bot that has passed its check. `evidence` has each of the scheme's opponents."""
    parts = []
    if scheme.works is not None:
        parts.append(Part("works", scheme.works, "it passed its check"))
    for name, points in scheme.beats.items():
        parts.append(_for_beating(name, points, evidence[name]))
    if scheme.score:
        parts.append(_for_score(scheme.score, evidence[scheme.score.against].score))
    if is_late and scheme.late is not None:
        parts.append(Part("late", scheme.late, "it came late"))
    settled = all(
        own.is_last or (own.is_complete and is_decided(scheme, name, own.score))
        for name, own in evidence.items()
    )
    return Marked(parts, settled)


def _for_beating(opponent: str, points: float, evidence: Evidence) -> Part:
    title = f"beats {opponent}"
    score = evidence.score
    if score is None:
        return Part(title, 0, "they have not played")
    verdict = verdict_of(score)
    if verdict == "undecided" and evidence.is_last:
        return Part(title, 0, f"still undecided at max_deals, which earns nothing, with {_in_words(score)}")
    return Part(title, points if verdict == "stronger" else 0, f"{verdict}, with {_in_words(score)}")


def _for_score(scale: Scale, score: Score | None) -> Part:
    title = f"score against {scale.against}"
    if score is None:
        return Part(title, 0, "they have not played")
    ends = f"{scale.low:.0%} gives 0, and {scale.high:.0%} gives {scale.points:g}"
    return Part(title, round(scale.points_at(score.score), 2), f"{_in_words(score)}; {ends}")


def _in_words(score: Score) -> str:
    return f"a score of {score.score:.1%}, between {score.interval[0]:.1%} and {score.interval[1]:.1%}"


def with_decisions(marked: Marked, overrides: Sequence[Override]) -> Marked:
    """Return the mark after the teacher's decisions, in their order. Their reasons are private."""
    for override in overrides:
        if override.mark is not None:
            parts = [] if marked.is_waiting else marked.parts
            difference = round(override.mark - sum(part.points for part in parts), 2)
            part = Part("exception", difference, f"the teacher set the mark to {override.mark:g}")
            marked = Marked([*parts, part])
        elif override.points is not None:
            part = Part("exception", override.points, "the teacher decided so")
            marked = marked._replace(parts=[*marked.parts, part])
    return marked


def histogram(marks: Sequence[float], full_marks: float) -> Iterator[str]:
    """Yield a line for each tenth of full marks, the best first."""
    step = full_marks / _BARS
    counts = Counter(min(_BARS - 1, int(round(mark / step, 6))) for mark in marks)
    labels = [f"from {round(index * step, 2):g}" for index in range(_BARS)]
    label_width = max(map(len, labels))
    scale = min(1, _BAR_WIDTH / max(counts.values()))
    for index in reversed(range(_BARS)):
        bar = f"{'█' * math.ceil(counts[index] * scale)} {counts[index]}" if counts[index] else ""
        yield f"{labels[index]:>{label_width}} │{bar}"
