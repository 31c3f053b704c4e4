"""The evidence and the samplers, against brute force."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp, softmax
from scipy.stats import invgamma, multivariate_normal

from dgplab.multifidelity.averaging import anneal, best_guess, climb, move
from dgplab.multifidelity.covariances import Covariance
from dgplab.multifidelity.evidence import SCALE_DEGREES, Evidence
from dgplab.multifidelity.pairs import Points
from dgplab.runtime import progress_bar

BAR = progress_bar("", None, show=False)


@pytest.fixture
def evidence():
    X = np.linspace(-1.7, 1.7, 7)[:, None]
    kernel = Covariance(1, noise_prior=(-3.0, 1.0, 1.0))
    return Evidence(kernel, Points.certain(X, 0.0, 7), np.sin(2 * X[:, 0]), np.arange(7))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_evidence_integrates_out_the_scale(evidence, rng):
    z, scales = rng.normal(size=(4, 5)), np.geomspace(1e-3, 1e5, 300)
    # Per unit of log s². The last term gives back the row that the unknown constant uses.
    prior = invgamma.logpdf(scales, SCALE_DEGREES / 2, scale=0.5) + 1.5 * np.log(scales)
    expected = [
        logsumexp(prior + [multivariate_normal.logpdf(evidence.y, cov=s * K) for s in scales])
        for K in evidence.matrices(z)
    ]
    assert np.ptp(evidence(z) - expected) < 1e-4


def test_the_slope_is_the_evidences_gradient(evidence, rng):
    z = rng.normal(0, 0.5, 5)
    expected = approx_fprime(z, lambda z: evidence(z[None])[0], 1e-6)
    np.testing.assert_allclose(evidence.slope_and_curvature(z)[0], expected, rtol=0.05, atol=0.02)


def test_a_matrix_without_a_factor_spoils_only_its_own_draw(evidence, rng, monkeypatch):
    z = rng.normal(size=(3, 5))
    expected, matrices = evidence(z), evidence.matrices(z)
    matrices[1] *= -1
    monkeypatch.setattr(evidence, "matrices", lambda z: matrices)
    np.testing.assert_allclose(evidence(z), [expected[0], -np.inf, expected[2]])


def test_annealing_and_moving_agree_with_importance_sampling(evidence, rng):
    prior = rng.normal(size=(60_000, 5))
    weights = softmax(evidence(prior))
    mean = weights @ prior
    sd = np.sqrt(weights @ (prior - mean) ** 2)

    z = anneal(evidence, 3000, rng, BAR)
    np.testing.assert_allclose([z.mean(axis=0), z.std(axis=0)], [mean, sd], atol=0.08)
    values = evidence(z)
    for _ in range(10):  # a proposal centred in the wrong place must not shift the population
        z, values = move(evidence, z, values, 1.0, mean + 0.5, np.eye(5), rng)
    np.testing.assert_allclose([z.mean(axis=0), z.std(axis=0)], [mean, sd], atol=0.08)


def test_climbing_beats_thousands_of_guesses(evidence, rng):
    z = rng.normal(size=(5000, 5))
    assert evidence(best_guess(evidence, rng, BAR))[0] > np.quantile(evidence(z), 0.99)
    heights = evidence(z) - 0.5 * (z**2).sum(axis=1)
    assert climb(evidence, z[heights.argmax()], 1.0, BAR)[0] > heights.max()
