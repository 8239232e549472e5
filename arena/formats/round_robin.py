"""The round robin: every combination of entrants is a table, or a balanced selection if that is too many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from arena.base.text import counted
from arena.bots.names import name_key
from arena.formats.selection import select_tables
from arena.games.keys import derive
from arena.model.parts import Entrant, StoredDivision, Table
from arena.model.tournament import Format, Tournament
from arena.rating.tally import Tally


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
        tables = [stored.get(each) or Table(0, each, 0, 0, (), Tally(len(each))) for each in ids]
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
        index_of = {each.id: by_name.get(name_key(each.name), -1) for each in tournament.entrants.values()}
        stored = {tuple(sorted(index_of[each] for each in table.entrants)) for table in division.tables}
        key = derive(tournament.seed, f"tables/{name_key(division.terms.name)}")
        kept = {table for table in stored if table[0] >= 0}
        return select_tables(len(entrants), division.terms.seats, self.max_tables_per_bot, kept, key)
