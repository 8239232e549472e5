"""Which matches to offer. No replay shows cards that are still to be played."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from arena.bots.names import name_key
from arena.model.parts import Entrant, StoredDivision, Table
from arena.publish.cards import why_cards_hidden
from arena.publish.snapshot import Snapshot
from arena.store import browsing, matches
from arena.store.home import Home

T = TypeVar("T")

Only = browsing.Only

PER_PAGE = 20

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
    forfeited: list[int]
    is_shown: bool = True
    """Whether it has a replay."""


class Filter(NamedTuple):
    only: browsing.Only = ""
    against: str = ""
    page: int = 1


def match_links(home: Home, snapshot: Snapshot, deals: Iterable[Deal]) -> Iterator[list[MatchLink]]:
    """The matches of each deal."""
    for division, table, number in () if snapshot.hides_cards else deals:
        yield [_link(snapshot, division, table, each) for each in browsing.rotations(home, table.id, number)]


def _link(snapshot: Snapshot, division: str, table: Table, match: browsing.Outline) -> MatchLink:
    seated = [snapshot.tournament.entrants[table.entrants[index]] for index in match.seating]
    return MatchLink(match.id, division, seated, list(match.places), match.forfeited)


def to_watch(home: Home, snapshot: Snapshot) -> dict[str, list[MatchLink]]:
    """By division, a few matches to start with."""
    found = {}
    for division in snapshot.tournament.current_divisions:
        deals = islice(_deals_of_division(snapshot, division), _TO_WATCH)
        found[division.terms.name] = [rotations[0] for rotations in match_links(home, snapshot, deals)]
    return found


def _deals_of_division(snapshot: Snapshot, division: StoredDivision) -> Iterator[Deal]:
    """Each table's latest, then the one before, and so on. The bots' tables take turns, the best first."""
    board = next(rated.board for rated in snapshot.boards if rated.board.name == division.terms.name)
    rank = {row.bot: position for position, row in enumerate(board.rows)}
    ranked = sorted(
        (sorted(rank[snapshot.tournament.entrants[each].name] for each in table.entrants), table.id, table)
        for table in snapshot.tournament.tables_in_play(division)
    )
    by_bot: list[list[Table]] = [[] for _ in rank]
    for positions, _, table in ranked:
        for position in positions:
            by_bot[position].append(table)
    return _latest_first(division.terms.name, list({table.id: table for table in _in_turn(by_bot)}.values()))


def matches_of_bot(home: Home, snapshot: Snapshot, entrant: Entrant, wanted: Filter) -> list[MatchLink]:
    """A page of them, and one more if there is a next page. Its tables take turns, each with its latest."""
    end = wanted.page * PER_PAGE + 1

    def at(division: str, table: Table) -> Iterator[MatchLink]:
        company = {
            name_key(snapshot.tournament.entrants[each].name) for each in table.entrants if each != entrant.id
        }
        if not wanted.against or name_key(wanted.against) in company:
            for match in browsing.of_entrant(home, table, entrant.id, wanted.only, end):
                yield _link(snapshot, division, table, match)

    found = _in_turn(
        _in_turn(
            [
                at(division.terms.name, table)
                for table in reversed(division.tables)
                if entrant.id in table.entrants
            ]
        )
        for division in (() if snapshot.hides_cards else snapshot.tournament.current_divisions)
    )
    return [
        link._replace(is_shown=not link.forfeited or not why_cards_hidden(home, matches.get(home, link.id)))
        for link in islice(found, end - PER_PAGE - 1, end)
    ]


def sample(home: Home, snapshot: Snapshot, most: int) -> list[MatchLink]:
    """At most this many matches, spread over the divisions and tables, with some forfeits among them.

    The match that a disqualification cites comes on top of those.
    """
    forfeited: list[Deal] = []
    for deal in _forfeited_deals(home, snapshot):
        if sum(len(each.table.entrants) for each in [*forfeited, deal]) * _FORFEITS_SHARE > most:
            break
        if deal not in forfeited:
            forfeited.append(deal)
    spread = _in_turn(
        _deals_of_division(snapshot, division) for division in snapshot.tournament.current_divisions
    )
    others = islice((deal for deal in spread if deal not in forfeited), most)
    chosen: list[MatchLink] = []
    for rotations in match_links(home, snapshot, chain(forfeited, others)):
        if len(chosen) + len(rotations) <= most:
            chosen += rotations
    return chosen + [link for link in _cited(home, snapshot) if most and link not in chosen]


def _cited(home: Home, snapshot: Snapshot) -> Iterator[MatchLink]:
    """The matches that the boards give as reasons."""
    known = {table.id: table for each in snapshot.tournament.current_divisions for table in each.tables}
    for match_id in sorted(set(snapshot.cited_matches.values())):
        match = matches.get(home, match_id)
        (deal,) = match_links(
            home, snapshot, [Deal(match.division.name, known[match.table_id], match.deal_number)]
        )
        yield from (link for link in deal if link.id == match_id)


def _forfeited_deals(home: Home, snapshot: Snapshot) -> Iterator[Deal]:
    known = {table.id: table for each in snapshot.tournament.current_divisions for table in each.tables}
    current = (entrant for entrant in snapshot.tournament.entrants.values() if entrant.is_current)
    for match_id in _in_turn(browsing.latest_forfeits(home, each.id, _FORFEITS_PER_BOT) for each in current):
        match = matches.get(home, match_id)
        if match.table_id in known and not why_cards_hidden(home, match):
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
