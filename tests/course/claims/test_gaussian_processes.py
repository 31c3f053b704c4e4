"""What lesson 01 says that the learner will see."""

import numpy as np
import pytest
from scipy.optimize import minimize

from dgpcourse.lessons.gaussian_processes.examples import (
    SENSOR_NOISE,
    SPAN,
    X,
    ambiguous_data,
    evidence_grid,
    least_sure_inputs,
    sensor_data,
    stretch_evidence,
    stretch_rows,
    truth,
)
from dgpcourse.lessons.gaussian_processes.fit_figures import gaussian, observed, rescaled
from dgpcourse.lessons.gaussian_processes.prior_figures import KERNELS, draws
from dgplab import GP, Kernel, data, scores
from dgplab.exact.linalg import log_determinant
from dgplab.exact.regression import Posterior

each_seed = pytest.mark.parametrize("seed", range(5))


def rms(values):
    return np.sqrt(np.mean(values**2))


def test_the_factorisation_needs_its_jitter():
    K = Kernel(0.5)(np.linspace(-3, 3, 200))
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.cholesky(K)
    L = np.linalg.cholesky(K + 1e-8 * np.eye(200))
    assert np.abs(L @ L.T - K).max() < 1e-7


@each_seed
def test_the_lengthscale_sets_the_pace_and_the_family_the_roughness(seed):
    slow, fast = (draws(Kernel(scale)(X), 500, seed) for scale in (0.7, 0.35))
    assert rms(fast) == pytest.approx(rms(slow), rel=0.05)
    assert rms(np.diff(fast)) == pytest.approx(2 * rms(np.diff(slow)), rel=0.05)
    bends = [rms(np.diff(draws(Kernel(0.7, 1, f)(X), 20, seed), 2)) for f in KERNELS.values()]
    assert bends == sorted(bends)


@each_seed
def test_measuring_where_least_sure_closes_the_gaps(seed):
    def doubt(x):
        return Posterior(Kernel(0.5), x, truth(x), 0.01).moments(X)[1].max() ** 0.5

    scattered = np.random.default_rng(seed).uniform(*SPAN, 15)
    assert doubt(least_sure_inputs(15, Kernel(0.5), 0.01)) < 0.6 * doubt(scattered)


