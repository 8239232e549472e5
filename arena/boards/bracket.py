"""A knockout's bracket. It follows from the seeds, the deals' points and the disqualifications alone."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from arena.rating.score import Shares
from arena.store import seedings, tables, tournaments
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.store.tables import Table
from arena.store.tournaments import StoredDivision, Tournament

FURTHER_DEALS = 10
"""A level tie plays this many more in each division, and is then judged again."""
MOST_FURTHER_DEALS = 100
FORGOTTEN = "(forgotten)"
"""No bot can have this name."""

_NOBODY = 0
_POINTS_PER_DEAL = 4


class TieResult(msgspec.Struct, frozen=True):
    """Each pair of values, and the score, has the better seed's first."""

    decided_by: Literal["points", "seed", "disqualification", "bye"] | None = None
    winner: int | None = None
    """Its seed. Nobody wins a tie from which both are disqualified."""
    points: tuple[float, float] = (0, 0)
    matches: int = 0
    score: float | None = None
    interval: tuple[float, float] | None = None
    further_deals: int = 0

    @property
    def is_clear(self) -> bool:
        """Whether it was won on points by more than luck could explain."""
        low, high = self.interval or (0, 1)
        return self.decided_by == "points" and not low <= 0.5 <= high


class Tie(NamedTuple):
    seeds: tuple[int | None, int | None]
    """None stands for nobody, or for the winner of a tie that is still open."""
    result: TieResult


class Bracket(NamedTuple):
    names: list[str]
    """By seed, from the first."""
    rounds: list[list[Tie]]

    def name(self, seed: int | None) -> str | None:
        return self.names[seed - 1] if seed else None

    @property
    def is_decided(self) -> bool:
        return bool(self.rounds and self.rounds[-1][0].result.decided_by)

    @property
    def champion(self) -> str | None:
        return self.name(self.rounds[-1][0].result.winner) if self.rounds else None

    def meetings(self) -> dict[tuple[int, int], TieResult]:
        """The ties in which two bots are known to meet, by their seeds."""
        return {(a, b): result for ties in self.rounds for (a, b), result in ties if a and b}


class TablePoints(NamedTuple):
    by_deal: Mapping[int, int]
    """By the number of each whole deal, the first entrant's doubled points."""
    weight: float = 1.0
    """Of its tally."""


PointsOf = Callable[[int, int], Sequence[TablePoints]]
"""For two seeds, the first one's points in each division."""


def first_round(count: int) -> list[int]:
    """The seeds from the top of the bracket to its foot, with 0 for a bye: 1, 8, 4, 5, 2, 7, 3, 6."""
    order = [1]
    while len(order) < count:
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return [seed if seed <= count else _NOBODY for seed in order]


def draw(
    names: Sequence[str],
    deals: Sequence[int],
    points_of: PointsOf,
    out: Mapping[int, Collection[int]],
    kept: Mapping[tuple[int, int], TieResult],
) -> Bracket:
    """`deals` is by division. `out` has each disqualified seed, with those against whom that happened."""
    everyone = range(1, len(names) + 1)
    out = {**out, **{seed: everyone for seed in everyone if names[seed - 1] == FORGOTTEN}}

    def tie(a: int | None, b: int | None) -> Tie:
        if a is None or b is None:
            return Tie((a or None, b or None), TieResult())
        if _NOBODY in (a, b):
            return Tie((a or b or None, None), TieResult("bye", a or b or None))
        a, b = sorted((a, b))
        return Tie((a, b), kept.get((a, b)) or _judge(a, b, _on_points(a, b, deals, points_of(a, b)), out))

    rounds = []
    field: list[int | None] = [*first_round(len(names))]
    while len(field) > 1:
        rounds.append(list(map(tie, field[::2], field[1::2])))
        field = [result.winner or _NOBODY if result.decided_by else None for _, result in rounds[-1]]
    return Bracket(list(names), rounds)


