"""A tournament as one frozen value, and the questions that its format answers about it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from hashlib import sha256
from typing import ClassVar, Literal, NamedTuple, Protocol

from arena.base.text import quoted
from arena.base.timestamps import timestamp
from arena.bots.names import name_key
from arena.games.keys import deal_key
from arena.match.record import Division
from arena.model.parts import DivisionPlan, Entrant, StoredDivision, Table, TieResult, Void

Purpose = Literal["event", "duel", "tuning", "exhibition"]
"""Why it is played. An event comes from `run` or a ladder, and an exhibition from `play` or `check`."""

Admits = Literal["listed", "submitted", "uploads"]
"""Whom it enters: the bots that it lists, every submitted bot, or those and each upload to its ladder."""

Method = Literal["batch", "elo"]

CHECK = "check-"
"""How the name of a check's stored matches begins."""

RESULTS = "results"
"""The value of `judged_by` when the results count as they are, with their luck."""


class Window(NamedTuple):
    """The times between which a version must have been submitted in order to play."""

    deadline: datetime | None = None
    since: datetime | None = None


class Standings(Protocol):
    """What the results mean in a format that has more to say than ratings do."""

    @property
    def is_finished(self) -> bool: ...

    @property
    def champion(self) -> str | None: ...

    @property
    def outcome(self) -> str:
        """A few words on who has won, or on how far it has come."""

    @property
    def decider(self) -> str:
        """A sentence on what settled first place, if the points did not. Otherwise it is ""."""

    @property
    def ties(self) -> Mapping[tuple[int, int], TieResult]:
        """The pairs of seeds that are known to meet, the better seed first, in the order of the rounds."""

    @property
    def ranks(self) -> Mapping[str, int]:
        """By name, a number that is lower for a bot that did better."""

    def as_json(self) -> dict[str, object]:
        """Return the keys that the leaderboard's JSON has beside "boards"."""

    def as_text(self, *, markdown: bool) -> str: ...


class Format:
    """Who plays whom, and what the results mean. A format reads no store and writes nothing."""

    name: ClassVar[str]
    """As in the tournament file. Its template is web/templates/formats/NAME.html."""
    keys: ClassVar[Mapping[str, range]] = {}
    """Its own keys of the tournament file, with their allowed values. Each is an argument and a field."""
    has_opponents: ClassVar[bool] = False
    """Whether it takes the key `against`."""
    shares_deals: ClassVar[bool] = False
    """Whether all tables of one opponent get the same deals, so that a replay shows other entrants' cards."""
    reads_each_deal: ClassVar[bool] = False
    """Whether it needs `Table.points_by_deal`, which takes time in proportion to the number of matches."""
    is_seeded: ClassVar[bool] = False
    """Whether the first match fixes its bots, their order, its divisions and its own keys."""
    why_no_ladder: ClassVar[str] = ""
    """Why a ladder cannot have this format, or "" if it can."""
    latest_edition: ClassVar[int] = 1
    """A format whose rules have changed has a field `edition`.

    A tournament keeps the one that it began with.
    """

    @property
    def settings(self) -> dict[str, int]:
        """The values of its own keys, without those that are not set, and any edition but the first."""
        own = {key: getattr(self, key) for key in self.keys if getattr(self, key) is not None}
        edition = getattr(self, "edition", 1)
        if edition > 1:
            own["edition"] = edition
        return own

    def check(self, divisions: Sequence[DivisionPlan]) -> None:
        """Raise BadInput if it cannot be played in these divisions."""

    def shortage(self, seats: int, bots: int, opponents: int) -> str:
        """Return why this many bots, the opponents included, fill no table, or "" if they do."""
        raise NotImplementedError

    def wanted(self, tournament: "Tournament", division: StoredDivision) -> dict[tuple[int, ...], int]:
        """Return the tables that should be played now, each as its entrants' ids with its number of deals."""
        raise NotImplementedError

    def standings(self, tournament: "Tournament") -> Standings | None:
        return None

    def why_impossible(self, tournament: "Tournament") -> str:
        """Return why this format cannot have produced the tournament's tables, or "". Audits ask this."""
        for division in tournament.divisions:
            for table in division.tables:
                labels = [tournament.entrants[entrant].label for entrant in table.entrants]
                if labels != sorted(set(labels)) and not tournament.has_forgotten(table):
                    return f"a table of {quoted(division.terms.name)} does not list distinct bots in order"
        return ""


