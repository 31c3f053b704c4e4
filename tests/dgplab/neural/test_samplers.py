import numpy as np
import pytest
from scipy.special import softmax

import dgplab
from dgplab.deep.backend import tf
from dgplab.neural import hamiltonian
from dgplab.neural.langevin import langevin_step
from dgplab.neural.relu import random_weights

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 2)) @ [[1, 0.5], [0, 1]]
Y = X @ [[1.0], [-0.5]] + 0.3 + RNG.normal(0, 0.5, (40, 1))


def linear_regression():
    """The weights' posterior mean and covariance and the mean noise, by a grid over λ and τ."""
    A, y = np.c_[X, np.ones(len(X))] / np.sqrt(3), Y[:, 0]
    lam, tau = (grid.ravel() for grid in np.meshgrid(*[np.geomspace(1e-3, 50, 200)] * 2))
    covariances = np.linalg.inv(lam[:, None, None] * np.eye(3) + tau[:, None, None] * (A.T @ A))
    means = tau[:, None] * (covariances @ (A.T @ y))
    volume = 3 * np.log(lam) + len(y) * np.log(tau) + np.linalg.slogdet(covariances)[1]
    evidence = (volume - tau * (y @ y - means @ (A.T @ y))) / 2
    shares = softmax(evidence - lam - hamiltonian.NOISE_RATE * tau + np.log(lam * tau))
    between = np.cov(means.T, aweights=shares, bias=True)
    return shares @ means, np.tensordot(shares, covariances, 1) + between, shares @ (1 / tau)


def assert_linear_regression(draws, noise):
    mean, covariance, expected_noise = linear_regression()
    whitened = np.linalg.solve(np.linalg.cholesky(covariance), (draws - mean).T)
    np.testing.assert_allclose(whitened.mean(axis=1), 0, atol=0.2)
    np.testing.assert_allclose(np.cov(whitened), np.eye(3), atol=0.25)
    assert noise == pytest.approx(expected_noise, rel=0.1)


@pytest.mark.parametrize("step_size", [0.1, 1.0, 2.0])
def test_langevins_stationary_variance_on_a_standard_normal(step_size):
    rng, theta = np.random.default_rng(0), np.zeros(50_000)
    for _ in range(100):
        theta = langevin_step(theta, -theta, step_size, rng.standard_normal(len(theta)))
    assert theta.var() == pytest.approx(1 / (1 - step_size / 4), rel=0.02)


def test_sgld_agrees_with_bayesian_linear_regression():
    model = dgplab.SGLDNetwork(steps=20_000, batch_size=20, learning_rate=0.3)
    plan = model._chain(X, Y, [np.zeros((3, 1))], np.ones(1), np.random.default_rng(0))
    [chain] = plan.starts
    for steps in np.arange(plan.steps).reshape(-1, 25):
        chain.advance(plan.batches(steps), np.full(len(steps), plan.learning_rate))
    draws = np.array([weights[0][:, 0] for weights, _ in list(chain.visited.values())[400:]])
    assert_linear_regression(draws, chain.trained()["noise_"][0])


def test_hmc_agrees_with_bayesian_linear_regression():
    chain = list(hamiltonian.sample(X, Y, [np.zeros((3, 1))], 0.01, 700, np.random.default_rng(0)))
    draws = np.array([fitted["weights_"][0][-1, :, 0] for _, fitted in chain[100:]])
    assert_linear_regression(draws, chain[-1][1]["noise_"][0])
    assert 0.5 < np.mean([terms["accepted"] for terms, _ in chain[100:]]) < 0.9


def test_leapfrog_moves_are_reversible():
    from tensorflow_probability.python.mcmc.internal import leapfrog_integrator

    start = [tf.constant(W) for W in random_weights([2, 5, 1], np.random.default_rng(0))]
    step_size = tf.constant(0.02, tf.float64)
    kernel = hamiltonian.kernel(tf.constant(X), tf.constant(Y), step_size, leapfrogs=8)
    _, results = kernel.one_step(start, kernel.bootstrap_results(start), seed=(0, 0))
    there, proposal = results.proposed_state, results.proposed_results
    integrator = leapfrog_integrator.SimpleLeapfrogIntegrator(
        kernel.target_log_prob_fn, [step_size] * 2, 8
    )
    momenta, back, *_ = integrator([-p for p in proposal.final_momentum], there)
    for layer in range(2):
        assert np.abs(there[layer] - start[layer]).max() > 0.05
        np.testing.assert_allclose(back[layer], start[layer], atol=1e-10)
        np.testing.assert_allclose(-momenta[layer], proposal.initial_momentum[layer], atol=1e-10)
