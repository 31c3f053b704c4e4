"""The TensorFlow objective, held against the NumPy statement of the same mathematics."""

import numpy as np
import pytest
from scipy import stats

from dgplab.deep import layer as sparse
from dgplab.deep.backend import tf
from dgplab.deep.doubly_stochastic import DoublyStochastic, natural_step
from dgplab.deep.recipe import BOLD, starting_point
from dgplab.deep.stack import propagate
from dgplab.exact.collapsed import CollapsedBound
from dgplab.exact.kernels import FAMILIES

rng = np.random.default_rng(0)
X, Y, Z = rng.normal(size=(12, 2)), rng.normal(size=(12, 2)), rng.normal(size=(5, 2))


def evaluate(family, depth, width, epsilons, dtype=np.float64, copies=1, step=1.0):
    """The terms, and the NumPy model, at scrambled parameters."""
    params, state = starting_point(X, Y, Z, depth, width, BOLD)
    noise = np.random.default_rng(1)
    params = tf.nest.map_structure(lambda p: p + 0.3 * noise.normal(size=np.shape(p)), params)
    batch = {"X": np.tile(X, (copies, 1)), "Y": np.tile(Y, (copies, 1)), "epsilons": epsilons}
    batch = tf.nest.map_structure(lambda b: b.astype(dtype), batch) | {"natural_step": step}
    objective = DoublyStochastic(family, 1e-6)
    tensors = tf.nest.map_structure(lambda a: tf.constant(np.asarray(a)), (params, state, batch))
    terms, state = objective(*tensors)
    return terms, objective.trained(params, tf.nest.map_structure(np.array, state))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-6), (np.float32, 1e-3)])
def test_the_elbo_estimate_equals_numpys(family, width, dtype, tolerance):
    epsilons = list(np.random.default_rng(2).normal(size=(2, len(X), width)))
    terms, model = evaluate(family, 3, width, epsilons, dtype)
    E, V = propagate(model["layers_"], X, [epsilon[None] for epsilon in epsilons])[-1]
    fit = np.sum(stats.norm.logpdf(Y, E, np.sqrt(model["noise_"])) - V / (2 * model["noise_"]))
    kl = sum(layer.kl() for layer in model["layers_"])
    assert terms["kl"].numpy() == pytest.approx(kl, rel=tolerance)
    assert terms["elbo"].numpy() == pytest.approx(fit - kl, rel=tolerance)


@pytest.mark.parametrize("copies", [1, 3])
def test_one_full_natural_step_reaches_the_collapsed_bound_at_any_batch_size(copies):
    terms, model = evaluate("matern32", 1, 2, [], copies=copies)
    [layer] = model["layers_"]
    bounds = [CollapsedBound(layer.kernel, layer.Z, X, Y[:, p], model["noise_"][p]) for p in (0, 1)]
    assert terms["elbo"].numpy() == pytest.approx(sum(bound.value() for bound in bounds))


def test_with_two_layers_the_estimate_averages_to_the_closed_form():
    copies = 4000
    normals = stats.norm.ppf((np.arange(copies) + 0.5) / copies).repeat(len(X))[:, None]
    terms, model = evaluate("squared_exponential", 2, 1, [normals], copies=copies)
    (hidden, last), noise = model["layers_"], model["noise_"]
    (mu, v), z = hidden.moments(X), last.Z[:, 0]
    l2, s2 = last.kernel.lengthscale[0] ** 2, last.kernel.variance
    psi1 = s2 * (1 + v / l2) ** -0.5 * np.exp(-((mu - z) ** 2) / (2 * (l2 + v)))
    mu, v, middle = mu[:, None], v[:, None], (z[:, None] + z) / 2
    exponent = -((z[:, None] - z) ** 2) / (4 * l2) - (mu - middle) ** 2 / (l2 + 2 * v)
    psi2 = s2**2 * (1 + 2 * v / l2) ** -0.5 * np.exp(exponent)
    inverse, fit = np.linalg.inv(last.kernel(z) + 1e-6 * s2 * np.eye(len(z))), 0
    for m, S, y, variance in zip(last.q()[0].T, last.q()[1], Y.T, noise, strict=True):
        B = inverse @ (S + np.outer(m, m)) @ inverse - inverse
        E = psi1 @ inverse @ m
        V = s2 + np.einsum("ij,nij->n", B, psi2) - E**2
        fit += np.sum(stats.norm.logpdf(y, E, np.sqrt(variance)) - V / (2 * variance))
    assert terms["fit"].numpy() == pytest.approx(fit, rel=1e-3)


def test_the_gradient_of_whitening_equals_tensorflows_own():
    root, weights = tf.constant(rng.normal(size=(6, 9))), rng.normal(size=(6, 6))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(root)
        K = root @ tf.transpose(root)
        ours = tf.reduce_sum(weights * sparse.whitening(K))
        theirs = tf.reduce_sum(weights * tf.linalg.inv(tf.linalg.cholesky(K)))
    np.testing.assert_allclose(tape.gradient(ours, root), tape.gradient(theirs, root), atol=1e-10)


@pytest.mark.parametrize("noise", [1.0, 1e-2, 1e-4, 1e-8])
def test_a_natural_step_in_single_precision_leaves_the_prior_undisturbed(noise):
    """The features have rank 3, so in the other directions S⁻¹ must stay at the prior's 1."""
    rng = np.random.default_rng(0)
    A = (rng.normal(size=(1000, 3)) @ rng.normal(0, 0.1, (3, 40))).astype(np.float32)
    state = {"rows": np.float64(1000), "precision": np.eye(40)[None], "shift": np.zeros((1, 40, 1))}
    moved = natural_step(state, A, A[:, :1], np.array([noise]), np.float64(1))
    np.testing.assert_allclose(np.linalg.eigvalsh(moved["precision"][0])[:37], 1, atol=0.02)
