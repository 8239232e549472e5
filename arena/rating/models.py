"""How a gap between two ratings turns into a chance of finishing ahead."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rating import normal

Floats = NDArray[np.float64]

PRIOR_MU = 25.0
PRIOR_SIGMA = PRIOR_MU / 3
BETA = PRIOR_SIGMA / 2
SCALE = math.sqrt(2) * BETA


class Model(NamedTuple):
    """A bot that is `gap` ahead of another finishes ahead of it with probability F(gap / scale)."""

    prior_mu: float
    prior_sigma: float
    scale: float
    log_cdf: Callable[[Floats], Floats]
    v_and_w: Callable[[Floats], tuple[Floats, Floats]]
    """The slope of log F and its curvature, negated. Both are finite at any gap."""
    inverse_cdf: Callable[[float], float]

    def gaps(self, mu: Floats) -> Floats:
        """Return the gap between every two entrants, in units of the scale."""
        return np.subtract.outer(mu, mu) / self.scale

    def chances(self, mu: Floats) -> Floats:
        """Return, for every a and b, the probability that a finishes ahead of b."""
        return np.exp(self.log_cdf(self.gaps(mu)))


def v_and_w(z: Floats) -> tuple[Floats, Floats]:
    """Return TrueSkill's `v_win` and `w_win`."""
    v = np.exp(-z * z / 2 - normal.log_cdf(z)) / math.sqrt(math.tau)
    return v, v * (v + z)


def _log_logistic(z: Floats) -> Floats:
    return -np.logaddexp(0, -z)


def _logistic_v_and_w(z: Floats) -> tuple[Floats, Floats]:
    v = np.exp(_log_logistic(-z))
    return v, v * np.exp(_log_logistic(z))


TRUESKILL = Model(PRIOR_MU, PRIOR_SIGMA, SCALE, normal.log_cdf, v_and_w, NormalDist().inv_cdf)
ELO = Model(
    1500.0, 400.0, 400 / math.log(10), _log_logistic, _logistic_v_and_w, lambda p: math.log(p / (1 - p))
)
"""Bradley–Terry, in which 400 points are odds of ten to one."""

MODELS = {"batch": TRUESKILL, "elo": ELO}
"""The models, by the name of the rating method that fits each."""
