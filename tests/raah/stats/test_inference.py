import numpy as np
import pytest

from raah.stats.inference import critical_t, jackknife_error


@pytest.mark.parametrize(("chance", "freedom", "tabled"), [(0.025, 20, 2.086), (0.005, 60, 2.660), (0.0005, 60, 3.460)])
def test_critical_t_agrees_with_the_tables(chance, freedom, tabled):
    assert critical_t(chance, freedom) == pytest.approx(tabled, abs=0.002)


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(1).normal(size=64)
    assert jackknife_error((values.sum() - values) / 63) == pytest.approx(values.std(ddof=1) / 8)
