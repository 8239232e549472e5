"""Each challenger's scores against given opponents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
    """Return the shared deals in the form that the rating fit takes. `index` numbers the competitors."""
    points: dict[tuple[object, int], dict[int, Mapping[int, int]]] = defaultdict(dict)
    weights: dict[tuple[object, int], dict[int, float]] = defaultdict(dict)
    for table in results.shared_tables:
        if table.points:
            challenger, opponent = table.members[:2]
            group = table.cards, index[opponent]
            points[group][index[challenger]] = table.points
            weights[group][index[challenger]] = table.tally.weight
    seats = results.division.seats
    return [
        SharedDeals(opponent, seats, points[cards, opponent], weights[cards, opponent])
        for cards, opponent in points
    ]


def shares_against(divisions: Sequence[Results]) -> dict[tuple[Key, Key], Shares]:
    """Return the shares over all deals of these divisions, by (challenger's key, opponent's key)."""
    return _summed(divisions, [_in_shared_deals(results) for results in divisions])


def shares_against_one(divisions: Sequence[Results], opponent: Key) -> dict[Key, Shares]:
    """Return every competitor's shares against this opponent, in any format."""
    by_division = [_in_shared_deals(results) for results in divisions]
    for results, found in zip(divisions, by_division, strict=True):
        for pair, shares in shares_by_pair(results.tables).items():
            first, second = (results.competitors[member].key for member in pair)
            if opponent in (first, second):
                challenger = first if second == opponent else second
                found[challenger, opponent].merge(shares, opposite=first == opponent)
    total = _summed(divisions, by_division)
    return {challenger: shares for (challenger, other), shares in total.items() if other == opponent}


def _in_shared_deals(results: Results) -> dict[tuple[Key, Key], Shares]:
    found: dict[tuple[Key, Key], Shares] = defaultdict(Shares)
    seats, competitors = results.division.seats, results.competitors
    for (challenger, opponent, *_), tally, _, points in results.shared_tables:
        if points:
            found[competitors[challenger].key, competitors[opponent].key].add(
                tally.deals,
                tally.matches,
                points=sum(points.values()),
                squares=sum(in_deal * in_deal for in_deal in points.values()),
                most=2 * seats * (seats - 1),
                weight=tally.weight,
            )
    return found


def _summed(
    divisions: Sequence[Results], by_division: Sequence[Mapping[tuple[Key, Key], Shares]]
) -> dict[tuple[Key, Key], Shares]:
    """Add up the divisions. A division that a bot skips counts as lost, so that skipping never helps."""
    total: dict[tuple[Key, Key], Shares] = defaultdict(Shares)
    for found in by_division:
        for pair, shares in found.items():
            total[pair].merge(shares)
    played = {pair: shares.deals for pair, shares in total.items()}
    most = [_most_deals(found) for found in by_division]
    for results, most_here in zip(divisions, most, strict=True):
        playing = {competitor.key for competitor in results.competitors}
        for key, opponent in total:
            if key not in playing and opponent in playing:
                # Marks give some bots more deals than others, so its losses are in proportion to its own.
                own = (
                    longest[opponent]
                    for longest, found in zip(most, by_division, strict=True)
                    if (key, opponent) in found
                )
                share = played[key, opponent] / (sum(own) or 1)
                deals = share * most_here[opponent] or played[key, opponent]
                total[key, opponent].add(deals, 0, points=0, squares=0, most=1)
    return dict(total)


def _most_deals(found: Mapping[tuple[Key, Key], Shares]) -> dict[Key, float]:
    """Return, by opponent, the most deals that anyone has played against it."""
    most: dict[Key, float] = defaultdict(float)
    for (_, opponent), shares in found.items():
        most[opponent] = max(most[opponent], shares.deals)
    return most


def scores_against(
    divisions: Sequence[Results], labels: Mapping[Key, str], opponents: Sequence[Key]
) -> list[ScoreAgainst]:
    """Return each challenger's score against each opponent, ordered by `labels` and then by `opponents`."""
    shares = shares_against(divisions)
    return [
        ScoreAgainst(label, labels[opponent], *shares[key, opponent].score())
        for key, label in labels.items()
        for opponent in opponents
        if (key, opponent) in shares
    ]
