"""Who meets whom in a round of a Swiss tournament."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, takewhile

Pair = tuple[int, int]
"""Two seeds, the better first."""

BYE = 0
"""In an odd field, the bot that is paired with this seed has the bye."""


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
    for split in (pair for pair in reversed(pairs) if BYE not in pair):
        other = _Pairing(points, met | {split}).pairs()
        if other and _Pairing(points, met.union(other)).is_possible():
            return other
    return pairs


def pair_with_repeats(playing: Sequence[int], meetings: Counter[Pair]) -> list[Pair]:
    """Return pairs for a round that `pair_round` cannot pair. A second bye is preferred to a repeat.

    `playing` has the seeds, the best first. As few pairs as possible have met before.
    """
    most_pairs = _Pairing({}, meetings.keys()).most_pairs
    left = list(playing)
    pairs = []

    def repeats_without(seed: int) -> int:
        others = [other for other in left if other != seed]
        return len(others) // 2 - most_pairs(others)

    if len(left) % 2:
        resting = min(reversed(left), key=lambda seed: (repeats_without(seed), meetings[BYE, seed]))
        pairs.append((BYE, resting))
        left.remove(resting)
    while left:
        best = left.pop(0)
        met = {seed: meetings[pair_of(best, seed)] for seed in left}
        opponent = min(left, key=lambda seed: (bool(met[seed]) + repeats_without(seed), met[seed]))
        pairs.append(pair_of(best, opponent))
        left.remove(opponent)
    return pairs


def pair_of(a: int, b: int) -> Pair:
    return min(a, b), max(a, b)


class _Pairing:
    def __init__(self, points: Mapping[int, float], met: Collection[Pair]) -> None:
        self._points, self._met = points, met
        self._most_met = max(Counter(seed for pair in met for seed in pair).values(), default=0)

    def is_possible(self) -> bool:
        bots = list(self._points)
        return len(bots) > 1 and self._can_all_meet(bots + [BYE] * (len(bots) % 2))

    def pairs(self) -> list[Pair]:
        if not self.is_possible():
            return []
        left = list(self._points)
        pairs = []
        if len(left) % 2:
            lowest = next(self._allowed(BYE, left[::-1], left))
            pairs.append(pair_of(BYE, lowest))
            left.remove(lowest)
        while left:
            best = left.pop(0)
            opponent = self._opponent(best, left)
            pairs.append(pair_of(best, opponent))
            left.remove(opponent)
        return pairs

    def _opponent(self, bot: int, left: list[int]) -> int:
        """Return the opponent with the nearest points that lets the most others with those points meet."""
        level = [seed for seed in left if self._points[seed] == self._points[bot]]
        # The upper half of a group meets its lower half, so that the best bots meet late.
        middle = max(0, len(level) - 1) // 2
        candidates = level[middle:] + level[:middle][::-1] + left[len(level) :]
        allowed = self._allowed(bot, candidates, left)
        first = next(allowed)
        group = [seed for seed in left if self._points[seed] == self._points[first]]

        def pairs_left(opponent: int) -> int:
            return self.most_pairs([seed for seed in group if seed != opponent])

        if pairs_left(first) == (len(group) - 1) // 2:
            return first
        equally_near = takewhile(lambda seed: seed in group, allowed)
        return max([first, *equally_near], key=pairs_left)

    def _allowed(self, bot: int, candidates: Sequence[int], left: Sequence[int]) -> Iterator[int]:
        """Yield the candidates that the bot has not met, and without whom the rest can all be paired."""
        for candidate in candidates:
            is_new = pair_of(bot, candidate) not in self._met
            if is_new and self._can_all_meet([seed for seed in left if seed != candidate]):
                yield candidate

    def _can_all_meet(self, bots: Sequence[int]) -> bool:
        return 2 * self.most_pairs(bots) == len(bots)

    def most_pairs(self, bots: Sequence[int]) -> int:
        """Return the largest number of new pairs that these bots can form at once."""
        # If each may meet at least half of the others, one path goes through them all (Dirac's theorem).
        if len(bots) > 2 * self._most_met or len(bots) < 2:
            return len(bots) // 2
        import networkx

        graph = networkx.Graph([pair for pair in combinations(sorted(bots), 2) if pair not in self._met])
        return len(networkx.max_weight_matching(graph, maxcardinality=True))
