"""The energy against its definition in NumPy, and against the limits in which it is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from dgplab.deep.backend import tf
from dgplab.deep.ep_recipe import site_parameters, starting_point
from dgplab.deep.parameters import kernel_parameters
from dgplab.deep.tied_energy import TiedEnergy
from dgplab.exact.kernels import Kernel
from dgplab.exact.layer import whitening
from dgplab.exact.projection import project

ENERGY = TiedEnergy()


def problem(depth, rows=30, width=2, outputs=1, seed=0):
    """Data, and parameters that are nowhere special."""
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(rows, 3)), rng.normal(size=(rows, outputs))
    params, state = starting_point(X, Y, rng.normal(size=(5, 3)), depth, width, rng)
    params = tf.nest.map_structure(lambda a: a + rng.normal(0, 0.3, np.shape(a)), params)
    return params, state, X, Y


def energy(params, state, X, Y, alpha):
    arguments = params, state | {"alpha": alpha}, {"X": X, "Y": Y}
    tensors = tf.nest.map_structure(lambda a: tf.constant(a, tf.float64), arguments)
    return float(ENERGY(*tensors)[0]["energy"])


def pass_gaussian(layers, hidden_noise, X):
    E, V = layers[0].moments(X)
    for noise, layer in zip(hidden_noise, layers[1:], strict=True):
        E, V = project(layer, E, V + noise)
    return E, V


def phi(precision, shift):
    return 0.5 * (shift @ np.linalg.solve(precision, shift) - np.linalg.slogdet(precision)[1])


@pytest.mark.parametrize("alpha", [1.0, 0.3])
@pytest.mark.parametrize(("depth", "outputs"), [(1, 1), (2, 2), (3, 1)])
def test_it_equals_the_definition_in_terms_of_sites(depth, outputs, alpha):
    params, state, X, Y = problem(depth, outputs=outputs)
    model, N, total, cavities = ENERGY.trained(params, state), len(X), 0.0, []
    for layer in model["layers_"]:
        prior, means, covariances = np.eye(5), [], []
        for m, S in zip(layer.m.T, layer.S, strict=True):
            site, shift = np.linalg.inv(S) - prior, np.linalg.solve(S, m)
            cavity = prior + (1 - alpha / N) * site, (1 - alpha / N) * shift
            total += (1 - N / alpha) * phi(prior + site, shift) + N / alpha * phi(*cavity)
            means.append(np.linalg.solve(*cavity))
            covariances.append(np.linalg.inv(cavity[0]))
        cavities.append(replace(layer, m=np.transpose(means), S=np.array(covariances)))
    (E, V), noise = pass_gaussian(cavities, model["hidden_noise_"], X), model["noise_"]
    log_z = stats.norm.logpdf(Y, E, np.sqrt(V + noise / alpha))
    log_z += 0.5 * (1 - alpha) * np.log(2 * np.pi * noise) - 0.5 * np.log(alpha)
    assert energy(params, state, X, Y, alpha) == pytest.approx(total + log_z.sum() / alpha)


@pytest.mark.parametrize("depth", [1, 2])
def test_as_alpha_falls_it_tends_to_the_elbo(depth):
    params, state, X, Y = problem(depth)
    for layer in params["layers"][:-1]:
        layer["log_noise"] = np.full(2, -np.inf)
    model = ENERGY.trained(params, state)
    (*hidden, last), noise = model["layers_"], model["noise_"]

    # The doubly stochastic ELBO, with its draws through the hidden layer at quadrature nodes.
    H, weights = X[None], np.ones(1)
    if hidden:
        nodes, each = np.polynomial.hermite_e.hermegauss(20)
        mean, variance = hidden[0].moments(X)
        epsilon = np.stack(np.meshgrid(nodes, nodes), -1).reshape(-1, 1, 2)
        H = mean + epsilon * np.sqrt(variance + model["hidden_noise_"][0])  # the floor, 1e-6
        weights = np.outer(each, each).ravel() / (2 * np.pi)
    E, V = (part.reshape(len(H), -1, 1) for part in last.moments(H.reshape(-1, H.shape[2])))
    fit = stats.norm.logpdf(Y, E, np.sqrt(noise)) - V / (2 * noise)
    elbo = weights @ fit.sum(axis=(1, 2)) - sum(layer.kl() for layer in model["layers_"])

    gaps = [energy(params, state, X, Y, alpha) - elbo for alpha in (1e-3, 1e-4, 1e-5)]
    np.testing.assert_allclose(np.divide(gaps[:-1], gaps[1:]), 10, rtol=0.01)
    assert energy(params, state, X, Y, 1e-300) == pytest.approx(elbo, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_one_row_gives_the_evidence_whatever_the_site(seed):
    params, state, X, Y = problem(1, rows=1, seed=seed)
    model = ENERGY.trained(params, state)
    variance = model["layers_"][0].kernel.variance + model["noise_"][0]
    evidence = stats.norm.logpdf(Y.item(), 0, np.sqrt(variance))
    assert energy(params, state, X, Y, 1.0) == pytest.approx(evidence)


def at_the_sum_of_fitc_sites(X, y, alpha):
    """The energy, and the evidence of the model whose sites those are (FITC's, at α = 1)."""
    kernel, Z, noise = Kernel(0.8, 1.3), np.array([[-1.0], [0.2], [1.5]]), 0.2
    A = kernel(X, Z) @ whitening(kernel, Z).T
    d = kernel.variance - (A**2).sum(axis=1)
    t = alpha * d + noise
    root = np.linalg.inv(np.linalg.cholesky(np.eye(3) + A.T / t @ A)).T
    m = root @ root.T @ A.T @ (y / t)
    layer = kernel_parameters(Z, 0.8, 1.3) | site_parameters(m[:, None], root, noise - 1e-6)
    found = energy({"layers": [layer]}, {"skips": [], "rows": len(X)}, X, y[:, None], alpha)
    evidence = stats.multivariate_normal(0 * y, A @ A.T + np.diag(t)).logpdf(y)
    return found, evidence - (1 - alpha) / (2 * alpha) * np.log1p(alpha * d / noise).sum()


@pytest.mark.parametrize("alpha", [1.0, 0.5, 0.01])
def test_identical_rows_give_the_untied_evidence(alpha):
    found, evidence = at_the_sum_of_fitc_sites(np.full((7, 1), 0.7), np.full(7, 0.9), alpha)
    assert found == pytest.approx(evidence)


def test_differing_rows_do_not():
    x = np.linspace(-2, 2, 7)
    found, evidence = at_the_sum_of_fitc_sites(x[:, None], np.sin(2 * x), 1.0)
    assert abs(found - evidence) > 0.1


def test_minibatches_are_unbiased():
    params, state, X, Y = problem(2)
    parts = [energy(params, state, X[k::3], Y[k::3], 0.5) for k in range(3)]
    assert np.mean(parts) == pytest.approx(energy(params, state, X, Y, 0.5))


def test_its_gradient_equals_finite_differences():
    params, state, X, Y = problem(3)
    rng = np.random.default_rng(1)
    direction = tf.nest.map_structure(lambda a: rng.normal(size=np.shape(a)), params)

    def moved(t):
        return tf.nest.map_structure(lambda a, d: a + t * d, params, direction)

    t, batch = tf.Variable(0.0, dtype=tf.float64), {"X": X, "Y": Y}
    others = tf.nest.map_structure(
        lambda a: tf.constant(a, tf.float64), (state | {"alpha": 0.5}, batch)
    )
    with tf.GradientTape() as tape:
        value = ENERGY(moved(t), *others)[0]["energy"]
    ahead, behind = (energy(moved(step), state, X, Y, 0.5) for step in (1e-6, -1e-6))
    assert float(tape.gradient(value, t)) == pytest.approx((ahead - behind) / 2e-6, rel=1e-5)
