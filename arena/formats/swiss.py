"""The Swiss system: in each round, bots with like points meet, and no two meet twice."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, takewhile
from typing import ClassVar, NamedTuple

from arena.base.columns import as_markdown, table
from arena.base.text import counted, some_of
from arena.formats.ties import SeededFormat, Ties, points_text
from arena.model.parts import TieResult
from arena.model.tournament import Tournament

Pair = tuple[int, int]
"""Two seeds, the better first."""

_BYE = 0
"""In an odd field, the bot that is paired with this seed has the bye."""


@dataclass(frozen=True)
class Swiss(SeededFormat):
    name: ClassVar = "swiss"
    keys: ClassVar = {"rounds": range(1, 31)}

    rounds: int | None = None

    def standings(self, tournament: Tournament) -> "SwissStandings":
        ties = Ties(tournament)
        bots = len(ties.names)
        halvings = (bots - 1).bit_length()
        # After that many rounds, every bot has met every other.
        planned = min(self.rounds or halvings + 2, bots - 1 + bots % 2)
        rounds: list[Round] = []
        while len(rounds) < planned:
            playing = tuple((row.seed, row.points) for row in _rows(ties.names, rounds) if not row.is_out)
            met = frozenset(pair for each in rounds for pair in each.pairs)
            pairs = pair_round(playing, met, is_last=len(rounds) + 1 == planned)
            if not pairs:
                break
            results = {pair: ties.final(*pair, ties.on_points(*pair)) for pair in pairs if _BYE not in pair}
            rounds.append(Round(results, next((seed for other, seed in pairs if other == _BYE), None)))
            if any(not each.decided_by or ties.may_change(pair, each) for pair, each in results.items()):
                return SwissStandings(ties.names, rounds, planned, is_finished=False)
        return SwissStandings(ties.names, rounds, planned, is_finished=bots > 1)


@lru_cache(maxsize=128)
def pair_round(playing: tuple[tuple[int, float], ...], met: frozenset[Pair], *, is_last: bool) -> list[Pair]:
    """Return the next round's pairs, or none if every way to pair them would repeat a meeting.

    `playing` has each seed with its points, the best first. An audit repeats these steps, so they have
    exactly one answer, and must never change.
    """
    points = dict(playing)
    pairs = _Pairing(points, met).pairs()
    if is_last or not pairs or _Pairing(points, met.union(pairs)).is_possible():
        return pairs
    # In a small field, these pairs can leave no way to pair the next round. Splitting one of them may help.
    for split in (pair for pair in reversed(pairs) if _BYE not in pair):
        other = _Pairing(points, met | {split}).pairs()
        if other and _Pairing(points, met.union(other)).is_possible():
            return other
    return pairs


def _pair(a: int, b: int) -> Pair:
    return min(a, b), max(a, b)


class _Pairing:
    def __init__(self, points: Mapping[int, float], met: Collection[Pair]) -> None:
        self._points, self._met = points, met
        self._most_met = max(Counter(seed for pair in met for seed in pair).values(), default=0)

    def is_possible(self) -> bool:
        bots = list(self._points)
        return len(bots) > 1 and self._can_all_meet(bots + [_BYE] * (len(bots) % 2))

    def pairs(self) -> list[Pair]:
        if not self.is_possible():
            return []
        left, pairs = list(self._points), []
        if len(left) % 2:
            lowest = next(self._allowed(_BYE, left[::-1], left))
            pairs.append(_pair(_BYE, lowest))
            left.remove(lowest)
        while left:
            best = left.pop(0)
            opponent = self._opponent(best, left)
            pairs.append(_pair(best, opponent))
            left.remove(opponent)
        return pairs

    def _opponent(self, bot: int, left: list[int]) -> int:
        """Return the opponent with the nearest points that lets the most others with those points meet."""
        level = [each for each in left if self._points[each] == self._points[bot]]
        # The upper half of a group meets its lower half, so that the best bots meet late.
        middle = max(0, len(level) - 1) // 2
        allowed = self._allowed(bot, level[middle:] + level[:middle][::-1] + left[len(level) :], left)
        first = next(allowed)
        group = [each for each in left if self._points[each] == self._points[first]]

        def pairs_left(opponent: int) -> int:
            return self._most_pairs([each for each in group if each != opponent])

        if pairs_left(first) == (len(group) - 1) // 2:
            return first
        return max([first, *takewhile(group.__contains__, allowed)], key=pairs_left)

    def _allowed(self, bot: int, candidates: Sequence[int], left: Sequence[int]) -> Iterator[int]:
        """Yield the candidates that the bot has not met, and without whom the rest can all be paired."""
        for candidate in candidates:
            is_new = _pair(bot, candidate) not in self._met
            if is_new and self._can_all_meet([each for each in left if each != candidate]):
                yield candidate

    def _can_all_meet(self, bots: Sequence[int]) -> bool:
        return 2 * self._most_pairs(bots) == len(bots)

    def _most_pairs(self, bots: Sequence[int]) -> int:
        """Return the largest number of new pairs that these bots can form at once."""
        # If each may meet at least half of the others, one path goes through them all (Dirac's theorem).
        if len(bots) > 2 * self._most_met or len(bots) < 2:
            return len(bots) // 2
        import networkx

        graph = networkx.Graph([pair for pair in combinations(sorted(bots), 2) if pair not in self._met])
        return len(networkx.max_weight_matching(graph, maxcardinality=True))


class Round(NamedTuple):
    results: dict[Pair, TieResult]
    bye: int | None

    @property
    def pairs(self) -> list[Pair]:
        return [*self.results, *([_pair(_BYE, self.bye)] if self.bye else [])]


class Row(NamedTuple):
    seed: int
    bot: str
    points: float
    byes: int
    tiebreak: float
    """The sum of its opponents' points."""
    is_out: bool
    """Whether it is disqualified, and so plays no further round."""


