"""What lesson 06 says will be seen."""

import re

import numpy as np
import pytest

from dgpcourse.lessons.expectation_propagation import studies
from dgpcourse.lessons.expectation_propagation.exercises import energy, log_z_of
from dgpcourse.lessons.expectation_propagation.site_figures import evidence_surface
from dgpcourse.lessons.expectation_propagation.studies import (
    ONE_CROWD,
    THETA,
    TIMES,
    TWO_CROWDS,
    Answers,
    exact_log_evidence,
    exact_posterior,
    run_ep,
)
from dgplab import EPDeepGP, scores
from dgplab.exact.ep import Clutter, TiedEP, moments
from tests.course.lessons import ROOT

STORED_THEN_FRESH = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))]


def mean_and_sd(gaussian):
    mean, variance = moments(gaussian)
    return mean, np.sqrt(variance)


def exact_mean_and_sd(problem):
    weights = exact_posterior(problem, THETA)
    mean = np.average(THETA, weights=weights)
    return mean, np.sqrt(np.average((THETA - mean) ** 2, weights=weights))


def test_the_eight_readings():
    state = run_ep(ONE_CROWD)[-1]
    np.testing.assert_allclose(exact_mean_and_sd(ONE_CROWD), (2.249, 0.651), atol=5e-4)
    np.testing.assert_allclose(mean_and_sd(state.q), (2.249, 0.651), atol=5e-3)
    assert state.log_evidence() == pytest.approx(-22.149, abs=5e-4)
    assert exact_log_evidence(ONE_CROWD) == pytest.approx(-22.154, abs=5e-4)


def test_plain_clutter_has_a_flat_site_and_doubtful_clutter_a_negative_one():
    states = run_ep(ONE_CROWD)
    assert (ONE_CROWD.y[41 % 8], ONE_CROWD.y[44 % 8]) == (-4.5, 6)
    assert abs(states[42].sites[1, 0]) < 0.005
    assert states[45].sites[4, 0] < -0.5


def test_two_crowds_split_ep_unless_it_is_damped():
    plain, damped = run_ep(TWO_CROWDS)[-1], run_ep(TWO_CROWDS, 0.5)[-1]
    mean, sd = mean_and_sd(plain.q)
    assert plain.skipped > 0
    assert mean + 2 * sd < 0
    mean, sd = mean_and_sd(damped.q)
    assert np.all(np.abs(TWO_CROWDS.y - mean) < 2 * sd)


@pytest.mark.parametrize("gap", [0.0, 1.5, 3.0])
def test_eps_answer_is_a_saddle_and_equal_sites_score_too_high(gap):
    problem, moves = Clutter([-gap / 2, gap / 2], share=0), np.array([-1.0, 0, 1])
    excess = evidence_surface(problem, moves, gap + moves[:, None]) - exact_log_evidence(problem)
    assert excess[1, 1] == pytest.approx(0, abs=1e-5)
    assert excess[1, [0, 2]].max() < -0.1 < 0.1 < excess[[0, 2], 1].min()
    tied = evidence_surface(problem, moves, np.zeros(1)) - exact_log_evidence(problem)
    assert tied.argmax() == 1
    assert (tied[1] > 1e-3) == (gap > 0)


@pytest.mark.parametrize("seed", range(3))
def test_stochastic_ep_has_the_right_width_and_the_energys_peak_is_too_wide(seed):
    problem = Clutter.simulate(640, random_state=seed)
    mean, sd = exact_mean_and_sd(problem)
    means, sds = mean_and_sd(np.array(Answers.to(problem)))
    np.testing.assert_allclose(means, mean, atol=sd)
    np.testing.assert_allclose(sds[:2], sd, rtol=0.03)
    assert sds[2] > 3 * sd


@pytest.mark.parametrize("seed", range(3))
def test_the_energys_peak_adds_the_scatter_of_the_tilted_means_to_the_variance(seed):
    problem = Clutter.simulate(40, random_state=seed)
    peak = TiedEP.start(problem).climb()
    _, means, variances = problem.tilt(peak.q - peak.site)
    expected = means.mean(), variances.mean() + means.var()
    np.testing.assert_allclose(moments(peak.q), expected, rtol=1e-4)


def test_the_energy_can_exceed_the_evidence():
    peak = TiedEP.start(ONE_CROWD).climb()
    found = energy(peak.site, ONE_CROWD.prior, 8, log_z_of(ONE_CROWD))
    assert found == pytest.approx(peak.energy())
    assert found > exact_log_evidence(ONE_CROWD)


@pytest.mark.parametrize("N", [1000, 10_000])
def test_the_peaks_variance_falls_as_one_over_root_n(N):
    peak = TiedEP.start(Clutter(np.resize([-1.0, 1.0], N), share=0)).climb()
    assert moments(peak.q)[1] == pytest.approx(N**-0.5, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_low_power_finds_the_sensors_noise_and_a_power_of_one_does_not(seed):
    settings = {"layers": 1, "inducing": 20, "steps": 600, "random_state": 0}
    high, low = (
        EPDeepGP(alpha=alpha, **settings).fit(*studies.sensor_readings(seed)).noise_variance_ ** 0.5
        for alpha in (1.0, 0.1)
    )
    assert high < 0.15 < low < 0.25


@pytest.mark.parametrize("seed", STORED_THEN_FRESH)
def test_the_first_layer_steepens_at_the_jump_and_the_noise_is_mislaid(seed):
    model, x = studies.fit_step(seed) if seed else studies.STEP_FIT(), np.linspace(-1, 1, 201)
    first, last = (np.diff(m.layer_dists(x)[0].mean) for m in (model.snapshot(4), model))
    assert first.max() < 2 * first.mean()
    assert last[100] > 5 * last.mean()
    assert abs(x[model.predict_dist(x).std.argmax()]) < 0.06
    assert np.sqrt(model.noise_variance_) < 0.01
    assert scores.coverage(model.predict_dist(studies.STEP[0]), studies.STEP[1]) > 0.9


@pytest.mark.parametrize("seed", STORED_THEN_FRESH)
def test_a_high_power_trades_the_noise_for_a_band_that_follows_the_scatter(seed):
    if seed:
        models = [studies.fit_crash(alpha, seed) for alpha in (0.001, 1.0)]
        noise = np.sqrt([model.noise_variance_ for model in models])
        low, high = (model.predict_dist(TIMES).std for model in models)
    else:
        fits = studies.BY_POWER()
        noise = np.sqrt(fits["noise"][[0, -1]])
        low, high = np.sqrt(fits["variance"] + fits["noise"][:, None])[[0, -1]]
    assert noise[0] == pytest.approx(23, abs=1)
    assert noise[1] < 1
    assert low.max() < 1.5 * low.min()
    assert high[TIMES < 12].max() < 5 < 20 < high[(TIMES > 30) & (TIMES < 40)].mean()


def test_the_lessons_table_is_the_manuals_and_says_what_the_prose_does():
    def rows(path):
        lines = re.findall(r"\| (\w+) \|(.*\d\)) \|", (ROOT / path).read_text(encoding="utf-8"))
        return {name: re.findall(r"-?\d+\.\d+", cells)[-4:] for name, cells in lines}

    table = rows("course/06_expectation_propagation.ipynb")
    assert table == rows("docs/ep.md")
    ep, ep_error, vi, vi_error = np.array(list(table.values()), dtype=float).T
    assert ((ep > vi).sum(), (ep_error < vi_error).sum()) == (4, 3)
    ep, ep_error, vi, vi_error = map(float, table["energy"])
    assert (ep > vi, ep_error > vi_error) == (True, True)
