import numpy as np
import pytest

import dgplab
from dgplab.deep.ep_deep_gp import EPDeepGP

x, y = dgplab.data.step(random_state=0)
GRID = np.linspace(-1, 1, 21)


def small(**settings):
    return EPDeepGP(**{"inducing": 10, "steps": 150, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def model():
    return small(alpha=0.5).fit(x, y)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"alpha": 0}, "alpha must be a positive number"),
        ({"alpha": "1"}, "alpha must be a positive number"),
        ({"alpha": np.nan}, "alpha must be a positive number"),
        ({"alpha": 1.5}, r"alpha must be one number in \(0, 1\]"),
        ({"alpha": [0.5, 1]}, r"alpha must be one number in \(0, 1\]"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"kernel": "matern32"}, "kernel must be .*closed-form"),
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(ValueError, match=message):
        small(**setting).fit(x, y)


@pytest.mark.parametrize("alpha", [1e-12, 1])
def test_either_end_of_alphas_range_works(alpha):
    model = small(alpha=alpha).fit(x, y)
    assert model.alpha_ == alpha
    assert model.score(x, y) > 0.9


@pytest.mark.parametrize("rate", [1, 30, 1e4, 1e12])
def test_a_wild_learning_rate_recovers_or_stops_clearly(rate):
    model = small(learning_rate=rate)
    try:
        outcome = np.isfinite(model.fit(x, y).predict(GRID, return_std=True)).all()
    except FloatingPointError as error:
        outcome = "smaller learning_rate" in str(error) and not hasattr(model, "layers_")
    assert outcome


def test_the_history_climbs_and_its_terms_add_up(model):
    history = model.history_
    np.testing.assert_allclose(history["energy"], history["fit"] - history["penalty"])
    assert history["energy"][-10:].mean() > history["energy"][:10].mean()


def test_a_snapshot_is_the_model_as_the_loop_showed_it(model):
    step = model.snapshot_steps_[-3]
    then = next(live for live in small(alpha=0.5).training(x, y) if live.steps_ == step)
    np.testing.assert_array_equal(
        model.snapshot(step).predict(GRID, True), then.predict(GRID, True)
    )


def test_two_layers_predict_the_exact_moments_of_their_function_draws(model):
    hidden, last = model.layer_dists(GRID)
    dist = model.predict_dist(GRID, noise=False)
    np.testing.assert_allclose(last.variance, dist.variance)
    assert hidden.means.shape == dist.means.shape == (1, len(GRID))
    draws = model.sample_functions(GRID, 1500, random_state=0)
    assert np.all(np.abs(draws.mean(axis=0) - dist.mean) < 0.12 * dist.std)
    np.testing.assert_allclose(draws.std(axis=0), dist.std, rtol=0.2)


@pytest.mark.parametrize(("layers", "width"), [(1, 1), (3, 7)])
def test_any_depth_and_width(layers, width):
    X = np.random.default_rng(0).normal(size=(300, 3))
    Y = np.c_[np.sin(X[:, 0]), X[:, 1]]
    model = small(layers=layers, width=width).fit(X, Y)
    shapes = [dist.mean.shape for dist in model.layer_dists(X)]
    assert shapes == [(300, width)] * (layers - 1) + [(300, 2)]
    assert model.score(X, Y) > 0.9


def test_a_narrow_layer_finds_a_direction_that_is_not_principal():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 20)) + 2 * rng.normal(size=(1200, 2)).repeat(10, axis=1)
    target = np.tanh(X[:, 0] - X[:, 1])
    assert small(width=2, steps=300).fit(X[:900], target[:900]).score(X[900:], target[900:]) > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("width", [2, 5])
def test_fifty_thousand_rows_of_512_bits(width):
    rng = np.random.default_rng(0)
    X = (rng.random((52_000, 512)) < 0.1).astype(float)
    target = np.tanh(X @ rng.normal(0, 0.2, 512)) + rng.normal(0, 0.1, len(X))
    model = EPDeepGP(width=width, steps=500, random_state=0).fit(X[2000:], target[2000:])
    assert model.score(X[:2000], target[:2000]) > 0.9
