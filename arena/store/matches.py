"""Reading matches back."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import msgspec

from arena.base.errors import BadInput
from arena.bots.names import name_key
from arena.games.keys import deal_key
from arena.match.record import Division, Fault, Record
from arena.store import tables, tournaments
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.packing import unpack
from arena.store.tournaments import Entrant, Tournament


class Match(NamedTuple):
    id: int
    """It is 0 for one that is not stored."""
    tournament: Tournament
    division: Division
    table_id: int
    deal_number: int
    rotation: int
    entrants: list[Entrant]
    """By seat."""
    record: Record
    """Without the logs."""
    own_deal: bytes | None
    table: list[Entrant]
    """In the table's own order."""

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def deal(self) -> bytes:
        labels = [entrant.label for entrant in self.table]
        deals = deals_at(self.tournament.seed, self.division, labels, self.tournament.kind)
        return self.own_deal or deals(self.deal_number)


class ForfeitCount(NamedTuple):
    """An entrant's forfeits of one kind at one table."""

    table_id: int
    kind: str
    number: int
    first_match: int


def deals_at(
    seed: bytes, division: Division, labels: Sequence[str], kind: str = "round-robin"
) -> Callable[[int], bytes]:
    """By number, the deals at the table of the entrants with these labels, in the table's order."""
    # A gauntlet's deals go by the opponent alone, so that every challenger gets them.
    table = labels[-1] if kind in ("gauntlet", "tuning") else ",".join(sorted(labels))
    return partial(deal_key, seed, name_key(division.name), table)


_SELECT = """
    SELECT id, table_id, deal_number, rotation, seating, deal, places, asked, moves, extras,
           EXISTS (SELECT 1 FROM faults WHERE match_id = matches.id)
    FROM matches
"""


def get(home: Home, match_id: int) -> Match:
    """Raises BadInput if there is no such match."""
    row = (
        home.db.execute(f"{_SELECT} WHERE id = ?", (match_id,)).fetchone() if abs(match_id) < 2**63 else None
    )
    if row is None:
        raise BadInput(f"there is no match {match_id} in {home.path}. `arena matches` lists a tournament's.")
    query = "SELECT d.id, tournament_id FROM tables t JOIN divisions d ON d.id = division_id WHERE t.id = ?"
    with unreadable_as(home.path, f"match {match_id}"):
        division_id, tournament_id = home.db.execute(query, (row[1],)).fetchone()
        tournament = tournaments.by_id(home, tournament_id)
        terms = next(each.terms for each in tournaments.divisions(home, tournament) if each.id == division_id)
        entrants = tournaments.entrants(home, tournament)
        seated = [entrants[each] for each in tables.by_id(home, row[1]).entrants]
    return _match(home, tournament, terms, seated, row)


def of_tournament(
    home: Home, tournament: Tournament, *, entrants: Collection[int] | None = None, faults: bool = False
) -> Iterator[Match]:
    """Stream matches by division, table, deal and rotation: all, or those with one of these entrants."""
    known = tournaments.entrants(home, tournament)
    only = " AND id IN (SELECT match_id FROM faults)" if faults else ""
    for division in tournaments.divisions(home, tournament):
        found = [
            (table.id, [known[each] for each in table.entrants])
            for table in tables.of_division(home, division.id)
            if table.played and (entrants is None or any(each in entrants for each in table.entrants))
        ]
        for table_id, seated in sorted(found, key=lambda table: [entrant.label for entrant in table[1]]):
            query = f"{_SELECT} WHERE table_id = ?{only} ORDER BY deal_number, rotation"
            for row in home.db.execute(query, (table_id,)):
                yield _match(home, tournament, division.terms, seated, row)


def of_table(home: Home, table_id: int, deals: range) -> Iterator[Match]:
    """By deal and rotation."""
    query = f"{_SELECT} WHERE table_id = ? AND deal_number BETWEEN ? AND ? ORDER BY deal_number, rotation"
    first = None
    for row in home.db.execute(query, (table_id, deals.start, deals.stop - 1)).fetchall():
        first = first or get(home, row[0])
        yield _match(home, first.tournament, first.division, first.table, row)


def _match(home: Home, tournament: Tournament, terms: Division, table: list[Entrant], row: Any) -> Match:
    match_id, table_id, number, rotation, seating, deal, places, asked, moves, extras, has_faults = row
    with unreadable_as(home.path, f"match {match_id}"):
        faults = []
        if has_faults:
            details = home.db.execute("SELECT detail FROM faults WHERE match_id = ? ORDER BY id", (match_id,))
            faults = [msgspec.json.decode(detail, type=Fault) for (detail,) in details]
        record = unpack(places, asked, moves, extras, faults)
        seated = [table[index] for index in seating]
        is_whole = len(set(seating)) == len(places) == len(table) and max(places) <= len(table)
        if not (
            is_whole and min(number, rotation, asked) >= 0 and all(0 <= f.seat < len(table) for f in faults)
        ):
            raise ValueError("its seats cannot be")
    return Match(match_id, tournament, terms, table_id, number, rotation, seated, record, deal, table)


def exists(home: Home, match_id: int) -> bool:
    return home.db.execute("SELECT 1 FROM matches WHERE id = ?", (match_id,)).fetchone() is not None


def logs(home: Home, match_id: int) -> dict[int, str]:
    """By seat."""
    rows = home.db.execute("SELECT seat, text FROM logs WHERE match_id = ? ORDER BY seat", (match_id,))
    with unreadable_as(home.path, f"a log of match {match_id}"):
        return msgspec.convert(dict(rows), dict[int, str])


def is_revealable(home: Home, match: Match) -> bool:
    """Whether nobody will play its deal again, so that its cards can help nobody."""
    if match.tournament.hides_cards:
        return False
    deal = range(match.deal_number, match.deal_number + 1)
    if match.tournament.closed_at or len(tables.stored(home, match.table_id, deal)) == match.division.seats:
        return True
    (division_id,) = home.db.execute(
        "SELECT division_id FROM tables WHERE id = ?", (match.table_id,)
    ).fetchone()
    return not tournaments.out_for_good(home, division_id).keys().isdisjoint(each.id for each in match.table)


def forfeits(home: Home, entrant_id: int) -> list[ForfeitCount]:
    query = "SELECT table_id, kind, count(*), min(match_id) FROM faults WHERE entrant_id = ? GROUP BY 1, 2"
    return [ForfeitCount(*row) for row in home.db.execute(query, (entrant_id,))]


def first_loss(home: Home, table: tables.Table, index: int) -> int | None:
    """The first match without a forfeit in which the table's entrant of this index was not first.

    Only deals with all their rotations count, since the cards of another may still be played.
    """
    rows = home.db.execute(
        "SELECT id, seating, places FROM matches WHERE table_id = ? AND deal_number < ?"
        " AND NOT EXISTS (SELECT 1 FROM faults WHERE match_id = matches.id) ORDER BY deal_number, rotation",
        (table.id, table.complete_deals),
    )
    with closing(rows):
        return next((found for found, seating, places in rows if places[seating.index(index)] > 1), None)
