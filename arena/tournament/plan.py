"""A tournament as a run is asked to play it, with every default filled in and every bot found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from hashlib import sha256
from typing import NamedTuple

import msgspec

from arena.bots.bot import Bot
from arena.bots.names import NAME_LIMIT, name_key, tidy_name, without_number
from arena.formats.round_robin import RoundRobin
from arena.match.record import Division
from arena.model.parts import DivisionPlan
from arena.model.tournament import Admits, Format, Method, Purpose, Window


@dataclass(frozen=True)
class Lineup:
    """Who enters."""

    bots: Sequence[Bot]
    opponents: Sequence[str] = ()
    """The names of those bots that are listed under `against`."""
    seeded: Sequence[str | None] = ()
    """The names of the bots that the first run fixes, the best first. None stands for a forgotten bot."""
    chosen_by: str = ""
    """A digest of the keys that chose the seeded bots."""
    source_id: int | None = None
    """The id of the tournament that `from` names."""
    admits: Admits = "listed"
    notes: Sequence[str] = ()
    """What the user should know about who enters and who does not."""


class Audience(NamedTuple):
    """What the organiser has said about who may see the tournament. `publish` decides from this."""

    public: bool | None = None
    is_private_by_flag: bool = False
    is_from_file: bool = False
    freeze: datetime | None = None
    allows_play: bool = False


@dataclass(frozen=True)
class Plan:
    name: str
    lineup: Lineup
    divisions: Sequence[DivisionPlan]
    format: Format = field(default_factory=RoundRobin)
    purpose: Purpose = "event"
    seed: str | None = None
    """The chosen seed, or None for a secret seed."""
    title: str = ""
    method: Method = "batch"
    judged_by: str = ""
    window: Window = field(default_factory=Window)
    audience: Audience = field(default_factory=Audience)
    max_minutes: float | None = None
    zone: tzinfo | None = None
    """The time zone in which its times are read, if it has any."""

    def shortage(self, terms: Division) -> str:
        """Return why a division fills no table, even if nobody is disqualified, or "" if it does."""
        names = [bot.name for bot in self.lineup.bots if bot.plays(terms.game, terms.seats)]
        # A seeded format goes on around those who have been forgotten.
        forgotten = self.lineup.seeded.count(None) if self.format.is_seeded else 0
        opponents = sum(name in self.lineup.opponents for name in names)
        return self.format.shortage(terms.seats, len(names) + forgotten, opponents)

    def fills_a_table(self) -> bool:
        return not all(self.shortage(division.terms) for division in self.divisions)


def name_for(plan: Plan, prefix: str = "", *, details: object = None) -> str:
    """Return a name that is the same for the same bots and terms, so that repeating a command resumes it."""
    # A league of one bot's versions keeps its name when a version is added.
    names = sorted({name_key(without_number(bot.name)) for bot in plan.lineup.bots})
    terms = [(planned.terms, planned.max_forfeits) for planned in plan.divisions]
    digest = sha256(msgspec.json.encode([names, terms, plan.seed, details])).hexdigest()
    stem = prefix + ("-vs-".join(map(tidy_name, names)) if len(names) < 4 else f"{len(names)}-bots")
    return f"{stem[: NAME_LIMIT - 7]}-{digest[:6]}"
