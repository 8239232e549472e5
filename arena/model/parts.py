"""What a tournament is made of: entrants, divisions and tables."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import msgspec

from arena.bots.bot import is_among
from arena.bots.names import name_key
from arena.match.record import Division
from arena.rating.tally import Tally

FORGOTTEN = "(forgotten)"
"""Stands for a bot whose author has been forgotten. No bot can have this name."""


class Entrant(NamedTuple):
    """One version of a bot in one tournament."""

    id: int
    name: str
    version: str
    author: str = ""
    source_hash: str = ""
    args: tuple[str, ...] = ()
    games: tuple[str, ...] | None = None
    """The games that it plays. None stands for all, here and in `seats`."""
    seats: tuple[int, ...] | None = None
    built_in: str = ""
    """The name of the built-in bot that it is, if it is one."""
    is_current: bool = True
    is_opponent: bool = False
    """Whether it is listed under `against`."""
    bot_id: int | None = None
    """The submitted bot that it is a version of, under whatever name it plays."""
    first_name: str = ""
    """The name under which it first entered. It is "" if that is known to be its name still."""
    note: str = ""

    @property
    def key(self) -> str:
        return name_key(self.first_name or self.name)

    @property
    def names(self) -> set[str]:
        """The keys of the names by which it can be found."""
        return {self.key, name_key(self.name)}

    @property
    def label(self) -> str:
        """Its first name and its version. The deals of its tables are derived from this text."""
        return f"{self.key}@{self.version}"

    @property
    def is_forgotten(self) -> bool:
        """Whether only its results are left. A tournament's second such bot has a number after its name."""
        return self.name.startswith(FORGOTTEN)

    def plays(self, game: str, seats: int) -> bool:
        return is_among(game, self.games) and is_among(seats, self.seats)


class Forfeits(NamedTuple):
    """One entrant's forfeits of one kind at one table."""

    entrant_id: int
    kind: str
    number: int
    first_match: int


class Table(NamedTuple):
    """A set of entrants that play each other, and their results so far."""

    id: int
    entrants: tuple[int, ...]
    """Their ids, in the order that the format gave."""
    wanted: int
    """How many deals it should have."""
    complete_deals: int
    """Every deal below this number has been played in all its rotations."""
    later_matches: Collection[tuple[int, int]]
    """The deal number and rotation of each match that has been played beyond those deals."""
    tally: Tally
    points_by_deal: Mapping[int, int] = {}
    """The first entrant's doubled points in each complete deal, if the format needs them."""
    forfeits: Sequence[Forfeits] = ()
    given_up: Mapping[int, int] = {}
    """By entrant, how many wanted matches were given up at its turn because the machine was too busy."""

    @property
    def played(self) -> int:
        """How many matches it has."""
        return self.complete_deals * len(self.entrants) + len(self.later_matches)

    @property
    def missing(self) -> int:
        """How many of its wanted matches have not been played."""
        later = sum(number < self.wanted for number, _ in self.later_matches)
        return max(0, self.wanted - self.complete_deals) * len(self.entrants) - later

    @property
    def deals_begun(self) -> int:
        """One more than the highest deal number that has a match."""
        return max((number + 1 for number, _ in self.later_matches), default=self.complete_deals)


class Disqualification(NamedTuple):
    reason: str
    table_id: int | None = None
    """The table at which it happened, if that is known."""
    until_next_run: bool = False
    """Whether the bot only failed to build or to start, so that the next run tries it again."""
    match_id: int | None = None
    """The last of the forfeited matches that caused it."""
    fault: str = ""
    """The message of that match's fault. It can name cards."""

    @property
    def text(self) -> str:
        """The reason, followed by the match and the fault."""
        return f"{self.reason}; in match {self.match_id}, {self.fault}" if self.match_id else self.reason


class DivisionPlan(NamedTuple):
    """A division, and how much of it is to be played."""

    terms: Division
    deals: int
    """Per table. With a margin, this is the most, and play stops once the order is settled."""
    max_forfeits: int = 0
    margin: float | None = None


@dataclass(frozen=True)
class DivisionInfo:
    """A stored division without its results."""

    id: int
    is_current: bool
    terms: Division
    deals: int
    max_forfeits: int = 0
    margin: float | None = None


@dataclass(frozen=True)
class StoredDivision(DivisionInfo):
    """A division with its results."""

    tables: Sequence[Table] = ()
    """All of them, including those of versions that no longer play."""
    disqualified: Mapping[int, Disqualification] = field(default_factory=dict)
    """By the entrant's id."""

    def played_tables(self, entrants: Collection[int] | None = None) -> list[Table]:
        """Return the tables that have a match: all, or those that seat one of these entrants."""
        played = [table for table in self.tables if table.played]
        if entrants is None:
            return played
        return [table for table in played if not set(table.entrants).isdisjoint(entrants)]


class Void(msgspec.Struct, frozen=True):
    """Matches that the organiser dropped: all, or those of one bot, or those after a time."""

    voided_at: str
    bot: str | None
    after: str | None
    matches: int
    reason: str


class TieResult(msgspec.Struct, frozen=True):
    """The result of all the matches between two seeded bots. Each pair has the better seed's value first."""

    decided_by: Literal["points", "level", "seed", "disqualification", "bye"] | None = None
    """None while it is not decided."""
    winner: int | None = None
    """The winner's seed. Nobody wins a level tie, or one from which both are disqualified."""
    points: tuple[float, float] = (0, 0)
    matches: int = 0
    score: float | None = None
    interval: tuple[float, float] | None = None
    further_deals: int = 0
    meeting: int = 0
    """How often the two have met before."""
    earlier: tuple["TieResult", ...] = ()
    """The results of those meetings."""

    @property
    def is_clear(self) -> bool:
        """Whether it was won on points by more than luck could explain."""
        low, high = self.interval or (0, 1)
        return self.decided_by == "points" and not low <= 0.5 <= high
