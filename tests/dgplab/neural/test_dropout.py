import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dgplab
from dgplab.neural.dropout import RATES, best_noise, thinned
from dgplab.neural.relu import random_weights


@given(st.floats(1e-2, 1))
def test_for_identical_draws_the_best_noise_is_the_mean_squared_error(scale):
    errors = np.random.default_rng(0).normal(0, [scale, 2 * scale], (50, 2))
    score, noise = best_noise(np.tile(errors, (3, 1, 1)))
    squares = np.mean(errors**2, axis=0)
    np.testing.assert_allclose(noise, squares, rtol=0.05)
    assert score == pytest.approx(-np.log(2 * np.pi * np.e * squares).sum() / 2, abs=0.002)


def test_whole_hidden_units_are_dropped_at_the_rate_and_biases_never():
    weights = random_weights([3, 50, 50, 2], np.random.default_rng(0))
    first, *later = thinned(weights, 0.1, seed=0)
    np.testing.assert_array_equal(first, weights[0])
    for drawn, W in zip(later, weights[1:], strict=True):
        kept = (drawn == W).all(axis=2)
        assert not drawn[~kept].any()
        assert kept[:, -1].all()
        assert 1 - kept[:, :-1].mean() == pytest.approx(0.1, abs=0.015)


def test_clean_data_choose_the_least_dropout():
    X = np.linspace(-1, 1, 200)
    model = dgplab.DropoutNetwork(steps=600, random_state=0).fit(X, np.sin(4 * X))
    assert model.rate_ == min(RATES)


def test_the_noise_comes_from_unseen_rows_and_the_predictions_from_all():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 20)), rng.normal(size=60)
    model = dgplab.DropoutNetwork(steps=600, random_state=0).fit(X, y)
    assert np.abs(model.predict(X) - y).max() < 0.3  # it has learned every row by heart
    assert model.noise_variance_ > 0.5