def _points_of(seed: int, result: TieResult) -> float:
    return 1.0 if result.winner == seed else 0.5 if result.decided_by == "level" else 0.0


def _rows(names: Sequence[str], rounds: Sequence[Round]) -> list[Row]:
    """Return a row for each seed, the best first, from the byes and the ties that are decided."""
    seeds = range(1, len(names) + 1)
    byes = Counter(each.bye for each in rounds)
    points = {seed: float(byes[seed]) for seed in seeds}
    opponents: dict[int, list[int]] = {seed: [] for seed in seeds}
    out = set()
    for pair, result in (tie for each in rounds for tie in each.results.items() if tie[1].decided_by):
        for seed, other in (pair, pair[::-1]):
            points[seed] += _points_of(seed, result)
            opponents[seed].append(other)
            if result.decided_by == "disqualification" and result.winner != seed:
                out.add(seed)
    rows = [
        Row(
            seed,
            names[seed - 1],
            points[seed],
            byes[seed],
            sum(map(points.__getitem__, opponents[seed])),
            seed in out,
        )
        for seed in seeds
    ]
    return sorted(rows, key=lambda row: (_merit(row), row.seed))


def _merit(row: Row) -> tuple[bool, float, float]:
    return row.is_out, -row.points, -row.tiebreak


class Meeting(NamedTuple):
    """What one bot did in one round."""

    opponent: str
    """It is "" for a bye."""
    outcome: str
    """One of "won", "level", "lost", "bye" or "playing" (not yet decided)."""
    score: str = ""


@dataclass(frozen=True)
class SwissStandings:
    names: Sequence[str]
    """By seed, from the first."""
    rounds: Sequence[Round]
    planned: int
    is_finished: bool

    @cached_property
    def rows(self) -> list[Row]:
        return _rows(self.names, self.rounds)

    @cached_property
    def places(self) -> list[int]:
        """For each row, its place. Bots that are level on points and on the tiebreak share one."""
        merits = [_merit(row) for row in self.rows]
        return [bisect_left(merits, each) + 1 for each in merits]

    @property
    def ranks(self) -> dict[str, int]:
        return {row.bot: place for row, place in zip(self.rows, self.places, strict=True)}

    @property
    def ties(self) -> dict[Pair, TieResult]:
        return {pair: result for each in self.rounds for pair, result in each.results.items()}

    @property
    def _leaders(self) -> list[str]:
        return [row.bot for row in self.rows[: self.places.count(1)] if not row.is_out]

    @property
    def champion(self) -> str | None:
        return self._leaders[0] if self.is_finished and len(self._leaders) == 1 else None

    @property
    def outcome(self) -> str:
        if not self.is_finished and not self.rounds:
            return "it has not begun"
        if not self.is_finished:
            return f"round {len(self.rounds)} of {self.planned} is being played"
        after = f"after {counted(len(self.rounds), 'round')}"
        if len(self.rounds) < self.planned:
            after += f" of {self.planned}, since no further round can be paired"
        if self.champion:
            return f"champion: {self.champion}, {after}"
        return (
            f"level at the top: {some_of(self._leaders, 4)}, {after}"
            if self._leaders
            else "no champion: nobody is left"
        )

    def meetings(self, seed: int) -> list[Meeting | None]:
        """Return what a bot did in each round, with None for a round in which it did not play."""
        found: list[Meeting | None] = []
        for each in self.rounds:
            pair = next((pair for pair in each.results if seed in pair), None)
            if pair is None:
                found.append(Meeting("", "bye") if each.bye == seed else None)
                continue
            result, own = each.results[pair], pair.index(seed)
            outcome = (
                {1.0: "won", 0.5: "level", 0.0: "lost"}[_points_of(seed, result)]
                if result.decided_by
                else "playing"
            )
            score = f"{points_text(result.points[own])}–{points_text(result.points[1 - own])}"
            if result.decided_by == "disqualification":
                score = "by disqualification"
            found.append(Meeting(self.names[pair[1 - own] - 1], outcome, score))
        return found

    def as_json(self) -> dict[str, object]:
        keys = ("bot", "points", "byes", "tiebreak")
        return {"standings": [{key: getattr(row, key) for key in keys} for row in self.rows]}

    def as_text(self, *, markdown: bool) -> str:
        headers = ["place", "bot", "points", "tiebreak", "byes"]
        cells = [
            [
                "disqualified" if row.is_out else place,
                row.bot,
                points_text(row.points),
                points_text(row.tiebreak),
                row.byes,
            ]
            for row, place in zip(self.rows, self.places, strict=True)
        ]
        outcome = f"\n{as_markdown(self.outcome)}" if markdown else self.outcome
        return f"{table(cells, headers, right=headers[2:], markdown=markdown)}\n{outcome}"
