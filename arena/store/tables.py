"""The tables of a division, and how far each has come."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from arena.games.chance import has_chance
from arena.match.record import Division
from arena.rating.tally import Placing, Tally, points_of_first
from arena.store.damage import unreadable_as
from arena.store.home import Home, timestamp


class Table(NamedTuple):
    id: int
    entrants: tuple[int, ...]
    """In the order of their labels. A gauntlet's table has the challenger, and then the opponent's copies."""
    wanted: int
    """Deals."""
    complete_deals: int
    """Every deal below this number has all its rotations."""
    played: int
    """Matches."""
    packed_tally: bytes | None


_ALL_DEALS = range(2**62)
_END_OF_TIME = 2**62
_SELECT = "SELECT id, entrants, wanted, solid, played, tally FROM tables"


def of_division(home: Home, division_id: int) -> list[Table]:
    rows = home.db.execute(f"{_SELECT} WHERE division_id = ? ORDER BY id", (division_id,)).fetchall()
    with unreadable_as(home.path, "a table of entrants"):
        return [_table(*row) for row in rows]


def by_id(home: Home, table_id: int) -> Table:
    with unreadable_as(home.path, f"table {table_id}"):
        return _table(*home.db.execute(f"{_SELECT} WHERE id = ?", (table_id,)).fetchone())


def _table(
    table_id: int, entrants: str, wanted: int, complete: int, played: int, tally: bytes | None
) -> Table:
    if wanted < 0 or not 0 <= complete <= played:
        raise ValueError("its counts cannot be")
    return Table(table_id, tuple(map(int, entrants.split(","))), wanted, complete, played, tally)


def tally_of(home: Home, table: Table) -> Tally:
    seats = len(table.entrants)
    with unreadable_as(home.path, f"the tally of table {table.id}"):
        tally = Tally.from_bytes(seats, table.packed_tally) if table.packed_tally else Tally(seats)
        if not (tally.is_possible() and table.complete_deals <= tally.deals <= table.played // seats):
            raise ValueError("its sums cannot be")
        return tally


def evidence_of(home: Home, division: Division, table: Table) -> Tally:
    """Return its tally, weighted so that identical matches of a game without chance count once."""
    tally = tally_of(home, table)
    if tally.deals and not has_chance(division.game, division.seats, division.rules):
        query = (
            "SELECT count(*) FROM (SELECT DISTINCT seating, places, moves FROM matches WHERE table_id = "
            ":table AND deal_number IN (SELECT deal_number FROM matches WHERE table_id = :table"
            " GROUP BY deal_number HAVING count(*) = :seats))"
        )
        (tally.distinct,) = home.db.execute(query, {"table": table.id, "seats": division.seats}).fetchone()
    return tally


def given_up(home: Home, division_id: int) -> list[tuple[int, int, int]]:
    """Each table and entrant at whose turn wanted matches were given up, with their number."""
    return home.db.execute(
        "SELECT table_id, entrant_id, count(*) FROM given_up JOIN tables t ON t.id = table_id"
        " WHERE division_id = ? AND deal_number < wanted GROUP BY 1, 2",
        (division_id,),
    ).fetchall()


def add(home: Home, division_id: int, tables: Iterable[Sequence[int]]) -> None:
    now = timestamp()
    rows = ((division_id, ",".join(map(str, entrants)), now) for entrants in tables)
    home.db.executemany("INSERT INTO tables (division_id, entrants, laid_at) VALUES (?, ?, ?)", rows)


def set_wanted(home: Home, wanted: Iterable[tuple[int, int]]) -> None:
    """From pairs of a table's id and its number of deals."""
    home.db.executemany(
        "UPDATE tables SET wanted = ? WHERE id = ?", ((deals, table) for table, deals in wanted)
    )


def stored(home: Home, table_id: int, deals: range) -> set[tuple[int, int]]:
    """The deal numbers and rotations that are played already."""
    query = "SELECT deal_number, rotation FROM matches WHERE table_id = ? AND deal_number BETWEEN ? AND ?"
    return set(home.db.execute(query, (table_id, deals.start, deals.stop - 1)))


def missing(home: Home, table: Table) -> int:
    """How many of its wanted matches are not played."""
    seats, later = len(table.entrants), []
    if table.played > table.complete_deals * seats:
        later = [number for number, _ in stored(home, table.id, range(table.complete_deals, table.wanted))]
    return count_missing(seats, table.wanted, table.complete_deals, later)


def count_missing(seats: int, wanted: int, complete_deals: int, later: Iterable[int]) -> int:
    """`later` has the deal number of each match beyond the complete deals. Unwanted deals lack nothing."""
    return max(0, wanted - complete_deals) * seats - sum(number < wanted for number in later)


def extent(home: Home, table_id: int) -> int:
    """One more than the highest deal number that has a match."""
    query = "SELECT coalesce(max(deal_number) + 1, 0) FROM matches WHERE table_id = ?"
    return int(home.db.execute(query, (table_id,)).fetchone()[0])


def results(
    home: Home, table_id: int, deals: range = _ALL_DEALS, *, until: int = _END_OF_TIME
) -> dict[int, list[Placing]]:
    """By deal number, the seating and places of each rotation that was played by a time in microseconds."""
    rows = home.db.execute(
        "SELECT deal_number, seating, places FROM matches WHERE table_id = ? AND deal_number BETWEEN ? AND ?"
        " AND played_at <= ? ORDER BY deal_number, rotation",
        (table_id, deals.start, deals.stop - 1, until),
    )
    found: dict[int, list[Placing]] = {}
    for number, seating, places in rows:
        found.setdefault(number, []).append((seating, places))
    return found


def points_by_deal(home: Home, table: Table) -> dict[int, int]:
    """The doubled points of its first entrant in each deal that has all its rotations."""
    with unreadable_as(home.path, f"a match of table {table.id}"):
        found = results(home, table.id).items()
        return {
            number: points_of_first(tuple(deal)) for number, deal in found if len(deal) == len(table.entrants)
        }


def recount(home: Home, table: Table, *, until: int = _END_OF_TIME) -> tuple[int, int, bytes]:
    """Its complete deals, its number of matches and its packed tally, from the matches alone."""
    seats, found = len(table.entrants), results(home, table.id, until=until)
    tally = Tally(seats)
    tally.add(deal for deal in found.values() if len(deal) == seats)
    complete = next(number for number in count() if len(found.get(number, ())) < seats)
    return complete, sum(map(len, found.values())), tally.to_bytes()
