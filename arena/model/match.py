"""A match, with the tournament and the entrants that it belongs to."""

from msgspec import Struct

from arena.match.record import Division, Record
from arena.model.parts import Entrant
from arena.model.tournament import TournamentInfo


class Match(Struct, frozen=True):
    id: int
    """It is 0 for one that is not stored."""
    tournament: TournamentInfo
    division: Division
    table_id: int
    deal_number: int
    rotation: int
    entrants: list[Entrant]
    """By seat."""
    record: Record
    """Without the logs and the metrics, which are private."""
    own_deal: bytes | None
    table: list[Entrant]
    """In the table's own order."""

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def deal(self) -> bytes:
        labels = [entrant.label for entrant in self.table]
        return self.own_deal or self.tournament.deals_at(self.division, labels)(self.deal_number)
