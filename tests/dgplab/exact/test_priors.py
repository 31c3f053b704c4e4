import numpy as np
import pytest

from dgplab import DeepPrior, Kernel
from dgplab.exact.kernels import FAMILIES

X = np.array([0.0, 0.4, 1.5])


@pytest.mark.parametrize("family", FAMILIES)
def test_both_kinds_of_draw_have_the_kernels_covariance(family):
    prior = DeepPrior(layers=1, width=40, kernel=family, lengthscale=0.8, variance=2.0)
    exact = prior.sample(X, 300, random_state=0)[0]
    cosines = np.array([prior.draw(1, seed)(X)[0] for seed in range(300)])
    for draws in (exact, cosines):
        covariance = np.einsum("rnw,rmw->nm", draws, draws) / (300 * 40)
        np.testing.assert_allclose(covariance, Kernel(0.8, 2.0, family)(X), atol=0.1)


def test_the_log_slope_has_its_derived_mean_and_variance():
    draws = DeepPrior(layers=3, lengthscale=0.5).sample([0, 1e-3], 4000, random_state=0)
    log_slope = np.log(np.abs(np.diff(draws[-1, :, :, 0])) / 1e-3 + 1e-9)
    assert log_slope.mean() == pytest.approx(
        3 * (np.log(2) - (np.euler_gamma + np.log(2)) / 2), abs=0.1
    )
    assert log_slope.var() == pytest.approx(3 * np.pi**2 / 8, rel=0.15)


def test_a_seed_names_one_function():
    shallow, deep = (DeepPrior(layers=layers, connected=True).draw(1, 7) for layers in (2, 5))
    np.testing.assert_allclose(deep(X)[:2, 1:], shallow(X[1:]))


def test_quiet_identity_layers_pass_their_input_on():
    prior = DeepPrior(mean="identity", variance=1e-12, width=2)
    np.testing.assert_allclose(prior.sample(X)[-1, 0], np.c_[X, 0 * X], atol=1e-4)


def test_bad_settings_and_sizes_are_named():
    with pytest.raises(ValueError, match="mean must be one of"):
        DeepPrior(mean="linear")
    with pytest.raises(ValueError, match="at most 3,000 rows"):
        DeepPrior().sample(np.arange(10_000))
