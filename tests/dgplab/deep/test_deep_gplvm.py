import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import dgplab
from dgplab import DeepGPLVM
from dgplab.deep import graphs
from dgplab.neighbours import neighbour_errors

VIEWS = [range(10), range(10, 20)]


def planted(seed, rows=150):
    """Two views that share the first of three signals, and have one each to themselves."""
    rng = np.random.default_rng(seed)
    signals = rng.uniform(-1.7, 1.7, (rows, 3))
    views = [
        np.sin(signals[:, [0, own]] @ rng.normal(0, 0.7, (2, 10)) + rng.uniform(0, 2 * np.pi, 10))
        for own in (1, 2)
    ]
    return np.hstack(views) + rng.normal(0, 0.05, (rows, 20)), signals


def assigns_each_signal(model, signals):
    correlations = np.abs(np.corrcoef(signals.T, model.latent_.mean.T)[:3, 3:])
    uses = model.uses_[:, correlations.argmax(axis=1)].tolist()
    found = correlations.max(axis=1).min() > 0.8 and model.uses_.all(axis=0).sum() == 1
    return found and uses == [[True, True, False], [True, False, True]]


def small(**settings):
    return DeepGPLVM(**{"latent": 2, "inducing": 8, "steps": 20, "random_state": 0} | settings)


TABLE, SIGNALS = planted(0, 200)
TRAIN, NEW, FEW = TABLE[:150], TABLE[150:], TABLE[:25, :4]


@pytest.fixture(scope="module")
def model():
    return small(latent=5, views=VIEWS, inducing=30, steps=300).fit(TRAIN)


def test_shared_and_private_signals_are_told_apart(model):
    assert assigns_each_signal(model, SIGNALS[:150])


@pytest.mark.slow
def test_they_are_on_four_seeds_of_five_with_the_defaults():
    right = 0
    for seed in range(10, 15):
        table, signals = planted(seed)
        model = DeepGPLVM(views=VIEWS, random_state=seed).fit(table)
        assert model.noise_.max() < 0.1
        right += assigns_each_signal(model, signals)
    assert right >= 4


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_two_dimensions_separate_the_oil_flows(seed):
    try:
        readings, regimes = dgplab.data.oil_flow()
    except dgplab.data.DataUnavailable:
        pytest.skip("the oil-flow table is neither cached nor within reach")
    model = DeepGPLVM(random_state=seed).fit(readings)
    assert neighbour_errors(model.latent_.mean[:, model.ranking_[:2]], regimes) <= 5
    assert model.noise_ < 0.01


def test_white_noise_uses_no_dimension():
    model = small(latent=3, steps=200).fit(np.random.default_rng(0).normal(size=(100, 10)))
    assert not model.uses_.any()
    assert model.noise_ > 0.9


def test_training_rows_are_placed_where_training_left_them(model):
    q, placed = model.latent_, model.transform_dist(TRAIN)
    assert np.all(np.abs(placed.mean - q.mean) < 0.2 * np.sqrt(q.variance))
    np.testing.assert_allclose(placed.variance, q.variance, rtol=0.1)


def test_new_rows_are_placed_and_decoded_whatever_their_batch(model):
    H = model.transform(NEW)
    assert np.sqrt(np.mean((model.inverse_transform(H) - NEW) ** 2)) < 0.1
    apart = np.vstack([model.transform(part) for part in np.split(NEW, 5)])
    np.testing.assert_allclose(apart, H, atol=1e-4)
    assert model.score(NEW) > model.score(np.random.default_rng(0).permuted(NEW, axis=0)) + 20


def test_one_view_predicts_what_the_other_shares_and_admits_the_rest(model):
    given, hidden = np.hsplit(NEW, 2)
    [private] = np.flatnonzero(model.uses_[1] & ~model.uses_[0])[:1]
    assert np.median(model.transform_dist(given, views=0).variance[:, private]) > 0.7
    dist = model.predict_view(given, given=0, view=1)
    assert np.mean((dist.mean - hidden) ** 2) < 0.8 * hidden.var(axis=0).mean()
    lower, upper = dist.interval(0.9)
    assert 0.8 < np.mean((lower < hidden) & (hidden < upper)) < 0.98


def test_two_layers_are_fitted_placed_decoded_and_drawn():
    model = small(latent=3, layers=2, width=4, inducing=20, steps=150).fit(TRAIN[:, :10])
    h, H = model.history_, model.transform(NEW[:, :10])
    total = h["fit"] + h["hidden_fit"] + h["entropy"] - h["kl_inducing"] - h["kl_latent"]
    np.testing.assert_allclose(h["elbo"], total)
    assert np.sqrt(np.mean((model.inverse_transform(H) - NEW[:, :10]) ** 2)) < 0.15
    hidden, last = model.layer_dists(H[:5])
    assert hidden.mean.shape == (5, 4)
    np.testing.assert_allclose(last.means, model.decode(H[:5], noise=False).means)
    draws = model.sample_functions(H[:5], 600, random_state=0)
    assert np.all(np.abs(draws.mean(axis=0) - last.mean) < 0.25 * last.std)
    np.testing.assert_allclose(draws.std(axis=0), last.std, rtol=0.25)
    assert model.snapshot(5).history_["elbo"][-1] < h["elbo"][-1]


