"""The questions that only the site asks. None reads more than a few matches, however many are stored."""

from typing import NamedTuple

from arena.store.home import Home
from arena.store.tidying import removal_count
from arena.store.tournaments import Tournament


class Outline(NamedTuple):
    """A match without its moves."""

    id: int
    seating: bytes
    """By seat, which of the table's entrants sat there."""
    places: bytes


def stamp(home: Home, tournament: Tournament) -> tuple[object, ...]:
    """A value that changes whenever the tournament's boards may have."""
    of_tournament = "JOIN divisions d ON d.id = division_id WHERE tournament_id = ?"
    queries = (
        f"SELECT count(*), total(played), total(wanted) FROM tables {of_tournament}",
        f"SELECT count(reason) FROM standings {of_tournament}",
        f"SELECT count(*) FROM given_up JOIN tables t ON t.id = table_id {of_tournament}",
    )
    moment = tournament, tournament.is_frozen, removal_count(home)
    return *moment, *(home.db.execute(query, (tournament.id,)).fetchone() for query in queries)


def rotations(home: Home, table_id: int, deal_number: int) -> list[Outline]:
    query = "SELECT id, seating, places FROM matches WHERE table_id = ? AND deal_number = ? ORDER BY rotation"
    return [Outline(*row) for row in home.db.execute(query, (table_id, deal_number))]


def latest_forfeits(home: Home, entrant_id: int, most: int) -> list[int]:
    """The ids of the matches, the latest first."""
    query = "SELECT match_id FROM faults WHERE entrant_id = ? ORDER BY match_id DESC LIMIT ?"
    return [match_id for (match_id,) in home.db.execute(query, (entrant_id, most))]


def logged(home: Home, table_id: int, index: int, deals: range) -> list[tuple[int, int]]:
    """Each match of these deals in which the table's entrant of this index wrote a log, with its seat."""
    rows = home.db.execute(
        "SELECT id, seat, seating FROM matches JOIN logs ON match_id = id"
        " WHERE table_id = ? AND deal_number BETWEEN ? AND ?",
        (table_id, deals.start, deals.stop - 1),
    )
    return [(match_id, seat) for match_id, seat, seating in rows if seating[seat] == index]


def is_out_for_good(home: Home, table_id: int, entrant_id: int) -> bool:
    """Whether the entrant is disqualified from this table's division, and no later run tries it again."""
    query = (
        "SELECT 1 FROM standings JOIN tables t USING (division_id)"
        " WHERE t.id = ? AND entrant_id = ? AND reason IS NOT NULL AND NOT until_next_run"
    )
    return home.db.execute(query, (table_id, entrant_id)).fetchone() is not None
