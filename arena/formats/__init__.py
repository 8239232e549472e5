"""A format says which matches are wanted, and nothing else. Each is one module."""

from collections.abc import Sequence
from typing import Protocol

from arena.formats import gauntlet, knockout, round_robin
from arena.store.home import Home
from arena.store.tournaments import DivisionPlan, Entrant, Kind, StoredDivision, Tournament


class Format(Protocol):
    def check(self, divisions: Sequence[DivisionPlan]) -> None:
        """Raises BadInput if it cannot be played in these."""

    def shortage(self, seats: int, bots: int, opponents: int) -> str:
        """Why so many bots, with so many opponents among them, fill no table. It is "" if they do."""

    def wanted(
        self, home: Home, tournament: Tournament, division: StoredDivision, field: list[Entrant], most: int
    ) -> dict[tuple[int, ...], int]:
        """By table, its deals. `field` is those who can play, and `most` is `max_tables_per_bot`."""


_FORMATS: dict[Kind, Format] = {"gauntlet": gauntlet, "knockout": knockout, "tuning": gauntlet}


def format_of(kind: Kind) -> Format:
    """A duel is a round-robin of two."""
    return _FORMATS.get(kind, round_robin)
