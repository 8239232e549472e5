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
    """Yield a list of the matches of each deal, or nothing if the tournament's cards are hidden."""
    for division, table, number in () if snapshot.hides_cards else deals:
        yield [_link(snapshot, division, table, each) for each in browsing.rotations(home, table.id, number)]


def _link(snapshot: Snapshot, division: str, table: Table, match: browsing.Outline) -> MatchLink:
    seated = [snapshot.tournament.entrants[table.entrants[index]] for index in match.seating]
    return MatchLink(match.id, division, seated, list(match.places), match.forfeited)


def to_watch(home: Home, snapshot: Snapshot) -> dict[str, list[MatchLink]]:
    """Return a few matches to watch first, by division."""
    found = {}
    for division in snapshot.tournament.current_divisions:
        deals = islice(_deals_of_division(snapshot, division), _TO_WATCH)
        found[division.terms.name] = [rotations[0] for rotations in match_links(home, snapshot, deals)]
    return found


def _deals_of_division(snapshot: Snapshot, division: StoredDivision) -> Iterator[Deal]:
    """Return each table's latest deal, then each table's previous deal, and so on.

    The bots' tables take turns, starting with the best bot.
    """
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
    """Return one page of the bot's matches, plus one more match if there is a next page.

    The bot's tables take turns, and each starts with its latest match.
    """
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
    """Return at most `most` matches, spread over the divisions and tables, including some forfeits.

    Matches that a disqualification cites are added beyond that limit.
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
    """Yield the matches that the boards cite as reasons for disqualifications."""
    known = {table.id: table for each in snapshot.tournament.current_divisions for table in each.tables}
    for match_id in sorted({each.match_id for each in snapshot.cited.values()}):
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
    """Yield one item from each source, then another from each, until all sources are empty."""
    running = [iter(source) for source in sources]
    while running:
        heads = [(source, item) for source in running for item in islice(source, 1)]
        yield from (item for _, item in heads)
        running = [source for source, _ in heads]
