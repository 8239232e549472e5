"""The trueskill package's own rating, match by match, for those who expect it."""

from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np
import trueskill

from arena.rating.models import BETA, PRIOR_MU, PRIOR_SIGMA
from arena.rating.ratings import Ratings


def classic(count: int, matches: Iterable[tuple[Sequence[int], Sequence[int]]]) -> Ratings:
    """Rate matches given as entrants and places, both by seat. The result depends on their order."""
    # A bot's skill does not drift, so tau is 0. A draw probability of 0 would give wrong results on a tie.
    rater = trueskill.TrueSkill(PRIOR_MU, PRIOR_SIGMA, BETA, tau=0, draw_probability=0.001)
    ratings = [rater.create_rating() for _ in range(count)]
    won = np.zeros((count, count))
    for entrants, places in matches:
        for (a, place), (b, other) in permutations(zip(entrants, places, strict=True), 2):
            won[a, b] += (place < other) + (place == other) / 2
        try:
            rated = rater.rate([(ratings[entrant],) for entrant in entrants], ranks=list(places))
        except (ArithmeticError, ValueError):
            # Across a huge gap the package underflows, or takes the root of a negative number. The ratings
            # stay as they are.
            continue
        for entrant, (rating,) in zip(entrants, rated, strict=True):
            ratings[entrant] = rating
    mu = np.array([rating.mu for rating in ratings], dtype=float)
    variances = np.array([rating.sigma**2 for rating in ratings], dtype=float)
    return Ratings.from_results(mu, np.diag(variances), won)
