"""A tournament as of one moment, and the cache that spares each request from rating it again."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from arena.base.text import quoted
from arena.boards import remarks
from arena.boards.bracket import Bracket, stored_bracket
from arena.boards.rated import Rated, Row, tournament_boards
from arena.boards.versions import Version, compare_versions
from arena.bots.names import name_key
from arena.match.record import Division
from arena.rating.score import Score
from arena.store import browsing, matches, removal, streaks, tables, tournaments
from arena.store.freezing import PublicHome
from arena.store.home import Home
from arena.store.removal import Void
from arena.store.tables import Table
from arena.store.tournaments import Entrant, Tournament
from arena.tournament.wanted import missing_matches
from arena.web.refusal import Refusal

_KEPT_TOURNAMENTS = 32
# After rating a tournament, the cache rests this many times as long before it looks at the store again.
_REST = 9
_LEAST_REST_SECONDS = 0.2


def public_tournaments(home: Home) -> list[Tournament]:
    """The one that ran last comes first."""
    return [each for each in reversed(tournaments.every(home)) if each.is_public]


class DivisionTables(NamedTuple):
    terms: Division
    every: list[Table]
    """Older versions' too."""
    rated: list[Table]


@dataclass
class Snapshot:
    tournament: Tournament
    boards: list[Rated]
    """The overall one is last."""
    entrants: dict[int, Entrant]
    tables: dict[str, DivisionTables]
    """By division's name."""
    missing: int
    bracket: Bracket | None
    voids: list[Void]
    rendered: dict[str, bytes] = field(default_factory=dict)
    _rendering: threading.Lock = field(default_factory=threading.Lock)

    def once(self, key: str, render: Callable[["Snapshot"], str]) -> bytes:
        """What `render` makes of it, made once however many requests ask at the same time."""
        if key not in self.rendered:
            with self._rendering:
                if key not in self.rendered:
                    self.rendered[key] = render(self).encode()
        return self.rendered[key]

    @property
    def shown(self) -> list[Rated]:
        """The overall board comes first, unless it would repeat the only division."""
        *divisions, overall = self.boards
        return divisions if len(divisions) == 1 else [overall, *divisions]

    @cached_property
    def head_to_head(self) -> dict[str, tuple[list[str], list[list[Score | None]]]]:
        return {rated.board.name: remarks.head_to_head(rated) for rated in self.boards[:-1]}

    def rows_of(self, entrant: Entrant) -> list[tuple[Rated, Row]]:
        return [(rated, row) for rated in self.shown for row in rated.board.rows if row.bot == entrant.name]

    def missing_of(self, home: Home, entrant: Entrant) -> int:
        own = (
            table for found in self.tables.values() for table in found.rated if entrant.id in table.entrants
        )
        return sum(tables.missing(home, table) for table in own) if self.missing else 0

    def compared(self, home: Home, versions: Sequence[Entrant]) -> list[Version]:
        return [
            *compare_versions(home, [(found.terms, found.every) for found in self.tables.values()], versions)
        ]

    def versions_of(self, name: str) -> list[Entrant]:
        """The one that plays comes first, and then the latest."""
        own = [entrant for entrant in self.entrants.values() if name_key(entrant.name) == name_key(name)]
        return sorted(own, key=lambda entrant: (entrant.is_current, entrant.id), reverse=True)


def take_snapshot(home: PublicHome, tournament: Tournament) -> Snapshot:
    with home.reading():
        entrants = tournaments.entrants(home, tournament)
        by_division = {}
        for division in (each for each in tournaments.divisions(home, tournament) if each.is_current):
            playing = tournaments.in_play(home, division.id)
            every = tables.of_division(home, division.id)
            rated = [table for table in every if playing.issuperset(table.entrants)]
            by_division[division.terms.name] = DivisionTables(division.terms, every, rated)
        return Snapshot(
            tournament,
            [_without_hidden_cards(home, each) for each in tournament_boards(home, tournament)],
            entrants,
            by_division,
            0 if tournament.is_frozen else missing_matches(home, tournament),
            stored_bracket(home, tournament),
            removal.voids(home, tournament),
        )


def _without_hidden_cards(home: PublicHome, rated: Rated) -> Rated:
    def shown(row: Row) -> Row:
        cited = streaks.cited_match(row.reason or "")
        if (
            row.reason
            and cited
            and not (matches.exists(home, cited) and matches.is_revealable(home, matches.get(home, cited)))
        ):
            return replace(row, reason=streaks.without_citation(row.reason))
        return row

    return rated._replace(board=replace(rated.board, rows=list(map(shown, rated.board.rows))))


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.snapshot: Snapshot | None = None
        self.stamp: object = None
        self.good_until = 0.0


class Snapshots:
    """Safe for many threads. One request renews a snapshot, and the others meanwhile get the one before."""

    def __init__(self, home_path: Path) -> None:
        self._home_path = home_path
        self._slots: dict[str, _Slot] = {}
        self._adding = threading.Lock()

    def at_hand(self, name: str) -> Snapshot | None:
        """What `get` would give, if that takes no work and no waiting."""
        slot = self._slots.get(name_key(name))
        return slot.snapshot if slot and (monotonic() < slot.good_until or slot.lock.locked()) else None

    def get(self, name: str) -> Snapshot:
        """Raises Refusal unless a public tournament has this name."""
        slot = self._slots.get(name_key(name)) or self._add_slot(name)
        if monotonic() >= slot.good_until and slot.lock.acquire(blocking=slot.snapshot is None):
            try:
                if monotonic() >= slot.good_until:
                    self._renew(slot, name)
            finally:
                slot.lock.release()
        if (snapshot := slot.snapshot) is None:
            raise _unknown(name)
        return snapshot

    def _add_slot(self, name: str) -> _Slot:
        # An unknown name gets no slot, or a run of them would push the real ones out.
        with PublicHome(self._home_path) as home:
            if not _find(home, name):
                raise _unknown(name)
        with self._adding:
            if len(self._slots) >= _KEPT_TOURNAMENTS:
                del self._slots[min(self._slots, key=lambda key: self._slots[key].good_until)]
            return self._slots.setdefault(name_key(name), _Slot())

    def _renew(self, slot: _Slot, name: str) -> None:
        began = monotonic()
        with PublicHome(self._home_path) as home, home.reading():
            if not (tournament := _find(home, name)):
                # It has been deleted or made private.
                slot.snapshot = slot.stamp = None
                return
            if (stamp := browsing.stamp(home, tournament)) != slot.stamp:
                slot.snapshot, slot.stamp = take_snapshot(home, tournament), stamp
        slot.good_until = monotonic() + max(_LEAST_REST_SECONDS, _REST * (monotonic() - began))


def _find(home: Home, name: str) -> Tournament | None:
    tournament = tournaments.find(home, name)
    return tournament if tournament and tournament.is_public else None


def _unknown(name: str) -> Refusal:
    return Refusal(404, f"there is no tournament {quoted(name)}. The front page lists them.")
