"""Reading matches back."""

from collections.abc import Collection, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import msgspec

from arena.base.errors import BadInput
from arena.match.record import Division, Fault
from arena.model.match import Match
from arena.model.parts import Entrant, StoredDivision, Table
from arena.model.tournament import Tournament, TournamentInfo
from arena.store import disqualifications, tables, tournaments
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.packing import unpack, unpack_metrics, unpack_seconds

_SELECT = """
    SELECT id, table_id, deal_number, rotation, seating, deal, places, asked, moves, scores, reason, extras,
           EXISTS (SELECT 1 FROM faults WHERE match_id = matches.id)
    FROM matches
"""
BATCH = 20
"""Few, since one match's moves can take megabytes."""


class Batch(NamedTuple):
    """Matches of one table, as they are stored. They cost less to send to another process than unpacked."""

    home: Path
    tournament: TournamentInfo
    terms: Division
    table: list[Entrant]
    rows: list[Any]
    faults: dict[int, list[str]]
    """By the match's id."""

    def unpacked(self) -> Iterator[Match]:
        home, tournament, terms, table, rows, details = self
        for row in rows:
            match_id, table_id, number, rotation, seating, deal, places, asked, moves = row[:9]
            scores, reason, extras, has_faults = row[9:]
            # An export does this for every match, so `unreadable_as` is entered only when it is needed.
            try:
                faults = _decode_faults(details[match_id], len(table)) if has_faults else []
                record = unpack(places, asked, moves, extras, faults, scores, reason)
                has_scores_by_seat = not record.scores or len(record.scores) == len(table)
                has_counts = number >= 0 and rotation >= 0 and asked >= 0
                if not (has_scores_by_seat and has_counts and _fills_seats(seating, places, len(table))):
                    raise ValueError("its seats are impossible")
                seated = [table[index] for index in seating]
            except Exception:
                with unreadable_as(home, f"match {match_id}"):
                    raise
            yield Match(match_id, tournament, terms, table_id, number, rotation, seated, record, deal, table)


def get(home: Home, match_id: int) -> Match:
    """Return the match with this id. Raises BadInput if there is no such match."""
    row = (
        home.db.execute(f"{_SELECT} WHERE id = ?", (match_id,)).fetchone() if abs(match_id) < 2**63 else None
    )
    if row is None:
        raise BadInput(f"there is no match {match_id} in {home.path}. `arena matches` lists the matches.")
    query = "SELECT d.id, tournament_id FROM tables t JOIN divisions d ON d.id = division_id WHERE t.id = ?"
    with unreadable_as(home.path, f"match {match_id}"):
        division_id, tournament_id = home.db.execute(query, (row[1],)).fetchone()
        tournament = tournaments.by_id(home, tournament_id)
        divisions = tournaments.divisions(home, tournament)
        terms = next(division.terms for division in divisions if division.id == division_id)
        entrants = tournaments.entrants(home, tournament)
        seated = [entrants[entrant_id] for entrant_id in tables.by_id(home, row[1]).entrants]
    return next(_batch(home, tournament, terms, seated, [row]).unpacked())


def day_of(home: Home, match_id: int) -> str:
    """Return the day in UTC on which a match was played, such as "2026-03-01", or "" if it is not known."""
    query = "SELECT date(played_at / 1000000, 'unixepoch') FROM matches WHERE id = ? AND played_at > 0"
    row = home.db.execute(query, (match_id,)).fetchone()
    return row[0] if row else ""


def of_tournament(
    home: Home, tournament: Tournament, *, entrants: Collection[int] | None = None, faults: bool = False
) -> Iterator[Match]:
    """Stream matches by division, table, deal and rotation: all, or those with one of these entrants."""
    for batch in batches(home, tournament, entrants=entrants, faults=faults):
        yield from batch.unpacked()


def batches(
    home: Home, tournament: Tournament, *, entrants: Collection[int] | None = None, faults: bool = False
) -> Iterator[Batch]:
    """Stream the matches that `of_tournament` does, up to BATCH at a time."""
    only = " AND id IN (SELECT match_id FROM faults)" if faults else ""
    query = f"{_SELECT} WHERE table_id = ?{only} ORDER BY deal_number, rotation"
    # A match may be sent to another process, and must not take all the tournament's tables along.
    info = tournaments.by_id(home, tournament.id)
    for division in tournament.divisions:
        played = division.played_tables(entrants)
        played.sort(key=lambda table: [entrant.label for entrant in _seated(tournament, table)])
        for table in played:
            seated = _seated(tournament, table)
            found = home.db.execute(query, (table.id,))
            while rows := found.fetchmany(BATCH):
                yield _batch(home, info, division.terms, seated, rows)


def _seated(tournament: Tournament, table: Table) -> list[Entrant]:
    return [tournament.entrants[entrant_id] for entrant_id in table.entrants]


