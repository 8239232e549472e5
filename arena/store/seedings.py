"""The entrants that a tournament fixed at its first run, and the ties of those that have been forgotten."""

from collections.abc import Sequence

from arena.store.home import Home, timestamp
from arena.store.tournaments import Tournament


def of_tournament(home: Home, tournament: Tournament) -> list[int | None]:
    """The entrants' ids, the best seed first, with None in place of a forgotten one."""
    query = "SELECT entrant_id FROM seedings WHERE tournament_id = ? ORDER BY position"
    return [entrant for (entrant,) in home.db.execute(query, (tournament.id,))]


def fix(home: Home, tournament: Tournament, entrants: Sequence[int]) -> None:
    home.db.execute("DELETE FROM seedings WHERE tournament_id = ?", (tournament.id,))
    now = timestamp()
    rows = [(tournament.id, position, entrant, now) for position, entrant in enumerate(entrants, 1)]
    home.db.executemany("INSERT INTO seedings VALUES (?, ?, ?, ?)", rows)


def kept_ties(home: Home, tournament: Tournament) -> dict[tuple[int, int], str]:
    """By the two seeds, the better first, each result as JSON."""
    query = "SELECT better, worse, result FROM kept_ties WHERE tournament_id = ? ORDER BY 1, 2"
    return {(better, worse): result for better, worse, result in home.db.execute(query, (tournament.id,))}


def keep_tie(home: Home, tournament: Tournament, seeds: tuple[int, int], result: str) -> None:
    """Call it while the tie's matches are still stored."""
    home.db.execute(
        "INSERT OR IGNORE INTO kept_ties"
        " SELECT :tournament, :better, :worse, :result, coalesce(max(played_at), 0)"
        " FROM seedings a JOIN seedings b USING (tournament_id) JOIN divisions d USING (tournament_id)"
        " JOIN tables t ON division_id = d.id JOIN matches ON table_id = t.id"
        " WHERE tournament_id = :tournament AND a.position = :better AND b.position = :worse"
        " AND t.entrants IN (a.entrant_id || ',' || b.entrant_id, b.entrant_id || ',' || a.entrant_id)",
        {"tournament": tournament.id, "better": seeds[0], "worse": seeds[1], "result": result},
    )
