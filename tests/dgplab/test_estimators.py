"""Inputs that break other libraries, for every single-fidelity model."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import dgplab

MODELS = [
    dgplab.GP(random_state=0),
    dgplab.SparseGP(inducing=12, random_state=0),
    dgplab.DeepGP(inducing=12, steps=40, random_state=0),
    dgplab.EPDeepGP(inducing=12, steps=40, random_state=0),
    dgplab.MeanFieldDeepGP(inducing=12, steps=40, random_state=0),
    dgplab.LatentDeepGP(inducing=12, steps=40, random_state=0),
    dgplab.PBPNetwork(steps=40, random_state=0),
    dgplab.DropoutNetwork(steps=40, random_state=0),
    dgplab.VariationalNetwork(steps=40, random_state=0),
    dgplab.SGLDNetwork(steps=40, random_state=0),
    dgplab.HMCNetwork(steps=40, random_state=0),
]
X = np.arange(20.0)[:, None]
Y = np.array([0.0, 3, 8, 9, 11, 8, 7, 2, 0, -5, -7, -10, -9, -9, -5, -3, 2, 5, 9, 10])
NEW = X[:-1] + 0.5


@pytest.fixture(params=MODELS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param)


def moments(model, X, y, new=NEW):
    return np.array(clone(model).fit(X, y).predict(new, return_std=True))


def test_scikit_learns_checks(model):
    flat = "a flat X is one input column"
    waived = {"check_fit1d": flat, "check_fit2d_predict1d": flat}
    quick = {"SparseGP": {"steps": 30}, "GP": {"starts": 1}}.get(type(model).__name__, {})
    results = check_estimator(
        model.set_params(**quick), expected_failed_checks=waived, on_skip=None
    )
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    ("inputs", "targets"),
    [
        (X, Y[:, None]),
        (X[:, 0], Y),
        (X.tolist(), Y.tolist()),
        (X.astype(int), Y.astype(int)),
        (X.astype(np.float32), Y.astype(np.float32)),
        (pd.Series(X[:, 0]), pd.Series(Y, dtype="Int64")),
    ],
    ids=["column y", "flat X", "lists", "integers", "float32", "Series"],
)
def test_any_container_gives_the_same_fit(model, inputs, targets):
    np.testing.assert_array_equal(moments(model, inputs, targets), moments(model, X, Y))


def test_a_data_frame_gives_the_same_fit_and_its_columns_are_checked(model):
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 0] ** 2})
    plain = moments(model, table.to_numpy(), Y, table.to_numpy())
    np.testing.assert_array_equal(moments(model, table, pd.Series(Y), table), plain)
    with pytest.raises(ValueError, match="same order"):
        model.fit(table, Y).predict(table[["b", "a"]])


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_and_offsets_only_rescale_the_fit(model, unit):
    moved = moments(model, 1e9 + X, unit * Y, 1e9 + NEW)
    np.testing.assert_allclose(moved / unit, moments(model, X, Y), atol=0.02)


@pytest.mark.parametrize(
    ("inputs", "targets"),
    [
        (np.tile(X, (3, 1)), np.tile(np.sin(X[:, 0] / 3), 3)),
        (np.c_[X, np.full(20, 0.1)], Y),
        (X, np.full(20, 0.1)),
        (X[:1], Y[:1]),
    ],
    ids=["repeated rows", "constant column", "constant y", "one row"],
)
def test_degenerate_data_are_fitted(model, inputs, targets):
    mean, sd = moments(model, inputs, targets, inputs)
    assert np.abs(mean - targets).max() <= 0.2 * np.ptp(targets) + 1e-9
    assert np.all(np.isfinite(sd) & (sd > 0))


@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        (np.where(X == 3, np.nan, X), Y, "X .*NaN"),
        (X, np.where(Y == 3, np.inf, Y), "y .*infinity"),
        (X, Y[:-1], "X has 20, y has 19"),
        (X[:0], Y[:0], "X .*0 sample"),
        (pd.DataFrame({"a": X[:, 0], "b": "steel"}), Y, "X .*'steel'"),
        (X, ["high"] * 20, "y .*'high'"),
        (pd.date_range("2020-01-01", periods=20), Y, "X .*dates"),
        (np.zeros((20, 2, 2)), Y, "X .*dim 3"),
    ],
)
def test_bad_data_are_named_and_the_old_fit_is_kept(model, inputs, targets, message):
    before = model.fit(X, Y).predict(NEW)
    with pytest.raises(ValueError, match=message):
        model.fit(inputs, targets)
    np.testing.assert_array_equal(model.predict(NEW), before)


def test_predicting_too_early_or_with_other_columns(model, tmp_path):
    with pytest.raises(NotFittedError):
        model.predict_dist(X)
    with pytest.raises(NotFittedError):
        model.save(tmp_path / "model")
    with pytest.raises(ValueError, match=r"X has 2 features.* expecting 1"):
        model.fit(X, Y).predict_dist(np.c_[X, X])


@pytest.mark.parametrize(
    "setting",
    [
        {"kernel": "rbf"},
        {"inducing": 0},
        {"steps": 2.5},
        {"noise": -1},
        {"layers": 0},
        {"width": "2"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    [name] = setting
    for model in [clone(model) for model in MODELS if name in model.get_params()]:
        with pytest.raises(ValueError, match=f"{name} must be"):
            model.set_params(**setting).fit(X, Y)


@pytest.mark.parametrize("model", [m for m in MODELS if "inducing" in m.get_params()], ids=str)
def test_spare_inducing_points_are_dropped(model):
    fitted = clone(model).set_params(inducing=500).fit(np.tile(X, (2, 1)), np.tile(Y, 2))
    layer = fitted.layers_[0] if hasattr(fitted, "layers_") else fitted.layer_
    assert len(layer.Z) == 20
    assert fitted.score(X, Y) > 0.9


def test_two_inputs_and_two_outputs(model):
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (400, 2))
    truth = np.c_[np.sin(2 * inputs[:, 0]), 100 * inputs.prod(axis=1)]
    dist = model.fit(inputs, truth + rng.normal(0, [0.05, 2], (400, 2))).predict_dist(inputs[:20])
    assert np.all(np.abs(dist.mean - truth[:20]).mean(axis=0) < 0.2 * truth.std(axis=0))
    np.testing.assert_allclose(dist.sample(40_000, rng).var(axis=0), dist.variance, rtol=0.06)


def test_a_rows_prediction_does_not_depend_on_its_batch(model):
    new = np.linspace(-5, 25, 1100)
    together = model.fit(X, Y).predict(new, return_std=True)
    apart = np.hstack([model.predict(part, return_std=True) for part in np.split(new, 110)])
    np.testing.assert_allclose(apart, together, rtol=1e-7, atol=1e-7)


def test_noise_is_what_separates_an_observation_from_the_function(model):
    model.fit(X, Y)
    gap = model.predict_dist(NEW).variance - model.predict_dist(NEW, noise=False).variance
    np.testing.assert_allclose(gap, model.noise_variance_)


def test_saved_models_predict_the_same_in_a_new_process_without_tensorflow(tmp_path):
    for index, model in enumerate(MODELS):
        clone(model).fit(X, Y).save(tmp_path / str(index))
    script = f"""
