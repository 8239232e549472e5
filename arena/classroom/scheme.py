"""The marking scheme. It is private, so it is no part of a tournament's own settings."""

from collections.abc import Collection

import msgspec
from msgspec import Struct, field

from arena.base.errors import BadInput, located
from arena.base.text import quoted, suggestion
from arena.bots.names import name_and_hash, name_key
from arena.store import assignments
from arena.store.assignments import Assignment
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.tournament.file import TournamentFile
from arena.tournament.plan import Plan

_TIMES_DEALS = 10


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
    max_deals: dict[str, int] = field(default_factory=dict)
    """By the key of each division's name, the most deals that a mark is given."""

    @property
    def opponents(self) -> list[str]:
        names = list(self.beats)
        if self.score:
            names.append(self.score.against)
        return names

    @property
    def full_marks(self) -> float:
        return (self.works or 0) + sum(self.beats.values()) + (self.score.points if self.score else 0)


def scheme_in(settings: TournamentFile, plan: Plan) -> Scheme | None:
    marks = settings.marks
    if marks is None:
        return None
    score = marks.score
    scale = Scale(score.against, score.from_, score.to, score.points) if score else None
    most = {}
    for table, division in zip(settings.division, plan.divisions, strict=True):
        # A knockout's ties have a fixed length, and deals = "auto" has its own rule for stopping.
        can_go_on = division.margin is None and not plan.format.is_seeded
        given = table.max_deals or settings.max_deals or _TIMES_DEALS * division.deals
        most[name_key(division.terms.name)] = max(given, division.deals) if can_go_on else division.deals
    return Scheme(works=marks.works, beats=marks.beats, score=scale, late=marks.late, max_deals=most)


def stored_scheme(home: Home, assignment: Assignment | None) -> Scheme | None:
    if not (assignment and assignment.scheme):
        return None
    with unreadable_as(home.path, f"the marking scheme of {assignment.name}"):
        return msgspec.json.decode(assignment.scheme, type=Scheme)


def keep_scheme(home: Home, assignment: Assignment, scheme: Scheme | None) -> None:
    encoded = msgspec.json.encode(scheme).decode() if scheme else ""
    assignments.update(home, msgspec.structs.replace(assignment, scheme=encoded))


def require_opponents(scheme: Scheme | None, opponents: Collection[str], shown_as: str) -> None:
    if scheme is None:
        return
    with located(f"{shown_as}, marks" if shown_as else "marks"):
        for given in scheme.opponents:
            name, _ = name_and_hash(given)
            opponent_named(name, opponents)


def opponent_named(given: str, names: Collection[str]) -> str:
    """Return the one of `names` that `given` means: by itself, or as a path in the tournament file."""
    file_name = given.rstrip("/").rpartition("/")[2]
    stem = file_name.partition(".")[0]
    for key in (name_key(given), name_key(stem)):
        for name in names:
            if name_key(name) == key:
                return name
    raise BadInput(f"nobody plays against {quoted(given)} here. {suggestion(given, names)}")
