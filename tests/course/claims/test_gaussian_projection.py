"""What lesson 05 says that the learner will see."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import label, minimum_filter
from scipy.signal import find_peaks

from dgpcourse.lessons.gaussian_projection import clock
from dgpcourse.lessons.gaussian_projection.densities import (
    F,
    both_divergences,
    divergence,
    landscape,
    moments_of,
    projection,
    pushed_slices,
    through_layers,
)
from dgpcourse.lessons.gaussian_projection.figures import (
    best_gaussians,
    errors_by_layer,
    hidden_posterior,
)
from dgplab.exact.projection import project


def truth(mean, sd):
    return pushed_slices(landscape(), mean, sd)[0]


def lost(mean, sd):
    return divergence(F, truth(mean, sd), *projection(landscape(), mean, sd**2))


def test_different_targets_split_the_posterior():
    equal, apart = (hidden_posterior(gap)[2] for gap in (0.0, 1.5))
    assert [label(p > 0.3 * p.max(), np.ones((3, 3)))[1] for p in (equal, apart)] == [1, 2]
    assert equal.diagonal().max() == equal.max()
    assert apart.diagonal().max() < 1e-6 * apart.max()


@pytest.mark.parametrize(("mean", "sd"), [(-3, 0.3), (-1.5, 0.6), (1.1, 0.9), (4, 1.5)])
def test_the_pile_has_the_projections_moments(mean, sd):
    expected = projection(landscape(), mean, sd**2)
    np.testing.assert_allclose(moments_of(F, truth(mean, sd)), expected, atol=0.01)


def test_the_projection_fails_only_where_a_wide_input_meets_a_sure_bend():
    assert max(lost(-3, 0.3), lost(1.2, 0.02), lost(4, 0.3)) < 0.03
    assert lost(-1.3, 0.3) < lost(-1.3, 0.6) > 0.1
    E, V = moments_of(F, truth(-1.3, 0.6))
    assert np.average((F - E) ** 3, weights=truth(-1.3, 0.6)) / V**1.5 < -0.7
    peaks = F[find_peaks(truth(1.2, 0.8), prominence=0.1)[0]]
    np.testing.assert_allclose(peaks, [-1.1, 1.1], atol=0.1)
    assert abs(projection(landscape(), 1.2, 0.64)[0]) < 0.1
    assert lost(1.2, 0.8) > 0.3


@pytest.mark.parametrize("mean", [-3, -0.2, 1.2])
def test_a_narrow_input_adds_its_variance_times_the_squared_slope(mean):
    E, V = landscape().moments(mean + np.array([-1e-4, 0, 1e-4]))
    added = 1e-3 * ((E[2] - E[0]) / 2e-4).item() ** 2
    assert projection(landscape(), mean, 1e-3)[1] - V[1] == pytest.approx(added, 0.02, 5e-5)


def test_one_direction_covers_and_the_other_seeks():
    (covering, wide), (seeking, narrow) = best_gaussians(3.6)
    assert wide[1] > 1.7
    np.testing.assert_allclose(narrow, [-1.8, 0.5], atol=0.07)
    assert (covering == minimum_filter(covering, 3)).sum() == 1
    assert (seeking == minimum_filter(seeking, 3))[:8].sum() == 2
    forward, reverse = both_divergences(3.6, np.array(1.8), np.array(0.5))
    assert reverse < 1 < 10 < forward
    np.testing.assert_allclose(*(best for _, best in best_gaussians(1.0)), atol=0.1)


def test_depth_loses_shape_more_than_moments():
    gentle, bent = (
        np.array([errors_by_layer(through_layers(bend, 0.7, seed)) for seed in range(12)])
        for bend in (0.1, 0.5)
    )
    best, total = bent[:, 0], bent[:, 1]
    assert np.median(gentle[:, 1, -1]) < 0.03
    assert np.median(total[:, -1]) > 3 * np.median(total[:, 1]) > 0
    assert (np.diff(total) < 0).any()
    np.testing.assert_allclose(total[:, 1], best[:, 1], atol=1e-6)
    assert np.mean((total - best)[:, 2:] < best[:, 2:]) > 0.7


@pytest.mark.parametrize("seed", range(4))
def test_projection_mends_the_faulty_clock(seed):
    assert clock.covered(clock.plug_in, 3.0, seed) == pytest.approx(0.7, abs=0.06)
    assert clock.covered(clock.projected, 3.0, seed) == pytest.approx(0.9, abs=0.04)
    dist, crash = clock.predict(clock.projected, clock.misread(3.0, seed), 3.0), clock.crash()
    missed = np.abs(crash.acceleration - dist.mean) > 1.96 * dist.std
    assert np.mean(crash.time[missed] > 25) > 0.6
    before, after = (clock.predict(clock.projected, np.array([4.0, 26]), sd).std for sd in (0, 3))
    early, flank = after - before
    assert flank > 5 * early


def test_an_identity_mean_can_lower_the_variance():
    V = projection(landscape(), 1.2, 0.1)[1]
    summed = project(replace(landscape(), skip=np.eye(1)), 1.2, 0.1)[1].item()
    assert summed < V
    assert 3 * summed < 0.1 + V
