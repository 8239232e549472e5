"""How alike each two bots are, by their fingerprints and by their answers.

What is common counts for little.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]
"""A figure from 0 to 1 for each two bots. It is NaN where there is too little to compare."""

FEWEST_FINGERPRINTS = 30
_FEWEST_RARE_MOVES = 10
_RARE = 0.25


def _shared(sets: Sequence[Collection[Hashable]], weights: Mapping[Hashable, float]) -> Table:
    """Return the summed weight of what each two sets share. Items without a weight are left out."""
    holders = defaultdict(list)
    for row, own in enumerate(sets):
        for item in own:
            holders[item].append(row)
    # Most items have the same holders as many others.
    by_holders: dict[tuple[int, ...], float] = defaultdict(float)
    for item, weight in weights.items():
        by_holders[tuple(holders[item])] += weight
    table = np.zeros((len(sets), len(sets)))
    for rows, weight in by_holders.items():
        table[np.ix_(rows, rows)] += weight
    return table


def by_source(prints: Sequence[Collection[int]]) -> Table:
    """Return the share of the smaller bot's fingerprints that the other has too, so padding hides nothing.

    What over a fifth of the class has is left out: it is an idiom, or the teacher's own starting point.
    """
    counts = Counter(each for own in prints for each in own)
    shared = _shared(
        prints, {each: 1.0 for each, count in counts.items() if count <= max(3, len(prints) / 5)}
    )
    smaller = np.minimum.outer(shared.diagonal(), shared.diagonal())
    return shared / np.where(smaller >= FEWEST_FINGERPRINTS, smaller, np.nan)


def by_play(answers: Sequence[Mapping[str, str]]) -> Table:
    """Return how far each two bots agree, where a move weighs more the fewer bots make it."""
    moves = [own.items() for own in answers]
    asked, made = (
        Counter(each for own in answers for each in own),
        Counter(each for own in moves for each in own),
    )
    weights: dict[Hashable, float] = {each: np.log(asked[each[0]] / count) for each, count in made.items()}
    agreed = _shared(moves, weights)
    # Each bot's weight in the positions that the other answered too. Slow bots answer only the first ones.
    own = np.array(
        [[weights.get((position, each.get(position)), 0) for position in asked] for each in answers]
    )
    answered = np.array([[position in each for position in asked] for each in answers], dtype=float)
    possible = own @ answered.T
    most = np.maximum(possible, possible.T)
    rare = _shared(moves, {each: 1.0 for each, count in made.items() if count - 2 <= _RARE * asked[each[0]]})
    return np.asarray(agreed / np.where((rare >= _FEWEST_RARE_MOVES) & (most > 0), most, np.nan))
