"""The network and its optimiser, against finite differences, SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.linear_model import Ridge

from dgplab.neural.least_squares import descend, ridge
from dgplab.neural.network import Network
from dgplab.neural.regression import log_evidences, regress

quick = settings(max_examples=20, deadline=None, derandomize=True)
sizes = st.integers(1, 6)


@quick
@given(sizes, st.lists(sizes, max_size=3), st.integers(0, 99))
def test_backpropagation_matches_finite_differences(inputs, hidden, seed):
    rng, blank = np.random.default_rng(seed), Network.zeros(inputs, tuple(hidden))
    network, X = blank.with_weights(rng.normal(0, blank.prior_std())), rng.normal(size=(3, inputs))
    values, by_weights, by_inputs = network.linearise(X)
    np.testing.assert_allclose(values, network(X))
    numeric = optimize.approx_fprime(network.weights, lambda w: blank.with_weights(w)(X))
    np.testing.assert_allclose(by_weights, numeric, atol=1e-5)
    numeric = optimize.approx_fprime(np.zeros(inputs), lambda shift: network(X + shift))
    np.testing.assert_allclose(by_inputs, numeric, atol=1e-5)


@quick
@given(sizes, sizes)
def test_ridge_and_the_evidence_hold_for_tall_and_wide_tables(rows, columns):
    rng = np.random.default_rng(rows)
    A, y = rng.normal(size=(rows, columns)), rng.normal(size=rows)
    expected = Ridge(alpha=0.3, fit_intercept=False).fit(A, y).coef_
    np.testing.assert_allclose(ridge(A, y, np.full(columns, 0.3)), expected)
    density = stats.multivariate_normal(cov=A @ A.T + 0.3 * np.eye(rows)).logpdf(y)
    np.testing.assert_allclose(log_evidences(A, y, np.array([0.3])), density)


def test_descent_never_climbs_and_ends_where_scipy_does():
    decay, start = np.array([0.01, 0.1]), np.array([-1.2, 1.0])

    def rosenbrock(theta):
        a, b = theta
        return np.array([10 * (b - a**2), 1 - a]), np.array([[-20 * a, 10], [-1, 0]])

    def with_penalty(theta):
        return np.r_[rosenbrock(theta)[0], np.sqrt(decay) * theta]

    path = list(descend(rosenbrock, start, decay, steps=200))
    assert (np.diff([np.sum(with_penalty(theta) ** 2) for theta in path]) <= 0).all()
    assert len(path) < 200
    np.testing.assert_allclose(path[-1], optimize.least_squares(with_penalty, start).x, atol=1e-3)


@pytest.mark.parametrize("std", [0.03, 0.3])
def test_the_noise_is_found(std):
    rng, blank = np.random.default_rng(0), Network.zeros(1, (8,))
    X = rng.normal(size=(200, 1))
    fit = regress(blank, X, np.sin(2 * X[:, 0]) + rng.normal(0, std, 200), blank.prior_std(3), rng)
    assert np.sqrt(fit.noise) == pytest.approx(std, rel=0.25)
