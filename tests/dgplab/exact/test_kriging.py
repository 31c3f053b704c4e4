import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal

import dgplab
from dgplab.exact.kernels import Kernel
from dgplab.exact.kriging import TRENDS, KrigingPosterior, trend_basis


def table(seed, rows=12):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    return X, np.sin(2 * X[:, 0]) + 3 * X[:, 1] + 0.1 * rng.normal(size=rows)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from(TRENDS))
def test_kriging_is_the_limit_of_a_gp_with_a_wide_prior_on_the_trend(seed, trend):
    (X, y), X_new, kernel, c = table(seed), table(seed + 1, 4)[0], Kernel(0.7, 1.3), 1e7

    def wide(A, B):
        return kernel(A, B) + c * trend_basis(trend, A) @ trend_basis(trend, B).T

    C = wide(X, X) + 0.1 * np.eye(len(X))
    gain = np.linalg.solve(C, wide(X, X_new)).T
    covariance = wide(X_new, X_new) - gain @ wide(X, X_new)
    evidence = multivariate_normal.logpdf(np.linalg.solve(np.linalg.cholesky(C), y), np.zeros(12))
    evidence -= 0.5 * np.linalg.slogdet(C)[1]

    posterior = KrigingPosterior(kernel, X, y, 0.1, trend)
    mean, variance = posterior.moments(X_new)
    assert mean == pytest.approx(gain @ y, abs=1e-4)
    assert variance == pytest.approx(covariance.diagonal(), rel=1e-4)
    assert posterior.covariance(X_new) == pytest.approx(covariance, rel=1e-4, abs=1e-4)
    prior_volume = 0.5 * posterior.terms * np.log(2 * np.pi * c)
    assert posterior.log_evidence() == pytest.approx(evidence + prior_volume, abs=1e-3)


@pytest.mark.parametrize("trend", TRENDS)
def test_evidence_gradients_match_differences(trend):
    X, y = table(0)

    def posterior(theta):
        variance, noise, *lengthscale = np.exp(theta)
        return KrigingPosterior(
            Kernel(np.array(lengthscale), variance), X, np.c_[y, y**2], noise, trend
        )

    theta = np.array([0.2, -2.0, -0.3, 0.4])
    kernel, noise = posterior(theta).evidence_gradients()
    expected = approx_fprime(theta, lambda theta: posterior(theta).log_evidence(), 1e-7)
    assert [kernel.log_variance, noise, *kernel.log_lengthscale] == pytest.approx(
        expected, rel=1e-4
    )


def test_a_linear_trend_carries_on_beyond_the_data(tmp_path):
    x = np.linspace(0, 10, 40)
    y = 5 + 2 * x + np.sin(6 * x)
    dgplab.GP(trend="linear", lengthscale=0.4).fit(x, y).save(tmp_path / "model")
    model = dgplab.load(tmp_path / "model")
    assert model.predict([100.0]) == pytest.approx(205, rel=0.05)
    assert model.predict([100.0]) == pytest.approx(model.predict_trend([100.0]))


def test_without_a_trend_the_prior_mean_is_the_mean_of_y():
    X, y = table(0)
    assert dgplab.GP().fit(X, y).predict_trend(X) == pytest.approx(y.mean())


@pytest.mark.parametrize("trend", TRENDS)
def test_a_constant_column_changes_nothing(trend):
    (X, y), X_new = table(0, 20), table(1, 5)[0]
    model = dgplab.GP(trend=trend, lengthscale=1.0, variance=1.0, noise=0.1)
    plain = model.fit(X, y).predict(X_new, return_std=True)
    padded = model.fit(np.c_[X, [7] * 20], y).predict(np.c_[X_new, [7] * 5], return_std=True)
    np.testing.assert_allclose(padded, plain, atol=1e-8)


@pytest.mark.parametrize(("trend", "message"), [("cubic", "trend must"), ("quadratic", "simpler")])
def test_an_impossible_trend_is_refused(trend, message):
    with pytest.raises(ValueError, match=message):
        dgplab.GP(trend=trend).fit(*table(0, 5))
