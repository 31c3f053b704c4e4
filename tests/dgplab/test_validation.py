import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import dgplab
from dgplab.validation import Comparison, HeldOut, compare, comparing, fit, fitting

RNG = np.random.default_rng(0)
X = RNG.random((24, 1))
Y = np.sin(6 * X[:, 0]) + RNG.normal(0, 0.1, len(X))
LEVEL = (np.arange(len(X)) % 4 == 0).astype(int)


def fixed(lengthscale=0.3):
    return dgplab.GP(lengthscale=lengthscale, variance=1.0, noise=0.01, starts=1)


def test_leaving_one_out_agrees_with_scikit_learn():
    own = compare([fixed()], X, Y, folds=99).held_out["GP"]
    np.testing.assert_allclose(own.mean, cross_val_predict(fixed(), X, Y, cv=LeaveOneOut()))
    dist = stats.norm(own.mean, (own.upper - own.lower) / (2 * stats.norm.ppf(0.975)))
    np.testing.assert_allclose([own.log_density, own.cdf], [dist.logpdf(Y), dist.cdf(Y)])
    assert own.coverage(0.95) == np.mean((own.lower <= Y) & (own.upper >= Y))


def test_models_meet_the_same_folds_and_a_wrong_one_is_clearly_behind():
    models = {"flat": fixed(30.0), "right": fixed(), "twin": fixed()}
    table = compare(models, X, Y, random_state=None).table()
    assert list(table.index) == ["right", "twin", "flat"]
    assert table.loc["twin", "behind the best"] == table.loc["twin", "margin"] == 0
    assert table.loc["flat", "behind the best"] > table.loc["flat", "margin"] > 0


@given(st.integers(0, 999), st.integers(4, 50))
def test_the_margin_is_the_paired_t_interval(seed, rows):
    a, b = np.random.default_rng(seed).normal(size=(2, rows))
    comparison = Comparison(a, {"a": HeldOut(*[a] * 5), "b": HeldOut(*[b] * 5)}, {})
    lead, margin = comparison.gap("a", "b")
    expected = stats.ttest_rel(a, b).confidence_interval()
    np.testing.assert_allclose([lead - margin, lead + margin], expected)


def test_with_levels_only_top_rows_are_scored_and_a_plain_model_sees_no_others():
    top, shifted = LEVEL == 1, Y + 100 * (1 - LEVEL)
    both = compare([fixed(), dgplab.AR1(random_state=0)], X, shifted, LEVEL, folds=6)
    alone = compare([fixed()], X[top], Y[top], folds=6)
    np.testing.assert_array_equal(both.y, Y[top])
    np.testing.assert_allclose(both.held_out["GP"], alone.held_out["GP"], atol=1e-9)
    assert both.table().loc["AR1", "RMSE"] < both.table().loc["GP", "RMSE"]
    assert len(fit(fixed(), X, shifted, LEVEL).X_) == top.sum()


def test_failures_are_reported_beside_the_scores():
    models = [dgplab.GP(kernel="nonsense"), dgplab.AR1(), dgplab.CompositeNetwork()]
    comparison = compare([*models, dgplab.SparseGP(inducing=4, steps=3)], X, Y)
    assert list(comparison.table().index) == ["SparseGP", "GP", "AR1", "CompositeNetwork"]
    for phrase in ("GP failed. kernel must", "AR1 failed. level is missing", "no predictive"):
        assert phrase in repr(comparison)


def test_the_limit_applies_to_the_whole_table_and_not_to_a_fold():
    rows = np.arange(dgplab.GP.max_rows + 1)
    assert "Use SparseGP" in compare([dgplab.GP()], rows, rows).failures["GP"]


def test_progress_rises_and_finished_models_can_be_kept():
    steps = list(comparing({"a": fixed(), "b": fixed()}, X, Y))
    shares = [done for done, _ in steps]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert list(steps[-3][1].held_out) == ["a"]


def test_an_iterative_fit_can_be_stopped_early():
    model = dgplab.StackedNetwork(random_state=0)
    assert 0 <= next(fitting(model, X, Y, LEVEL)) < 1
    assert np.isfinite(model.predict(X)).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], X, Y), "models is empty"),
        (([fixed(), fixed()], X, Y), "two of one class"),
        (([fixed()], X[:3], Y[:3]), "at least 4 rows"),
        (([fixed()], X[:9], Y[:9], LEVEL[:9]), "4 rows at the top level"),
        (([fixed()], X, np.c_[Y, Y]), "one column"),
        (([fixed()], X, Y, LEVEL[:-1]), "rows differ"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        compare(*arguments)
