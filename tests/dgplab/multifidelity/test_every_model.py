"""Inputs that break other libraries, for every multi-fidelity model."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import dgplab
from dgplab import scores

EXACT = [dgplab.AR1(), dgplab.NARGP(), dgplab.CoKriging()]
TRAINED = [
    dgplab.MFDeepGP(steps=20),
    dgplab.StackedNetwork(hidden=(10,), members=4),
    dgplab.CompositeNetwork(hidden=(10,), link_hidden=(4,), steps=30),
]

X = np.r_[np.arange(14.0), 0, 3, 5, 8, 11, 13][:, None]
LEVEL = np.repeat([0, 1], [14, 6])
Y = np.array([0.0, 3, 8, 9, 11, 8, 7, 2, 0, -5, -7, -10, -9, -9, 1, 20, 19, 4, -15, -12])
NEW = np.arange(13.0)[:, None] + 0.5


def name(model):
    return type(model).__name__


def seeded(model):
    return clone(model).set_params(random_state=0, progress=False)


def slow(models):
    return [pytest.param(model, marks=pytest.mark.slow) for model in models]


@pytest.fixture(params=EXACT + slow(TRAINED), ids=name)
def model(request):
    return seeded(request.param)


@pytest.fixture(params=EXACT + slow(type(model)() for model in TRAINED), ids=name)
def default(request):
    """For tests of accuracy, which a shortened training would fail."""
    return seeded(request.param)


def moments(model, new=NEW):
    """The mean and, if the model has one, the standard deviation."""
    if hasattr(model, "predict_dist"):
        return np.array(model.predict(new, return_std=True))
    return model.predict(new)[None]


def refitted(model, X=X, y=Y, level=LEVEL, new=NEW):
    return moments(clone(model).fit(X, y, level=level), new)


def table(functions, sizes, seed, D=1):
    """Disjoint Latin hypercubes, one for each function of a table."""
    rng = np.random.default_rng(seed)
    Xs = [(np.argsort(rng.random((N, D)), axis=0) + rng.random((N, D))) / N for N in sizes]
    y = np.concatenate([f(X) for f, X in zip(functions, Xs, strict=True)])
    return np.vstack(Xs), y, np.repeat(np.arange(len(sizes)), sizes)


def low(X):
    return np.sin(7 * X[:, 0] + 2 * X[:, -1])


def high(X):
    return 2 * low(X) + X[:, -1]


def error(model, f, D=1, **level):
    """The RMSE, as a share of the function's standard deviation."""
    new = np.random.default_rng(99).random((200, D))
    return np.sqrt(np.mean((model.predict(new, **level) - f(new)) ** 2)) / f(new).std()


class Alternating:
    """scikit-learn's checks pass no `level`, so the rows take turns at levels 0 and 1."""

    def fit(self, X, y):
        rows = X.shape[0] if hasattr(X, "shape") else len(np.asarray(X))
        if rows == 1:
            raise ValueError("1 sample cannot fill two levels.")
        return super().fit(X, y, level=np.arange(rows) % 2)


@pytest.mark.parametrize("model", EXACT[:1] + slow(EXACT[1:] + TRAINED), ids=name)
def test_scikit_learns_checks(model, monkeypatch):
    cls = type(f"Alternating{name(model)}", (Alternating, type(model)), {"__module__": __name__})
    monkeypatch.setattr(sys.modules[__name__], cls.__name__, cls, raising=False)  # for pickle
    flat = "a flat X is one input column"
    waived = {"check_fit1d": flat, "check_fit2d_predict1d": flat}
    results = check_estimator(
        cls(**seeded(model).get_params()), expected_failed_checks=waived, on_skip=None
    )
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_any_container_gives_the_same_fit(model):
    expected = refitted(model)
    for data in [
        (X[:, 0], Y[:, None], LEVEL[:, None]),
        (X.tolist(), Y.tolist(), LEVEL.tolist()),
        (X.astype(int), Y.astype(np.float32), LEVEL.astype(float)),
    ]:
        np.testing.assert_array_equal(refitted(model, *data), expected)
    frame = pd.DataFrame({"x": X[:, 0], "y": Y, "level": LEVEL})
    model.fit(frame[["x"]], frame["y"], level=frame["level"])
    np.testing.assert_array_equal(moments(model, pd.DataFrame({"x": NEW[:, 0]})), expected)


@pytest.mark.parametrize("units", [(1e-9, 1e-9), (1e9, 1e9), (1e9, 1e-3)], ids=str)
def test_units_and_offsets_only_rescale_the_fit(model, units):
    moved = refitted(model, 1e9 + X, np.take(units, LEVEL) * Y, new=1e9 + NEW)
    np.testing.assert_allclose(moved / units[1], refitted(model), atol=0.02 * Y.std())


@pytest.mark.parametrize(
    "data",
    [
        (np.tile(X, (3, 1)), np.tile(Y, 3), np.tile(LEVEL, 3)),
        (np.c_[X, np.full(20, 0.1)], Y, LEVEL),
        (X, np.full(20, 0.1), LEVEL),
        (X, np.where(LEVEL == 0, 0.1, Y), LEVEL),
        (X[:15], Y[:15], LEVEL[:15]),
        (X[13:], Y[13:], LEVEL[13:]),
    ],
    ids=["repeats", "constant column", "constant y", "constant low", "one high", "one low"],
)
def test_degenerate_data_get_a_finite_fit(model, data):
    found = refitted(model, *data, new=data[0])
    assert np.isfinite(found).all()
    assert np.all(found[1:] > 0)


