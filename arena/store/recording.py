"""Adding matches. A leg's matches, its table's tally and its entrants' disqualifications change together."""

from collections.abc import Sequence

import msgspec

from arena.base.timestamps import microseconds, timestamp
from arena.match.record import Fault
from arena.match.times import Times
from arena.model.parts import Disqualification, DivisionInfo
from arena.store import disqualifications, freezing, roster, tables, timing
from arena.store.home import Home
from arena.store.packing import Packed, pack_extras, pack_metrics
from arena.store.tables import TableRow

LOG_BUDGET = 16 * 1024 * 1024
"""After an entrant has this many bytes of logs, notes and metrics in a tournament, more are kept only for the
matches that it forfeits.
"""

# The messages of the other kinds of fault quote nothing from the bot.
_UNQUOTED = {"illegal": "it played a move that was not legal", "malformed": "its reply broke the protocol"}


def add_leg(
    home: Home,
    division: DivisionInfo,
    table_id: int,
    rotation: int,
    matches: Sequence[Packed],
    times: Sequence[Times] = (),
) -> dict[int, Disqualification]:
    """Store matches, given in the order of their deals. Return the disqualifications that they cause."""
    if not matches:
        return {}
    with home.writing():
        table = tables.by_id(home, table_id)
        now = timestamp()
        freezing.keep_table(home, table, now)
        _insert(home, table, rotation, matches, now)
        home.db.execute(
            "DELETE FROM given_up WHERE table_id = :table AND rotation = :rotation AND EXISTS (SELECT 1"
            " FROM matches m WHERE m.table_id = :table AND m.rotation = :rotation"
            " AND m.deal_number = given_up.deal_number)",
            {"table": table_id, "rotation": rotation},
        )
        _count(home, table, [match.deal_number for match in matches])
        timing.add(home, division.id, table.entrants, times)
        return disqualifications.judge_new_matches(home, division, table, matches)


def give_up(home: Home, table_id: int, deal_number: int, rotation: int, entrant_id: int) -> None:
    """Record that a match could not be judged at this entrant's turn. The match stays missing."""
    with home.writing():
        home.db.execute(
            "REPLACE INTO given_up VALUES (?, ?, ?, ?, ?)",
            (table_id, deal_number, rotation, entrant_id, timestamp()),
        )


def add_exhibition_match(home: Home, table: TableRow, deal: bytes, match: Packed) -> int:
    """Store a match that is not rated, and return its id."""
    match_id = _insert(home, table, 0, [match], timestamp())
    home.db.execute("UPDATE matches SET deal = ? WHERE id = ?", (deal, match_id))
    home.db.execute("UPDATE tables SET played = played + 1 WHERE id = ?", (table.id,))
    return match_id


def _insert(home: Home, table: TableRow, rotation: int, matches: Sequence[Packed], now: str) -> int:
    query = "SELECT max(last_match, (SELECT coalesce(max(id), 0) FROM matches)) + 1 FROM removals"
    first_id: int = home.db.execute(query).fetchone()[0]
    played_at = microseconds(now)
    used: dict[int, int] = {}
    rows, faults, logs, metrics = [], [], [], []
    for match_id, match in enumerate(_without_own_words(home, table, matches), first_id):
        if match.notes or match.logs or match.metrics:
            match = _within_budget(home, table, match, used)
            logs += [(match_id, seat, text) for seat, text in match.logs.items()]
            if match.metrics:
                metrics.append((match_id, pack_metrics(match.metrics)))
        extras = pack_extras(match.notes, match.banks)
        rows.append((match_id, table.id, rotation, *match[:8], extras, played_at))
        for fault in match.faults:
            entrant = table.entrants[match.seating[fault.seat]]
            faults.append((match_id, table.id, entrant, fault.kind, msgspec.json.encode(fault).decode()))
    home.db.executemany(
        "INSERT INTO matches (id, table_id, rotation, deal_number, seating, places, asked, moves, scores,"
        " reason, seconds, extras, played_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        rows,
    )
    query = "INSERT INTO faults (match_id, table_id, entrant_id, kind, detail) VALUES (?, ?, ?, ?, ?)"
    home.db.executemany(query, faults)
    home.db.executemany("INSERT INTO logs (match_id, seat, text) VALUES (?, ?, ?)", logs)
    home.db.executemany("INSERT INTO metrics VALUES (?, ?)", metrics)
    query = "UPDATE entrants SET log_bytes = ? WHERE id = ?"
    home.db.executemany(query, [(size, entrant) for entrant, size in used.items()])
    return first_id


