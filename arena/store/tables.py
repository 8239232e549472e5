"""The rows of tables, and the matches that each has."""

from collections.abc import Collection, Mapping
from itertools import count
from typing import NamedTuple

from arena.base.timestamps import timestamp
from arena.rating.tally import Placing, Tally
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.packing import unpack_scores


class TableRow(NamedTuple):
    id: int
    entrants: tuple[int, ...]
    """The entrants' ids, in the order that the format gave."""
    wanted: int
    """The number of deals that the table should have."""
    complete_deals: int
    """Every deal below this number has all its rotations."""
    played: int
    """The number of matches played."""
    packed_tally: bytes | None


ALL_DEALS = range(2**48)
_END_OF_TIME = 2**62
_SELECT = "SELECT id, entrants, wanted, complete_deals, played, tally FROM tables"


def of_division(home: Home, division_id: int) -> list[TableRow]:
    rows = home.db.execute(f"{_SELECT} WHERE division_id = ? ORDER BY id", (division_id,)).fetchall()
    with unreadable_as(home.path, "a table of entrants"):
        return [_table(*row) for row in rows]


def by_id(home: Home, table_id: int) -> TableRow:
    with unreadable_as(home.path, f"table {table_id}"):
        return _table(*home.db.execute(f"{_SELECT} WHERE id = ?", (table_id,)).fetchone())


def _table(
    table_id: int, entrants: str, wanted: int, complete: int, played: int, tally: bytes | None
) -> TableRow:
    if wanted < 0 or not 0 <= complete <= played:
        raise ValueError("its counts are impossible")
    return TableRow(table_id, tuple(map(int, entrants.split(","))), wanted, complete, played, tally)


def tally_of(home: Home, table: TableRow) -> Tally:
    seats = len(table.entrants)
    with unreadable_as(home.path, f"the tally of table {table.id}"):
        tally = Tally.from_bytes(seats, table.packed_tally) if table.packed_tally else Tally(seats)
        if not (tally.is_possible() and table.complete_deals <= tally.deals <= table.played // seats):
            raise ValueError("its sums are impossible")
        return tally


def add(home: Home, division_id: int, wanted: Mapping[tuple[int, ...], int]) -> None:
    """Add tables, each given as its entrants' ids with its number of deals."""
    now = timestamp()
    rows = ((division_id, ",".join(map(str, entrants)), deals, now) for entrants, deals in wanted.items())
    home.db.executemany(
        "INSERT INTO tables (division_id, entrants, wanted, added_at) VALUES (?, ?, ?, ?)", rows
    )


def set_wanted(home: Home, wanted: Mapping[int, int]) -> None:
    """Store how many deals each of these tables should have, by the table's id."""
    rows = ((deals, table_id) for table_id, deals in wanted.items())
    home.db.executemany("UPDATE tables SET wanted = ? WHERE id = ?", rows)


def stored(home: Home, table_id: int, deals: range) -> set[tuple[int, int]]:
    """Return (deal number, rotation) for each stored match of these deals."""
    query = "SELECT deal_number, rotation FROM matches WHERE table_id = ? AND deal_number BETWEEN ? AND ?"
    return set(home.db.execute(query, (table_id, deals.start, deals.stop - 1)))


def results(
    home: Home, table_id: int, deals: range = ALL_DEALS, *, until: int = _END_OF_TIME
) -> dict[int, list[Placing]]:
    """Return the seating and places of each played rotation, by deal number.

    Only matches played by `until`, a time in microseconds, are included.
    """
    rows = home.db.execute(
        "SELECT deal_number, seating, places FROM matches WHERE table_id = ? AND deal_number BETWEEN ? AND ?"
        " AND played_at <= ? ORDER BY deal_number, rotation",
        (table_id, deals.start, deals.stop - 1, until),
    )
    found: dict[int, list[Placing]] = {}
    for number, seating, places in rows:
        found.setdefault(number, []).append((seating, places))
    return found


def add_scores(home: Home, table_id: int, tally: Tally, deals: Collection[int]) -> None:
    """Add the scores of these complete deals to the tally."""
    rows = home.db.execute(
        "SELECT deal_number, seating, scores FROM matches"
        " WHERE table_id = ? AND deal_number BETWEEN ? AND ? AND scores IS NOT NULL",
        (table_id, min(deals, default=0), max(deals, default=0)),
    )
    for number, seating, scores in rows:
        if number in deals:
            tally.add_scores(seating, unpack_scores(scores))


def recount(home: Home, table: TableRow, *, until: int = _END_OF_TIME) -> tuple[int, int, bytes]:
    """Return the table's complete deals, number of matches and packed tally, counted from its matches."""
    seats = len(table.entrants)
    found = results(home, table.id, until=until)
    tally = Tally(seats)
    whole = {number for number, deal in found.items() if len(deal) == seats}
    tally.add(found[number] for number in whole)
    add_scores(home, table.id, tally, whole)
    complete = next(number for number in count() if len(found.get(number, ())) < seats)
    return complete, sum(map(len, found.values())), tally.to_bytes()
