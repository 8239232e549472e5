"""Every combination of entrants is a table, or a balanced selection of them where that would be too many."""

from collections.abc import Sequence

from arena.base.text import counted
from arena.bots.names import name_key
from arena.formats.selection import select_tables
from arena.games.keys import derive
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import DivisionPlan, Entrant, StoredDivision, Tournament


def check(divisions: Sequence[DivisionPlan]) -> None:
    """Any will do."""


def shortage(seats: int, bots: int, opponents: int) -> str:
    return "" if bots >= seats else f"has {seats} seats, and {counted(bots, 'bot')} can play it"


def wanted(
    home: Home, tournament: Tournament, division: StoredDivision, field: list[Entrant], most: int
) -> dict[tuple[int, ...], int]:
    stored = {table.entrants: table for table in tables.of_division(home, division.id)}
    # Tables are chosen by name, so a new version takes the seats of the one before.
    by_name = {name_key(entrant.name): index for index, entrant in enumerate(field)}
    entrants = tournaments.entrants(home, tournament).values()
    index_of = {each.id: by_name.get(name_key(each.name), -1) for each in entrants}
    seatings = {tuple(sorted(index_of[each] for each in table)) for table in stored}
    key = derive(tournament.seed, f"tables/{name_key(division.terms.name)}")
    chosen = select_tables(len(field), division.terms.seats, most, {s for s in seatings if s[0] >= 0}, key)
    ids = [tuple(field[index].id for index in table) for table in chosen]
    if division.margin is None or not ids:
        return dict.fromkeys(ids, division.deals)

    laid = [stored.get(table) or Table(0, table, 0, 0, 0, None) for table in ids]
    planned = {table.entrants: min(table.wanted, division.deals) for table in laid}
    # A wave that was cut short is finished first, so that a resumed run decides as an unbroken one.
    if any(table.complete_deals < planned[table.entrants] for table in laid):
        return planned
    from arena.rating.models import MODELS
    from arena.rating.settle import settle

    tallies = [
        (members, tables.evidence_of(home, division.terms, table))
        for members, table in zip(chosen, laid, strict=True)
    ]
    model = MODELS[tournament.method]
    wave = settle(len(field), tallies, margin=division.margin, max_deals=division.deals, model=model)
    return dict(zip(ids, wave.wanted, strict=True))
