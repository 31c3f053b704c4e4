"""The importance-weighted bound, held against quadrature, NumPy and the exact evidence."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from dgplab.deep.backend import tf
from dgplab.deep.importance_weighted import ImportanceWeighted, encode
from dgplab.deep.latent_recipe import Start, starting_point
from dgplab.deep.stack import propagate
from dgplab.exact.layer import whitening

OBJECTIVE = ImportanceWeighted("squared_exponential", 1e-6)
rng = np.random.default_rng(0)
X, Y, Z = rng.normal(size=(6, 1)), rng.normal(size=(6, 2)), rng.normal(size=(4, 2))


def tensors(tree):
    return tf.nest.map_structure(lambda a: tf.constant(np.asarray(a)), tree)


def normals(rows, R, seed=0, M=4):
    rng = np.random.default_rng(seed)
    return {
        "inducing": rng.normal(size=(M, 2)),
        "signs": rng.choice([-1, 1], (rows, M)),
        "remainder": rng.normal(size=(rows, R, 2)),
    }


def batch(depth, R, copies=1, seed=0, step=0.0, X=X, Y=Y):
    rows = copies * len(X)
    return {
        "X": np.tile(X, (copies, 1)),
        "Y": np.tile(Y, (copies, 1)),
        "latent": np.random.default_rng([seed, 9]).normal(size=(rows, R)),
        "hidden": [normals(rows, R, [seed, j]) for j in range(depth - 1)],
        "natural_step": step,
    }


def scrambled(depth, hidden_sd=0.0):
    """Parameters and state away from the start, and the NumPy model that they stand for."""
    rng = np.random.default_rng(1)
    start = Start(1.0, (1.0, 0.7), (1.2, 2.0), noise=0.7, follows_y=0.1, reach=0.6)
    params, state = starting_point(X, Y, Z, depth, 1, start, rng)
    params = tf.nest.map_structure(lambda p: p + 0.1 * rng.normal(size=np.shape(p)), params)
    for layer in params["layers"][:-1]:
        layer["sd"] = np.abs(layer["sd"]) * hidden_sd + 1e-4
    _, state = OBJECTIVE(*tensors((params, state, batch(depth, 5, 20, step=1.0))))
    state = tf.nest.map_structure(np.array, state)
    return params, state, OBJECTIVE.trained(params, state)


def fit_term(params, state, batch):
    return OBJECTIVE(*tensors((params, state, batch)))[0]["fit"].numpy()


def expected_log_likelihood(model, w, epsilons=()):
    """[R, N], for w [R, N]."""
    inputs = np.c_[np.tile(X, (len(w), 1)), w.ravel()]
    moments = propagate(model["layers_"], inputs, epsilons)[-1]
    (E, V), noise = np.reshape(moments, (2, *w.shape, -1)), model["noise_"]
    return (stats.norm.logpdf(Y, E, np.sqrt(noise)) - V / (2 * noise)).sum(axis=2)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_one_sample_gives_the_ordinary_elbo(depth):
    params, state, model = scrambled(depth, hidden_sd=1.0)
    mean, log_sd = (np.ravel(t) for t in encode(*tensors((params["encoder"], X, Y))))
    rng, copies = np.random.default_rng(2), 10_000
    w = rng.normal(mean, np.exp(log_sd), (copies, len(X)))
    epsilons = rng.normal(size=(depth - 1, 1, w.size, 2))
    latent_kl = 0.5 * np.sum(np.exp(2 * log_sd) + mean**2 - 1 - 2 * log_sd)
    expected = expected_log_likelihood(model, w, epsilons).mean(axis=0).sum() - latent_kl
    terms = [
        OBJECTIVE(*tensors((params, state, batch(depth, 1, 1000, seed))))[0] for seed in range(10)
    ]
    assert np.mean([t["fit"] for t in terms]) == pytest.approx(expected, abs=0.06)
    assert terms[0]["kl"].numpy() == pytest.approx(sum(layer.kl() for layer in model["layers_"]))


@pytest.mark.parametrize("depth", [1, 2])
def test_the_bound_rises_with_the_number_of_samples(depth):
    params, state, _ = scrambled(depth)
    params["encoder"][-1]["biases"] += [0.5, 0.3]  # a poor proposal leaves much to gain
    bounds = [fit_term(params, state, batch(depth, R, 4000 // R)) for R in (1, 2, 4, 16)]
    assert np.all(np.diff(bounds) > 0)


def test_with_one_layer_and_many_samples_it_is_the_integral_over_w():
    params, state, model = scrambled(1)
    w, weights = np.polynomial.hermite_e.hermegauss(80)
    terms = expected_log_likelihood(model, np.tile(w[:, None], len(X)))
    exact = logsumexp(terms, axis=0, b=weights[:, None] / weights.sum()).sum()
    assert fit_term(params, state, batch(1, 20_000)) == pytest.approx(exact, abs=0.03)


def test_a_rows_samples_have_the_covariance_of_one_function():
    params, _, model = scrambled(2, hidden_sd=5.0)
    layer, H = model["layers_"][0], np.c_[np.full(4, 0.3), [-1.0, 0.0, 0.0, 0.4]]
    A = layer.kernel(H, layer.Z) @ whitening(layer.kernel, layer.Z).T
    noise = normals(50_000, 4) | {"inducing": np.ones((4, 2))}  # ±1 has a normal's two moments
    draws = OBJECTIVE.shared_draw(*tensors((params["layers"][0], np.tile(H, (50_000, 1)), noise)))
    draws = np.reshape(draws, (-1, 4, 2))
    np.testing.assert_allclose(draws[:, 1], draws[:, 2], atol=1e-6)  # equal inputs, equal values
    np.testing.assert_allclose(draws.mean(axis=0), A @ layer.m, atol=0.03)
    for output, S in enumerate(layer.S.T):
        covariance = layer.kernel(H) + (A * (S - 1)) @ A.T
        np.testing.assert_allclose(np.cov(draws[:, :, output].T), covariance, atol=0.02)


@pytest.mark.parametrize("R", [1, 5, 50])
def test_it_stays_under_the_evidence_where_separate_draws_would_not(R):
    """Ten rows at one x, and y ~ N(g, 0.05), where g ~ N(0, 1) is a hidden layer that ignores w."""
    x, y = np.zeros((10, 1)), np.linspace(-1.5, 1.5, 10)[:, None]
    evidence = stats.multivariate_normal(cov=1 + 0.05 * np.eye(10)).logpdf(y[:, 0])
    start = Start(1.0, (1.0, 1e9), (1.2, 2.0), noise=0.05, follows_y=0.0)
    params, state = starting_point(x, y, Z, 2, 1, start, np.random.default_rng(0))
    hidden, last = params["layers"]
    hidden["sd"] = np.ones_like(hidden["sd"])
    # The last layer is pinned to the identity on its first input, and ignores its second.
    pins = np.linspace(-6, 6, 9)
    last |= {"Z": np.c_[pins, 0 * pins], "relevance": np.array([0.6, 0.0])}
    state |= {"precision": 1e12 * np.eye(9)[None], "shift": np.zeros((1, 9, 1))}
    kernel = OBJECTIVE.trained(params, state)["layers_"][1].kernel
    m = (whitening(kernel, last["Z"]) @ pins)[:, None]
    state |= {"shift": 1e12 * m[None], "m": m, "S": 1e-12 * np.eye(9)[None]}

    ours = np.mean([fit_term(params, state, batch(2, R, 10, s, X=x, Y=y)) for s in range(12)])
    g = np.random.default_rng(0).normal(size=(500, 10, R))
    separate = logsumexp(stats.norm.logpdf(y, g, 0.05**0.5), axis=2, b=1 / R).sum(axis=1).mean()
    assert evidence == pytest.approx(-88.5, abs=0.05)
    assert ours == pytest.approx(-185.9, abs=25)
    assert (separate > evidence) == (R > 1)


@pytest.mark.parametrize("depth", [1, 2])
def test_the_gradients_have_the_mean_of_the_bounds_finite_differences(depth):
    """So DReG is unbiased, and so is the one-sided slope of the hidden layer's remainder."""
    params, state, _ = scrambled(depth)
    params["encoder"][-1]["biases"] += [0.4, -0.3]
    rows = batch(depth, 3, 12_000)
    live = tensors(params)

    def chosen(params):
        return [params["encoder"][-1]["biases"], params["layers"][0]["relevance"]]

    with tf.GradientTape() as tape:
        tape.watch(live)
        fit = OBJECTIVE(live, *tensors((state, rows)))[0]["fit"]
    here = fit.numpy()
    for values, slopes in zip(chosen(params), tape.gradient(fit, chosen(live)), strict=True):
        for i, slope in enumerate(slopes.numpy()):
            values[i] += 1e-3
            assert slope == pytest.approx((fit_term(params, state, rows) - here) / 1e-3, abs=0.04)
            values[i] -= 1e-3


def test_natural_steps_climb_to_where_the_weighted_bound_is_level():
    params, state, _ = scrambled(1)
    rows, bounds = batch(1, 8, step=1.0), []
    for _ in range(25):
        terms, state = OBJECTIVE(*tensors((params, state, rows)))
        bounds.append(terms["elbo"].numpy())
    assert np.all(np.diff(bounds) > -1e-9)
    for push in np.random.default_rng(0).normal(0, 0.01, (6, *state["shift"].shape)):
        moved = state | {"shift": state["shift"] + push}
        assert OBJECTIVE(*tensors((params, moved, batch(1, 8))))[0]["elbo"] < bounds[-1]
