"""The method `classic`, which rates match by match and so has to read every match from the store."""

from collections.abc import Iterator, Mapping, Sequence

from arena.boards.results import Results
from arena.rating.classic import classic
from arena.rating.ratings import Ratings
from arena.store import tables
from arena.store.damage import unreadable_as
from arena.store.home import Home

_DEALS_AT_ONCE = 10


def classic_ratings(home: Home, results: Results, index: Mapping[int, int]) -> Ratings:
    """Rate a division. `index` numbers those of its competitors that have played."""
    matches = (([index[member] for member in seated], places) for seated, places in _in_order(home, results))
    with unreadable_as(home.path, f"a match of {results.division.name}"):
        return classic(len(index), matches)


def _in_order(home: Home, results: Results) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """Yield the competitors and the places of every rated match, deal by deal and then table by table."""
    seated = sorted(results.stored_tables, key=lambda pair: (pair[0], pair[1].id))
    ends = {table.id: round(table.tally.weight * table.deals_begun) for _, table in seated}
    for start in range(0, max(ends.values(), default=0), _DEALS_AT_ONCE):
        deals = []
        for members, table in seated:
            numbers = range(start, min(start + _DEALS_AT_ONCE, ends[table.id]))
            for number, rotations in tables.results(home, table.id, numbers).items():
                deals.append((number, members, rotations))
        for _, members, rotations in sorted(deals, key=lambda deal: deal[0]):
            if len(rotations) == len(members):
                for seating, places in rotations:
                    yield from _as_rated(members, seating, places)


def _as_rated(
    members: Sequence[int], seating: Sequence[int], places: Sequence[int]
) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """Yield the competitors and the places of one match, or of each meeting in it."""
    if len(set(members)) == len(members):
        yield [members[position] for position in seating], list(places)
        return
    # A bot cannot be rated against itself, so the challenger meets each copy separately.
    own_seat = seating.index(0)
    for seat, place in enumerate(places):
        if seat != own_seat:
            yield members[:2], [places[own_seat], place]
