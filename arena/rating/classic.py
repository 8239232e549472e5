"""The trueskill package's own rating, match by match, for those who expect it."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from math import sqrt

import numpy as np
import trueskill

from arena.rating.models import BETA, PRIOR_MU, PRIOR_SIGMA
from arena.rating.ratings import Ratings

# A draw probability of 0 would give wrong results on a tie.
_DRAW_PROBABILITY = 0.001
# A bot's skill does not drift, so tau is 0.
_RATER = trueskill.TrueSkill(PRIOR_MU, PRIOR_SIGMA, BETA, tau=0, draw_probability=_DRAW_PROBABILITY)
_DRAW_MARGIN = trueskill.calc_draw_margin(_DRAW_PROBABILITY, 2, _RATER)

_Skill = tuple[float, float]
"""A mean and its variance."""


def classic(count: int, matches: Iterable[tuple[Sequence[int], Sequence[int]]]) -> Ratings:
    """Rate matches given as entrants and places, both by seat. The result depends on their order."""
    priors = [_RATER.create_rating() for _ in range(count)]
    skills = [(prior.mu, prior.sigma**2) for prior in priors]
    won = [[0.0] * count for _ in range(count)]
    for entrants, places in matches:
        for (a, place), (b, other) in permutations(zip(entrants, places, strict=True), 2):
            won[a][b] += (place < other) + (place == other) / 2
        rate = _rate_two if len(entrants) == 2 else _rate_any
        try:
            rated = rate([skills[entrant] for entrant in entrants], places)
        except (ArithmeticError, ValueError):
            # Across a huge gap the package underflows, or takes the root of a negative number. The ratings
            # stay as they are.
            continue
        for entrant, skill in zip(entrants, rated, strict=True):
            skills[entrant] = skill
    mu, variances = np.array(skills).reshape(count, 2).T
    return Ratings.from_results(mu, np.diag(variances), np.array(won).reshape(count, count))


def _rate_any(skills: Sequence[_Skill], places: Sequence[int]) -> list[_Skill]:
    teams = [(trueskill.Rating(mu, sqrt(variance)),) for mu, variance in skills]
    return [(rating.mu, rating.sigma**2) for (rating,) in _RATER.rate(teams, ranks=list(places))]


def _rate_two(skills: Sequence[_Skill], places: Sequence[int]) -> list[_Skill]:
    """Return what `_rate_any` does. Two seats need no factor graph, and building one is most of the time."""
    (mu, variance), (other_mu, other_variance) = skills
    sign = 1 if places[0] <= places[1] else -1
    spread = sqrt(variance + other_variance + 2 * BETA**2)
    lead, margin = sign * (mu - other_mu) / spread, _DRAW_MARGIN / spread
    if places[0] == places[1]:
        v, w = _RATER.v_draw(lead, margin), _RATER.w_draw(lead, margin)
    else:
        v, w = _RATER.v_win(lead, margin), _RATER.w_win(lead, margin)
    shift, narrowing = sign * v / spread, w / spread**2
    return [
        (mu + variance * shift, variance - variance**2 * narrowing),
        (other_mu - other_variance * shift, other_variance - other_variance**2 * narrowing),
    ]
