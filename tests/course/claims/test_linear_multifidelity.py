"""What lesson 09 says that the learner will see."""

import numpy as np
import pytest

from dgpcourse.lessons.linear_multifidelity import exercises, figures, studies
from dgpcourse.lessons.linear_multifidelity.figures import FORRESTER, ROD, X, heat_curve, mesh_error
from dgpcourse.lessons.two_fidelities import gaussian_outline, grid, study
from dgplab import Kernel
from dgplab.data import PROBLEMS
from dgplab.data.heat import fins
from dgplab.multifidelity.ar1 import joint_covariance

FRESH = range(20, 25)  # designs that no figure shows


def test_the_coarse_mesh_prefers_the_wrong_peak():
    assert grid(ROD)[heat_curve(10).argmax()] == pytest.approx(0.6, abs=0.03)
    assert grid(ROD)[heat_curve(80).argmax()] == pytest.approx(0.4, abs=0.03)


def test_a_mesh_error_is_smooth_changes_sign_and_falls_fourfold():
    bias = heat_curve(8) - heat_curve(80)
    assert bias.min() < -0.1 < 0.1 < bias.max()
    assert np.abs(np.diff(bias)).max() < 0.05 * np.ptp(bias)
    assert mesh_error(20) / mesh_error(40) == pytest.approx(4, rel=0.15)
    assert mesh_error(6) > heat_curve(80).std()


def test_six_cells_miss_only_the_left_hand_fin():
    at_nodes, at_centres = fins(np.array([2, 3, 5]) / 6), fins(np.array([0.25, 0.52, 0.8]))
    left, *others = at_nodes / at_centres
    assert left < 0.15 < 0.7 < min(others)


def test_at_rho_two_the_discrepancy_is_a_line_and_the_evidence_peaks():
    low, high = (level(X) for level in FORRESTER.levels)
    assert np.diff(high - 2 * low, 2) == pytest.approx(0, abs=1e-9)
    rhos = np.linspace(0, 3, 301)
    _, variance, evidence = figures.fit_leftover(rhos, 1.5)
    assert rhos[evidence.argmax()] == pytest.approx(2, abs=0.05)
    assert evidence.max() > evidence[150] + 5
    short = figures.fit_leftover(rhos, 0.2)[2]
    assert rhos[short.argmax()] == pytest.approx(1, abs=0.15)
    assert short.max() < evidence.max()
    assert np.sqrt(variance[:, 200].max()) < 0.01 * high.std()


def test_the_waves_are_almost_uncorrelated():
    waves = PROBLEMS["nonlinear_a"]
    correlation = np.corrcoef([level(grid(waves)) for level in waves.levels])[0, 1]
    assert correlation == pytest.approx(-0.1, abs=0.01)


def spreads(expensive):
    runs = (figures.first_runs(count, expensive) for count in range(1, 13))
    return np.sqrt(np.maximum([figures.toy_prediction(own)[1] for own in runs], 0))


def test_other_cheap_runs_matter_only_when_there_are_expensive_ones():
    assert X[60] == 0.5
    assert spreads(expensive=False)[:, 60] == pytest.approx(0.4, abs=1e-4)
    assert spreads(expensive=True)[-1, 60] < 0.5 * spreads(expensive=True)[0, 60]


@pytest.mark.parametrize("expensive", [False, True])
def test_a_cheap_run_never_widens_the_band(expensive):
    assert np.diff(spreads(expensive), axis=0).max() < 1e-5


def test_the_recursion_is_exact_only_for_a_nested_design():
    def gap(shift):
        runs, arguments = exercises.toy_case(shift)
        joint = gaussian_outline(*figures.toy_prediction(runs))
        return np.abs(gaussian_outline(*exercises.recursive(*arguments)) - joint).max()

    assert gap(0.0) < 1e-3
    assert gap(0.1) > 0.3


def test_a_smooth_discrepancy_reveals_rho_where_least_squares_fails():
    for count in (5, 6, 10):
        assert exercises.estimate_rho(*exercises.forrester_case(count, 0.02)) < 1.3
        smooth = exercises.estimate_rho(*exercises.forrester_case(count, 1.0))
        assert smooth == pytest.approx(2, abs=0.05)


def test_leaving_one_out_accepts_the_true_rho_and_rejects_others():
    def worst(rho):
        return np.abs(exercises.leave_one_out(*exercises.left_out_case(rho))[-5:]).max()

    assert worst(1.2) < 2 < min(worst(1.0), worst(1.4))


def test_the_bottom_and_top_of_three_levels_are_independent_given_the_middle():
    kernels = [Kernel(1.0, variance) for variance in (1.0, 0.5, 0.25)]
    K = joint_covariance(kernels, [2.0, -0.5], np.zeros(3), np.arange(3))
    assert np.linalg.inv(K)[0, 2] == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("designs", ["shown", pytest.param("fresh", marks=pytest.mark.slow)])
def test_the_best_guess_covers_too_little_and_the_average_enough(designs):
    found = studies.TRUST()["coverages"] if designs == "shown" else studies.coverages(range(20, 30))
    guess, average = found.T
    assert guess.mean() == pytest.approx(0.5, abs=0.1)
    assert average.mean() > 0.9
    assert average.max() > 0.96


def test_averaging_changes_the_band_more_than_the_mean():
    mean, lower, upper = np.moveaxis(studies.TRUST()["curves"] - heat_curve(80), 2, 0)
    covered = ((lower <= 0) & (upper >= 0)).mean(axis=2)
    assert covered[:, 0].min() < 0.6 < 0.9 < covered[:, 0].max()
    errors = np.median(np.sqrt((mean**2).mean(axis=2)), axis=0)
    widths = np.median((upper - lower).mean(axis=2), axis=0)
    assert 1 < errors[0] / errors[1] < 2
    narrowest_first = covered[(upper - lower)[:, 0].mean(axis=1).argsort(), 0]
    assert narrowest_first[:3].max() < 0.5 < narrowest_first[-3:].min()
    assert widths[1] / widths[0] > max(errors) / min(errors)


@pytest.mark.parametrize("designs", ["shown", "fresh"])
def test_a_mixed_purchase_beats_both_extremes(designs):
    errors = (
        studies.BUDGET_STUDY()["errors"] if designs == "shown" else studies.budget_errors(FRESH)
    )
    medians = dict(zip(studies.EXPENSIVE_RUNS, np.median(errors, axis=1), strict=True))
    assert medians[5] < 0.5 * min(medians[2], medians[8])


@pytest.mark.parametrize(
    ("pair", "least", "most"),
    [("heat", 0, 0.5), ("linear_a", 0, 0.5), ("nonlinear_a", 0.7, np.inf)],
)
def test_ar1_gains_only_where_the_link_is_linear(pair, least, most):
    problem = PROBLEMS[pair]
    scores = study(problem, ["GP alone", "AR(1)"], FRESH, studies.PAIR_SIZES[pair])
    alone, ar1 = np.median(scores[..., 0], axis=1)
    assert least < ar1 / alone < most
    alone, cokriging, ar1 = np.linalg.norm(
        studies.FAMILY_FITS()[pair][:, 0] - problem.levels[1](grid(problem)), axis=1
    )
    assert least < ar1 / alone < most
    assert 2 / 3 < cokriging / ar1 < 3 / 2
