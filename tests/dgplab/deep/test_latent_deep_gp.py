import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import trapezoid

from benchmarks.densities import DENSITIES, SEEDS, measure
from dgplab.data import two_branches, two_branches_logpdf
from dgplab.deep.latent_deep_gp import LatentDeepGP, prior_slices
from dgplab.deep.latent_prior import LatentPrior
from dgplab.deep.stack import propagate


@pytest.fixture(scope="module")
def model():
    return LatentDeepGP(inducing=30, steps=300, random_state=0).fit(*two_branches(600, 0))


def test_a_short_fit_finds_both_branches(model):
    x, y = two_branches(300, 1)
    assert np.mean(two_branches_logpdf(x, y) - model.predict_dist(x).logpdf(y)) < 0.2
    lower, gap, upper = model.density([0.5], [-0.375, 0.4, 1.175])[:, 0]
    assert min(lower, upper) > 4 * gap


def test_the_mixture_has_the_quantiles_of_draws_with_w_from_the_prior(model):
    rng, count = np.random.default_rng(0), 40_000
    x = model.x_scaling_.standardise(np.full((count, 1), 0.5))
    inputs, epsilon = np.c_[x, rng.normal(size=count)], rng.normal(size=(1, count, 2))
    E, V = propagate(model.layers_, inputs, [epsilon])[-1]
    draws = model.y_scaling_.restore(rng.normal(E, np.sqrt(V + model.noise_)))
    dist = model.predict_dist([0.5])
    for probability in (0.025, 0.25, 0.6, 0.975):
        assert np.mean(draws < dist.quantile(probability)) == pytest.approx(probability, abs=0.015)


def test_the_grid_is_the_mixtures_density(model):
    x, y = np.array([-0.5, 0.0, 0.8]), np.linspace(-3, 3, 301)
    dist, grid = model.predict_dist(x), model.density(x, y)
    exact = np.exp([dist.logpdf(value) for value in y])
    np.testing.assert_allclose(trapezoid(grid, y, axis=0), 1, atol=1e-3)
    assert trapezoid(np.abs(grid - exact), y, axis=0).max() < 0.15
    with pytest.raises(ValueError, match="y must be one list"):
        model.density(x, np.ones((3, 2)))


def test_layers_functions_and_snapshots(model):
    hidden, last = model.layer_dists([0.0, 0.5])
    assert hidden.mean.shape == (2, 2)
    np.testing.assert_allclose(last.means, model.predict_dist([0.0, 0.5], noise=False).means)
    draws = model.sample_functions([0.5, 0.51], 200, random_state=0)
    assert np.mean(draws[:, 0] > 0.4) == pytest.approx(0.6, abs=0.12)
    assert np.median(np.abs(np.diff(draws))) < 0.05  # a draw keeps its w, and so its branch
    assert model.snapshot(1).density([0.5], [1.175]) < model.density([0.5], [1.175])


def test_memory_does_not_grow_with_the_rows_predicted(model, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # each core holds a block of its own
    peaks = []
    for rows in (600, 1800):
        tracemalloc.start()
        model.predict(np.linspace(-1, 1, rows))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0] < 30e6


@pytest.mark.parametrize("samples", [0, 2.5, 10**6])
def test_a_bad_number_of_samples_is_named(samples):
    with pytest.raises(ValueError, match="importance_samples must be"):
        LatentDeepGP(importance_samples=samples).fit([0, 1], [0, 1])


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(1, 20_000))
def test_any_number_of_slices_keeps_the_priors_mean_and_variance(count):
    w = prior_slices(count)
    np.testing.assert_allclose([w.mean(), w.var()], [0, 1], atol=1e-8)


@pytest.mark.parametrize("function", ["network", "gp", "deep_gp"])
def test_an_added_latent_only_slides_a_prior_draw_sideways(function):
    x, w = np.random.default_rng(0).normal(size=(2, 50))
    for join, slides in (("add", True), ("concatenate", False)):
        f = LatentPrior(function=function, join=join, latent_scale=0.5).draw(random_state=0)
        assert np.allclose(f(x, w), f(x + 0.5 * w, 0 * w)) == slides
    with pytest.raises(ValueError, match="1 columns of X"):
        f(np.c_[x, x], w)


def test_a_gp_prior_has_its_kernel_along_w():
    prior = LatentPrior(function="gp")
    draws = [prior.draw(1, seed, 32)([0, 0], [0, 1]) for seed in range(800)]
    np.testing.assert_allclose(np.cov(np.transpose(draws))[0], [1, np.exp(-0.5)], atol=0.12)


@pytest.mark.slow
def test_the_default_model_comes_close_to_the_two_branches():
    density = DENSITIES["branches"]._replace(models=("five samples",))
    runs = [measure(density, seed) for seed in SEEDS]
    assert np.median([run["truth"][0] - run["five samples"][0] for run in runs]) < 0.08