def test_scikit_learns_checks():
    waived = dict.fromkeys(["check_fit1d", "check_fit2d_predict1d"], "a flat X is one column")
    results = check_estimator(small(steps=10), expected_failed_checks=waived, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35


@pytest.mark.parametrize("scale", ["columns", "views"])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_and_offsets_do_not_move_the_latent_space(scale, unit):
    moved, plain = (small(scale=scale).fit(t).latent_.mean for t in (unit * (FEW + 100), FEW))
    np.testing.assert_allclose(moved, plain, atol=1e-4)


def test_views_may_name_a_data_frames_columns_in_any_order():
    frame = pd.DataFrame(FEW, columns=list("abcd"))
    named = small(views=[["d", "a"], ["b", "c"]]).fit(frame)
    plain = small(views=[[0, 1], [2, 3]]).fit(FEW[:, [3, 0, 1, 2]].tolist())
    np.testing.assert_allclose(
        named.predict_view(frame[["a", "d"]], given=0, view=1).mean,
        plain.predict_view(FEW[:, [3, 0]], given=0, view=1).mean,
        atol=1e-4,
    )
    with pytest.raises(ValueError, match=r"must have the columns \['a', 'd'\]"):
        named.transform(frame[["d", "a"]], views=0)


@pytest.mark.parametrize("scale", ["columns", "views"])
@pytest.mark.parametrize(
    "table",
    [np.tile(FEW[:3], (5, 1)), np.c_[FEW, np.ones(25)], np.ones((9, 2)), FEW[:1], FEW[:, 0]],
    ids=["repeated rows", "constant column", "all constant", "one row", "flat"],
)
def test_degenerate_tables_are_fitted(table, scale):
    model = small(inducing=500, steps=80, scale=scale).fit(table)
    dist = model.decode(model.transform(table))
    assert np.abs(dist.mean - table).mean() <= 0.2 * np.ptp(table) + 1e-9
    assert np.all(np.isfinite(dist.std) & (dist.std > 0))


@pytest.mark.parametrize(
    ("settings", "table", "message"),
    [
        ({}, np.where(FEW > 0.9, np.nan, FEW), "X .*NaN"),
        ({}, FEW[:0], "X .*0 sample"),
        ({}, pd.DataFrame({"a": [1, 2], "b": "steel"}), "X .*'steel'"),
        ({}, np.zeros(10**6), "at most 20,000.*transform"),
        ({"kernel": "matern32"}, FEW, "closed-form"),
        ({"latent": 0}, FEW, "latent must be"),
        ({"latent": 10**6}, FEW, "latent must be at most"),
        ({"scale": "rows"}, FEW, "scale must be"),
        ({"views": [0, 1]}, FEW, "views must be lists"),
        ({"views": [[0, 1], []]}, FEW, "views must be lists"),
        ({"views": [[0, 1], [2, 4]]}, FEW, "no column 4"),
        ({"views": [[0, 1], [2]]}, FEW, "column 3 is in 0"),
        ({"views": [[0, 1, 2], [2, 3]]}, FEW, "column 2 is in 2"),
    ],
)
def test_bad_input_is_named_and_the_old_fit_is_kept(settings, table, message):
    model = small(steps=2).fit(FEW)
    before = model.transform(FEW)
    with pytest.raises(ValueError, match=message):
        model.set_params(**settings).fit(table)
    np.testing.assert_array_equal(model.transform(FEW), before)


def test_asking_too_early_or_for_what_is_not_there(model):
    with pytest.raises(NotFittedError):
        small().decode([[0, 0]])
    for ask, message in [
        (lambda: model.transform(NEW[:, :3]), "X has 3 features"),
        (lambda: model.transform(NEW, views=1), "chosen views have 10"),
        (lambda: model.predict_view(NEW, given=2, view=0), "given must choose"),
        (lambda: model.decode(np.zeros((1, 5))), "which one of the 2 views"),
        (lambda: model.decode(np.zeros((1, 2)), 0), "H has 2 columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            ask()


def test_a_saved_model_places_rows_in_a_new_process_without_tensorflow(model, tmp_path):
    model.save(tmp_path / "model")
    script = f"""
import sys, numpy as np, dgplab
model = dgplab.load("model")
np.save("found", model.predict_view({NEW[:3, :10].tolist()}, given=0, view=1).mean)
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    expected = model.predict_view(NEW[:3, :10], given=0, view=1).mean
    np.testing.assert_allclose(np.load(tmp_path / "found.npy"), expected, atol=1e-8)


def test_fifty_fits_of_any_size_share_one_graph():
    small(steps=1).fit(FEW)
    traced = len(graphs._GRAPHS)
    for i in range(50):
        small(steps=1, latent=1 + i % 4, inducing=3 + i).fit(TABLE[: 20 + i, : 2 + i % 5])
    assert len(graphs._GRAPHS) == traced
