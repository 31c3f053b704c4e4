import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import quad

from dgplab.deep.backend import tf
from dgplab.neural.backpropagation import PRIOR, absorb_rows, refine_prior
from dgplab.neural.relu import moments, outputs, random_weights, relu_moments


@given(st.floats(-4, 4), st.floats(0.05, 3))
def test_a_relus_moments_equal_quadrature(mean, sd):
    top = max(mean, 0) + 10 * sd
    first, second = (
        quad(lambda a, k=k: a**k * np.exp(-(((a - mean) / sd) ** 2) / 2), 0, top)[0]
        / (sd * np.sqrt(2 * np.pi))
        for k in (1, 2)
    )
    expected = [first, second - first**2]
    np.testing.assert_allclose(relu_moments(mean, sd**2), expected, atol=1e-7)
    tensors = tf.constant([mean, sd**2], tf.float64)
    np.testing.assert_allclose(relu_moments(*tensors, tf), expected, atol=1e-7)


def test_a_networks_moments_equal_those_of_drawn_weights():
    rng = np.random.default_rng(0)
    X, means = rng.normal(size=(4, 3)), random_weights([3, 5, 2], rng)
    variances = [rng.uniform(0.1, 1, M.shape) for M in means]
    pairs = zip(means, variances, strict=True)
    drawn = outputs(X, [rng.normal(M, np.sqrt(V), (100_000, *M.shape)) for M, V in pairs])
    mean, variance = moments(X, means, variances)
    np.testing.assert_allclose(mean, drawn.mean(axis=0), atol=0.015)
    np.testing.assert_allclose(variance, drawn.var(axis=0), rtol=0.03)


def absorbed(m, v, a, b, x, y):
    """One row's update of a network with no hidden layer."""
    belief = {"means": [m[:, None]], "variances": [v[:, None]], "a": np.r_[a], "b": np.r_[b]}
    return absorb_rows(belief, x[None, None], np.full((1, 1, 1), y))


@given(st.integers(0, 10**6))
def test_a_linear_update_with_known_noise_is_gaussian_conditioning(seed):
    rng = np.random.default_rng(seed)
    m, v, x, y, noise = rng.normal(size=4), rng.uniform(0.1, 2, 4), rng.normal(size=3), 0.7, 0.3
    belief, log_Z = absorbed(m, v, 1e6 + 1, 1e6 * noise, x, y)
    phi = np.append(x, 1) / 2
    covariance = np.linalg.inv(np.diag(1 / v) + np.outer(phi, phi) / noise)
    np.testing.assert_allclose(belief["means"][0][:, 0], covariance @ (m / v + phi * y / noise))
    np.testing.assert_allclose(belief["variances"][0][:, 0], np.diag(covariance))
    assert log_Z == pytest.approx(stats.norm.logpdf(y, phi @ m, np.sqrt(phi**2 @ v + noise)))


@pytest.mark.parametrize("error", [0.0, 0.5, 2.0])
def test_with_known_weights_the_noise_update_is_nearly_conjugate(error):
    belief, _ = absorbed(np.zeros(4), np.full(4, 1e-12), 500.0, 400.0, np.ones(3), error)
    precision = belief["a"][0] / belief["b"][0]
    assert precision == pytest.approx(500.5 / (400 + error**2 / 2), rel=5e-5)
    assert belief["a"][0] - 500 == pytest.approx(0.5, abs=0.05)


def test_refining_the_prior_leaves_what_the_data_said():
    rng = np.random.default_rng(0)
    m, v, old = rng.normal(0, 3, (4, 2)), rng.uniform(0.1, 0.9, (4, 2)), np.ones((4, 2))
    v[0, 0] = 1.5  # wider than its prior, which therefore cannot be divided out
    belief, [new] = refine_prior({"means": [m], "variances": [v]}, [old])
    [mean], [variance] = belief["means"], belief["variances"]
    np.testing.assert_allclose(1 / variance - 1 / new, 1 / v - 1 / old)
    np.testing.assert_allclose(mean / variance, m / v)
    precision = stats.gamma(PRIOR + 4, scale=1 / (PRIOR + np.sum(m**2 + v) / 2))
    np.testing.assert_allclose(new.flat[1:], precision.expect(lambda value: 1 / value), rtol=1e-6)
    assert new[0, 0] == 1