@each_seed
def test_too_long_a_lengthscale_is_confidently_wrong(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(*SPAN, 15)
    y = truth(x) + 0.1 * rng.standard_normal(15)
    right, long = (gaussian(*Posterior(Kernel(s), x, y, 0.01).moments(X)) for s in (0.5, 3.0))
    assert scores.coverage(long, truth(X)) < 0.5 < 0.8 < scores.coverage(right, truth(X))


def hills(seed):
    x, y = ambiguous_data(seed)

    def loss(theta):
        return -Posterior(Kernel(np.exp(theta[0])), x, y, np.exp(2 * theta[1])).log_evidence()

    found = [minimize(loss, np.log(s), method="Nelder-Mead") for s in ([1.8, 0.35], [0.5, 0.1])]
    return [(*np.exp(result.x), -result.fun) for result in found]


@each_seed
def test_the_evidence_has_a_hill_for_each_story(seed):
    swell, ripple = hills(seed)
    assert swell[0] > 2 * ripple[0]
    assert swell[1] > 2 * ripple[1]
    assert ripple[2] > swell[2] + 1


def test_the_hills_of_the_data_shown_are_where_the_lesson_says():
    swell, ripple = hills(0)
    assert (*swell[:2], *ripple[:2]) == pytest.approx((1.8, 0.3, 0.6, 0.06), rel=0.1)


@each_seed
def test_more_noise_makes_the_best_lengthscale_jump(seed):
    lengthscales = np.geomspace(0.1, 10, 50)
    evidence = evidence_grid(*ambiguous_data(seed), lengthscales, np.geomspace(0.05, 1, 20))
    best = lengthscales[evidence.argmax(axis=1)]
    assert (best[1:] / best[:-1]).max() > 2


def test_a_typical_fit_is_calibrated_but_an_unlucky_one_is_too_sure():
    factors, found = np.geomspace(0.25, 5, 60), []
    for x, y, x_test, y_test in map(sensor_data, range(10)):
        model = GP().fit(x, y)
        dist = model.predict_dist(x_test)
        best = factors[
            np.argmax([scores.log_likelihood(rescaled(dist, f), y_test) for f in factors])
        ]
        found.append((model.noise_variance_**0.5, scores.coverage(dist, y_test), best))
    sigma, coverage, best = np.median(found, axis=0)
    assert sigma == pytest.approx(SENSOR_NOISE, rel=0.1)
    assert coverage == pytest.approx(0.95, abs=0.03)
    assert best == pytest.approx(1, abs=0.2)
    lowest_sigma, its_coverage, _ = min(found)
    assert lowest_sigma < 0.8 * SENSOR_NOISE
    assert its_coverage < 0.9


@each_seed
def test_one_corner_fails_for_simplicity_and_the_other_for_fit(seed):
    x, y = ambiguous_data(seed)
    left, best, right = (
        Posterior(Kernel(scale), x, y, sigma**2)
        for scale, sigma in ((0.1, 0.02), (0.5, 0.1), (10, 0.02))
    )
    assert np.abs(left.moments(x)[0] - y).max() < 0.01
    assert left.log_evidence() < best.log_evidence() - 5
    assert log_determinant(left.L) > log_determinant(best.L) > log_determinant(right.L)
    assert y @ right.weights > 1000


@each_seed
def test_overconfidence_costs_more_than_caution(seed):
    x, y, x_test, y_test = sensor_data(seed)
    model = GP().fit(x, y)
    dist = model.predict_dist(x_test)
    assert 0.9 * SENSOR_NOISE < scores.rmse(dist, y_test) < 1.4 * SENSOR_NOISE
    assert scores.coverage(rescaled(dist, 5), y_test) == 1
    narrow, own, wide = (
        scores.log_likelihood(rescaled(dist, factor), y_test) for factor in (0.25, 1, 4)
    )
    assert own - narrow > 3 * (own - wide) > 0


@each_seed
def test_the_colleagues_fit_chases_the_noise(seed):
    x, y, x_test, y_test = sensor_data(seed)
    broken, mended = GP(noise=0.01**2).fit(x, y), GP().fit(x, y)
    assert broken.lengthscale_ < 0.3 * mended.lengthscale_
    assert rms(broken.predict(x) - y) < 0.2 * rms(mended.predict(x) - y)
    before, after = (
        scores.log_likelihood(m.predict_dist(x_test), y_test) for m in (broken, mended)
    )
    assert after > before + 0.5


@each_seed
def test_ard_switches_off_the_idle_column_in_any_units(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(-2, 2, (100, 3))
    y = np.sin(3 * inputs[:, 0]) + 0.5 * inputs[:, 1] + 0.1 * rng.standard_normal(100)
    quick, gentle, idle = found = GP().fit(inputs, y).lengthscale_
    assert quick < 1.5 < 4 < gentle < idle
    assert idle > 40
    assert GP().fit(1000 * inputs, y).lengthscale_ == pytest.approx(1000 * found, rel=0.01)


class TestMotorcycle:
    @pytest.fixture(scope="class")
    @classmethod
    def crash(cls):
        time, y = data.motorcycle()
        return time, y - y.mean(), GP().fit(time, y), stretch_rows(time)

    def test_the_crash_outvotes_the_quiet_stretches(self, crash):
        model, lengthscales = crash[2], np.geomspace(1, 50, 60)
        votes = {
            n: lengthscales[e.argmax()] for n, e in stretch_evidence(model, lengthscales).items()
        }
        assert votes == pytest.approx({"calm": 50, "crash": 5, "settling": 50}, rel=0.1)
        assert model.lengthscale_[0] == pytest.approx(5, rel=0.1)

    def test_the_calm_gets_ripples_and_a_huge_band(self, crash):
        time, y, model, rows = crash
        dist = model.predict_dist(time[rows["calm"]])
        assert y[rows["calm"]].std() == pytest.approx(1.5, abs=0.05)
        assert 1.96 * dist.std.mean() == pytest.approx(47, abs=1)
        assert np.ptp(dist.mean) > 2 * np.ptp(y[rows["calm"]])

    def test_suiting_the_calm_loses_the_crash(self, crash):
        time, y, model, rows = crash
        x, wild = time[rows["crash"]], y[rows["crash"]]
        stiff = Posterior(Kernel(30, model.variance_), time, y, model.noise_variance_)
        assert np.ptp(stiff.moments(x)[0]) < 0.3 * np.ptp(wild)
        sure = Posterior(Kernel(5, model.variance_), time, y, 1.5**2)
        assert scores.coverage(observed(sure, x), wild) < 0.25

    @pytest.mark.parametrize("family", ["matern12", "matern32", "matern52"])
    def test_no_matern_does_better(self, crash, family):
        time, y, model, _ = crash
        assert GP(kernel=family).fit(time, y).log_evidence_ < model.log_evidence_

    def test_leave_one_out_errors_hide_two_faults(self, crash):
        time, y, model, rows = crash
        kernel, noise = Kernel(model.lengthscale_, model.variance_), model.noise_variance_
        P = np.linalg.inv(kernel(time) + noise * np.eye(len(y)))
        errors = P @ y / np.sqrt(np.diag(P))
        refit = observed(Posterior(kernel, time[1:], y[1:], noise), time[:1])
        assert (y[0] - refit.mean) / refit.std == pytest.approx(errors[0])
        assert rms(errors) == pytest.approx(1, abs=0.05)
        assert rms(errors[rows["calm"]]) == pytest.approx(0.2, abs=0.02)
        assert rms(errors[rows["crash"]]) > 1.1
