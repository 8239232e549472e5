"""What a teacher says about grading. It is private, so it is no part of a tournament's own settings."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct, field

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.bots.names import name_key


class Scale(Struct, frozen=True):
    """Points in proportion to the score against one bot: none at `low`, and all of them at `high`."""

    against: str
    low: float
    high: float
    points: float

    def points_at(self, score: float) -> float:
        return self.points * min(1, max(0, (score - self.low) / (self.high - self.low)))


class Scheme(Struct, frozen=True):
    works: float | None = None
    beats: dict[str, float] = field(default_factory=dict)
    score: Scale | None = None
    late: float | None = None

    @property
    def opponents(self) -> list[str]:
        return [*self.beats, *([self.score.against] if self.score else [])]

    @property
    def full_marks(self) -> float:
        return (self.works or 0) + sum(self.beats.values()) + (self.score.points if self.score else 0)


class Excuse(Struct, frozen=True):
    """An exception for one person or team."""

    who: str
    deadline: datetime | None = None
    version: int | None = None
    reason: str = ""


class Grading(Struct, frozen=True):
    marks: Scheme | None = None
    exceptions: tuple[Excuse, ...] = ()


def opponent_named(given: str, names: Collection[str]) -> str:
    """Return the one of `names` that `given` means: by itself, or as a path in the tournament file."""
    keys = name_key(given), name_key(given.rstrip("/").rpartition("/")[2].partition(".")[0])
    found = next((name for key in keys for name in names if name_key(name) == key), None)
    if found is None:
        raise BadInput(f"nobody plays against {quoted(given)} here. {suggestion(given, names)}")
    return found
