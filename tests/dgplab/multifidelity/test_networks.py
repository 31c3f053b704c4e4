"""The composite, stacked and physics-informed networks."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct

import dgplab
from benchmarks.networks import SEEDS, forrester_error, forrester_table, problem_scores, soil_error
from dgplab import scores
from dgplab.data import PROBLEMS
from dgplab.data.problem import from_formulas
from dgplab.data.soil import TRUE_SOIL, soil_column
from dgplab.multifidelity.mpinn import MPINN
from dgplab.multifidelity.stacked_network import BayesianLastLayer
from dgplab.neural.network import Network

GRID = np.linspace(0, 1, 101)
KINDS = [dgplab.CompositeNetwork, dgplab.StackedNetwork]
SMALL = {"hidden": (4,), "random_state": 0, "progress": False}
COMPOSITE = dgplab.CompositeNetwork(link_hidden=(3,), steps=12, **SMALL)
STACKED = dgplab.StackedNetwork(members=2, **SMALL)
PHYSICS = MPINN(flux=TRUE_SOIL.flux(), cells=6, link_hidden=(3,), steps=12, **SMALL)
X, Y, LEVEL = soil_column(8, 4)
each_kind = pytest.mark.parametrize("kind", KINDS)


def name(model):
    return type(model).__name__


@pytest.fixture(params=[COMPOSITE, STACKED, PHYSICS], ids=name)
def model(request):
    return clone(request.param)


def fitted(kind, data, seed=0):
    return kind(random_state=seed, progress=False).fit(*data)


def error(prediction, truth):
    return np.sqrt(np.mean((prediction - truth) ** 2)) / truth.std()


class TestMathematics:
    def test_the_affine_branch_recovers_forresters_link(self):
        model = fitted(dgplab.CompositeNetwork, forrester_table())
        rho, slopes, intercept = model.affine_link()
        np.testing.assert_allclose([rho, *slopes, intercept], [2, -20, 20], rtol=0.01)
        affine, nonlinear = model.branches(GRID)
        np.testing.assert_allclose(affine + nonlinear, model.predict(GRID))
        by_hand = rho * model.predict(GRID, level=0) + slopes * GRID + intercept
        np.testing.assert_allclose(affine, by_hand, atol=1e-9)
        assert np.abs(nonlinear).max() < 0.01
        assert not hasattr(model, "predict_dist")

    @pytest.mark.parametrize("model", [COMPOSITE, PHYSICS], ids=name)
    def test_the_jacobian_passes_through_every_level(self, model):
        model = clone(model)
        Xs, ys = model._prepare(X, Y, np.r_[0, 1, 0, 1, 0, 1, 0, 0, 2, 2, 2, 2])
        theta, _ = model._start(Xs, ys, np.random.default_rng(0))

        def stacked(theta, part=0):
            return np.concatenate([block[part] for block in model._residual_blocks(theta, Xs, ys)])

        np.testing.assert_allclose(stacked(theta, 1), approx_fprime(theta, stacked), atol=1e-4)

    def test_a_last_layer_on_frozen_features_is_bayesian_linear_regression(self):
        rng, blank = np.random.default_rng(0), Network.zeros(2, (5,))
        network = blank.with_weights(rng.normal(0, blank.prior_std()))
        inputs, y, new = rng.normal(size=(9, 2)), rng.normal(size=9), rng.normal(size=(4, 2))
        mean, variance = BayesianLastLayer.given(network, inputs, y, np.full(6, 2.0), 0.1).moments(
            new
        )
        reference = GaussianProcessRegressor(4 * DotProduct(0, "fixed"), alpha=0.1, optimizer=None)
        with np.errstate(divide="ignore"):
            reference.fit(network.features(inputs), y)
        expected = reference.predict(network.features(new), return_std=True)
        np.testing.assert_allclose([mean, np.sqrt(variance)], expected)

    def test_mpinn_finds_the_soil(self):
        assert soil_error(seed=0) < 0.05


class TestDesigns:
    @each_kind
    def test_three_levels_in_different_units_are_all_predicted(self, kind):
        formulas = [
            lambda x: 1e-6 * np.sin(9 * x),
            lambda x: x - 2 * np.sin(9 * x),
            lambda x: 1e6 * (np.sin(9 * x) + 3 * x),
        ]
        model = fitted(kind, from_formulas(formulas, [(0, 1)], (40, 15, 6)).design(0))
        for level, f in enumerate(formulas):
            assert error(model.predict(GRID, level=level), f(GRID)) < 0.05

    @pytest.mark.parametrize("seed", [0, 100, 102])  # in the last two, the points nearly agree
    def test_two_high_points_give_wide_intervals(self, seed):
        problem = PROBLEMS["forrester"]
        dist = fitted(dgplab.StackedNetwork, problem.design(seed, (50, 2))).predict_dist(GRID)
        assert scores.coverage(dist, problem.levels[1](GRID)) >= 0.8

    @each_kind
    def test_a_useless_low_level_does_little_harm(self, kind):
        problem = from_formulas(
            [lambda x: np.sin(23 * x), lambda x: np.sin(5 * x)], [(0, 1)], (40, 10)
        )
        assert error(fitted(kind, problem.design(0)).predict(GRID), np.sin(5 * GRID)) < 0.1

    @each_kind
    def test_two_inputs_and_noise(self, kind):
        formulas = [lambda a, b: np.sin(5 * a) * b, lambda a, b: a - 2 * np.sin(5 * a) * b]
        problem = from_formulas(formulas, [(0, 1)] * 2, (50, 10))
        inputs, y, level = problem.design(0)
        model = fitted(kind, (inputs, y + np.random.default_rng(0).normal(0, 0.02, 60), level))
        new = problem.inputs(200, 1)
        assert error(model.predict(new), problem.levels[1](new)) < 0.15

    @pytest.mark.parametrize("model", [COMPOSITE, STACKED], ids=name)
    def test_repeated_rows_constants_and_a_single_high_row_give_finite_fits(self, model):
        table = np.c_[np.repeat(X[:6], 2), np.ones(12)]
        for y, level in [(np.ones(12), LEVEL), (np.repeat(Y[:6], 2), np.arange(12) // 11)]:
            assert np.isfinite(clone(model).fit(table, y, level).predict(table)).all()


@pytest.mark.filterwarnings("ignore:A column-vector y")
class TestInterface:
    def test_containers_and_batches_do_not_matter(self, model):
        expected = clone(model).fit(X, Y, LEVEL).predict(X)
        model.fit(X[:, None].tolist(), pd.DataFrame(Y), pd.Series(LEVEL))
        np.testing.assert_allclose(np.r_[model.predict(X[:5]), model.predict(X[5:])], expected)

    @pytest.mark.parametrize("model", [COMPOSITE, STACKED], ids=name)
    def test_units_only_rescale_the_fit(self, model):
        moved = clone(model).fit(1e9 + X, 1e-9 * Y, LEVEL).predict(1e9 + X) / 1e-9
        np.testing.assert_allclose(moved, clone(model).fit(X, Y, LEVEL).predict(X), atol=0.02)

    def test_training_can_be_watched_and_ends_where_fit_does(self, model):
        seen = [(live.done_, live.predict(X)) for live in model.training(X, Y, level=LEVEL)]
        assert seen[0][0] < seen[-1][0] == 1
        assert not np.array_equal(seen[0][1], seen[-1][1])
        np.testing.assert_array_equal(seen[-1][1], clone(model).fit(X, Y, LEVEL).predict(X))

    def test_a_saved_model_predicts_the_same_in_a_new_process(self, tmp_path):
        models = [clone(model).fit(X, Y, LEVEL) for model in (COMPOSITE, STACKED, PHYSICS)]
        paths = [tmp_path / name(model) for model in models]
        for model, path in zip(models, paths, strict=True):
            model.save(path)
        script = (
            "import sys, dgplab\nprint(*(dgplab.load(p).predict([70])[0] for p in sys.argv[1:]))"
        )
        printed = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
        expected = [model.predict([70])[0] for model in models]
        np.testing.assert_allclose(np.array(printed.split(), float), expected)

    def test_a_refused_fit_leaves_the_model_as_it_was(self, model):
        with pytest.raises(NotFittedError):
            model.predict(X)
        before = model.fit(X, Y, LEVEL).predict(X)
        for data, cause in [
            ((X, Y), "level is missing"),
            ((X, Y, 2 * LEVEL), "level 1 is empty"),
            ((X, np.r_[np.nan, Y[1:]], LEVEL), "y must be"),
            ((np.arange(5001), np.arange(5001), np.arange(5001) % 2), "at most 5,000"),
            ((np.ones((12, 2000)), Y, LEVEL), "limit is 5,000|one column"),
        ]:
            with pytest.raises(ValueError, match=cause):
                model.fit(*data)
        np.testing.assert_array_equal(model.predict(X), before)
        with pytest.raises(ValueError, match="level must be an integer from 0 to 1"):
            model.predict(X, level=2)

    @pytest.mark.parametrize(
        ("model", "setting", "value"),
        [
            (COMPOSITE, "hidden", 20),
            (COMPOSITE, "link_hidden", (4, 0)),
            (COMPOSITE, "penalty", 0),
            (COMPOSITE, "penalty", [1, 2]),
            (COMPOSITE, "steps", 1.5),
            (STACKED, "members", 0),
            (PHYSICS, "flux", None),
            (PHYSICS, "guess", (0.03, 0.9)),
            (PHYSICS, "cells", 10**6),
        ],
    )
    def test_a_bad_setting_is_named(self, model, setting, value):
        with pytest.raises(ValueError, match=setting):
            clone(model).set_params(**{setting: value}).fit(X, Y, LEVEL)

    def test_mpinn_refuses_water_that_flows_uphill(self):
        with pytest.raises(ValueError, match="y must fall"):
            clone(PHYSICS).fit(-X, Y, LEVEL)


@pytest.mark.slow
class TestTargets:
    def test_the_composite_network_is_within_two_percent_on_forrester(self):
        assert sum(forrester_error(seed) < 0.02 for seed in SEEDS[:5]) >= 4

    def test_mpinn_is_within_five_percent(self):
        assert sum(soil_error(seed) < 0.05 for seed in SEEDS[:5]) >= 4

    @pytest.mark.parametrize("problem", ["nonlinear_a", "park"])
    def test_the_stacked_network_beats_a_gp_and_covers(self, problem):
        alone, _, stacked, covered = np.median([problem_scores(problem, s) for s in SEEDS[:3]], 0)
        assert stacked < alone
        assert covered >= 0.8
