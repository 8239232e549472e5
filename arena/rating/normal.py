"""The normal distribution. scipy has it too, but importing scipy takes longer than rating most boards."""

import math

import numpy as np
from numpy.typing import NDArray

_erfc = np.vectorize(math.erfc, otypes=[np.float64])
_FAR = -30.0


def cdf(z: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(_erfc(-z / math.sqrt(2)) / 2, dtype=np.float64)


def log_cdf(z: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the log of the cdf, finite for any z. Where the cdf underflows, an asymptotic series is used."""
    far = np.minimum(z, _FAR)
    tail = -(far**2) / 2 - np.log(-far * math.sqrt(math.tau)) + np.log1p(-(far**-2) + 3 * far**-4)
    return np.where(z < _FAR, tail, np.log(cdf(np.maximum(z, _FAR))))


def chi_square_tail(freedom: int, statistic: float) -> float:
    """Return the chance that the sum of this many squared normal values is above `statistic`."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return sum(terms) + (math.erfc(math.sqrt(half)) if freedom % 2 else 0.0)
