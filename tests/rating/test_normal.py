import numpy as np
import pytest
from scipy.special import chdtrc, log_ndtr, ndtr

from arena.rating.normal import cdf, chi_square_tail, log_cdf


def test_the_normal_distribution_is_scipy_s():
    z = np.linspace(-200, 50, 2501)
    assert cdf(z) == pytest.approx(ndtr(z), rel=1e-10, abs=1e-300)
    assert log_cdf(z) == pytest.approx(log_ndtr(z), rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 55, 19_701])
def test_the_chi_square_tail_is_scipy_s(freedom):
    for statistic in (0, 0.01, freedom, freedom + 1.7 * (2 * freedom) ** 0.5, 50 * freedom):
        assert chi_square_tail(freedom, statistic) == pytest.approx(chdtrc(freedom, statistic), abs=1e-9)