def of_table(home: Home, table_id: int, deals: range) -> Iterator[Match]:
    """Yield the table's matches of these deals, ordered by deal and rotation."""
    query = f"{_SELECT} WHERE table_id = ? AND deal_number BETWEEN ? AND ? ORDER BY deal_number, rotation"
    rows = home.db.execute(query, (table_id, deals.start, deals.stop - 1)).fetchall()
    if rows:
        first = get(home, rows[0][0])
        yield from _batch(home, first.tournament, first.division, first.table, rows).unpacked()


def sample(home: Home, tournament: Tournament, division: StoredDivision, most: int) -> Iterator[Match]:
    """Yield at most this many of a division's matches, from all over its tables and deals."""
    rng = Random(tournament.played)
    played = division.played_tables()
    chosen = rng.sample(played, min(most, len(played)))
    deals = []
    for table in chosen:
        numbers = rng.sample(range(table.deals_begun), min(most // len(chosen), table.deals_begun))
        deals += [(table, number) for number in numbers]
    rng.shuffle(deals)
    for table, number in deals:
        seated = _seated(tournament, table)
        query = f"{_SELECT} WHERE table_id = ? AND deal_number = ? LIMIT 1"
        rows = home.db.execute(query, (table.id, number)).fetchall()
        yield from _batch(home, tournament, division.terms, seated, rows).unpacked()


def _batch(
    home: Home, tournament: TournamentInfo, terms: Division, table: list[Entrant], rows: list[Any]
) -> Batch:
    query = "SELECT detail FROM faults WHERE match_id = ? ORDER BY id"
    faults = {}
    for match_id in [row[0] for row in rows if row[-1]]:
        faults[match_id] = [detail for (detail,) in home.db.execute(query, (match_id,))]
    return Batch(home.path, tournament, terms, table, rows, faults)


@lru_cache(maxsize=1024)
def _fills_seats(seating: bytes, places: bytes, seats: int) -> bool:
    return len(set(seating)) == len(places) == seats and max(places) <= seats


def _decode_faults(details: list[str], seats: int) -> list[Fault]:
    faults = [msgspec.json.decode(detail, type=Fault) for detail in details]
    if not all(0 <= fault.seat < seats for fault in faults):
        raise ValueError("a fault's seat is impossible")
    return faults


def stored_deals(home: Home, table_id: int) -> dict[int, bytes]:
    """Return those of a table's deals that no longer follow from the seed, by their numbers."""
    query = (
        "SELECT DISTINCT deal_number, deal FROM matches WHERE table_id = ? AND deal IS NOT NULL ORDER BY 1"
    )
    return dict(home.db.execute(query, (table_id,)))


def logs(home: Home, match_id: int) -> dict[int, str]:
    """Return the match's logs by seat."""
    rows = home.db.execute("SELECT seat, text FROM logs WHERE match_id = ? ORDER BY seat", (match_id,))
    with unreadable_as(home.path, f"a log of match {match_id}"):
        return msgspec.convert(dict(rows), dict[int, str])


def metrics(home: Home, match_id: int) -> dict[int, dict[str, float]]:
    """Return the metrics that came with the match's moves, by the move's index."""
    row = home.db.execute("SELECT metrics FROM metrics WHERE match_id = ?", (match_id,)).fetchone()
    with unreadable_as(home.path, f"the metrics of match {match_id}"):
        return {metrics.move: metrics.values for metrics in unpack_metrics(row[0])} if row else {}


def seconds(home: Home, match_id: int) -> dict[int, list[float]]:
    """Return the time of each turn of the match's bots, by seat. A match of an earlier release has none."""
    (packed,) = home.db.execute("SELECT seconds FROM matches WHERE id = ?", (match_id,)).fetchone()
    with unreadable_as(home.path, f"the times of match {match_id}"):
        return unpack_seconds(packed) if packed else {}


def is_deal_over(home: Home, match: Match) -> bool:
    """Return whether the match's table will never play this deal again."""
    deal = range(match.deal_number, match.deal_number + 1)
    if len(tables.stored(home, match.table_id, deal)) == match.division.seats:
        return True
    (division_id,) = home.db.execute(
        "SELECT division_id FROM tables WHERE id = ?", (match.table_id,)
    ).fetchone()
    out = disqualifications.of_division(home, division_id)
    return any(entrant.id in out and not out[entrant.id].until_next_run for entrant in match.table)


def first_loss(home: Home, table: Table, index: int) -> int | None:
    """Return the id of the first match without a forfeit that the entrant at `index` did not win.

    Only deals with all their rotations count, because the cards of an incomplete deal may still be played.
    """
    rows = home.db.execute(
        "SELECT id, seating, places FROM matches WHERE table_id = ? AND deal_number < ?"
        " AND NOT EXISTS (SELECT 1 FROM faults WHERE match_id = matches.id) ORDER BY deal_number, rotation",
        (table.id, table.complete_deals),
    )
    with closing(rows):
        return next((found for found, seating, places in rows if places[seating.index(index)] > 1), None)
