"""Scores against given opponents, as in a gauntlet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from arena.boards.results import Results
from arena.rating.fit import SharedDeals
from arena.rating.pairs import shares_by_pair
from arena.rating.score import Shares

Key = tuple[str, str]


@dataclass(frozen=True)
class ScoreAgainst:
    """How often a challenger finished ahead of an opponent, a tie being half, with the 95% interval."""

    bot: str
    against: str
    score: float
    interval: tuple[float, float]
    matches: int


def shared_deals(results: Results, index: Mapping[int, int]) -> list[SharedDeals]:
    """For the fit, in which `index` numbers the competitors."""
    groups: dict[tuple[object, int], dict[int, dict[int, int]]] = defaultdict(dict)
    for (challenger, opponent, *_), _, cards, points in results.gauntlet_tables:
        if points:
            groups[cards, index[opponent]][index[challenger]] = points
    return [SharedDeals(opponent, results.division.seats, points) for (_, opponent), points in groups.items()]


def shares_against(divisions: Iterable[Results]) -> dict[tuple[Key, Key], Shares]:
    """By the keys of a challenger and an opponent, over all the deals of these divisions."""
    found: dict[tuple[Key, Key], Shares] = defaultdict(Shares)
    for results in divisions:
        seats, competitors = results.division.seats, results.competitors
        for (challenger, opponent, *_), tally, _, points in results.gauntlet_tables:
            if points:
                found[competitors[challenger].key, competitors[opponent].key].add(
                    tally.deals,
                    tally.matches,
                    points=sum(points.values()),
                    squares=sum(each * each for each in points.values()),
                    most=2 * seats * (seats - 1),
                )
    return dict(found)


def shares_against_one(divisions: Sequence[Results], opponent: Key) -> dict[Key, Shares]:
    """Everyone's against this one, in any format."""
    found: dict[Key, Shares] = defaultdict(Shares)
    for (key, other), shares in shares_against(divisions).items():
        if other == opponent:
            found[key].merge(shares)
    for results in divisions:
        for pair, shares in shares_by_pair(results.tables).items():
            first, second = (results.competitors[each].key for each in pair)
            if opponent in (first, second):
                found[first if second == opponent else second].merge(shares, opposite=first == opponent)
    return dict(found)


def scores_against(
    divisions: Sequence[Results], labels: Mapping[Key, str], opponents: Sequence[Key]
) -> list[ScoreAgainst]:
    """In the order of `labels`, and then of `opponents`."""
    shares = shares_against(divisions)
    return [
        ScoreAgainst(label, labels[opponent], *shares[key, opponent].score())
        for key, label in labels.items()
        for opponent in opponents
        if (key, opponent) in shares
    ]
