"""The entrants that a tournament fixed at its first run, and the ties of forgotten entrants."""

from collections.abc import Sequence

import msgspec

from arena.base.timestamps import timestamp
from arena.model.parts import TieResult
from arena.model.tournament import TournamentInfo
from arena.store.home import Home


def of_tournament(home: Home, tournament: TournamentInfo) -> list[int | None]:
    """Return the entrants' ids, the best seed first, with None in place of a forgotten entrant."""
    query = "SELECT entrant_id FROM seedings WHERE tournament_id = ? ORDER BY position"
    return [entrant for (entrant,) in home.db.execute(query, (tournament.id,))]


def fix(home: Home, tournament: TournamentInfo, entrants: Sequence[int]) -> None:
    home.db.execute("DELETE FROM seedings WHERE tournament_id = ?", (tournament.id,))
    now = timestamp()
    rows = [(tournament.id, position, entrant, now) for position, entrant in enumerate(entrants, 1)]
    home.db.executemany("INSERT INTO seedings VALUES (?, ?, ?, ?)", rows)


def kept_ties(home: Home, tournament: TournamentInfo) -> dict[tuple[int, int], TieResult]:
    """Return the results of forgotten bots' ties, by their two seeds."""
    query = "SELECT better, worse, result FROM kept_ties WHERE tournament_id = ? ORDER BY 1, 2"
    rows = home.db.execute(query, (tournament.id,))
    return {(better, worse): msgspec.json.decode(result, type=TieResult) for better, worse, result in rows}


def keep_tie(home: Home, tournament: TournamentInfo, seeds: tuple[int, int], result: TieResult) -> None:
    """Save the result of a tie. Call this while the tie's matches are still stored."""
    home.db.execute(
        "INSERT OR IGNORE INTO kept_ties"
        " SELECT :tournament, :better, :worse, :result, coalesce(max(played_at), 0)"
        " FROM seedings a JOIN seedings b USING (tournament_id) JOIN divisions d USING (tournament_id)"
        " JOIN tables t ON division_id = d.id JOIN matches ON table_id = t.id"
        " WHERE tournament_id = :tournament AND a.position = :better AND b.position = :worse"
        " AND t.entrants IN (a.entrant_id || ',' || b.entrant_id, b.entrant_id || ',' || a.entrant_id)",
        {
            "tournament": tournament.id,
            "better": seeds[0],
            "worse": seeds[1],
            "result": msgspec.json.encode(result).decode(),
        },
    )
