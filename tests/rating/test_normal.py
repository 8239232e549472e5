import numpy as np
import pytest
from scipy.special import log_ndtr, ndtr

from arena.rating.normal import cdf, log_cdf


def test_the_normal_distribution_is_scipy_s():
    z = np.linspace(-200, 50, 2501)
    assert cdf(z) == pytest.approx(ndtr(z), rel=1e-10, abs=1e-300)
    assert log_cdf(z) == pytest.approx(log_ndtr(z), rel=1e-9, abs=1e-15)
