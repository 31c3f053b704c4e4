"""The collapsed bound, against its uncollapsed form, the exact evidence and GPflow."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dgplab.deep.backend import gpflow, tf
from dgplab.deep.graphs import in_order, merged, traced
from dgplab.deep.mean_field import NOISE_FLOOR, MeanFieldBound
from dgplab.deep.parameters import kernel_parameters
from dgplab.exact.collapsed import CollapsedBound
from dgplab.exact.layer import Layer
from dgplab.exact.linalg import JITTER
from dgplab.exact.mean_field import Gaussians, entropy, expected_fit, kl_to_prior
from dgplab.exact.placement import row_bounds
from dgplab.exact.projection import project
from dgplab.exact.regression import Posterior

N, BOUND = 12, MeanFieldBound()
seeds = st.integers(0, 10**6)


def layer(rng, D, Z=None):
    Z = rng.normal(size=(5, D)) if Z is None else Z
    kernel = kernel_parameters(Z, rng.uniform(0.6, 2, D), rng.uniform(0.5, 2))
    return kernel | {"log_noise": np.log(rng.uniform(0.05, 0.5))}


def gaussians(rng, W):
    return {"mean": rng.normal(size=(N, W)), "log_variance": rng.uniform(-4, 0, (N, W))}


def two_views(seed):
    """A latent space of 2, a view of 3 columns two layers down, and a view of 1 right below."""
    rng = np.random.default_rng(seed)
    deep = {"layers": [layer(rng, 2), layer(rng, 4)], "hidden": [gaussians(rng, 4)]}
    chains = [deep, {"layers": [layer(rng, 2)], "hidden": []}]
    Ys = [rng.normal(size=(N, 3)), rng.normal(size=(N, 1))]
    return {"chains": chains, "latent": gaussians(rng, 2)}, {"Y": Ys}


def in_a_graph(bound, params, data):
    terms, posteriors = bound(params, data)
    return in_order(terms), posteriors


def evaluate(params, data):
    terms, posteriors = traced(in_a_graph, BOUND, params, data)(params, data)
    return merged(terms), BOUND.trained(params, posteriors)


def layer_terms(layer, noise, inputs, outputs):
    E, V = project(layer, inputs.mean, inputs.variance)
    return expected_fit(outputs, E, V, noise).sum(), layer.kl()


@given(seeds)
def test_each_term_equals_the_uncollapsed_one_at_the_best_q(seed):
    params, data = two_views(seed)
    terms, fitted = evaluate(params, data)
    (deep, shallow), top = fitted["chains_"], fitted["latent_"]
    [hidden], Ys = deep.hidden, [Gaussians(Y, None) for Y in data["Y"]]
    fits, kls = zip(
        layer_terms(deep.layers[0], deep.noises[0], top, hidden),
        layer_terms(deep.layers[1], deep.noises[1], hidden, Ys[0]),
        layer_terms(shallow.layers[0], shallow.noises[0], top, Ys[1]),
        strict=True,
    )
    H, KL = stats.norm.entropy(scale=np.sqrt(hidden.variance)).sum(), kl_to_prior(top).sum()
    expected = {"elbo": sum(fits) + H - sum(kls) - KL, "fit": sum(fits[1:]), "hidden_fit": fits[0]}
    assert terms == pytest.approx(
        expected | {"entropy": H, "kl_inducing": sum(kls), "kl_latent": KL}, rel=1e-7
    )


@given(seeds)
def test_no_other_q_does_better(seed):
    params, data = two_views(seed)
    fitted, rng = evaluate(params, data)[1], np.random.default_rng(seed)
    chain = fitted["chains_"][1]
    [best], rest = chain.layers, (*chain.noises, fitted["latent_"], Gaussians(data["Y"][1], None))
    for m, S in [(best.m + rng.normal(0, 0.01, best.m.shape), best.S), (best.m, 1.02 * best.S)]:
        other = Layer(best.kernel, best.Z, m, S)
        assert np.subtract(*layer_terms(other, *rest)) < np.subtract(*layer_terms(best, *rest))


@given(seeds, st.booleans())
def test_one_layer_with_known_inputs_is_the_sparse_gp_and_with_z_at_x_the_exact_one(seed, at_x):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(2, N, 2))
    params = {"chains": [{"layers": [layer(rng, 2, X if at_x else None)], "hidden": []}]}
    terms, fitted = evaluate(params, {"X": X, "Y": [Y]})
    [ours], [noise] = fitted["chains_"][0].layers, fitted["chains_"][0].noises
    assert terms["elbo"] == pytest.approx(CollapsedBound(ours.kernel, ours.Z, X, Y, noise).value())
    gap = Posterior(ours.kernel, X, Y, noise).log_evidence() - terms["elbo"]
    assert 0 < gap < (2e-3 if at_x else np.inf)


@pytest.mark.parametrize("seed", range(3))
def test_one_layer_with_latent_inputs_is_gpflows_bayesian_gplvm(seed):
    rng = np.random.default_rng(seed)
    Y, Z, lengthscale = rng.normal(size=(N, 4)), rng.normal(size=(6, 3)), rng.uniform(0.5, 2, 3)
    own = kernel_parameters(Z, lengthscale, 1.7) | {"log_noise": np.log(0.2 - NOISE_FLOOR)}
    q = gaussians(rng, 3)
    terms, fitted = evaluate({"chains": [{"layers": [own], "hidden": []}], "latent": q}, {"Y": [Y]})
    kernel, new = gpflow.kernels.RBF(1.7, lengthscale), rng.normal(size=(5, 3))
    with gpflow.config.as_context(gpflow.config.Config(jitter=1.7 * JITTER)):
        variance = np.exp(q["log_variance"])
        theirs = gpflow.models.BayesianGPLVM(Y, q["mean"], variance, kernel, inducing_variable=Z)
        theirs.likelihood.variance.assign(0.2)
        assert terms["elbo"] == pytest.approx(float(theirs.elbo()), rel=1e-9)
        expected = tf.stack(theirs.predict_f(new))
    np.testing.assert_allclose(fitted["chains_"][0].layers[0].moments(new), expected, atol=1e-8)


@given(seeds)
def test_with_q_held_the_bound_is_a_sum_over_rows_with_the_right_slopes(seed):
    params, data = two_views(seed)
    terms, fitted = evaluate(params, data)
    qs = [params["latent"], *params["chains"][0]["hidden"]]
    point = np.stack([np.hstack([q[key] for q in qs]) for key in ("mean", "log_variance")], axis=1)
    nudge = 1e-5 * np.random.default_rng(seed).normal(size=point.shape)
    (value, slopes), (up, _), (down, _) = (
        row_bounds(fitted["chains_"], data["Y"], point + k * nudge) for k in (0, 1, -1)
    )
    assert value.sum() - terms["kl_inducing"] == pytest.approx(terms["elbo"], rel=1e-7)
    np.testing.assert_allclose((up - down) / 2, (slopes * nudge).sum(axis=(1, 2)), atol=1e-8)


@given(st.floats(-3, 3), st.floats(1e-3, 10))
def test_the_kl_is_the_cross_entropy_less_the_entropy(mean, variance):
    nodes, weights = np.polynomial.hermite_e.hermegauss(5)
    cross = -np.average(stats.norm.logpdf(mean + np.sqrt(variance) * nodes), weights=weights)
    q = Gaussians(mean, variance)
    assert kl_to_prior(q) == pytest.approx(cross - entropy(q), abs=1e-10)


def test_the_predictive_mixture_has_the_moments_of_the_projection():
    params, data = two_views(0)
    fitted = evaluate(params, data)[1]
    chain, top = fitted["chains_"][1], fitted["latent_"]
    [(E, V)] = chain.propagate(top, [np.random.default_rng(0).normal(size=(5000, 1, 2))])
    mean, variance = project(chain.layers[0], top.mean, top.variance)
    np.testing.assert_allclose(E.mean(axis=0), mean, atol=0.02)
    np.testing.assert_allclose(V.mean(axis=0) + E.var(axis=0), variance, rtol=0.04)
