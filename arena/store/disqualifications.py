"""Who is disqualified for forfeits. It follows from the matches, in whatever order they were stored.

An entrant is out of a division once it has forfeited `max_forfeits` successive matches of one table, in the
order of deals and rotations. More matches can therefore never undo it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from arena.base.timestamps import timestamp
from arena.match.record import Fault
from arena.model.parts import Disqualification, DivisionInfo
from arena.model.tournament import TournamentInfo
from arena.store import tables
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.packing import Packed
from arena.store.tables import TableRow


def of_division(home: Home, division_id: int) -> dict[int, Disqualification]:
    """Return the division's disqualifications, by the entrant's id."""
    rows = home.db.execute(
        "SELECT entrant_id, reason, table_id, until_next_run, fault_id FROM disqualifications"
        " WHERE division_id = ? AND reason IS NOT NULL",
        (division_id,),
    ).fetchall()
    with unreadable_as(home.path, "a disqualification"):
        return {
            entrant: msgspec.convert((*row, *_cited(home, fault_id)), Disqualification, strict=False)
            for entrant, *row, fault_id in rows
        }


def _cited(home: Home, fault_id: int | None) -> tuple[int | None, str]:
    """Return the match and the message of the fault that a disqualification cites."""
    row = home.db.execute("SELECT match_id, detail FROM faults WHERE id = ?", (fault_id,)).fetchone()
    if row is None:
        return None, ""
    match_id, detail = row
    return match_id, msgspec.json.decode(detail, type=Fault).message


def until_next_run(
    home: Home, division_id: int, entrant_id: int, reason: str, table_id: int | None = None
) -> None:
    with home.writing():
        home.db.execute(
            "INSERT INTO disqualifications (division_id, entrant_id, reason, until_next_run, table_id, "
            "out_at) VALUES (?, ?, ?, 1, ?, ?) ON CONFLICT (division_id, entrant_id) DO UPDATE SET"
            " reason = excluded.reason, until_next_run = 1, fault_id = NULL, table_id = excluded.table_id,"
            " out_at = excluded.out_at",
            (division_id, entrant_id, reason, table_id, timestamp()),
        )


def readmit(home: Home, tournament: TournamentInfo) -> None:
    """Give another try to the entrants that failed to build or to start.

    A frozen board still shows them as disqualified.
    """
    home.db.execute(
        "UPDATE disqualifications SET reason = NULL, until_next_run = 0, out_at = NULL, frozen_reason = CASE"
        " WHEN :freeze BETWEEN coalesce(out_at, '') AND :now THEN reason ELSE frozen_reason END"
        " WHERE until_next_run"
        " AND division_id IN (SELECT id FROM divisions WHERE tournament_id = :tournament)",
        {"freeze": tournament.freeze, "now": timestamp(), "tournament": tournament.id},
    )


def judge_new_matches(
    home: Home, division: DivisionInfo, table: TableRow, added: Sequence[Packed]
) -> dict[int, Disqualification]:
    """Judge the entrants that forfeited one of these matches. Return those that are newly disqualified."""
    failing = {table.entrants[match.seating[fault.seat]] for match in added for fault in match.faults}
    reach = division.max_forfeits
    deals = range(added[0].deal_number - reach, added[-1].deal_number + reach + 1)
    newly_out = _judge(home, division, table, failing, deals)
    return {entrant: of_division(home, division.id)[entrant] for entrant in newly_out}


def judge_again(home: Home, division: DivisionInfo, entrants: set[int]) -> list[int]:
    """Judge these entrants on the matches that are left. Return those that are no longer disqualified."""
    out = entrants.intersection(of_division(home, division.id))
    keys = [(division.id, entrant) for entrant in out]
    where = "WHERE division_id = ? AND entrant_id = ?"
    home.db.executemany(f"UPDATE disqualifications SET reason = NULL, streak_end = NULL {where}", keys)
    for table in tables.of_division(home, division.id):
        _judge(home, division, table, out.intersection(table.entrants), tables.ALL_DEALS)
    home.db.executemany(f"DELETE FROM disqualifications {where} AND reason IS NULL", keys)
    return sorted(out.difference(of_division(home, division.id)))


def _judge(
    home: Home, division: DivisionInfo, table: TableRow, entrants: Iterable[int], deals: range
) -> list[int]:
    """Disqualify those of the entrants that have a streak in these deals. Return those that are newly out."""
    if not division.max_forfeits:
        return []
    newly_out = []
    for entrant in sorted(entrants):
        streak = _first_streak(home, division, table, entrant, deals)
        if streak and _store(home, division, table, entrant, streak):
            newly_out.append(entrant)
    return newly_out


class _Streak(NamedTuple):
    """The last forfeit of a series that is long enough to disqualify the entrant."""

    position: int
    """The position of its match in the table's order of deals and rotations."""
    fault_id: int
    kind: str


def _first_streak(
    home: Home, division: DivisionInfo, table: TableRow, entrant: int, deals: range
) -> _Streak | None:
    rows = home.db.execute(
        "SELECT deal_number * ? + rotation, min(f.id), kind FROM matches m CROSS JOIN faults f"
        " INDEXED BY faults_by_match ON match_id = m.id"
        " WHERE m.table_id = ? AND deal_number BETWEEN ? AND ? AND entrant_id = ? GROUP BY 1 ORDER BY 1",
        (len(table.entrants), table.id, deals.start, deals.stop - 1, entrant),
    ).fetchall()
    length = 0
    last = None
    for position, fault_id, kind in rows:
        length = length + 1 if last == position - 1 else 1
        last = position
        if length == division.max_forfeits:
            return _Streak(position, fault_id, kind)
    return None


def _store(home: Home, division: DivisionInfo, table: TableRow, entrant: int, streak: _Streak) -> bool:
    """Store the streak, unless a streak that ends earlier is already stored.

    Return whether the entrant is newly disqualified.
    """
    query = "SELECT name_key || '@' || version FROM entrants WHERE id = ?"
    labels = ",".join(home.db.execute(query, (entrant_id,)).fetchone()[0] for entrant_id in table.entrants)
    end = f"{streak.position:020} {labels}"
    reason = f"{streak.kind}: {division.max_forfeits} forfeits in a row"
    query = "SELECT reason, streak_end FROM disqualifications WHERE division_id = ? AND entrant_id = ?"
    before, earliest = home.db.execute(query, (division.id, entrant)).fetchone() or (None, None)
    if before is None or (earliest is not None and end < earliest):
        home.db.execute(
            "INSERT INTO disqualifications"
            " (division_id, entrant_id, reason, streak_end, table_id, fault_id, out_at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (division_id, entrant_id) DO UPDATE"
            " SET reason = excluded.reason, streak_end = excluded.streak_end, table_id = excluded.table_id,"
            " fault_id = excluded.fault_id, until_next_run = 0, out_at = coalesce(out_at, excluded.out_at)",
            (division.id, entrant, reason, end, table.id, streak.fault_id, timestamp()),
        )
    return before is None
