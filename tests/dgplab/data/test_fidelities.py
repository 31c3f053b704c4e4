import sys
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from dgplab.data import PROBLEMS

# mf2 reads its own version number with pkg_resources, which setuptools no longer has.
with mock.patch.dict(sys.modules, pkg_resources=mock.MagicMock()):
    import mf2


@pytest.mark.parametrize(
    ("name", "level", "theirs"),
    [
        ("forrester", 0, mf2.forrester.low),
        ("forrester", 1, mf2.forrester.high),
        ("linear_a", 0, lambda X: mf2.forrester.low(X) + 10),
        ("linear_a", 1, mf2.forrester.high),
        ("currin", 0, mf2.currin.low),
        ("currin", 1, mf2.currin.high),
        ("park", 0, mf2.park91a.low),
        ("park", 1, mf2.park91a.high),
        ("borehole", 0, mf2.borehole.low),
        ("borehole", 1, mf2.borehole.high),
        ("branin", 2, lambda X: mf2.branin.high(X) + 22.5 * X[:, 1]),
        ("branin_corner", 2, lambda X: mf2.branin.high(X) + 22.5 * X[:, 1]),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_it_agrees_with_mf2(name, level, theirs):
    X = PROBLEMS[name].inputs(200, 0)
    np.testing.assert_allclose(PROBLEMS[name].levels[level](X), theirs(X), rtol=1e-9, atol=1e-9)


def test_boreholes_bounds_agree_with_mf2():
    np.testing.assert_array_equal(PROBLEMS["borehole"].bounds.T, mf2.borehole.bounds)


@pytest.mark.parametrize(
    ("name", "x", "values"),
    [
        ("linear_b", 0, [4 + np.sin(0.5) / 2, 0]),
        ("nonlinear_a", 3 / 16, [-1, 3 / 16 - np.sqrt(2)]),
        ("nonlinear_b", 0.1, [np.cos(1.5), 0.1 * np.e - 1]),
    ],
)
def test_values_that_can_be_worked_out_on_paper(name, x, values):
    np.testing.assert_allclose([f(x)[0] for f in PROBLEMS[name].levels], values)


def test_branins_lower_levels_are_shifted_copies_of_its_minimum():
    low, middle, _ = PROBLEMS["branin"].levels
    x = np.array([np.pi, 2.275]) + 2
    expected = 10 * np.sqrt(0.397887) + 2 * x[0] - 9 * x[1] + 1
    assert middle([x])[0] == pytest.approx(expected, abs=1e-4)
    assert low([x / 1.2 - 2])[0] == pytest.approx(expected - 3 * (x[1] / 1.2 - 2) + 1, abs=1e-4)


def test_hartmanns_levels_are_evenly_spaced():
    low, middle, high = (
        f(PROBLEMS["hartmann3"].inputs(50, 0)) for f in PROBLEMS["hartmann3"].levels
    )
    np.testing.assert_allclose(low - middle, middle - high, atol=1e-12)
    assert 0.01 < np.abs(middle - high).max() < 0.11


@pytest.mark.parametrize(
    ("name", "published"), [("currin", 13.79872), ("borehole", 309.5756), ("hartmann3", 3.86278)]
)
def test_published_maxima(name, published):
    assert PROBLEMS[name].maximum == pytest.approx(published, rel=1e-6)


@pytest.mark.parametrize("name", [name for name in PROBLEMS if PROBLEMS[name].maximiser])
def test_nothing_beats_the_maximum(name):
    problem = PROBLEMS[name]
    top, X = problem.levels[-1], problem.inputs(2000, 0)
    for start in (X[top(X).argmax()], problem.maximiser):
        found = minimize(lambda x: -top([x])[0], start, bounds=problem.bounds)
        assert -found.fun <= problem.maximum + 1e-8


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
@pytest.mark.filterwarnings("error")
def test_the_default_design_and_the_corners(problem):
    X, y, level = problem.design(0)
    assert tuple(np.bincount(level)) == problem.sizes
    assert len(problem.costs) == len(problem.levels)
    for t, f in enumerate(problem.levels):
        np.testing.assert_array_equal(y[level == t], f(X[level == t]))
        assert np.isfinite(f(problem.bounds.T)).all()
    np.testing.assert_array_equal(problem.design(0)[0], X)


@given(st.lists(st.integers(1, 30), min_size=3, max_size=3), st.integers(0, 999), st.booleans())
def test_designs_are_nested_or_disjoint_and_within_bounds(sizes, seed, nested):
    problem, sizes = PROBLEMS["branin"], sorted(sizes, reverse=True)
    X, _, level = problem.design(seed, sizes, nested)
    low, middle, high = (set(map(tuple, X[level == t])) for t in range(3))
    assert [len(low), len(middle), len(high)] == sizes
    assert (high <= middle <= low) if nested else len(low | middle | high) == len(X)
    assert ((problem.bounds[:, 0] <= X) & (problem.bounds[:, 1] >= X)).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.design(0, (5,)), "each of 2 levels"),
        (lambda p: p.design(0, (5, 0)), r"sizes\[1\]"),
        (lambda p: p.design(0, (3, 5), nested=True), "nested"),
        (lambda p: p.levels[0]([0.5, 0.5]), r"shape \[rows, 2\]"),
        (lambda p: p.levels[0]([[0.5, np.nan]]), "X must be a table of finite"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(PROBLEMS["currin"])
