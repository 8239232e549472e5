"""The round robin: every combination of entrants is a table, or a balanced selection if that is too many."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import ClassVar

from arena.base.errors import BadInput
from arena.base.text import counted
from arena.bots.names import name_key
from arena.games.keys import derive
from arena.model.parts import Entrant, StoredDivision, Table
from arena.model.tournament import Format, Tournament
from arena.rating.tally import Tally

_MOST_PLACES = 1_000_000
"""The most seats that all the tables of a division may have together."""

Seats = tuple[int, ...]


@dataclass(frozen=True)
class RoundRobin(Format):
    name: ClassVar = "round-robin"
    keys: ClassVar = {"max_tables_per_bot": range(2, 10**6 + 1)}

    max_tables_per_bot: int = 200

    def shortage(self, seats: int, bots: int, opponents: int) -> str:
        return "" if bots >= seats else f"has {seats} seats, and {counted(bots, 'bot')} can play it"

    def wanted(self, tournament: Tournament, division: StoredDivision) -> dict[tuple[int, ...], int]:
        entrants = tournament.entrants_in_play(division)
        chosen = self._choose_tables(tournament, division, entrants)
        ids = [tuple(entrants[index].id for index in table) for table in chosen]
        if division.margin is None or not ids:
            return dict.fromkeys(ids, division.deals)

        stored = {table.entrants: table for table in division.tables}
        tables = [stored.get(members) or Table(0, members, 0, 0, (), Tally(len(members))) for members in ids]
        planned = {table.entrants: min(table.wanted, division.deals) for table in tables}
        # Deals that were wanted before are finished first, so that a resumed run decides as an unbroken one.
        if any(table.complete_deals < planned[table.entrants] for table in tables):
            return planned

        from arena.rating.models import MODELS
        from arena.rating.settle import settle

        tallies = [(members, table.tally) for members, table in zip(chosen, tables, strict=True)]
        model = MODELS[tournament.method]
        wave = settle(len(entrants), tallies, margin=division.margin, max_deals=division.deals, model=model)
        return dict(zip(ids, wave.wanted, strict=True))

    def _choose_tables(
        self, tournament: Tournament, division: StoredDivision, entrants: Sequence[Entrant]
    ) -> list[tuple[int, ...]]:
        """Return tables as indexes into `entrants`. A new version takes the seats of the one before it."""
        by_name = {name_key(entrant.name): index for index, entrant in enumerate(entrants)}
        index_of = {
            entrant.id: by_name.get(name_key(entrant.name), -1) for entrant in tournament.entrants.values()
        }
        stored = {tuple(sorted(index_of[entrant] for entrant in table.entrants)) for table in division.tables}
        key = derive(tournament.seed, f"tables/{name_key(division.terms.name)}")
        kept = {table for table in stored if table[0] >= 0}
        return select_tables(len(entrants), division.terms.seats, self.max_tables_per_bot, kept, key)


def select_tables(field: int, seats: int, most: int, stored: Collection[Seats], key: bytes) -> list[Seats]:
    """Return tables of the entrants 0 to `field` - 1, each in rising order. All of `stored` are among them.

    They are all combinations if that seats nobody at more than `most` tables. Otherwise tables are added
    for whoever has less than half of that, so that asking again with the result as `stored` adds none.
    """
    if field < seats:
        return []
    if field * min(most, comb(field - 1, seats - 1)) > _MOST_PLACES:
        raise BadInput(
            f"{field:,} bots at up to {most:,} tables each are too many to plan. "
            f"Set max_tables_per_bot to {max(2, _MOST_PLACES // field):,} or fewer."
        )
    if comb(field - 1, seats - 1) <= most:
        return list(combinations(range(field), seats))
    # Most runs never get here, and begin sooner without numpy.
    from arena.formats.balancing import Selection

    selection = Selection(field, seats, key, stored)
    selection.connect()
    selection.fill(most)
    return sorted(selection.tables)