import sys, numpy as np, dgplab
found = [dgplab.load(str(i)).predict({NEW.tolist()}, True) for i in range({len(MODELS)})]
np.save("found", found)
assert "tensorflow" not in sys.modules and "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    expected = [moments(model, X, Y) for model in MODELS]
    np.testing.assert_allclose(np.load(tmp_path / "found.npy"), expected, rtol=1e-10)


def test_fifty_fits_are_silent_and_leave_memory_flat():
    script = """
import gc, numpy as np, psutil, dgplab
def fit(i):
    X = np.random.default_rng(i).random((30 + i, 1 + i % 3))
    deep = dgplab.DeepGP, dgplab.EPDeepGP, dgplab.MeanFieldDeepGP, dgplab.LatentDeepGP
    for model in (*(kind(inducing=5 + i, steps=3) for kind in deep),
                  dgplab.SparseGP(inducing=5, steps=3), dgplab.GP(lengthscale=1, starts=1)):
        model.fit(X, X.sum(axis=1)).predict(X[:5])
    return psutil.Process().memory_info().rss / 1e6
sizes = [fit(i) for i in range(56)]
print(sizes[-1] - sizes[5])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    assert float(done.stdout) < 40  # a graph for each fit would add 500 MB


@pytest.mark.parametrize(
    ("model", "rows", "advice"),
    [(dgplab.GP(), 60_000, "SparseGP"), (dgplab.SparseGP(), 10**6, "DeepGP")],
)
def test_a_table_past_the_limit_is_refused(model, rows, advice):
    with pytest.raises(ValueError, match=f"Use {advice}"):
        model.fit(np.arange(rows), np.arange(rows))
