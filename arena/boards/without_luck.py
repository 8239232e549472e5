"""Scores at two-seat tables with the luck of the cards taken out. Ratings never use these scores."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from arena.analysis.judge import network_for, why_no_evaluator
from arena.analysis.luck import luck_of
from arena.analysis.network import Network
from arena.base.errors import BadInput
from arena.base.text import counted
from arena.boards.rated import Rated
from arena.model.match import Match
from arena.rating.pairs import both_ways
from arena.rating.score import Shares
from arena.store import matches
from arena.store.home import Home
from arena.workers.listener import Listener
from arena.workers.spreading import on_all_cores

_DEALS_AT_ONCE = 100


class DealShare(NamedTuple):
    """How often an entrant finished ahead of the others in one deal. A tie counts as half."""

    raw: float
    adjusted: float
    """The share with the luck taken out. It can lie outside 0 to 1."""


def deal_shares(
    home: Home, table_id: int, entrant_id: int, deals: range, network: Network | None
) -> Iterator[DealShare]:
    """Yield the entrant's share of each deal that has all its matches. Without a network, luck stays in."""
    for rotations in _whole_deals(home, table_id, deals):
        yield _deal_share(rotations, entrant_id, network)


def _whole_deals(home: Home, table_id: int, deals: range) -> Iterator[list[Match]]:
    for _, deal in groupby(matches.of_table(home, table_id, deals), lambda match: match.deal_number):
        rotations = list(deal)
        if len(rotations) >= rotations[0].division.seats:
            yield rotations


def _deal_share(rotations: Sequence[Match], entrant_id: int, network: Network | None) -> DealShare:
    raw = fmean(_share_of(match, entrant_id) for match in rotations)
    luck = 0.0
    if network:
        # An evaluator is for two seats, and gives the luck of the first.
        for match in rotations:
            sign = 1 if match.entrants[0].id == entrant_id else -1
            luck += sign * luck_of(network, match.division, match.deal, match.record, opening=False)
    return DealShare(raw, raw - luck / 2)


def _share_of(match: Match, entrant_id: int) -> float:
    """Return how often the entrant's seats finished ahead of the other seats."""
    seated = list(zip(match.entrants, match.record.places, strict=True))
    own = [place for entrant, place in seated if entrant.id == entrant_id]
    others = [place for entrant, place in seated if entrant.id != entrant_id]
    return fmean((ours < theirs) + (ours == theirs) / 2 for ours in own for theirs in others)


def with_luck_taken_out(home: Home, boards: Sequence[Rated], listener: Listener) -> list[Rated]:
    """Return the boards with scores without luck added. Raises BadInput if no evaluator fits any board."""
    divisions = {rated.board.name: rated.results.division for rated in boards if rated.results}
    why_not = {}
    for name, terms in divisions.items():
        why = why_no_evaluator(terms.game, terms.seats, terms.rules)
        if why:
            why_not[name] = why
    if len(why_not) == len(divisions):
        cause = next(iter(why_not.values()), "the overall board has no pairs")
        raise BadInput(f"the luck cannot be taken out: {cause}. --head-to-head gives the real scores.")
    for name, why in why_not.items():
        listener.note(f"{name} keeps its luck: {why}.")
    fitting = divisions.keys() - why_not.keys()
    total = sum(rated.board.matches for rated in boards if rated.board.name in fitting)
    done = 0

    def count_deal() -> None:
        nonlocal done
        done += 2
        listener.progress(done, total, f"judged {done:,} of {counted(total, 'match')}")

    return [_adjusted(home, rated, count_deal) if rated.board.name in fitting else rated for rated in boards]


class _PairsDeal(NamedTuple):
    pair: tuple[int, int]
    """The two bots' indexes on the board."""
    first_entrant: int
    rotations: list[Match]


def _adjusted(home: Home, rated: Rated, count_deal: Callable[[], None]) -> Rated:
    pairs: dict[tuple[int, int], Shares] = defaultdict(Shares)
    for pair, share in on_all_cores(_judge, _deals_of(home, rated), rated.board.matches // 2):
        pairs[pair].add_deal(share)
        count_deal()
    return rated._replace(without_luck=both_ways(pairs))


def _deals_of(home: Home, rated: Rated) -> Iterator[_PairsDeal]:
    assert rated.results
    competitors, index = rated.results.competitors, rated.field_index()
    for members, table in rated.results.stored_tables:
        seated = (index.get(competitors[member].key, -1) for member in members)
        (first, entrant), (second, _) = sorted(zip(seated, table.entrants, strict=True))
        for start in range(0, table.deals_begun, _DEALS_AT_ONCE):
            for rotations in _whole_deals(home, table.id, range(start, start + _DEALS_AT_ONCE)):
                yield _PairsDeal((first, second), entrant, rotations)


def _judge(deal: _PairsDeal) -> tuple[tuple[int, int], float]:
    """Return the pair, and its first bot's share of the deal without luck."""
    terms = deal.rotations[0].division
    network = network_for(terms.game, terms.seats, terms.rules)
    return deal.pair, _deal_share(deal.rotations, deal.first_entrant, network).adjusted
