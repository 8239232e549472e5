"""Storing which matches a tournament wants now."""

from collections.abc import Callable, Mapping

from arena.model.tournament import Tournament, TournamentInfo
from arena.store import tables
from arena.store.home import Home
from arena.store.loading import load

FurtherDeals = Callable[[Home, Tournament], Mapping[int, int]]
"""A function that returns, by table, a number of deals that may be more than the format wants."""


def reschedule(home: Home, stored: TournamentInfo, further_deals: FurtherDeals | None = None) -> Tournament:
    """Store the tables that the format wants, with the deals of each. Return the tournament afterwards."""
    with home.writing():
        tournament = load(home, stored)
        has_changed = False
        further = further_deals(home, tournament) if further_deals else {}
        for division in tournament.current_divisions:
            wanted = tournament.format.wanted(tournament, division)
            for table in division.tables:
                if table.entrants in wanted:
                    wanted[table.entrants] = max(wanted[table.entrants], further.get(table.id, 0))
            known = {table.entrants for table in division.tables}
            added = {entrants: deals for entrants, deals in wanted.items() if entrants not in known}
            changed = {
                table.id: wanted.get(table.entrants, 0)
                for table in tournament.tables_in_play(division)
                if table.wanted != wanted.get(table.entrants, 0)
            }
            tables.add(home, division.id, added)
            tables.set_wanted(home, changed)
            has_changed |= bool(added or changed)
        return load(home, stored) if has_changed else tournament
