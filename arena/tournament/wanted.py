"""The matches that a tournament wants now: its tables, and how many deals each should have."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.games.keys import derive
from arena.roster.names import name_key
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import Entrant, StoredDivision, Tournament
from arena.tournament.selection import select_tables


class DivisionSchedule(NamedTuple):
    division: StoredDivision
    field: list[Entrant]
    """Those who play it: current, not sitting it out and not disqualified."""
    tables: list[Table]
    missing: int

    @property
    def matches(self) -> int:
        return sum(table.wanted for table in self.tables) * self.division.terms.seats


def schedules_of(home: Home, tournament: Tournament) -> list[DivisionSchedule]:
    """By current division, the tables that are wanted as the store has them, and what they are missing."""
    with home.reading():
        entrants = tournaments.entrants(home, tournament)
        schedules = []
        for division in _current_divisions(home, tournament):
            field = _field(home, division, entrants)
            ids = {entrant.id for entrant in field}
            laid = [
                table for table in tables.of_division(home, division.id) if ids.issuperset(table.entrants)
            ]
            schedules.append(
                DivisionSchedule(division, field, laid, sum(tables.missing(home, t) for t in laid))
            )
        return schedules


def missing_matches(home: Home, tournament: Tournament) -> int:
    """How many matches the last run wanted and did not play. A duel wants no more than it has."""
    return 0 if tournament.kind == "duel" else sum(each.missing for each in schedules_of(home, tournament))


def reschedule(home: Home, tournament: Tournament, max_tables_per_bot: int) -> list[DivisionSchedule]:
    """Store the tables, and the deals at each, that are wanted now, and return the schedules that follow."""
    with home.writing():
        entrants = tournaments.entrants(home, tournament)
        for division in _current_divisions(home, tournament):
            field = _field(home, division, entrants)
            key = derive(tournament.seed, f"tables/{name_key(division.terms.name)}")
            laid = _lay_tables(home, division, entrants, field, max_tables_per_bot, key)
            pairs = zip(laid, _deals(home, division, field, laid), strict=True)
            tables.set_wanted(home, [(table.id, deals) for table, deals in pairs if table.wanted != deals])
        return schedules_of(home, tournament)


def _current_divisions(home: Home, tournament: Tournament) -> list[StoredDivision]:
    return [each for each in tournaments.divisions(home, tournament) if each.is_current]


def _field(home: Home, division: StoredDivision, entrants: dict[int, Entrant]) -> list[Entrant]:
    present = [entrants[each] for each in tournaments.in_play(home, division.id)]
    return sorted(
        (each for each in present if each.plays(division.terms.game, division.terms.seats)),
        key=lambda each: each.label,
    )


def _lay_tables(
    home: Home,
    division: StoredDivision,
    entrants: dict[int, Entrant],
    field: list[Entrant],
    most: int,
    key: bytes,
) -> list[Table]:
    stored = tables.of_division(home, division.id)
    # Tables are chosen by name, so a new version takes the seats of the one before.
    by_name = {name_key(entrant.name): index for index, entrant in enumerate(field)}
    index_of = {each.id: by_name.get(name_key(each.name), -1) for each in entrants.values()}
    seatings = {tuple(sorted(index_of[each] for each in table.entrants)) for table in stored}
    chosen = select_tables(len(field), division.terms.seats, most, {s for s in seatings if s[0] >= 0}, key)
    ids = [tuple(field[index].id for index in table) for table in chosen]
    known = {table.entrants: table for table in stored}
    if new := [table for table in ids if table not in known]:
        tables.add(home, division.id, new)
        known = {table.entrants: table for table in tables.of_division(home, division.id)}
    return [known[table] for table in ids]


def _deals(home: Home, division: StoredDivision, field: list[Entrant], laid: list[Table]) -> Sequence[int]:
    if division.margin is None or not laid:
        return [division.deals] * len(laid)
    planned = [min(table.wanted, division.deals) for table in laid]
    # A wave that was cut short is finished first, so that a resumed run decides as an unbroken one.
    if any(table.complete_deals < deals for table, deals in zip(laid, planned, strict=True)):
        return planned
    from arena.rating.settle import settle

    index = {entrant.id: position for position, entrant in enumerate(field)}
    tallies = [([index[each] for each in table.entrants], tables.tally_of(home, table)) for table in laid]
    return settle(len(field), tallies, margin=division.margin, max_deals=division.deals).wanted
