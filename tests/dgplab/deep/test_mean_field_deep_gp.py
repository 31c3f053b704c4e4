import numpy as np
import pytest

import dgplab
from dgplab import MeanFieldDeepGP
from dgplab.deep.mean_field import MeanFieldBound

x, y = dgplab.data.step(random_state=0)
GRID = np.linspace(-1, 1, 21)


def small(**settings):
    return MeanFieldDeepGP(**{"inducing": 10, "steps": 100, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def model():
    return small().fit(x, y)


def test_learned_hidden_noise_raises_the_bound_and_blurs_the_step(model):
    learned = small(hidden_noise="learn").fit(x, y)
    assert learned.history_["elbo"][-1] > model.history_["elbo"][-1]
    assert learned.score(x, y) < model.score(x, y)
    [chain] = model.chains_
    assert chain.noises[0] == pytest.approx(3e-4 * chain.hidden[0].mean.var(), rel=1e-3)


def test_the_history_never_falls_and_its_terms_add_up(model):
    h = model.history_
    total = h["fit"] + h["hidden_fit"] + h["entropy"] - h["kl_inducing"]
    np.testing.assert_allclose(h["elbo"], total)
    assert len(total) == model.steps_
    assert np.all(np.diff(h["elbo"]) >= 0)


def test_a_snapshot_is_the_model_as_the_loop_showed_it(model):
    step = model.snapshot_steps_[-2]
    then = next(live for live in small().training(x, y) if live.steps_ == step)
    np.testing.assert_array_equal(model.snapshot(step).predict(GRID), then.predict(GRID))
    assert model.snapshot_steps_[-1] == model.steps_


def test_an_interrupted_fit_keeps_what_it_learned(monkeypatch):
    trained, model = MeanFieldBound.trained, small()

    def impatient(*arguments):
        if getattr(model, "steps_", 0) == 30:
            raise KeyboardInterrupt
        return trained(*arguments)

    monkeypatch.setattr(MeanFieldBound, "trained", impatient)
    with pytest.raises(KeyboardInterrupt):
        model.fit(x, y)
    assert len(model.history_["elbo"]) == 30
    assert model.score(x, y) > 0.9


def test_layer_values_and_function_draws_agree_with_the_prediction(model):
    dist = model.predict_dist(GRID, noise=False)
    hidden, last = model.layer_dists(GRID)
    np.testing.assert_allclose(last.means, dist.means)
    assert hidden.mean.shape == GRID.shape
    draws = model.sample_functions(GRID, 1500, random_state=0)
    assert np.all(np.abs(draws.mean(axis=0) - dist.mean) < 0.15 * dist.std)
    np.testing.assert_allclose(draws.std(axis=0), dist.std, rtol=0.25)


@pytest.mark.parametrize(
    ("settings", "rows", "message"),
    [
        ({"kernel": "matern52"}, 50, "closed-form"),
        ({"hidden_noise": "fixed"}, 50, "hidden_noise must be"),
        ({"steps": None}, 50, "steps must be"),
        ({"inducing": 500}, 5000, "inducing must be at most 100"),
        ({}, 10**6, "Use DeepGP"),
    ],
)
def test_what_it_cannot_do_is_refused(settings, rows, message):
    with pytest.raises(ValueError, match=message):
        small(**settings).fit(np.arange(rows), np.arange(rows))
