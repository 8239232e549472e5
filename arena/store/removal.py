"""Dropping matches and tournaments. Each function is one part of its caller's transaction."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec

from arena.base.timestamps import microseconds
from arena.model.parts import Void
from arena.model.tournament import TournamentInfo
from arena.store import disqualifications, freezing, tables, tournaments
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.tables import TableRow


class Dropped(NamedTuple):
    matches: int
    readmitted: list[int]
    """The entrants that are no longer disqualified now that these matches are gone."""


def voids(home: Home, tournament: TournamentInfo) -> list[Void]:
    query = f"SELECT {', '.join(Void.__struct_fields__)} FROM voids WHERE tournament_id = ? ORDER BY id"
    with unreadable_as(home.path, f"a void of {tournament.name}"):
        rows = home.db.execute(query, (tournament.id,))
        return [msgspec.convert(dict(zip(Void.__struct_fields__, row, strict=True)), Void) for row in rows]


def add_void(home: Home, tournament: TournamentInfo, void: Void) -> None:
    query = (
        f"INSERT INTO voids (tournament_id, {', '.join(Void.__struct_fields__)}) VALUES (?, ?, ?, ?, ?, ?)"
    )
    home.db.execute(query, (tournament.id, *msgspec.structs.astuple(void)))


def drop_matches(
    home: Home, tournament: TournamentInfo, entrants: Collection[int] | None, after: str | None
) -> Dropped:
    """Drop the matches of some entrants or of all, so that they are missing again."""
    since = microseconds(after) if after else -1
    matches = 0
    readmitted = []
    for division in tournaments.divisions(home, tournament):
        doubted: set[int] = set()
        for table in tables.of_division(home, division.id):
            if entrants is None or any(entrant in entrants for entrant in table.entrants):
                doubted |= _drop_from_table(home, table.id, since)
                matches += _count_again(home, table)
        # A failure to start has no match to void, but in a seeded format nothing else would lift it.
        query = "SELECT entrant_id FROM disqualifications WHERE division_id = ? AND (? IS NULL OR out_at > ?)"
        out = {entrant for (entrant,) in home.db.execute(query, (division.id, after, after))}
        doubted |= out if entrants is None else out.intersection(entrants)
        readmitted += disqualifications.judge_again(home, division, doubted)
    freezing.refreeze(home, tournament)
    return Dropped(matches, list(dict.fromkeys(readmitted)))


def drop_meetings(
    home: Home, tournament: TournamentInfo, meetings_left: Mapping[frozenset[int | None], int]
) -> Dropped:
    """Delete all but each pair's first meetings, and the disqualifications that happened in the others."""
    matches = 0
    readmitted = []
    for division in tournaments.divisions(home, tournament):
        stored = tables.of_division(home, division.id)
        meant = [table for table in stored if frozenset(table.entrants) in meetings_left]
        ids = {table.id for table in meant}
        disqualified = disqualifications.of_division(home, division.id)
        out = {entrant for entrant, why in disqualified.items() if why.table_id in ids}
        for table in meant:
            deals_left = meetings_left[frozenset(table.entrants)] * division.deals
            if deals_left:
                _drop_from_table(home, table.id, -1, deals_left)
                tables.set_wanted(home, {table.id: deals_left})
                matches += _count_again(home, table)
            else:
                drop_table(home, table.id)
                matches += table.played
        readmitted += disqualifications.judge_again(home, division, out)
    freezing.refreeze(home, tournament)
    return Dropped(matches, list(dict.fromkeys(readmitted)))


def _count_again(home: Home, table: TableRow) -> int:
    """Store the table's counts after some of its matches were deleted. Return how many those were."""
    complete, played, tally = tables.recount(home, table)
    query = "UPDATE tables SET complete_deals = ?, played = ?, tally = ? WHERE id = ?"
    home.db.execute(query, (complete, played, tally, table.id))
    return table.played - played


def drop_table(home: Home, table_id: int) -> None:
    _drop_from_table(home, table_id, -1)
    home.db.execute("DELETE FROM tables WHERE id = ?", (table_id,))


def drop_tournament(home: Home, tournament: TournamentInfo) -> None:
    for division in tournaments.divisions(home, tournament):
        for table in tables.of_division(home, division.id):
            drop_table(home, table.id)
    home.db.execute("DELETE FROM tournaments WHERE id = ?", (tournament.id,))


def _drop_from_table(home: Home, table_id: int, since: int, first_deal: int = 0) -> set[int]:
    """Delete the table's matches played after `since`. Return the entrants that forfeited any of them."""
    dropped = "SELECT id FROM matches WHERE table_id = ? AND played_at > ? AND deal_number >= ?"
    values = table_id, since, first_deal
    query = f"SELECT DISTINCT entrant_id FROM faults WHERE match_id IN ({dropped})"
    failing = {entrant for (entrant,) in home.db.execute(query, values)}
    home.db.execute(f"DELETE FROM logs WHERE match_id IN ({dropped})", values)
    home.db.execute(f"DELETE FROM faults WHERE match_id IN ({dropped})", values)
    home.db.execute(f"DELETE FROM matches WHERE id IN ({dropped})", values)
    return failing
