"""Which matches to offer. Only whole deals are, so no replay shows cards that are still to be played."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from arena.store import matches, site
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import Entrant
from arena.web.snapshot import Snapshot

T = TypeVar("T")

_TO_WATCH = 5
_FORFEITS_SHARE = 5
_FORFEITS_PER_BOT = 3


class Deal(NamedTuple):
    division: str
    table: Table
    number: int


class MatchLink(NamedTuple):
    """A match in a list."""

    id: int
    division: str
    entrants: list[Entrant]
    """By seat."""
    places: list[int]


def match_links(home: Home, snapshot: Snapshot, deals: Iterable[Deal]) -> Iterator[list[MatchLink]]:
    """The matches of each deal."""
    for division, table, number in () if snapshot.tournament.hides_cards else deals:
        seated = [snapshot.entrants[each] for each in table.entrants]
        yield [
            MatchLink(match_id, division, [seated[index] for index in seating], list(places))
            for match_id, seating, places in site.rotations(home, table.id, number)
        ]


def to_watch(home: Home, snapshot: Snapshot) -> dict[str, list[MatchLink]]:
    """By division, a few matches to start with."""
    found = {}
    for division in snapshot.tables:
        deals = islice(_deals_of_division(snapshot, division), _TO_WATCH)
        found[division] = [rotations[0] for rotations in match_links(home, snapshot, deals)]
    return found


def _deals_of_division(snapshot: Snapshot, division: str) -> Iterator[Deal]:
    """Each table's latest, then the one before, and so on. The bots' tables take turns, the best first."""
    board = next(rated.board for rated in snapshot.boards if rated.board.name == division)
    rank = {row.bot: position for position, row in enumerate(board.rows)}
    ranked = sorted(
        (sorted(rank[snapshot.entrants[each].name] for each in table.entrants), table)
        for table in snapshot.tables[division].rated
    )
    by_bot: list[list[Table]] = [[] for _ in rank]
    for positions, table in ranked:
        for position in positions:
            by_bot[position].append(table)
    return _latest_first(division, list(dict.fromkeys(_in_turn(by_bot))))


def deals_of_bot(snapshot: Snapshot, entrant: Entrant) -> Iterator[Deal]:
    return _in_turn(
        _latest_first(division, [table for table in reversed(found.every) if entrant.id in table.entrants])
        for division, found in snapshot.tables.items()
    )


def sample(home: Home, snapshot: Snapshot, most: int) -> list[MatchLink]:
    """At most this many matches, spread over the divisions and tables, with some forfeits among them."""
    forfeited: list[Deal] = []
    for deal in _forfeited_deals(home, snapshot):
        if sum(len(each.table.entrants) for each in [*forfeited, deal]) * _FORFEITS_SHARE > most:
            break
        if deal not in forfeited:
            forfeited.append(deal)
    spread = _in_turn(_deals_of_division(snapshot, division) for division in snapshot.tables)
    others = islice((deal for deal in spread if deal not in forfeited), most)
    chosen: list[MatchLink] = []
    for rotations in match_links(home, snapshot, chain(forfeited, others)):
        if len(chosen) + len(rotations) <= most:
            chosen += rotations
    return chosen


def _forfeited_deals(home: Home, snapshot: Snapshot) -> Iterator[Deal]:
    known = {table.id: table for found in snapshot.tables.values() for table in found.every}
    current = (entrant for entrant in snapshot.entrants.values() if entrant.is_current)
    for match_id in _in_turn(site.latest_forfeits(home, each.id, _FORFEITS_PER_BOT) for each in current):
        match = matches.get(home, match_id)
        if match.table_id in known and matches.is_revealable(home, match):
            yield Deal(match.division.name, known[match.table_id], match.deal_number)


def _latest_first(division: str, tables: Sequence[Table]) -> Iterator[Deal]:
    for back in range(1, max((table.complete_deals for table in tables), default=0) + 1):
        yield from (
            Deal(division, table, table.complete_deals - back)
            for table in tables
            if table.complete_deals >= back
        )


def _in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """One from each, then another from each, until all have run out."""
    running = [iter(source) for source in sources]
    while running:
        heads = [(source, item) for source in running for item in islice(source, 1)]
        yield from (item for _, item in heads)
        running = [source for source, _ in heads]
