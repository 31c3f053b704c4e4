"""What lesson 11 says about its results."""

import numpy as np
import pytest
from scipy.optimize import brentq

from dgpcourse.lessons import multifidelity_networks as lesson
from dgpcourse.lessons.multifidelity_networks import mysteries, studies
from dgpcourse.lessons.multifidelity_networks.studies import GRID, relative_error, table, truth
from dgplab.data.soil import TRUE_SOIL, Soil

slow = pytest.mark.slow
each_seed = pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=slow) for s in (1, 2))])
stored_and_fresh = pytest.mark.parametrize(
    "seed", [None, *(pytest.param(s, marks=slow) for s in (1, 2))]
)


def test_one_step_takes_the_steep_rise_and_four_fit_the_curve():
    explorer = lesson.smooth_steps()

    def error(units):
        explorer.controls["units"].widget.value = units
        return float(explorer.caption.value.split()[-1].rstrip("%."))

    assert error(1) > error(3) > 5 > max(error(4), error(5))


@each_seed
def test_a_linear_link_is_found_whatever_the_penalty(seed):
    assert (
        relative_error(studies.high_only(*table("linear"), seed).predict(GRID), truth("linear"))
        > 0.5
    )
    for penalty in (1e-7, 0.1):
        model = studies.composite(seed, penalty=penalty).fit(*table("linear"))
        rho, slopes, intercept = model.affine_link()
        assert len(model.composite_.weights) > 600
        np.testing.assert_allclose([rho, *slopes, intercept], [2, -20, 20], rtol=0.02)
        assert relative_error(model.predict(GRID), truth("linear")) < 0.02
        assert model.branches(GRID).nonlinear.std() < 0.01 * truth("linear").std()


@each_seed
def test_a_square_needs_the_nonlinear_branch_or_the_low_network_is_twisted(seed):
    target, low = truth("nonlinear"), studies.PAIRS["nonlinear"].levels[0](GRID)
    free, shut = (studies.composite(seed, penalty=p).fit(*table("nonlinear")) for p in (1e-6, 0.1))
    assert relative_error(free.predict(GRID), target) < 0.1
    assert free.branches(GRID).nonlinear.std() > 0.8 * target.std()
    assert shut.branches(GRID).nonlinear.std() < 0.1 * target.std()
    twisted, sound = (relative_error(m.predict(GRID, level=0), low) for m in (shut, free))
    assert twisted > 0.2 > sound


@stored_and_fresh
def test_in_the_gap_restarts_understate_the_error_and_the_stacked_band_opens(seed):
    study = studies.GAP_STUDY() if seed is None else studies.gap_study(seed)
    gap = np.abs(GRID - np.mean(studies.GAP)) < np.ptp(studies.GAP) / 2
    target, starts = truth("nonlinear")[gap], study["starts"][:, gap]
    assert min(relative_error(curve, target) for curve in [*starts, study["mean"][gap]]) > 0.3
    assert starts.std(axis=0).mean() < np.abs(starts - target).mean()
    lower, upper = study["interval"][:, gap]
    assert np.mean((lower < target) & (target < upper)) > 0.75
    assert np.median(upper - lower) > 3 * np.median(np.ptp(study["interval"][:, ~gap], axis=0))


def test_the_network_leaves_the_linear_models_behind_but_not_the_deep_gp():
    study, target = studies.DATA_STUDY(), truth("valve")  # three designs for each number of rows

    def error(name, rows):
        return np.median([relative_error(curve, target) for curve in study[f"{name} {rows}"]])

    assert min(error(name, 5) for name in ("GP", "AR(1)", "deep GP", "network")) > 0.3
    assert error("network", 320) < 0.01
    assert error("GP", 320) > 4 * error("network", 320)
    assert error("AR(1)", 80) > error("network", 80)
    assert [round(100 * error(name, 320)) for name in ("AR(1)", "GP")] == [4, 9]
    behind = [n for n in studies.HIGH_ROWS if error("deep GP", n) >= 1.5 * error("network", n)]
    assert behind == [160]
    assert [round(100 * error(name, 160)) for name in ("deep GP", "network")] == [7, 4]
    pairs = zip(study["deep GP 160"], study["network 160"], strict=True)
    assert sum(relative_error(a, target) < relative_error(b, target) for a, b in pairs) == 2
    assert np.count_nonzero(np.diff(studies.flow(GRID) > 0.2)) == 5  # cliffs


def soil_errors(measurements, noise, seed):
    data = studies.soil_data(measurements, noise, seed)
    model = studies.soil_model(seed).fit(*data)
    assert relative_error(model.predict(200 * GRID), TRUE_SOIL.head(200 * GRID)) < 0.06
    return np.abs(np.divide(model.soil_, TRUE_SOIL) - 1)


@each_seed
def test_four_exact_heads_find_the_soil_and_two_do_not(seed):
    assert soil_errors(4, 0.0, seed).max() < 0.01
    assert soil_errors(2, 0.0, seed).max() > 0.15


@slow
def test_a_millimetre_of_error_blurs_alpha():
    assert sum(soil_errors(4, 0.1, seed)[0] > 0.15 for seed in range(8)) >= 3


def test_three_soils_carry_the_same_flux():
    def matching(m):
        return Soil(brentq(lambda alpha: Soil(alpha, m).flux() - TRUE_SOIL.flux(), 0.001, 0.2), m)

    soils = [matching(m) for m in (0.3, 0.36, 0.45)]
    assert [round(soil.alpha, 3) for soil in soils] == [0.022, 0.036, 0.059]
    assert np.ptp([soil.head(100) for soil in soils]) == pytest.approx(0.4, abs=0.05)


@stored_and_fresh
def test_each_mystery_suits_the_family_that_the_lesson_names(seed):
    errors = {}
    for name in mysteries.MYSTERIES:
        predicted = mysteries.RESULTS()[name] if seed is None else mysteries.predictions(name, seed)
        errors[name] = mysteries.errors_of(name, predicted)
    good = {name: mysteries.good_choices(errors[name]) for name in errors}
    gp, cokriging, ar1, deep_gp, network = range(5)
    assert good["A"][deep_gp]
    assert errors["A"][[gp, cokriging, ar1]].min() > 0.5
    assert good["B"][ar1]
    assert good["C"][gp]
    assert errors["D"][[deep_gp, network]].max() < errors["D"][[gp, cokriging, ar1]].min()
    assert sum(choices[deep_gp] for choices in good.values()) >= 2
    if seed is None:  # the contest that the learner sees
        assert all(choices[deep_gp] for choices in good.values())
        assert errors["D"].argmin() == deep_gp


def test_only_the_first_choice_is_scored_and_nothing_shows_before_it():
    game = lesson.mystery_simulators()
    assert "link" not in game.caption.value
    game.controls["commit"].widget.click()
    game.controls["family"].widget.index = mysteries.FAMILIES.index("deep GP")
    game.controls["commit"].widget.click()
    assert "You backed GP alone" in game.caption.value
    assert "0 of 1" in game.caption.value
