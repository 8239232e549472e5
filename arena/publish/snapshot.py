"""A public tournament at one moment, with its boards."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from arena.base.timestamps import timestamp
from arena.boards import remarks
from arena.boards.rated import Rated, Row, tournament_boards
from arena.boards.versions import Version, compare_versions
from arena.bots.names import name_key
from arena.model.parts import Entrant
from arena.model.tournament import Tournament, TournamentInfo
from arena.publish.cards import hides_all_cards, without_hidden_faults
from arena.rating.score import Score
from arena.store import matches
from arena.store.at_freeze import HomeAtFreeze
from arena.store.loading import load


class Cited(NamedTuple):
    match_id: int
    seat: int


@dataclass
class Snapshot:
    tournament: Tournament
    """The tournament as it was at its freeze, without any disqualification detail that reveals cards."""
    boards: list[Rated]
    """The boards, with the overall board last."""
    cited: dict[tuple[str, str], Cited]
    """By a row's bot and reason, the forfeit that the reason cites."""
    is_running: bool
    """Whether any process is playing its matches."""
    rendered: dict[str, bytes] = field(default_factory=dict)
    _rendering: threading.Lock = field(default_factory=threading.Lock)

    def once(self, key: str, render: Callable[["Snapshot"], str]) -> bytes:
        """Return the cached result of `render`, which runs only once even if many requests ask together."""
        if key not in self.rendered:
            with self._rendering:
                if key not in self.rendered:
                    self.rendered[key] = render(self).encode()
        return self.rendered[key]

    @property
    def hides_cards(self) -> bool:
        return hides_all_cards(self.tournament)

    @property
    def takes_uploads(self) -> bool:
        """Whether a version that passes its check now will appear on these boards."""
        tournament = self.tournament
        is_in_time = not tournament.deadline or tournament.deadline > timestamp()
        return (
            tournament.admits == "uploads"
            and is_in_time
            and not (tournament.closed_at or tournament.is_frozen)
        )

    @property
    def missing(self) -> int:
        """How many matches are still to be played. A frozen tournament does not say."""
        return 0 if self.tournament.is_frozen else self.tournament.missing

    @property
    def shown(self) -> list[Rated]:
        """The boards in the order of a page: the overall one first, unless it repeats the only division."""
        *divisions, overall = self.boards
        return divisions if len(divisions) == 1 else [overall, *divisions]

    @cached_property
    def head_to_head(self) -> dict[str, tuple[list[str], list[list[Score | None]]]]:
        return {rated.board.name: remarks.head_to_head(rated) for rated in self.boards[:-1]}

    def rows_of(self, entrant: Entrant) -> list[tuple[Rated, Row]]:
        return [(rated, row) for rated in self.shown for row in rated.board.rows if row.bot == entrant.name]

    def missing_of(self, entrant: Entrant) -> int:
        if not self.missing:
            return 0
        tournament = self.tournament
        in_play = [
            table
            for division in tournament.current_divisions
            for table in tournament.tables_in_play(division)
        ]
        return sum(table.missing for table in in_play if entrant.id in table.entrants)

    def compared(self, versions: Sequence[Entrant]) -> list[Version]:
        return list(compare_versions(self.tournament, versions))

    def versions_of(self, name: str) -> list[Entrant]:
        """Return the entrants with this name: the current version first, then the others, latest first."""
        own = [
            entrant
            for entrant in self.tournament.entrants.values()
            if name_key(entrant.name) == name_key(name)
        ]
        return sorted(own, key=lambda entrant: (entrant.is_current, entrant.id), reverse=True)


def take_snapshot(home: HomeAtFreeze, stored: TournamentInfo) -> Snapshot:
    with home.reading():
        tournament = without_hidden_faults(home, load(home, stored))
        cited = {
            (tournament.entrants[entrant].name, why.text): _cited(home, why.match_id, entrant)
            for division in tournament.current_divisions
            for entrant, why in division.disqualified.items()
            if why.match_id and tournament.entrants[entrant].is_current
        }
    return Snapshot(tournament, tournament_boards(tournament), cited, is_running(home, stored))


def is_running(home: HomeAtFreeze, tournament: TournamentInfo) -> bool:
    # A ladder lets go of its tournament between two runs.
    if tournament.admits == "uploads" and home.is_running("/ladder"):
        return True
    return home.is_running(tournament.name)


def _cited(home: HomeAtFreeze, match_id: int, entrant_id: int) -> Cited:
    match = matches.get(home, match_id)
    seats = (fault.seat for fault in match.record.faults if match.entrants[fault.seat].id == entrant_id)
    return Cited(match_id, next(seats))
