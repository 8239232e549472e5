"""Storing which matches a tournament wants now."""

from arena.model.tournament import Tournament, TournamentInfo
from arena.store import tables
from arena.store.home import Home
from arena.store.loading import load


def reschedule(home: Home, stored: TournamentInfo) -> Tournament:
    """Store the tables that the format wants, with the deals of each. Return the tournament afterwards."""
    with home.writing():
        tournament, has_changed = load(home, stored), False
        for division in tournament.current_divisions:
            wanted = tournament.format.wanted(tournament, division)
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
