"""What holds for all five Bayesian networks. tests/dgplab/test_estimators.py has their inputs."""

import numpy as np
import pytest
from sklearn.base import clone

import dgplab
from dgplab import scores
from dgplab.deep import graphs

MODELS = [
    dgplab.PBPNetwork(steps=8),
    dgplab.DropoutNetwork(steps=400),
    dgplab.VariationalNetwork(steps=400),
    dgplab.SGLDNetwork(steps=800),
    dgplab.HMCNetwork(steps=40),
]
NOISE = 0.2


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, 2))
    return X, np.sin(3 * X[:, 0]) + X.prod(axis=1) + rng.normal(0, NOISE, rows)


def seeded(model, **settings):
    return clone(model).set_params(random_state=0, **settings)


@each(MODELS)
@pytest.mark.parametrize("layers", [1, 2])
def test_new_rows_are_predicted_almost_as_well_as_the_noise_allows(model, layers):
    X_new, y_new = table(1000, seed=1)
    dist = seeded(model, layers=layers).fit(*table(400)).predict_dist(X_new)
    assert scores.log_likelihood(dist, y_new) > -np.log(2 * np.pi * np.e * NOISE**2) / 2 - 0.25
    assert 0.9 < scores.coverage(dist, y_new) < 0.995


@each(MODELS)
@pytest.mark.parametrize("steps", [1, 2, 7])
def test_the_shortest_runs_beat_a_constant(model, steps):
    X_new, y_new = table(500, seed=1)
    fitted = seeded(model, steps=steps).fit(*table(300))
    constant = -np.log(2 * np.pi * np.e * y_new.var()) / 2
    assert fitted.steps_ == fitted.planned_steps_ == steps
    assert scores.log_likelihood(fitted.predict_dist(X_new), y_new) > constant


@each(MODELS)
def test_a_stopped_fit_is_the_whole_fits_snapshot(model):
    X, y = table(60)
    whole = seeded(model).fit(X, y)
    stop = whole.snapshot_steps_[-3]
    stopped = next(live for live in seeded(model).training(X, y) if live.steps_ == stop)
    np.testing.assert_array_equal(stopped.predict(X, True), whole.snapshot(stop).predict(X, True))
    assert {len(values) for values in whole.history_.values()} == {model.steps}


@each(MODELS)
def test_new_rows_need_no_new_graph(model):
    seeded(model, steps=2).fit(*table(30))
    count = len(graphs._GRAPHS)
    seeded(model, steps=3).fit(*table(200))
    assert len(graphs._GRAPHS) == count


@each(MODELS[1:4])
@pytest.mark.parametrize("rate", [3.0, 1e6])
def test_a_huge_learning_rate_never_gives_nan(model, rate):
    X, y = table(60)
    try:
        outcome = seeded(model, steps=200, learning_rate=rate).fit(X, y).predict(X, True)
    except FloatingPointError as error:
        outcome = error
    assert "smaller learning_rate" in str(outcome) or np.isfinite(outcome).all()


@each(MODELS[1:4])
@pytest.mark.parametrize("name", ["batch_size", "learning_rate"])
def test_a_setting_of_zero_is_named(model, name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        seeded(model, **{name: 0}).fit(*table(10))


@each([MODELS[0], MODELS[4]])
def test_a_table_past_the_limit_is_refused(model):
    rows = np.arange(model.max_rows + 1)
    with pytest.raises(ValueError, match=r"takes at most .* Use \w+Network"):
        model.fit(rows, rows)


@pytest.mark.slow
@each(MODELS)
def test_a_full_length_fit_survives_noise_free_and_constant_targets(model):
    X = np.linspace(-1, 1, 50)
    Y = np.c_[2 * X, np.full(50, 3.0)]
    mean, sd = seeded(model, steps=None).fit(X, Y).predict(X, return_std=True)
    np.testing.assert_allclose(mean, Y, atol=0.1)
    assert np.all(np.isfinite(sd) & (sd > 0))


@each(MODELS)
def test_fifty_fits_leave_memory_flat(model):
    import psutil

    sizes = []
    for index in range(56):
        seeded(model, steps=2).fit(*table(30 + index, index))
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    assert sizes[-1] - sizes[5] < 40
