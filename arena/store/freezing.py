"""Keeping a copy of each table's counts as they stood at its tournament's freeze."""

from arena.base.timestamps import microseconds
from arena.model.tournament import TournamentInfo
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tables import TableRow


def keep_table(home: Home, table: TableRow, now: str) -> None:
    """Save a copy of the table's counts if its freeze has passed and no copy exists yet.

    Call this before adding matches.
    """
    found = home.db.execute(
        "SELECT freeze FROM tables t JOIN divisions d ON d.id = division_id"
        " JOIN tournaments n ON n.id = tournament_id WHERE t.id = ? AND freeze < ?",
        (table.id, now),
    ).fetchone()
    if found:
        counts = table.complete_deals, table.played, table.packed_tally
        query = "INSERT OR IGNORE INTO frozen_tables VALUES (?, ?, ?, ?, ?)"
        home.db.execute(query, (table.id, microseconds(found[0]), *counts))


def refreeze(home: Home, tournament: TournamentInfo) -> None:
    """Rebuild the frozen counts, after the freeze was moved or lifted, or matches were deleted."""
    for division in tournaments.divisions(home, tournament):
        of_division = "SELECT id FROM tables WHERE division_id = ?"
        home.db.execute(f"DELETE FROM frozen_tables WHERE table_id IN ({of_division})", (division.id,))
        if tournament.freeze and tournament.is_frozen:
            until = microseconds(tournament.freeze)
            for table in tables.of_division(home, division.id):
                complete, played, tally = tables.recount(home, table, until=until)
                if played < table.played:
                    query = "INSERT INTO frozen_tables VALUES (?, ?, ?, ?, ?)"
                    home.db.execute(query, (table.id, until, complete, played, tally))


def move_freeze(home: Home, tournament: TournamentInfo) -> None:
    """Update the frozen view of the tournament. Call this after storing its new freeze or its closing."""
    home.db.execute(
        "UPDATE disqualifications SET frozen_reason = NULL"
        " WHERE division_id IN (SELECT id FROM divisions WHERE tournament_id = ?)",
        (tournament.id,),
    )
    refreeze(home, tournament)
