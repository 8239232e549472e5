"""The matches that a tournament wants now: its tables, and how many deals each should have."""

from typing import NamedTuple

from arena.formats import format_of
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import Entrant, StoredDivision, Tournament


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
            laid = _tables_among(home, division, field)
            schedules.append(
                DivisionSchedule(division, field, laid, sum(tables.missing(home, t) for t in laid))
            )
        return schedules


def missing_matches(home: Home, tournament: Tournament) -> int:
    """How many matches the last run wanted and did not play. A duel wants no more than it has."""
    if tournament.is_duel or tournament.is_practice:
        return 0
    return sum(each.missing for each in schedules_of(home, tournament))


def reschedule(home: Home, tournament: Tournament, max_tables_per_bot: int) -> list[DivisionSchedule]:
    """Store the tables, and the deals at each, that are wanted now, and return the schedules that follow."""
    with home.writing():
        entrants = tournaments.entrants(home, tournament)
        for division in _current_divisions(home, tournament):
            field = _field(home, division, entrants)
            wanted = format_of(tournament.kind).wanted(home, tournament, division, field, max_tables_per_bot)
            known = {table.entrants for table in tables.of_division(home, division.id)}
            tables.add(home, division.id, [table for table in wanted if table not in known])
            pairs = [(table, wanted.get(table.entrants, 0)) for table in _tables_among(home, division, field)]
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


def _tables_among(home: Home, division: StoredDivision, field: list[Entrant]) -> list[Table]:
    ids = {entrant.id for entrant in field}
    return [table for table in tables.of_division(home, division.id) if ids.issuperset(table.entrants)]
