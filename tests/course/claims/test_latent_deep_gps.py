"""Seed 0 is the lesson's own sample of digits, with its stored fits. The others are fitted anew."""

from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize

from dgpcourse.lessons.latent_deep_gps import studies
from dgpcourse.lessons.latent_deep_gps.figures import row_posterior, row_terms
from dgpcourse.lessons.latent_deep_gps.studies import HALVES, SWITCHED_OFF, digits, gplvm
from dgplab.neighbours import neighbour_errors

each_seed = pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))]
)


@cache
def fitted(name, seed):
    return studies.fit(name, seed) if seed else studies.FITS[name]()


def rmse(guess, truth):
    return np.sqrt(np.mean((guess - truth) ** 2))


def dimensions_on(model):
    return (studies.nats_stored(model) > SWITCHED_OFF).sum()


@each_seed
def test_the_gplvm_misplaces_and_leaves_unexplained_far_less_than_pca(seed):
    (Y, labels, Y_new), model, pca = digits(seed), fitted("one_layer", seed), studies.pca(seed)
    errors = neighbour_errors(model.latent_.mean, labels)
    assert errors < neighbour_errors(pca.transform(Y), labels) / 4
    assert model.noise_[0] < 0.25
    assert pca.explained_variance_ratio_.sum() < 0.5
    decoded = model.inverse_transform(model.transform(Y_new))
    assert rmse(decoded, Y_new) < 0.75 * rmse(Y.mean(axis=0), Y_new)


@each_seed
def test_far_away_the_gplvm_decodes_the_average_image(seed):
    model, average = fitted("one_layer", seed), digits(seed).Y.mean(axis=0)
    assert rmse(model.inverse_transform([[6, -6]]), average) < 0.01
    if seed == 0:
        assert rmse(model.inverse_transform([[2.7, -2.7]]), average) < 0.2


def best_q(noise_sd):
    found = minimize(lambda p: -np.subtract(*row_terms(p[0], np.exp(p[1]), noise_sd)), [1, -1])
    return found.x[0], np.exp(found.x[1]), -found.fun


def test_one_rows_best_q():
    mean, sd, elbo = best_q(0.3)
    assert (round(mean, 1), round(sd, 2)) == (1.1, 0.23)
    assert 0 < row_posterior(0.3)[1] - elbo < 0.05
    gained, paid = np.subtract(row_terms(mean, 0.01, 0.3), row_terms(mean, sd, 0.3))
    assert 0 < gained < 1
    assert paid > 2
    assert best_q(5)[:2] == pytest.approx((0, 1), abs=0.05)


def test_the_recording():
    stored = studies.TRAINING()
    on = dict(zip(stored["step"], (stored["nats"] > SWITCHED_OFF).sum(axis=1), strict=True))
    assert (on[60], on[300]) == (20, 12)
    assert np.all(stored["costs"][1:3, 59] > stored["costs"][1:3, 0])
    assert stored["noise"][-1] > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_dimensions_switch_off_and_the_more_so_with_few_inducing_points(seed):
    many, few = (gplvm(latent=20, inducing=M).fit(digits(seed).Y) for M in (30, 10))
    assert dimensions_on(many.snapshot(50)) == 20
    assert dimensions_on(few) < dimensions_on(many) < 20
    assert few.noise_ / many.noise_ == pytest.approx(2.2, abs=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("inducing", [10, 30])
def test_white_noise_is_called_noise(seed, inducing):
    model = gplvm(latent=20, inducing=inducing).fit(studies.white_noise(seed))
    assert dimensions_on(model) == 0
    assert model.noise_[0] == pytest.approx(1, abs=0.01)


@each_seed
def test_a_second_layer_raises_the_bound_and_lowers_the_noise(seed):
    one, two = fitted("one_layer", seed), fitted("two_layers", seed)
    assert 0.5 < (two.history_["elbo"][-1] - one.history_["elbo"][-1]) / 250 < 2
    assert two.noise_ < one.noise_
    errors = [neighbour_errors(m.latent_.mean, digits(seed).labels) for m in (one, two)]
    assert max(errors) <= 10


@each_seed
def test_the_halves_share_some_dimensions_and_predict_each_other(seed):
    model, (Y, _, Y_new) = fitted("halves", seed), digits(seed)
    assert model.uses_.all(axis=0).sum() >= 2
    for given, view in [(0, 1), (1, 0)]:
        shown, hidden = Y_new[:, HALVES[given]], Y_new[:, HALVES[view]]
        private = model.uses_[view] & (model.relevance_[given] < 1e-3)
        assert private.any()
        assert model.transform_dist(shown, given).std[:, private].min() > 0.97
        guess = model.predict_view(shown, given=given, view=view).mean
        assert rmse(guess, hidden) < rmse(Y.mean(axis=0)[HALVES[view]], hidden)


def test_the_dimensions_that_the_lesson_names():
    top, bottom = fitted("halves", 0).relevance_
    assert min(*top[:3], *bottom[:3]) > 0.05
    for own, other, private in [(top, bottom, [5, 10, 12]), (bottom, top, [4, 6, 11])]:
        assert list(np.flatnonzero((own > 0.02) & (other < 1e-3)) + 1) == private


@each_seed
def test_four_inducing_points_stop_early_and_call_half_of_it_noise(seed):
    model = fitted("colleague", seed)
    assert model.steps_ < model.steps
    assert model.noise_[0] == pytest.approx(0.5, abs=0.05)
    assert neighbour_errors(model.latent_.mean, digits(seed).labels) > 15
