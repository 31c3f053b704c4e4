"""What lesson 02 says that the learner will see."""

import numpy as np
import pytest
from scipy import stats

from dgpcourse.lessons.sampling_deep_gps.figures import X, curves
from dgpcourse.lessons.sampling_deep_gps.simulation import (
    LOG_ABS_NORMAL,
    excess_kurtosis,
    level_crossings,
    output_pairs,
    slopes,
)
from dgplab import DeepPrior

each_seed = pytest.mark.parametrize("seed", range(3))


def gap_kurtosis(*arguments, **settings):
    return excess_kurtosis(np.subtract(*output_pairs(*arguments, count=200_000, **settings)))


def log_steepness(seed, **settings):
    return np.log10(np.abs(slopes(DeepPrior(layers=12, **settings), 20_000, seed)))


def band(steepness):
    return np.ptp(np.quantile(steepness, [0.05, 0.95], axis=1), axis=0)


def test_the_shortcuts_agree_with_whole_draws():
    prior = DeepPrior(layers=3)
    whole = prior.sample([0.0, 1.0], 3000, random_state=0)[-1, :, :, 0]
    assert stats.ks_2samp(np.subtract(*whole.T), np.subtract(*output_pairs(1.0, 3))).pvalue > 1e-3
    for settings in ({}, {"mean": "identity"}, {"connected": True}):
        prior = DeepPrior(layers=3, lengthscale=0.8, **settings)
        whole = prior.sample([0.0, 1e-3], 2000, random_state=0)[-1, :, :, 0]
        assert stats.ks_2samp(np.diff(whole)[:, 0] / 1e-3, slopes(prior)[-1]).pvalue > 1e-3


def test_deep_draws_are_less_evenly_busy_than_a_gps():
    def unevenness(layers):
        steps = [np.diff(curves(DeepPrior(layers=layers), seed)[-1]) for seed in range(20)]
        return np.median([np.abs(step).max() / np.median(np.abs(step)) for step in steps])

    assert unevenness(5) > 3 * unevenness(1)


@each_seed
def test_knots_and_turning_points_are_inherited(seed):
    function = DeepPrior(layers=3, lengthscale=0.7).draw(1, seed)
    x = np.linspace(-3, 3, 6001)
    first, _, last = function(x)[:, :, 0]
    tied = level_crossings(x, first, np.median(first))
    assert len(tied) > 1
    assert np.ptp(function(tied)[-1]) < 1e-4
    turning = level_crossings(x, np.gradient(first, x), 0)
    assert np.abs(np.interp(turning, x, np.gradient(last, x))).max() < 1e-2


def test_long_lengthscales_squeeze_unless_the_mean_is_the_identity():
    def span(mean):
        prior = DeepPrior(layers=3, lengthscale=3.0, mean=mean)
        return np.median([np.ptp(curves(prior, seed)[-1]) for seed in range(20)])

    assert span("zero") < 0.05 * np.ptp(X) < 0.5 * np.ptp(X) < span("identity")


@each_seed
def test_one_output_is_gaussian_but_a_pair_is_not(seed):
    assert stats.kstest(output_pairs(1.0, 4, seed=seed)[0], "norm").pvalue > 1e-3
    by_depth = [gap_kurtosis(1.0, depth, seed=seed) for depth in (1, 2, 3, 4)]
    assert abs(by_depth[0]) < 0.05
    assert np.all(np.diff(by_depth) > 1)
    assert gap_kurtosis(3.0, 3, seed=seed) > 2


@each_seed
def test_width_brings_back_the_gp(seed):
    by_width = [gap_kurtosis(1.0, 2, width, seed=seed) for width in (1, 5, 100)]
    assert by_width[0] > by_width[1] > by_width[2]
    assert by_width[2] < 0.1


@pytest.mark.parametrize(("distance", "limit"), [(0.01, 6.0), (10.0, 1.9)])
def test_the_stretch_problems_limits(distance, limit):
    assert gap_kurtosis(distance, 2) == pytest.approx(limit, rel=0.1)


def test_the_disc_is_drawn_into_threads_unless_layers_see_x():
    def roundness(layer, **settings):
        prior, ratios = DeepPrior(layers=6, width=2, lengthscale=1.5, **settings), []
        for seed in range(40):
            values = prior.draw(2, seed)([[0, 0], [1e-5, 0], [0, 1e-5]])[layer]
            ratios.append(1 / np.linalg.cond(values[1:] - values[0]))
        return np.median(ratios)

    assert roundness(5) < 0.1 * roundness(0)
    assert roundness(5, connected=True) > 0.5 * roundness(0)


@each_seed
def test_log_slope_is_a_random_walk(seed):
    walk = log_steepness(seed, lengthscale=0.8)[-1] * np.log(10)
    assert round(LOG_ABS_NORMAL, 3) == -0.635
    assert walk.mean() == pytest.approx(12 * (LOG_ABS_NORMAL - np.log(0.8)), abs=0.1)
    assert walk.var() == pytest.approx(12 * np.pi**2 / 8, rel=0.05)


@each_seed
def test_tuning_cannot_cure_collapse_but_the_remedies_can(seed):
    balanced, plain = log_steepness(seed, lengthscale=0.53), log_steepness(seed)
    assert abs(np.median(balanced[-1])) < 0.3
    assert band(balanced)[-1] > 5
    assert np.median(plain[-1]) < -3
    connected = band(log_steepness(seed, connected=True))
    assert connected[-1] == pytest.approx(connected[4], abs=0.1)
    identity = log_steepness(seed, mean="identity")
    assert np.median(plain[-1]) < np.median(identity[-1]) < -0.5
    assert band(identity)[-1] > band(identity)[4] + 1
    assert np.median(log_steepness(seed, mean="identity", lengthscale=3.0)[-1]) > -0.4
