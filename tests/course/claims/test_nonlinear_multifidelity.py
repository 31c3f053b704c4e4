"""What lesson 10 says that the learner will see."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dgpcourse.lessons.nonlinear_multifidelity import exercises, figures, fits, studies
from dgpcourse.lessons.nonlinear_multifidelity.figures import HIGH, LOW, WAVE_SIZES, WAVES, X
from dgpcourse.lessons.nonlinear_multifidelity.molecules import molecules, screen, stand_in
from dgpcourse.lessons.two_fidelities import fit, score, study
from dgplab import data
from dgplab.data import PROBLEMS

each_seed = pytest.mark.parametrize("seed", range(3))
FRESH = range(20, 25)  # designs that no figure shows
CURVED, STRAIGHT = ("nonlinear_a", "nonlinear_b"), ("linear_a", "linear_b")


def error(mean, truth):
    return np.sqrt(np.mean((mean - truth) ** 2)) / truth.std()


@pytest.mark.parametrize("pair", fits.TRUE_LINKS)
def test_the_true_links_are_true(pair):
    low, high = (level(X) for level in PROBLEMS[pair].levels)
    assert fits.TRUE_LINKS[pair](X, low) == pytest.approx(high)


@each_seed
def test_the_waves_slices_are_arches_that_flatten(seed):
    mean = fits.learned_surface("nonlinear_a", seed)[0]
    bends = np.polyfit(fits.cheap_values("nonlinear_a"), mean, 2)[0]
    assert bends.max() < 0
    assert bends[4] < bends[20] < bends[36]


@each_seed
def test_forresters_slices_are_nearly_straight_and_surest_on_the_path(seed):
    f, column = fits.cheap_values("linear_a"), np.abs(fits.SLICES - 0.2).argmin()
    mean, lower, upper = fits.learned_surface("linear_a", seed)[:, :, column]
    assert np.corrcoef(f, mean)[0, 1] > 0.97
    on_path = np.abs(f - PROBLEMS["linear_a"].levels[0]([0.2])).argmin()
    assert (upper - lower)[-1] > 2 * (upper - lower)[on_path]


@each_seed
def test_the_waves_need_a_curved_term_that_varies_with_x(seed):
    inputs, y, level = WAVES.design(seed, WAVE_SIZES)

    def error_with(curved, straight, delta, varying):
        terms = {"curved": curved, "straight": straight, "delta": delta, "varying": varying}
        K = figures.term_matrix(np.r_[inputs[level == 1, 0], X], **terms)
        return error(figures.fit_with_matrix(K, y[level == 1])[0], HIGH)

    assert min(error_with(False, *rest) for rest in product([False, True], repeat=3)) > 0.7
    assert 0.3 < error_with(True, False, False, False) < 0.8
    assert error_with(True, False, False, True) < 0.15


@pytest.mark.parametrize("designs", ["shown", pytest.param("fresh", marks=pytest.mark.slow)])
def test_keeping_both_terms_is_a_good_hedge(designs):
    shown = designs == "shown"
    errors = studies.KERNEL_STUDY()["errors"] if shown else studies.kernel_errors(range(20, 30))
    straight, curved, both = np.median(errors, axis=2).T
    assert (both[:2] < curved[:2]).all()
    assert (straight[:2] < curved[:2]).all()
    assert max(both[2], curved[2]) < 0.2 < 0.6 < straight[2]


def test_only_a_curved_link_and_a_wide_belief_skew_the_prediction():
    def skew(*settings):
        return stats.skew(figures.pushed_through(*settings).sample(50_000, 0)[:, 0])

    assert skew("curved", 0.0, 0.35) < -1.5
    assert abs(skew("straight", 0.0, 0.35)) < 0.05
    assert abs(skew("curved", 0.3, 0.02)) < 0.05
    dist = figures.pushed_through("curved", 0.0, 0.35)
    assert dist.mean[0] == pytest.approx(-(0.35**2), rel=0.02)
    assert dist.variance[0] > 5 * figures.LINK_VARIANCE


@each_seed
def test_on_the_waves_a_curved_link_narrows_the_band(seed):
    runs = WAVES.design(seed, WAVE_SIZES)
    ar1, nargp = (
        np.ptp(fit(m, *runs).predict_dist(X).interval(), axis=0) for m in ("AR(1)", "NARGP")
    )
    assert nargp.mean() < 0.5 * ar1.mean()


def test_three_levels_find_what_eight_runs_alone_cannot():
    model, truths = fits.THREE_LEVEL_FIT(), [level(X) for level in fits.THREE_LEVELS.levels]
    assert max(error(model.predict(X, level=t), truth) for t, truth in enumerate(truths)) < 0.35
    alone = study(fits.THREE_LEVELS, ["GP alone"], FRESH)
    assert np.median(alone[..., 0]) > 0.7


@pytest.mark.slow
def test_three_levels_on_fresh_designs():
    assert np.median(study(fits.THREE_LEVELS, ["MF-DGP"], FRESH[:3])[..., 0]) < 0.35


def require_the_ranking(pair, alone, ar1, *nonlinear):
    if pair in CURVED:
        assert max(nonlinear) < (1 / 3 if pair == "nonlinear_a" else 1) * min(ar1, alone)
        assert ar1 > 0.7 * alone
    else:
        assert max(ar1, *nonlinear) < alone
        assert ar1 < min(nonlinear) + 0.05


@pytest.mark.parametrize("pair", CURVED + STRAIGHT)
def test_the_four_pairs_as_shown(pair):
    truth = PROBLEMS[pair].levels[1](X)
    alone, cokriging, ar1, *nonlinear = (error(c[0], truth) for c in fits.PAIR_FITS()[pair])
    for linear in (cokriging, ar1):
        require_the_ranking(pair, alone, linear, *nonlinear)


@pytest.mark.slow
@pytest.mark.parametrize("pair", CURVED + STRAIGHT)
def test_the_four_pairs_on_fresh_designs(pair):
    scores = study(
        PROBLEMS[pair], ["GP alone", "AR(1)", "NARGP", "MF-DGP"], FRESH[:3], fits.SIZES[pair]
    )
    require_the_ranking(pair, *np.median(scores[..., 0], axis=1))


def test_in_the_benchmark_cheap_runs_matter_more_than_the_link():
    errors, coverage, nlpd = np.median(studies.BENCHMARK()["scores"], axis=2).transpose(2, 0, 1)
    ar1, best = errors[:, fits.FAMILIES.index("AR(1)")], errors.min(axis=1)
    assert np.log(errors[:, 0] / ar1).mean() > 2 * np.log(ar1 / best).mean()
    assert coverage.mean(axis=0).argmin() == nlpd.mean(axis=0).argmax() == 0
    branin, cokriging = list(studies.BENCHMARKS).index("Branin"), fits.FAMILIES.index("Co-kriging")
    assert errors[branin].argmin() == cokriging
    assert coverage[branin, cokriging] == pytest.approx(0.5, abs=0.1)


def screened(table):
    """Medians of the cheap value's error, and of each model's scores."""
    results = [screen(table, seed) for seed in range(3)]
    cheap = np.median([error(low, high) for low, high, _ in results])
    scores = np.median([[score(d, high) for d in dists] for _, high, dists in results], axis=0)
    alone, ar1, nargp = scores[:, 0]
    assert max(ar1, nargp) < alone
    assert 2 / 3 < ar1 / nargp < 3 / 2
    return cheap, scores[1:]


@pytest.mark.slow
def test_on_the_stand_in_the_models_beat_the_cheap_value():
    cheap, scores = screened(stand_in())
    assert scores[:, 0].max() < 0.5 * cheap


@pytest.mark.slow
def test_on_the_molecules_the_models_only_add_an_error_bar():
    try:
        table = data.freesolv()
    except data.DataUnavailable:
        pytest.skip("FreeSolv is not in the cache")
    cheap, scores = screened(table)
    assert len(table.X) == 642
    assert abs(np.mean(table.low - table.high)) < 0.1 * table.high.std()
    assert scores[:, 0] == pytest.approx(cheap, rel=0.25)
    assert scores[:, 1] == pytest.approx(0.95, abs=0.07)


def test_without_the_table_the_lesson_says_what_to_fetch(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("DGPLAB_OFFLINE", "1")
    monkeypatch.setenv("DGPLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert molecules().high == pytest.approx(stand_in().high)
    said = capsys.readouterr().out
    assert "database.txt" in said
    assert str(tmp_path) not in said


def test_evenly_spaced_runs_see_one_cheap_value_and_fail():
    x_high = np.linspace(0, 1, 9)
    assert np.ptp(WAVES.levels[0](x_high)) < 1e-9 < np.ptp(LOW)
    assert error(fit("NARGP", *exercises.runs_at(x_high)).predict(X), HIGH) > 1