def _on_points(a: int, b: int, deals: Sequence[int], points: Sequence[TablePoints]) -> TieResult:
    for further in range(0, MOST_FURTHER_DEALS + 1, FURTHER_DEALS):
        played = [
            (gained, table.weight)
            for wanted, table in zip(deals, points, strict=True)
            for number, gained in table.by_deal.items()
            if number < wanted + further
        ]
        result = _counted(played, further)
        if len(played) < sum(deals) + further * len(deals):
            return result
        if result.points[0] != result.points[1]:
            return replace(
                result, decided_by="points", winner=a if result.points[0] > result.points[1] else b
            )
    return replace(result, decided_by="seed", winner=a)


def _counted(played: Sequence[tuple[int, float]], further: int) -> TieResult:
    """`played` has the points and the weight of each deal."""
    if not played:
        return TieResult(further_deals=further)
    shares, matches, total = Shares(), 2 * len(played), sum(gained for gained, _ in played)
    for (gained, weight), deals in sorted(Counter(played).items()):
        points, squares = deals * gained, deals * gained**2
        shares.add(deals, 2 * deals, points=points, squares=squares, most=_POINTS_PER_DEAL, weight=weight)
    score, interval = total / 2 / matches, shares.score().interval
    return TieResult(None, None, (total / 2, matches - total / 2), matches, score, interval, further)


def _judge(a: int, b: int, result: TieResult, out: Mapping[int, Collection[int]]) -> TieResult:
    # A disqualification loses the tie in which it came, and must not undo those that were won before.
    losers = {seed for seed, other in ((a, b), (b, a)) if other in out.get(seed, ())}
    if not (losers or result.decided_by):
        losers = {a, b} & out.keys()
    if not losers:
        return result
    return replace(result, decided_by="disqualification", winner=min({a, b} - losers, default=None))


def stored_bracket(home: Home, tournament: Tournament) -> Bracket | None:
    """None unless it is a knockout."""
    if tournament.kind != "knockout":
        return None
    with home.reading():
        entrants, seeded = tournaments.entrants(home, tournament), seedings.of_tournament(home, tournament)
        seed_of = {entrant: seed for seed, entrant in enumerate(seeded, 1) if entrant is not None}
        divisions = [each for each in tournaments.divisions(home, tournament) if each.is_current]
        laid = []
        out: dict[int, set[int]] = {}
        for division in divisions:
            stored = tables.of_division(home, division.id)
            seeds_at = {table.id: tuple(seed_of.get(each, 0) for each in table.entrants) for table in stored}
            laid.append({seeds_at[table.id]: table for table in stored})
            for entrant, table_id in tournaments.disqualified_at(home, division.id).items():
                out.setdefault(seed_of.get(entrant, 0), set()).update(seeds_at.get(table_id or 0, ()))

        def points_at(division: StoredDivision, table: Table) -> TablePoints:
            weight = tables.evidence_of(home, division.terms, table).weight
            return TablePoints(tables.points_by_deal(home, table), weight)

        def points_of(a: int, b: int) -> list[TablePoints]:
            return [
                between(a, b, {key: points_at(division, at[key]) for key in ((a, b), (b, a)) if key in at})
                for division, at in zip(divisions, laid, strict=True)
            ]

        names = [FORGOTTEN if each is None else entrants[each].name for each in seeded]
        return draw(names, [each.deals for each in divisions], points_of, out, kept_results(home, tournament))


def between(a: int, b: int, by_table: Mapping[tuple[int, ...], TablePoints]) -> TablePoints:
    """Return the points of a against b, from those of each table's first entrant."""
    if (b, a) not in by_table:
        return by_table.get((a, b), TablePoints({}))
    by_deal, weight = by_table[b, a]
    return TablePoints({number: _POINTS_PER_DEAL - points for number, points in by_deal.items()}, weight)


def kept_results(home: Home, tournament: Tournament) -> dict[tuple[int, int], TieResult]:
    with unreadable_as(home.path, f"a tie of {tournament.name}"):
        stored = seedings.kept_ties(home, tournament).items()
        return {seeds: msgspec.json.decode(result, type=TieResult) for seeds, result in stored}