@pytest.mark.parametrize(
    ("inputs", "targets", "level", "message"),
    [
        (np.where(X == 3, np.nan, X), Y, LEVEL, "X .*NaN"),
        (X, np.where(Y == 3, np.inf, Y), LEVEL, "y .*infinity"),
        (X, Y[:-1], LEVEL, "X has 20, y has 19"),
        (X[:0], Y[:0], LEVEL[:0], "X .*0 sample"),
        (pd.DataFrame({"a": X[:, 0], "b": "steel"}), Y, LEVEL, "X .*'steel'"),
        (X, np.c_[Y, Y], LEVEL, "y must have one column"),
        ([[0.0], [1.0], [0.5, 0.5]], [1, 2, 3], [0, 0, 1], "X must be a table"),
        (X, Y, None, "level is missing"),
        (X, Y, 1, "level must have an integer for each row"),
        (X, Y, LEVEL[:-1], "level has 19"),
        (X, Y, LEVEL / 2, "level must hold integers"),
        (X, Y, LEVEL - 1, "level must hold integers"),
        (X, Y, np.where(LEVEL, "high", "low"), "level must be"),
        (X, Y, np.where(LEVEL, np.nan, 0), "level .*NaN"),
        (X, Y, 2 * LEVEL, "level 1 is empty"),
        (X, Y, 0 * LEVEL, "level 1 is empty"),
    ],
)
def test_bad_data_are_named(model, inputs, targets, level, message):
    with pytest.raises(ValueError, match=message):
        model.fit(inputs, targets, level=level)


def test_misuse_is_named_and_the_old_fit_is_kept(model):
    with pytest.raises(NotFittedError):
        model.predict(X)
    before = moments(model.fit(X, Y, level=LEVEL))
    with pytest.raises(ValueError, match=r"X has 2 features.* expecting 1"):
        model.predict(np.c_[X, X])
    for level in (2, -1, 0.5, True):
        with pytest.raises(ValueError, match="level must be an integer from 0 to 1"):
            model.predict(X, level=level)
    with pytest.raises(ValueError, match="level 1 is empty"):
        model.fit(np.c_[X, X], Y, level=2 * LEVEL)
    np.testing.assert_array_equal(moments(model), before)


def test_a_rows_prediction_does_not_depend_on_its_batch(model):
    new = np.linspace(-5, 20, 600)
    together = moments(model.fit(X, Y, level=LEVEL), new)
    apart = np.hstack([moments(model, part) for part in np.split(new, 60)])
    np.testing.assert_allclose(apart, together, rtol=1e-6, atol=1e-6)


def test_saved_models_predict_the_same_in_a_new_process_without_tensorflow(tmp_path):
    models = [seeded(model).fit(X, Y, level=LEVEL) for model in EXACT + TRAINED]
    for index, model in enumerate(models):
        model.save(tmp_path / str(index))
    script = f"""
import sys, numpy as np, dgplab
np.save("found", [dgplab.load(str(i)).predict({NEW.tolist()}) for i in range({len(models)})])
for model in (dgplab.AR1(), dgplab.NARGP(), dgplab.CoKriging()):
    model.fit({X.tolist()}, {Y.tolist()}, level={LEVEL.tolist()})
assert "tensorflow" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    expected = [model.predict(NEW) for model in models]
    np.testing.assert_allclose(np.load(tmp_path / "found.npy"), expected, rtol=1e-8)


def test_three_levels_are_each_predicted_well(default):
    functions = [low, high, lambda X: 3 - high(X) + 0.5 * X[:, 0] ** 2]
    default.fit(*table(functions, (40, 15, 6), seed=0))
    assert max(error(default, f, level=t) for t, f in enumerate(functions)) < 0.1


def test_two_high_points_give_wide_intervals(default):
    if not hasattr(default, "predict_dist"):
        pytest.skip("it has no intervals")
    new = np.linspace(0, 1, 100)[:, None]
    fits = (clone(default).fit(*table([low, high], (50, 2), seed)) for seed in range(4))
    assert np.mean([scores.coverage(fit.predict_dist(new), high(new)) for fit in fits]) >= 0.8


@pytest.mark.parametrize(
    ("below", "limit"),
    [(low, 0.5), (lambda X: 7 - 1e4 * low(X), 0.5), (lambda X: np.cos(11 * X[:, 1]), 1.5)],
    ids=["helpful", "negated, in other units", "useless"],
)
def test_against_a_gp_on_the_high_level_alone(default, below, limit):
    errors = []
    for seed in range(3):
        inputs, y, level = table([below, high], (40, 12), seed, D=2)
        alone = dgplab.GP(random_state=0).fit(inputs[level == 1], y[level == 1])
        errors.append([error(m, high, D=2) for m in (default.fit(inputs, y, level), alone)])
    ours, gp = np.median(errors, axis=0)
    assert ours < limit * gp


@pytest.mark.parametrize("model", EXACT, ids=name)
def test_a_table_past_the_limit_is_refused(model):
    rows = np.arange(100_000)
    with pytest.raises(ValueError, match="at most 2,000"):
        clone(model).fit(rows, rows, level=rows % 2)
