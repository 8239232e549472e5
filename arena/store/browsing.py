"""Queries that only the web site uses. Each query reads only as many matches as it is asked for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from arena.model.parts import Table
from arena.model.tournament import TournamentInfo
from arena.store import tables, tournaments
from arena.store.home import Home
from arena.store.tables import TableRow
from arena.store.tidying import removal_count


class Outline(NamedTuple):
    """A match without its moves."""

    id: int
    seating: bytes
    """By seat, which of the table's entrants sat there."""
    places: bytes
    forfeited: list[int]
    """The seats that forfeited."""


Only = Literal["", "lost", "forfeits"]

_OUTLINE = (
    "SELECT id, seating, places, (SELECT group_concat(json_extract(detail, '$.seat')) FROM faults"
    " WHERE match_id = m.id) FROM matches m WHERE table_id = :table"
)
_CONDITIONS: dict[Only, str] = {
    "": "deal_number < :complete",
    "lost": "deal_number < :complete AND substr(places, instr(seating, :index), 1) > x'01'",
    "forfeits": "id IN (SELECT match_id FROM faults WHERE entrant_id = :entrant AND table_id = :table)",
}


def stamp(home: Home, tournament: TournamentInfo) -> tuple[object, ...]:
    """Return a value that changes whenever the tournament's boards may have changed."""
    of_tournament = "JOIN divisions d ON d.id = division_id WHERE tournament_id = ?"
    queries = (
        f"SELECT count(*), total(played), total(wanted) FROM tables {of_tournament}",
        f"SELECT count(reason) FROM disqualifications {of_tournament}",
        f"SELECT count(*) FROM given_up JOIN tables t ON t.id = table_id {of_tournament}",
    )
    is_frozen, removals = tournament.is_frozen, removal_count(home)
    totals = [home.db.execute(query, (tournament.id,)).fetchone() for query in queries]
    return tournament, is_frozen, removals, *totals


def rotations(home: Home, table_id: int, deal_number: int) -> list[Outline]:
    query = f"{_OUTLINE} AND deal_number = :deal ORDER BY rotation"
    return [_outline(*row) for row in home.db.execute(query, {"table": table_id, "deal": deal_number})]


def of_entrant(home: Home, table: Table, entrant_id: int, only: Only, most: int) -> list[Outline]:
    """Return the entrant's latest matches at this table.

    Matches of incomplete deals are included only when `only` is "forfeits".
    """
    query = f"{_OUTLINE} AND {_CONDITIONS[only]} ORDER BY deal_number DESC, rotation DESC LIMIT :most"
    values = {
        "table": table.id,
        "complete": table.complete_deals,
        "entrant": entrant_id,
        "index": bytes([table.entrants.index(entrant_id)]),
        "most": most,
    }
    rows = home.db.execute(query, values)
    return [_outline(*row) for row in rows]


def _outline(match_id: int, seating: bytes, places: bytes, seats: str | None) -> Outline:
    forfeited = [int(seat) for seat in seats.split(",")] if seats else []
    return Outline(match_id, seating, places, forfeited)


def latest_forfeits(home: Home, entrant_id: int, most: int) -> list[int]:
    """Return the ids of the matches that the entrant forfeited, the latest first."""
    query = "SELECT match_id FROM faults WHERE entrant_id = ? ORDER BY match_id DESC LIMIT ?"
    return [match_id for (match_id,) in home.db.execute(query, (entrant_id, most))]


def logged(home: Home, table_id: int, index: int, deals: range) -> list[tuple[int, int]]:
    """Return (match id, seat) for each match of these deals in which the entrant at `index` wrote a log."""
    rows = home.db.execute(
        "SELECT id, seat, seating FROM matches JOIN logs ON match_id = id"
        " WHERE table_id = ? AND deal_number BETWEEN ? AND ?",
        (table_id, deals.start, deals.stop - 1),
    )
    return [(match_id, seat) for match_id, seat, seating in rows if seating[seat] == index]


def tables_of_entrants(
    home: Home, tournament: TournamentInfo, ids: Iterable[int]
) -> dict[int, list[TableRow]]:
    """Return the tables at which each of these entrants has played, the oldest first."""
    found: dict[int, list[TableRow]] = {entrant_id: [] for entrant_id in ids}
    played = []
    for division in tournaments.divisions(home, tournament):
        played += [row for row in tables.of_division(home, division.id) if row.played]
    for row in sorted(played):
        for entrant_id in found.keys() & set(row.entrants):
            found[entrant_id].append(row)
    return found
