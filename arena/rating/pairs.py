"""Results without the model: each pair's score, each seat's advantage, and circles of wins."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations, combinations_with_replacement
from operator import mul

import numpy as np

from arena.rating.normal import chi_square_tail
from arena.rating.ratings import Ratings
from arena.rating.score import Score, Shares
from arena.rating.tally import TalliedTable, Tally


def head_to_head(count: int, tables: Sequence[TalliedTable]) -> dict[tuple[int, int], Score]:
    """Return how often a beat b, under both (a, b) and (b, a), for entrants below `count` that met."""
    return both_ways({(a, b): shares for (a, b), shares in shares_by_pair(tables).items() if b < count})


def judged_head_to_head(ratings: Ratings, tables: Sequence[TalliedTable]) -> Ratings:
    """Return the ratings of two entrants, with the lead sure exactly when their score says so.

    Their ratings rest on that score alone, and two tests of one question must not disagree.
    """
    ahead = np.zeros((2, 2), dtype=bool)
    for pair, score in head_to_head(2, tables).items():
        ahead[pair] = score.interval[0] > 0.5
    return replace(ratings, known_ahead=ahead)


def both_ways(pairs: dict[tuple[int, int], Shares]) -> dict[tuple[int, int], Score]:
    scores = {}
    for (a, b), shares in pairs.items():
        scores[a, b] = shares.score()
        score, (low, high), matches = scores[a, b]
        scores[b, a] = Score(1 - score, (1 - high, 1 - low), matches)
    return scores


def shares_of(index: int, tally: Tally) -> Shares:
    """Return how often the table's entrant at `index` finished ahead of another entrant of that table."""
    pairs = [*combinations(range(tally.seats), 2)]
    signs = [(a == index) - (b == index) for a, b in pairs]
    most = 2 * tally.seats
    # Where the entrant is second in a pair, its points are the maximum minus the first entrant's points.
    start = most * signs.count(-1)
    signed = sum(map(mul, signs, tally.pair_points))
    weights = (
        signs[p] * signs[q] * (1 + (p != q)) for p, q in combinations_with_replacement(range(len(pairs)), 2)
    )
    squares = tally.deals * start**2 + 2 * start * signed + sum(map(mul, weights, tally.pair_products))
    shares = Shares()
    shares.add(
        tally.deals,
        tally.matches,
        points=tally.deals * start + signed,
        squares=squares,
        most=most * (tally.seats - 1),
        weight=tally.weight,
    )
    return shares


def seat_worth(tallies: Iterable[Tally]) -> list[Score]:
    """Return how often each seat finished ahead of another seat, or [] without deals. 0.5 is fair.

    Every entrant sits in every seat of a deal, so the bots' strengths cancel.
    """
    by_seat: dict[int, Shares] = defaultdict(Shares)
    for tally in tallies:
        if tally.deals:
            most = 2 * tally.seats * (tally.seats - 1)
            for seat, (points, squares) in enumerate(zip(tally.seat_points, tally.seat_squares, strict=True)):
                by_seat[seat].add(
                    tally.deals, tally.matches, points=points, squares=squares, most=most, weight=tally.weight
                )
    return [shares.score() for shares in by_seat.values()]


def circle(ratings: Ratings, tables: Sequence[TalliedTable]) -> list[int] | None:
    """Return a circle of entrants in which each clearly beats the next and the last beats the first.

    It is a shortest such circle, and starts with its best-rated member. Return None if there is no circle, or
    if luck can explain the results.
    """
    pairs = shares_by_pair(tables)
    if not _model_is_rejected(ratings, pairs):
        return None
    beaten: dict[int, list[int]] = defaultdict(list)
    for (a, b), shares in sorted(pairs.items()):
        low, high = shares.score().interval
        if low > 0.5:
            beaten[a].append(b)
        elif high < 0.5:
            beaten[b].append(a)
    best_first = np.argsort(-ratings.mu, kind="stable").tolist()
    chains = [_way_back(start, beaten) for start in best_first]
    return min(filter(None, chains), key=len, default=None)


def shares_by_pair(tables: Sequence[TalliedTable]) -> dict[tuple[int, int], Shares]:
    """Return the shares of a against b, for a < b, over all the tables at which they met."""
    pairs: dict[tuple[int, int], Shares] = defaultdict(Shares)
    for entrants, tally in tables:
        deals = tally.deals
        if not deals:
            continue
        for a, b, points, squares, most in _meetings(entrants, tally):
            if a > b:
                a, b = b, a
                points, squares = deals * most - points, deals * most**2 - 2 * most * points + squares
            pairs[a, b].add(
                deals, tally.matches, points=points, squares=squares, most=most, weight=tally.weight
            )
    return pairs


def _meetings(entrants: Sequence[int], tally: Tally) -> Iterator[tuple[int, int, int, int, int]]:
    """Yield each pair, the first entrant's points, the sum of their squares by deal, and a deal's maximum."""
    most, sums, products = 2 * tally.seats, tally.pair_points, tally.pair_products
    diagonals = list(accumulate(range(len(sums), 1, -1), initial=0))
    if len(set(entrants)) == len(entrants):
        for (a, b), points, diagonal in zip(combinations(entrants, 2), sums, diagonals, strict=True):
            yield a, b, points, products[diagonal], most
    else:
        # A challenger's pairs with the copies of its opponent come first, and count as one.
        copies = len(entrants) - 1
        rows = (products[start : start + copies - row] for row, start in enumerate(diagonals[:copies]))
        squares = sum(2 * sum(row) - row[0] for row in rows)
        yield entrants[0], entrants[1], sum(sums[:copies]), squares, most * copies


def _model_is_rejected(ratings: Ratings, pairs: dict[tuple[int, int], Shares]) -> bool:
    """Return whether a chi-square test at 5% finds that the pairs' scores do not fit the ratings."""
    groups = len({row.argmax() for row in ratings.linked})
    freedom = len(pairs) - (len(ratings.mu) - groups)
    if freedom < 1:
        return False
    a, b = np.array(list(pairs)).T
    scores = np.array([shares.mean for shares in pairs.values()])
    variances = np.array([shares.padded(1)[1] / shares.deals for shares in pairs.values()])
    misses = scores - ratings.model.chances(ratings.mu)[a, b]
    statistic = np.sum(misses**2 / variances)
    return chi_square_tail(freedom, float(statistic)) < 0.05


def _way_back(start: int, beaten: dict[int, list[int]]) -> list[int]:
    """Return a shortest chain of victories from `start` back to itself, or an empty list."""
    chains, seen = [[start]], {start}
    for chain in chains:
        for loser in beaten[chain[-1]]:
            if loser == start:
                return chain
            if loser not in seen:
                seen.add(loser)
                chains.append([*chain, loser])
    return []
