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
    if snapshot.hides_cards:
        return
    for division, table, number in deals:
        rotations = browsing.rotations(home, table.id, number)
        yield [_link(snapshot, division, table, match) for match in rotations]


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
    entrants = snapshot.tournament.entrants

    def ranks_at(table: Table) -> list[int]:
        return sorted(rank[entrants[entrant].name] for entrant in table.entrants)

    in_play = snapshot.tournament.tables_in_play(division)
    by_bot: list[list[Table]] = [[] for _ in rank]
    for table in sorted(in_play, key=lambda table: (ranks_at(table), table.id)):
        for position in ranks_at(table):
            by_bot[position].append(table)
    distinct = {table.id: table for table in _in_turn(by_bot)}
    return _latest_first(division.terms.name, list(distinct.values()))


def matches_of_bot(home: Home, snapshot: Snapshot, entrant: Entrant, wanted: Filter) -> list[MatchLink]:
    """Return one page of the bot's matches, plus one more match if there is a next page.

    The bot's tables take turns, and each starts with its latest match.
    """
    if snapshot.hides_cards:
        return []
    start = (wanted.page - 1) * PER_PAGE
    end = start + PER_PAGE + 1

    def at(division: str, table: Table) -> Iterator[MatchLink]:
        company = {
            name_key(snapshot.tournament.entrants[other].name)
            for other in table.entrants
            if other != entrant.id
        }
        if not wanted.against or name_key(wanted.against) in company:
            for match in browsing.of_entrant(home, table, entrant.id, wanted.only, end):
                yield _link(snapshot, division, table, match)

    by_division = []
    for division in snapshot.tournament.current_divisions:
        own = [table for table in reversed(division.tables) if entrant.id in table.entrants]
        by_division.append(_in_turn([at(division.terms.name, table) for table in own]))
    page = []
    for link in islice(_in_turn(by_division), start, end):
        is_hidden = link.forfeited and why_cards_hidden(home, matches.get(home, link.id))
        page.append(link._replace(is_shown=not is_hidden))
    return page


def sample(home: Home, snapshot: Snapshot, most: int) -> list[MatchLink]:
    """Return at most `most` matches, spread over the divisions and tables, including some forfeits.

    Matches that a disqualification cites are added beyond that limit.
    """
    forfeited: list[Deal] = []
    for deal in _forfeited_deals(home, snapshot):
        if sum(len(other.table.entrants) for other in [*forfeited, deal]) * _FORFEITS_SHARE > most:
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
    known = _tables_by_id(snapshot)
    for match_id in sorted({cited.match_id for cited in snapshot.cited.values()}):
        match = matches.get(home, match_id)
        deal = Deal(match.division.name, known[match.table_id], match.deal_number)
        (rotations,) = match_links(home, snapshot, [deal])
        yield from (link for link in rotations if link.id == match_id)


def _tables_by_id(snapshot: Snapshot) -> dict[int, Table]:
    return {
        table.id: table for division in snapshot.tournament.current_divisions for table in division.tables
    }


def _forfeited_deals(home: Home, snapshot: Snapshot) -> Iterator[Deal]:
    known = _tables_by_id(snapshot)
    current = snapshot.tournament.current_entrants
    by_entrant = [browsing.latest_forfeits(home, entrant.id, _FORFEITS_PER_BOT) for entrant in current]
    for match_id in _in_turn(by_entrant):
        match = matches.get(home, match_id)
        if match.table_id in known and not why_cards_hidden(home, match):
            yield Deal(match.division.name, known[match.table_id], match.deal_number)


def _latest_first(division: str, tables: Sequence[Table]) -> Iterator[Deal]:
    most_deals = max((table.complete_deals for table in tables), default=0)
    for back in range(1, most_deals + 1):
        for table in tables:
            if table.complete_deals >= back:
                yield Deal(division, table, table.complete_deals - back)


def _in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """Yield one item from each source, then another from each, until all sources are empty."""
    running = [iter(source) for source in sources]
    while running:
        heads = [(source, item) for source in running for item in islice(source, 1)]
        yield from (item for _, item in heads)
        running = [source for source, _ in heads]