def _without_own_words(home: Home, table: TableRow, matches: Sequence[Packed]) -> Sequence[Packed]:
    """Return the matches without the notes of anonymous bots, and without their words quoted in faults.

    That text could name a bot's author in public.
    """
    if not any(match.notes or match.faults for match in matches):
        return matches
    hidden = [roster.is_anonymous_entrant(home, entrant) for entrant in table.entrants]
    kept = []
    for match in matches:
        seats = {seat for seat, index in enumerate(match.seating) if hidden[index]}
        notes = [note for note in match.notes if note.seat not in seats]
        faults = [_unquoted(fault) if fault.seat in seats else fault for fault in match.faults]
        kept.append(match._replace(notes=notes, faults=faults))
    return kept


def _unquoted(fault: Fault) -> Fault:
    """Return the fault with the bot's quoted words moved to the hint, which is never published."""
    if fault.kind not in _UNQUOTED:
        return fault
    hint = f"{fault.message[:1].upper()}{fault.message[1:]}. {fault.hint}"
    return msgspec.structs.replace(fault, message=_UNQUOTED[fault.kind], hint=hint)


def _within_budget(home: Home, table: TableRow, match: Packed, used: dict[int, int]) -> Packed:
    """Return the match without the logs, notes and metrics that are over budget. `used` gains the rest."""
    kept = {fault.seat for fault in match.faults}
    for seat, index in enumerate(match.seating):
        entrant = table.entrants[index]
        if entrant not in used:
            query = "SELECT log_bytes FROM entrants WHERE id = ?"
            used[entrant] = home.db.execute(query, (entrant,)).fetchone()[0]
        if used[entrant] < LOG_BUDGET:
            kept.add(seat)
            texts = [match.logs.get(seat, ""), *(note.text for note in match.notes if note.seat == seat)]
            used[entrant] += len("".join(texts).encode())
            used[entrant] += sum(
                len(msgspec.json.encode(metric.values)) for metric in match.metrics if metric.seat == seat
            )
    return match._replace(
        notes=[note for note in match.notes if note.seat in kept],
        logs={seat: text for seat, text in match.logs.items() if seat in kept},
        metrics=[metric for metric in match.metrics if metric.seat in kept],
    )


def _count(home: Home, table: TableRow, numbers: list[int]) -> None:
    """Add the deals that these matches complete to the table's tally."""
    seats = len(table.entrants)
    results = tables.results(home, table.id, range(numbers[0], numbers[-1] + 1))
    tally = tables.tally_of(home, table)
    whole = {number for number in numbers if len(results[number]) == seats}
    tally.add(results[number] for number in whole)
    tables.add_scores(home, table.id, tally, whole)
    complete = table.complete_deals
    if complete in results:
        counts = home.db.execute(
            "SELECT deal_number, count(*) FROM matches WHERE table_id = ? AND deal_number >= ?"
            " GROUP BY deal_number ORDER BY deal_number",
            (table.id, complete),
        )
        while next(counts, None) == (complete, seats):
            complete += 1
        counts.close()
    home.db.execute(
        "UPDATE tables SET complete_deals = ?, played = played + ?, tally = ? WHERE id = ?",
        (complete, len(numbers), tally.to_bytes(), table.id),
    )
