"""Who is disqualified for forfeits. It follows from the matches, in whatever order they were stored.

An entrant is out of a division once it has forfeited `max_forfeits` successive matches of one table, in the
order of deals and rotations. More matches can therefore never undo it.
"""

import re
from collections.abc import Collection, Iterable, Sequence

import msgspec

from arena.match.record import Fault
from arena.store import tables
from arena.store.home import Home, timestamp
from arena.store.packing import Packed
from arena.store.tables import Table
from arena.store.tournaments import StoredDivision

_CITATION = re.compile(r"; in match (\d+), .*", re.DOTALL)


def cited_match(reason: str) -> int | None:
    """The match whose fault a reason quotes."""
    found = _CITATION.search(reason)
    return int(found[1]) if found else None


def without_citation(reason: str) -> str:
    """A fault's message can name cards."""
    return _CITATION.sub("", reason)


def follow(home: Home, division: StoredDivision, table: Table, added: Sequence[Packed]) -> dict[int, str]:
    """Judge those who forfeited one of these matches. Return who is newly disqualified, with the reasons."""
    failing = {table.entrants[match.seating[fault.seat]] for match in added for fault in match.faults}
    reach = division.max_forfeits
    deals = range(added[0].deal_number - reach, added[-1].deal_number + reach + 1)
    return _judge(home, division, table, failing, deals)


def judge_stored(home: Home, division: StoredDivision, only: Collection[int] | None = None) -> dict[int, str]:
    """Judge all entrants, or some, on every match. Return who is newly disqualified, with the reasons."""
    newly_out: dict[int, str] = {}
    for table in tables.of_division(home, division.id):
        judged = {each for each in table.entrants if only is None or each in only}
        newly_out |= _judge(home, division, table, judged, range(tables.extent(home, table.id)))
    return newly_out


def _judge(
    home: Home, division: StoredDivision, table: Table, entrants: Iterable[int], deals: range
) -> dict[int, str]:
    newly_out = {}
    for entrant in sorted(entrants) if division.max_forfeits else ():
        if found := _first_streak(home, division, table, entrant, deals):
            slot, reason = found
            if _store(home, division, table, entrant, f"{slot:020} {_label(home, table)}", reason):
                newly_out[entrant] = reason
    return newly_out


def _first_streak(
    home: Home, division: StoredDivision, table: Table, entrant: int, deals: range
) -> tuple[int, str] | None:
    """The place in its table of the match that completes a streak, and the reason in words."""
    rows = home.db.execute(
        "SELECT deal_number * ? + rotation, m.id, min(f.id) FROM matches m CROSS JOIN faults f"
        " INDEXED BY faults_by_match ON match_id = m.id"
        " WHERE m.table_id = ? AND deal_number BETWEEN ? AND ? AND entrant_id = ? GROUP BY 1 ORDER BY 1",
        (len(table.entrants), table.id, deals.start, deals.stop - 1, entrant),
    ).fetchall()
    streak, last = 0, None
    for slot, match_id, fault_id in rows:
        streak, last = streak + 1 if last == slot - 1 else 1, slot
        if streak == division.max_forfeits:
            (detail,) = home.db.execute("SELECT detail FROM faults WHERE id = ?", (fault_id,)).fetchone()
            fault = msgspec.json.decode(detail, type=Fault)
            return slot, f"{fault.kind}: {streak} forfeits in a row; in match {match_id}, {fault.message}"
    return None


def _label(home: Home, table: Table) -> str:
    query = "SELECT name_key || '@' || version FROM entrants WHERE id = ?"
    return ",".join(home.db.execute(query, (entrant,)).fetchone()[0] for entrant in table.entrants)


def _store(home: Home, division: StoredDivision, table: Table, entrant: int, place: str, reason: str) -> bool:
    """Keep the reason of the streak that ends first. Return whether the entrant was not out before."""
    query = "SELECT reason, streak_end FROM standings WHERE division_id = ? AND entrant_id = ?"
    before, earliest = home.db.execute(query, (division.id, entrant)).fetchone() or (None, None)
    # A reason without a place was stored in format 1, and stands.
    if before is None or (earliest is not None and place < earliest):
        home.db.execute(
            "INSERT INTO standings (division_id, entrant_id, reason, streak_end, table_id, out_at)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (division_id, entrant_id) DO UPDATE"
            " SET reason = excluded.reason, streak_end = excluded.streak_end, table_id = excluded.table_id,"
            " until_next_run = 0, out_at = coalesce(out_at, excluded.out_at)",
            (division.id, entrant, reason, place, table.id, timestamp()),
        )
    return before is None
