import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import approx_fprime

import dgplab
from dgplab.exact.collapsed import CollapsedBound
from dgplab.exact.kernels import FAMILIES, Kernel
from dgplab.exact.regression import Posterior

seeds, families = st.integers(0, 10_000), st.sampled_from(FAMILIES)


def problem(seed, family, outputs=1):
    rng = np.random.default_rng(seed)
    kernel = Kernel(rng.uniform(0.5, 2, 2), rng.uniform(0.5, 2), family)
    return kernel, rng.normal(size=(4, 2)), rng.normal(size=(9, 2)), rng.normal(size=(9, outputs))


@given(seeds, families)
def test_the_evidence_is_a_gaussian_density(seed, family):
    kernel, _, X, Y = problem(seed, family)
    density = stats.multivariate_normal(cov=kernel(X) + 0.1 * np.eye(9)).logpdf(Y[:, 0])
    assert Posterior(kernel, X, Y, 0.1).log_evidence() == pytest.approx(density)


@given(seeds, families)
def test_the_bound_rises_with_inducing_points_to_the_evidence(seed, family):
    kernel, _, X, Y = problem(seed, family)
    bounds = [CollapsedBound(kernel, X[:M], X, Y, 0.1).value() for M in (2, 5, 9)]
    evidence = Posterior(kernel, X, Y, 0.1).log_evidence()
    assert bounds[0] <= bounds[1] <= bounds[2] <= evidence
    assert bounds[2] == pytest.approx(evidence, abs=0.01)


@given(seeds, families)
def test_the_uncollapsed_bound_at_the_best_q_is_the_collapsed_one(seed, family):
    kernel, Z, X, Y = problem(seed, family, outputs=2)
    bound = CollapsedBound(kernel, Z, X, Y, 0.1)
    E, V = bound.layer().moments(X)
    fit = np.sum(stats.norm.logpdf(Y, E, np.sqrt(0.1)) - V / 0.2)
    assert fit - bound.layer().kl() == pytest.approx(bound.value())


@given(seeds, families)
def test_gradients_equal_finite_differences(seed, family):
    kernel, Z, X, Y = problem(seed, family, outputs=2)
    theta = np.r_[np.log([kernel.variance, 0.3, *kernel.lengthscale]), Z.ravel()]

    def both(theta):
        variance, noise, *lengthscale = np.exp(theta[:4])
        kernel = Kernel(np.array(lengthscale), variance, family)
        inducing = theta[4:].reshape(Z.shape)
        return Posterior(kernel, X, Y, noise), CollapsedBound(kernel, inducing, X, Y, noise)

    exact, sparse = both(theta)
    for (found, noise), value, size in [
        (exact.evidence_gradients(), lambda t: both(t)[0].log_evidence(), 4),
        (sparse.gradients(), lambda t: both(t)[1].value(), len(theta)),
    ]:
        ours = np.r_[found.log_variance, noise, found.log_lengthscale, found.first_input.ravel()]
        np.testing.assert_allclose(ours[:size], approx_fprime(theta, value)[:size], 1e-3, 1e-3)


def test_joint_draws_of_a_layer_have_its_covariance():
    kernel, _, X, Y = problem(0, "matern52")
    layer, rng = CollapsedBound(kernel, X, X, Y, 0.1).layer(), np.random.default_rng(0)
    new = X[:3] + 0.4
    draws = np.array([layer.draw(new, rng)[:, 0] for _ in range(3000)])
    exact = Posterior(kernel, X, Y[:, 0], 0.1)
    np.testing.assert_allclose(draws.mean(axis=0), exact.moments(new)[0], atol=0.05)
    np.testing.assert_allclose(np.cov(draws.T), exact.covariance(new), atol=0.04)


@pytest.mark.parametrize("model", [dgplab.GP, dgplab.SparseGP])
def test_given_settings_are_held_and_ard_finds_the_input_that_matters(model):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (60, 2))
    y = 5 * np.sin(X[:, 0]) + rng.normal(0, 0.3, 60)
    held = model(lengthscale=[2, 3], variance=4, noise=0.5).fit(X, y)
    found = [*held.lengthscale_, held.variance_, held.noise_variance_]
    np.testing.assert_allclose(found, [2, 3, 4, 0.5])
    learned = model(random_state=0).fit(X, y)
    assert learned.lengthscale_[1] > 10 * learned.lengthscale_[0]
    assert np.sqrt(learned.noise_variance_) == pytest.approx(0.3, rel=0.3)
    assert model(ard=False).fit(X, y).kernel_.lengthscale.size == 1
