import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dgplab
from dgplab.deep.adam import Adam
from dgplab.deep.training import Minibatches

x, y = dgplab.data.step(random_state=0)
GRID = np.linspace(-1, 1, 21)


def small(**settings):
    return dgplab.DeepGP(**{"inducing": 10, "steps": 150, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def model():
    return small().fit(x, y)


@pytest.mark.parametrize("rate", [1, 30, 1e4, 1e12])
def test_a_wild_learning_rate_recovers_or_stops_clearly(rate):
    model = small(learning_rate=rate)
    try:
        outcome = np.isfinite(model.fit(x, y).predict(GRID, return_std=True)).all()
    except FloatingPointError as error:
        outcome = "smaller learning_rate" in str(error) and not hasattr(model, "layers_")
    assert outcome


def test_a_wild_natural_step_is_refused():
    with pytest.raises(ValueError, match="natural_step must be at most 1"):
        small(natural_step=10).fit(x, y)


def test_an_interrupted_fit_keeps_what_it_learned(monkeypatch):
    advance = Adam.advance

    def impatient(self, *arguments):
        if self.memory["step"] >= 100:
            raise KeyboardInterrupt
        return advance(self, *arguments)

    monkeypatch.setattr(Adam, "advance", impatient)
    model = small()
    with pytest.raises(KeyboardInterrupt):
        model.fit(x, y)
    assert model.steps_ == len(model.history_["elbo"]) == 100
    assert model.score(x, y) > 0.9


def test_a_snapshot_is_the_model_as_the_loop_showed_it(model):
    step = model.snapshot_steps_[-2]
    then = next(live for live in small().training(x, y) if live.steps_ == step)
    np.testing.assert_array_equal(model.snapshot(step).predict(GRID), then.predict(GRID))
    assert model.steps_ == 150


def test_the_history_climbs_and_its_terms_add_up(model):
    history = model.history_
    np.testing.assert_allclose(history["elbo"], history["fit"] - history["kl"])
    assert history["elbo"][-10:].mean() > history["elbo"][:10].mean()


def test_layer_values_and_function_draws_agree_with_the_prediction():
    model = small(components=2000).fit(x, y)  # enough to reach the rare paths that cross the jump
    dist = model.predict_dist(GRID, noise=False)
    hidden, last = model.layer_dists(GRID)
    np.testing.assert_allclose(last.means, dist.means)
    assert hidden.mean.shape == GRID.shape
    draws = model.sample_functions(np.r_[GRID, GRID[3] + 1e-4], 1500, random_state=0)
    assert np.all(np.abs(draws[:, :-1].mean(axis=0) - dist.mean) < 0.15 * dist.std)
    np.testing.assert_allclose(draws[:, :-1].std(axis=0), dist.std, rtol=0.25)
    assert np.std(draws[:, -1] - draws[:, 3]) < 0.05 * dist.std[3]


@pytest.mark.parametrize("width", [2, 7])
def test_hidden_layers_narrow_and_widen(width):
    X = np.random.default_rng(0).normal(size=(300, 2)) @ np.arange(10).reshape(2, 5) ** 2
    model = small(width=width, batch_size=64).fit(X, X[:, 0])
    assert model.layer_dists(X)[0].mean.shape == (300, width)
    assert model.score(X, X[:, 0]) > 0.95


@given(st.integers(1, 30), st.integers(1, 40), st.lists(st.integers(1, 9), min_size=1, max_size=5))
def test_minibatches_use_every_row_equally(rows, size, counts):
    batches = Minibatches(rows, size, np.random.default_rng(0))
    used = np.concatenate([batches.take(count).ravel() for count in counts])
    assert np.ptp(np.bincount(used, minlength=rows)) <= 1
