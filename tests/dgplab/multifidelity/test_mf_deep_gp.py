import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics import r2_score

import dgplab
from dgplab import GP, MFDeepGP, scores
from dgplab.data.fidelities import PROBLEMS
from dgplab.deep.backend import tf
from dgplab.estimator import Scaling
from dgplab.exact.kernels import FAMILIES
from dgplab.multifidelity.mf_deep_kernel import Hyperparameters
from dgplab.multifidelity.mf_deep_objective import JointBound
from dgplab.multifidelity.mf_deep_recipe import level_data, rivals
from dgplab.multifidelity.mf_deep_stack import LevelPosterior, draw_stack

SE = "squared_exponential"
WAVE = PROBLEMS["nonlinear_a"]
X, Y, LEVEL = WAVE.design(0, (30, 14))
GRID = np.linspace(0, 1, 100)


def quick(**settings):
    return MFDeepGP(**{"steps": 20, "components": 8, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def model():
    return MFDeepGP(random_state=0).fit(X, Y, LEVEL)


def random_levels(sizes, inducing, rng):
    Xs = [rng.normal(size=(rows, 2)) for rows in sizes]
    return level_data(Xs, [np.sin(x.sum(axis=1)) for x in Xs], inducing, rng)


def prior_q(data):
    """θ at its prior, and hints so vague that they say nothing."""
    sizes = [(len(level.prior_mean), len(level.X) - len(level.y)) for level in data]
    return [LevelPosterior(np.zeros(P), np.ones(P), np.zeros(H), np.full(H, 1e9)) for P, H in sizes]


def bound(family, data, q, normals):
    params = [
        {
            "mean": np.append(each.mean, each.hint),
            "log_sd": np.log(np.append(each.sd, each.hint_sd)),
        }
        for each in q
    ]
    arguments = (params, [vars(level) for level in data], normals)
    terms, _ = JointBound(family)(
        *tf.nest.map_structure(lambda a: tf.constant(np.asarray(a)), arguments)
    )
    return {name: float(value) for name, value in terms.items()}


def link_covariance(hyper, H):
    x, f = H[:, :-1], H[:, -1:]
    link = hyper.slope_variance * f @ f.T + hyper.bend_variance * RBF(hyper.bend_lengthscale)(f)
    delta = hyper.delta_variance * RBF(hyper.delta_lengthscale)(x)
    trend = hyper.trend_variance * x @ x.T + hyper.offset_variance
    return RBF(hyper.rho_lengthscale)(x) * link + delta + trend


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_link_kernel_is_its_formula_and_a_covariance(seed, D):
    rng = np.random.default_rng(seed)
    hyper = Hyperparameters.unpack(rng.lognormal(size=2 * D + 7), D, linked=True)
    H, kernel = rng.normal(size=(12, D + 1)), hyper.kernel(SE)
    assert_allclose(kernel(H), link_covariance(hyper, H), atol=1e-10)
    assert_allclose(kernel.diagonal(H), np.diag(kernel(H)))
    assert np.linalg.eigvalsh(kernel(H)).min() > -1e-9


def test_one_level_is_gpflows_svgp_at_its_best_q():
    import gpflow

    data = random_levels([25], 8, np.random.default_rng(0))
    normals = np.zeros(data[0].randomness + 1)
    ((_, layer, _, noise, _),) = draw_stack(SE, data, prior_q(data), [normals])
    kernel = gpflow.kernels.RBF(layer.kernel.variance, layer.kernel.lengthscale)
    table = (data[0].X, data[0].y[:, None])
    with gpflow.config.as_context(gpflow.config.Config(jitter=layer.jitter)):
        q = {"q_mu": layer.m, "q_sqrt": np.linalg.cholesky(layer.S)}
        svgp = gpflow.models.SVGP(kernel, gpflow.likelihoods.Gaussian(noise), layer.Z, **q)
        best = gpflow.models.SGPR(table, kernel, layer.Z, noise_variance=noise).elbo()
        ours = bound(SE, data, prior_q(data), [normals[:-1]])["elbo"]
        assert_allclose([svgp.elbo(table), best], ours, rtol=1e-6)
        assert_allclose(layer.moments(table[0] + 1), svgp.predict_f(table[0] + 1), atol=1e-7)


def test_with_a_known_lower_level_the_top_terms_are_nargps_evidence():
    low, top = data = random_levels([15, 6], 100, np.random.default_rng(1))
    q, zeros = prior_q(data), [np.zeros(level.randomness) for level in data]
    top_terms = bound(SE, data, q, zeros)["elbo"] - bound(SE, data[:1], q[:1], zeros[:1])["elbo"]

    below = Hyperparameters.unpack(np.exp(low.prior_mean), 2, linked=False)
    K = below.delta_variance * RBF(below.delta_lengthscale)(low.X)
    f = K[15:, :15] @ np.linalg.solve(K[:15, :15] + below.noise * np.eye(15), low.y)
    hyper = Hyperparameters.unpack(np.exp(top.prior_mean), 2, linked=True)
    C = link_covariance(hyper, np.column_stack([top.X, f])) + hyper.noise * np.eye(6)
    assert top_terms == pytest.approx(multivariate_normal(cov=C).logpdf(top.y), abs=2e-3)


@pytest.mark.parametrize("rival", [0, 1], ids=["anchored", "free"])
@pytest.mark.parametrize("family", FAMILIES)
def test_tensorflow_bound_equals_the_textbook_terms_of_the_numpy_layers(family, rival):
    rng = np.random.default_rng(2)
    scalings = [Scaling.of(rng.normal(size=(5, 1))) for _ in range(3)]
    data = rivals(random_levels([14, 9, 5], 7, rng), scalings)[rival]
    q = [
        LevelPosterior(*(rng.uniform(0.1, 0.6, len(part)) for part in vars(each).values()))
        for each in prior_q(data)
    ]
    normals = [rng.normal(size=level.randomness + 1) for level in data]
    terms = bound(family, data, q, [normal[:-1] for normal in normals])

    f, expected = None, 0.0
    stack = draw_stack(family, data, q, normals)
    for level, each, drawn, normal in zip(data, q, stack, normals, strict=True):
        n, H = len(level.y), level.inputs(level.X, f)
        mean, variance = (moment[:, 0] for moment in drawn.layer.moments(H[:n]))
        misfit = ((level.y - mean) ** 2 + variance) / drawn.noise
        expected -= 0.5 * (np.log(2 * np.pi * drawn.noise) + misfit).sum() + drawn.layer.kl()
        expected -= 0.5 * (each.mean**2 + each.sd**2 - 1 - np.log(each.sd**2)).sum()
        mean, variance = drawn.pinned.moments(H[n:])
        f = mean + normal[-1 - len(mean) : -1, None] * np.sqrt(variance)
    assert terms["elbo"] == pytest.approx(expected, rel=1e-5)


def test_it_learns_a_nonlinear_link(model):
    dist, truth = model.predict_dist(GRID), WAVE.levels[1](GRID)
    assert r2_score(truth, dist.mean) > 0.95
    assert scores.coverage(dist, truth) > 0.85


def test_expensive_points_correct_the_level_below():
    x = np.append(np.linspace(0, 0.5, 15), np.linspace(0, 1, 12))
    y, level = np.sin(12 * x), np.repeat([0, 1], [15, 12])
    unseen = np.linspace(0.7, 1, 20)  # no cheap point is here
    joint = MFDeepGP(random_state=0).fit(x, y, level)
    errors = [
        scores.rmse(dist, np.sin(12 * unseen))
        for dist in (joint.predict_dist(unseen, 0), GP().fit(x[:15], y[:15]).predict_dist(unseen))
    ]
    assert joint.anchored_ == [False, True]
    assert errors[0] < errors[1] / 3


def test_layer_values_and_function_draws_agree(model):
    points = np.array([0.3, 0.3001, 1.3])
    for level, dist in enumerate(model.layer_dists(points)):
        draws = model.sample_functions(points, 1000, random_state=0, level=level)
        assert np.all(np.abs(draws.mean(axis=0) - dist.mean) < 0.25 * dist.std)
        assert_allclose(draws.std(axis=0), dist.std, rtol=0.3)
        assert np.corrcoef(draws.T)[0, 1] > 0.9
    assert [layer.Z.shape for layer in model.layers_] == [(44, 1), (14, 2)]


def test_history_and_snapshots(model):
    elbo = model.history_["elbo"]
    assert len(elbo) == model.steps_ == model.steps
    assert elbo[-50:].mean() > elbo[:10].mean()
    assert not np.allclose(model.snapshot(1).predict(GRID), model.predict(GRID))
    assert_array_equal(model.snapshot(model.steps).predict(GRID), model.predict(GRID))


def test_a_row_does_not_depend_on_its_batch(model):
    pieces = [model.predict(part, return_std=True) for part in np.split(GRID, 10)]
    assert_allclose(np.hstack(pieces), model.predict(GRID, return_std=True), atol=1e-6)


def test_a_new_process_loads_it_without_tensorflow(model, tmp_path):
    model.save(tmp_path / "model")
    script = (
        "import sys, dgplab; print(dgplab.load(sys.argv[1]).predict([0.3])[0]);"
        "assert 'tensorflow' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"])
    assert float(printed) == pytest.approx(model.predict([0.3])[0])
    past = dgplab.load(tmp_path / "model").snapshot(10)
    assert_allclose(past.predict(GRID), model.snapshot(10).predict(GRID))


def test_containers_and_units_do_not_matter():
    plain = quick().fit(X, Y, LEVEL).predict(GRID)
    frame = quick().fit(pd.DataFrame(X), pd.Series(Y), list(LEVEL))
    assert_allclose(frame.predict(GRID), plain)
    rescaled = quick().fit(1e3 * X[:, 0] + 1e4, 1e-9 * Y, LEVEL)
    assert_allclose(1e9 * rescaled.predict(1e3 * GRID + 1e4), plain, atol=1e-3)


def test_levels_may_be_in_different_units():
    model = MFDeepGP(random_state=0).fit(X, Y * np.where(LEVEL == 0, 1e9, 1e-9), LEVEL)
    assert model.anchored_ == [False, False]
    assert r2_score(WAVE.levels[1](GRID), 1e9 * model.predict(GRID)) > 0.95


@pytest.mark.parametrize(
    "table",
    [
        (np.tile(X, (2, 1)), np.tile(Y, 2), np.tile(LEVEL, 2)),
        (np.hstack([X, np.ones_like(X)]), Y, LEVEL),
        (X, np.full(len(X), 3.0), LEVEL),
        (X[:31], Y[:31], LEVEL[:31]),
        WAVE.design(0, nested=True),
    ],
    ids=["repeated rows", "constant column", "constant y", "one high point", "nested"],
)
def test_awkward_tables_give_a_finite_fit(table):
    assert np.isfinite(quick().fit(*table).predict(table[0], return_std=True)).all()


def test_inducing_limits_every_layer():
    assert [len(layer.Z) for layer in quick(inducing=20).fit(X, Y, LEVEL).layers_] == [20, 14]


@pytest.mark.parametrize("rate", [3, 1000])
def test_a_huge_learning_rate_recovers_or_says_so(rate):
    try:
        outcome = np.isfinite(quick(learning_rate=rate).fit(X, Y, LEVEL).predict(GRID, True)).all()
    except FloatingPointError as error:
        outcome = "learning_rate" in str(error)
    assert outcome


@pytest.mark.parametrize("value", [0, None, "many"])
@pytest.mark.parametrize("name", ["inducing", "kernel", "steps", "learning_rate", "components"])
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        quick(**{name: value}).fit(X, Y, LEVEL)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ((X, Y), "level is missing"),
        ((X, Y, 2 * LEVEL), "level 1 is empty"),
        ((X, Y, LEVEL[1:]), "level has 43"),
        (([[0.0], [1.0, 2.0]], [0, 1], [0, 1]), "X must be"),
        ((X, np.nan * Y, LEVEL), "y must be"),
        ((np.arange(5001), np.arange(5001), np.arange(5001) % 2), "at most 5,000"),
        ((np.arange(600), np.arange(600), np.arange(600) % 2), "inducing must be at most 500"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        quick(inducing=600).fit(*table)


def test_misuse_after_or_before_the_fit_is_named(model):
    with pytest.raises(NotFittedError):
        MFDeepGP().layer_dists(GRID)
    with pytest.raises(ValueError, match="features"):
        model.predict(np.ones((3, 2)))
    with pytest.raises(ValueError, match="level"):
        model.sample_functions(GRID, level=2)


@pytest.mark.slow
def test_three_levels_are_each_predicted_well():
    problem, results = PROBLEMS["branin_corner"], []
    points = problem.inputs(100, 1)
    truths = [function(points) for function in problem.levels]
    for seed in range(5):
        model = MFDeepGP(random_state=seed).fit(*problem.design(seed, (40, 15, 6)))
        results.append([r2_score(truths[t], model.predict(points, level=t)) for t in range(3)])
    assert np.median(results, axis=0).min() > 0.9


@pytest.mark.slow
def test_two_high_points_give_wide_intervals():
    coverages = []
    for seed, name in enumerate(["forrester", "linear_b", "nonlinear_a", "currin", "park"]):
        problem = PROBLEMS[name]
        model = MFDeepGP(random_state=seed).fit(*problem.design(seed, (50, 2)))
        points = problem.inputs(200, 9)
        coverages.append(scores.coverage(model.predict_dist(points), problem.levels[1](points)))
    assert np.mean(coverages) >= 0.8


@pytest.mark.slow
@pytest.mark.parametrize("low", ["noise", "unrelated", "negated"])
def test_a_poor_low_level_costs_little(low):
    problem, ratios = PROBLEMS["currin"], []
    points = problem.inputs(200, 9)
    for seed in range(3):
        X, y, level = problem.design(seed, (40, 12))
        noise = np.random.default_rng(seed).normal(size=len(y))
        poor = {"noise": noise, "unrelated": np.sin(7 * X[:, 0] - 5 * X[:, 1]), "negated": -y}
        both = MFDeepGP(random_state=seed).fit(X, np.where(level == 0, poor[low], y), level)
        alone = GP(random_state=seed).fit(X[level == 1], y[level == 1])
        truth = problem.levels[1](points)
        ours, theirs = (scores.rmse(m.predict_dist(points), truth) for m in (both, alone))
        ratios.append(ours / theirs)
    assert np.median(ratios) < 1.5


@pytest.mark.slow
@pytest.mark.xfail(reason="the top level has sd 0.42, not 0.3", strict=True)
def test_each_levels_noise_is_found():
    X, y, level = PROBLEMS["linear_a"].design(0, (200, 40))
    sd = np.array([1.0, 0.3])
    y += sd[level] * np.random.default_rng(0).normal(size=len(y))
    model = MFDeepGP(inducing=30, random_state=0).fit(X, y, level)
    assert_allclose(np.sqrt(model.noise_variance_), sd, rtol=0.35)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("currin", 0.885),
        ("park", 0.968),
        ("borehole", 0.979),
        ("branin_corner", 0.976),
        ("hartmann3", 0.970),
    ],
)
def test_it_matches_the_authors_code(name, least):
    problem, results = PROBLEMS[name], []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        model = MFDeepGP(random_state=seed).fit(*problem.design(rng))
        points = problem.inputs(1000, rng)
        results.append(model.score(points, problem.levels[-1](points)))
    assert np.median(results) >= least