@dataclass(frozen=True, kw_only=True)
class TournamentInfo:
    """A tournament's own settings, without its entrants and results. It is quick to read."""

    id: int
    name: str
    title: str = ""
    format: Format
    purpose: Purpose = "event"
    method: Method = "batch"
    judged_by: str = ""
    """In a duel or a tuning, RESULTS or the name of the network that takes the luck out."""

    seed: bytes
    seed_is_chosen: bool = False
    sandboxes: str = ""
    """The kinds that its matches ran under, joined by commas."""
    created_at: str = ""
    ran_at: str = ""
    closed_at: str | None = None

    admits: Admits = "listed"
    deadline: str | None = None
    since: str | None = None
    source_id: int | None = None
    """The tournament that it is `from`."""
    chosen_by: str = ""
    """A digest of the keys by which its seeds were fixed."""

    private_by: Literal["", "file", "flag"] = ""
    says_public: bool = False
    is_from_file: bool = False
    freeze: str | None = None
    allows_play: bool = False
    """Whether its file lets visitors play against its bots."""

    @property
    def kind(self) -> str:
        """One word for lists: an event's format, or else the purpose."""
        return self.format.name if self.purpose == "event" else self.purpose

    @property
    def is_rated(self) -> bool:
        return self.purpose in ("event", "duel")

    @property
    def is_check(self) -> bool:
        return self.purpose == "exhibition" and self.name.startswith(CHECK)

    @property
    def commitment(self) -> str:
        return sha256(self.seed).hexdigest()

    @property
    def window(self) -> Window:
        deadline = datetime.fromisoformat(self.deadline) if self.deadline else None
        since = datetime.fromisoformat(self.since) if self.since else None
        return Window(deadline, since)

    @property
    def fingerprint(self) -> str:
        """A text that differs for every other tournament, even one with the same name and seed."""
        return sha256(f"{self.name} {self.commitment} {self.created_at}".encode()).hexdigest()[:12]

    @property
    def shown_as(self) -> str:
        return self.title or self.name

    @property
    def is_frozen(self) -> bool:
        return self.freeze is not None and self.closed_at is None and self.freeze <= timestamp()

    def deals_at(self, division: Division, labels: Sequence[str]) -> Callable[[int], bytes]:
        """Return the function that gives each deal, by its number, at a table with these entrants' labels."""
        table = labels[-1] if self.format.shares_deals else ",".join(sorted(labels))
        return partial(deal_key, self.seed, name_key(division.name), table)


@dataclass(frozen=True, kw_only=True)
class Tournament(TournamentInfo):
    """A whole tournament at one moment, except for the moves of its matches."""

    entrants: Mapping[int, Entrant]
    """By id, including the versions that no longer play."""
    divisions: Sequence[StoredDivision]
    """The current ones come first, in the order of the tournament file."""
    seeds: Sequence[int | None] = ()
    """The ids of the entrants that the first run fixed, the best first. None is a forgotten one."""
    kept_ties: Mapping[tuple[int, int], TieResult] = field(default_factory=dict)
    """The results of forgotten bots' ties."""
    voids: Sequence[Void] = ()

    @property
    def current_entrants(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants.values() if entrant.is_current]

    @property
    def current_divisions(self) -> list[StoredDivision]:
        return [division for division in self.divisions if division.is_current]

    def entrants_in_play(self, division: StoredDivision) -> list[Entrant]:
        """Return the current entrants that play this division and still can, sorted by label."""
        terms = division.terms
        playing = [
            entrant
            for entrant in self.current_entrants
            if entrant.plays(terms.game, terms.seats)
            and not entrant.is_forgotten
            and entrant.id not in division.disqualified
        ]
        return sorted(playing, key=lambda entrant: entrant.label)

    def has_forgotten(self, table: Table) -> bool:
        return any(self.entrants[entrant].is_forgotten for entrant in table.entrants)

    def tables_in_play(self, division: StoredDivision) -> list[Table]:
        """Return the tables whose entrants are all in play. Only these are wanted."""
        ids = {entrant.id for entrant in self.entrants_in_play(division)}
        return [table for table in division.tables if ids.issuperset(table.entrants)]

    @property
    def played(self) -> int:
        """How many matches it has."""
        return sum(table.played for division in self.divisions for table in division.tables)

    @property
    def has_begun(self) -> bool:
        """Whether a match has been played, even if it was voided or forgotten since."""
        return bool(self.played or self.voids or self.kept_ties)

    @cached_property
    def missing(self) -> int:
        """How many wanted matches have not been played. A duel stops early by design, so it misses none."""
        if self.purpose != "event":
            return 0
        return sum(
            table.missing for division in self.current_divisions for table in self.tables_in_play(division)
        )

    @cached_property
    def standings(self) -> Standings | None:
        return self.format.standings(self)
