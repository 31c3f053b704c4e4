"""What lesson 08 says will be seen."""

import numpy as np
import pytest
from scipy.special import ndtri

from dgpcourse.lessons.importance_weighted_vi import maths, studies
from dgpcourse.lessons.importance_weighted_vi.exercises import ALLOWED_GAP
from dgpcourse.lessons.importance_weighted_vi.fit_figures import branches_truth
from dgpcourse.lessons.importance_weighted_vi.maths import SAMPLE_COUNTS, OneRow
from dgplab import GP, data
from dgplab.deep.latent_prior import LatentPrior

each_seed = pytest.mark.parametrize("seed", range(3))
stored_and_refitted = pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))]
)


def four_models(name, seed):
    return [
        studies.fit_small(name, kind, seed) if seed else studies.FITS[name, kind]()
        for kind in studies.MODELS
    ]


def width(model, x):
    return np.ptp(model.predict_dist([x]).interval(0.95))


def test_a_deep_prior_makes_the_sharpest_peaks():
    w = ndtri((np.arange(300) + 0.5) / 300)

    def tallest_bin(function, seed):
        y = LatentPrior(function=function, latent_scale=0.5).draw(1, seed, 48)(0 * w, w)
        return np.histogram(y, np.arange(-10, 10, 0.1))[0].max()

    network, gp, deep = (
        np.mean([tallest_bin(function, seed) for seed in range(150)])
        for function in ("network", "gp", "deep_gp")
    )
    assert deep > max(network, gp)


@each_seed
def test_a_narrow_proposal_stays_log_2_short_and_a_broad_one_closes_the_gap(seed):
    row = OneRow()
    assert row.log_evidence() == pytest.approx(-1.83, abs=0.005)
    narrow, broad = (row.log_evidence() - row.bounds(*q, seed) for q in [(1.2, 0.12), (0, 1)])
    np.testing.assert_allclose(narrow, np.log(2), atol=0.03)
    assert np.all(np.diff(broad) < 0)
    assert broad[0] > 9
    assert abs(broad[-1]) < 0.06
    others = [(mean, sd) for mean in (0, 0.6, 1.0, 1.4) for sd in (0.1, 0.3, 1)]
    assert all(row.bounds(*q, seed)[0] < row.log_evidence() - narrow[0] for q in others)


@each_seed
def test_fresh_draws_break_the_bound(seed):
    evidence, shared, fresh = maths.shared_and_fresh(seed)
    assert evidence == pytest.approx(-88.5, abs=0.05)
    assert shared.max() < evidence
    assert fresh[SAMPLE_COUNTS == 8] == pytest.approx(-21, abs=2)


@each_seed
def test_with_more_samples_the_plain_gradient_drowns_and_dreg_clears(seed):
    plain, doubly = np.log(maths.signal_to_noise(seed)[:, 3:])
    assert np.polyfit(np.log(SAMPLE_COUNTS[3:]), plain, 1)[0] == pytest.approx(-0.5, abs=0.06)
    assert np.all(np.diff(doubly) > 0)
    means = np.mean(maths.encoder_slopes(4, seed, 200_000), axis=1)
    assert means[0] == pytest.approx(means[1], abs=0.008)


@stored_and_refitted
def test_on_the_branches_the_latent_buys_a_nat_and_then_depth_helps(seed):
    models = four_models("branches", seed)
    gp, deep, latent, both = map(studies.split("branches").score, models)
    assert abs(deep - gp) < 0.05
    assert 0.9 < latent - gp < 1.3
    assert both > latent + 0.03
    assert branches_truth() - latent > ALLOWED_GAP > branches_truth() - both
    in_the_gap = [model.predict_dist([0.5]).logpdf(0.4)[0] for model in models]
    assert in_the_gap[3] < in_the_gap[2] < in_the_gap[1]


@stored_and_refitted
def test_in_melbourne_the_latent_wins_and_depth_adds_little(seed):
    models = four_models("Melbourne", seed)
    gp, deep, latent, both = map(studies.split("Melbourne").score, models)
    assert min(latent, both) > max(gp, deep) + 0.1
    assert abs(both - latent) < 0.03
    assert 2 * width(models[3], 14) < width(models[3], 35) == pytest.approx(22, abs=4)


@stored_and_refitted
def test_on_the_motorcycle_the_band_narrows_but_not_enough(seed):
    x, y = data.motorcycle()
    model, gp = studies.fit_motorcycle(seed) if seed else studies.MOTORCYCLE(), GP().fit(x, y)
    assert width(gp, 8) == pytest.approx(width(gp, 30), rel=0.05)
    assert 2 * np.ptp(y[x < 13]) < width(model, 8) < 0.75 * width(model, 30)
    held_out = studies.cross_validate_motorcycle(seed) if seed else studies.MOTORCYCLE_SCORES()
    assert abs(np.mean(held_out["LV-GP"] - held_out["GP"])) < 0.15


@stored_and_refitted
def test_the_model_leaves_the_middle_of_the_d_empty_and_a_gp_fills_it(seed):
    model = studies.fit_letters(seed) if seed else studies.LETTERS()
    low, middle, high = model.density([0.4], [0.08, 0.5, 0.92])[:, 0]
    assert min(low, high) > 5 * middle
    assert studies.LETTERS_GP().predict([0.4])[0] == pytest.approx(0.5, abs=0.1)


def test_the_stretch_problems_gap_is_c_over_2r():
    row = OneRow()
    w = np.random.default_rng(0).standard_normal(2**20)
    weights = np.exp(row.log_weights(w, 0, 1))
    weights /= weights.mean()
    assert weights.var() == pytest.approx(5, abs=0.5)
    gap = -np.log(weights.reshape(-1, 128).mean(axis=1)).mean()
    assert gap == pytest.approx(weights.var() / 256, rel=0.1)
