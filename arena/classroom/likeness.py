"""How alike each two bots are, by their fingerprints and by their answers.

What is common counts for little.
"""

import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.bots.project import SUFFIXES, Project, suffix_of

Table = NDArray[np.float64]
"""A figure from 0 to 1 for each two bots. It is NaN where there is too little to compare."""

FEWEST_FINGERPRINTS = 30
_FEWEST_RARE_MOVES = 10
_RARE = 0.25
_RUN = 10
"""How many tokens in a row make one fingerprint."""
_MOST_CHARACTERS = 200_000
_KEYWORDS = {*keyword.kwlist, "case", "const", "do", "fn", "func", "function", "let", "new", "switch", "var"}
# A real lexer can take hours over a stranger's file. These patterns read each character once.
_STRING = r"""(?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?"""
_TOKEN = rf"|(?P<name>[^\W\d]\w*+)|{_STRING}|(?P<other>\d[\w.]*+|[^\s;])"
_IN_SCRIPTS = re.compile(r"#.*|(?P<long>\"{3}|'{3})(?s:.*?)(?:(?P=long)|\Z)" + _TOKEN)
_IN_OTHERS = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)" + _TOKEN)


def fingerprints(files: Mapping[str, Path]) -> frozenset[int]:
    """Return the fingerprints of a bot's own code, which renaming, reordering and comments do not change.

    They can be compared only within one process.
    """
    project = Project(files)
    left = _MOST_CHARACTERS
    found: set[int] = set()
    for path in sorted(project.code(*SUFFIXES), key=lambda path: files[path].stat().st_size):
        text = project.text(path)[:left]
        pattern = _IN_SCRIPTS if suffix_of(path) in (".py", ".rb", ".pl", ".sh") else _IN_OTHERS
        tokens = list(filter(None, map(_token, pattern.finditer(text))))
        found |= {hash(tuple(tokens[start : start + _RUN])) for start in range(len(tokens) - _RUN + 1)}
        left -= len(text)
        if not left:
            break
    return frozenset(found)


def _token(found: re.Match[str]) -> str | None:
    name = found["name"]
    if name:
        return name if name in _KEYWORDS else "name"
    return found["text"] or found["other"]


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
    counts = Counter(fingerprint for own in prints for fingerprint in own)
    most_holders = max(3, len(prints) / 5)
    uncommon = [fingerprint for fingerprint, count in counts.items() if count <= most_holders]
    shared = _shared(prints, dict.fromkeys(uncommon, 1.0))
    smaller = np.minimum.outer(shared.diagonal(), shared.diagonal())
    return shared / np.where(smaller >= FEWEST_FINGERPRINTS, smaller, np.nan)


def by_play(answers: Sequence[Mapping[str, str]]) -> Table:
    """Return how far each two bots agree, where a move weighs more the fewer bots make it."""
    moves = [own.items() for own in answers]
    asked = Counter(position for own in answers for position in own)
    made = Counter(answer for own in moves for answer in own)
    weights: dict[Hashable, float] = {}
    rare_moves: dict[Hashable, float] = {}
    for (position, move), count in made.items():
        weights[position, move] = np.log(asked[position] / count)
        # The two bots that are compared do not make a move common.
        if count - 2 <= _RARE * asked[position]:
            rare_moves[position, move] = 1.0
    agreed = _shared(moves, weights)

    # Each bot's weight in the positions that the other answered too. Slow bots answer only the first ones.
    own_weights = []
    answered = []
    for own in answers:
        own_weights.append([weights.get((position, own.get(position)), 0) for position in asked])
        answered.append([position in own for position in asked])
    possible = np.array(own_weights) @ np.array(answered, dtype=float).T
    most = np.maximum(possible, possible.T)
    can_compare = (_shared(moves, rare_moves) >= _FEWEST_RARE_MOVES) & (most > 0)
    return np.asarray(agreed / np.where(can_compare, most, np.nan))
