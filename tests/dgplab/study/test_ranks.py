import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import friedmanchisquare

from dgplab.study import critical_difference, rank
from dgplab.study.ranks import nemenyi_q

SHAPES = st.tuples(st.integers(2, 9), st.integers(3, 5))
TABLES = arrays(float, SHAPES, elements=st.integers(-4, 4), fill=st.nothing())  # with many ties


@given(TABLES)
def test_friedman_equals_scipy(scores):
    assume(np.ptp(scores, axis=1).any())
    ours, theirs = rank(scores), friedmanchisquare(*scores.T)
    assert ours.statistic == pytest.approx(theirs.statistic, abs=1e-9)
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=1e-6)


@given(TABLES)
def test_the_units_of_each_data_set_do_not_matter(scores):
    units = np.arange(1, len(scores) + 1)[:, None]
    np.testing.assert_array_equal(rank(scores * units - units).average, rank(scores).average)


def test_the_highest_is_first_ties_share_and_a_failure_is_last():
    np.testing.assert_array_equal(rank([[np.nan, -9, 5, -9]]).average, [4, 2.5, 1, 2.5])


def test_identical_models_give_no_evidence():
    assert rank(np.ones((4, 3))).p_value == 1


@pytest.mark.parametrize(("models", "q"), [(2, 1.960), (5, 2.728), (10, 3.164)])
def test_q_equals_the_table_in_demsar(models, q):
    assert nemenyi_q(models) == pytest.approx(q, abs=1e-3)


def test_equal_models_pass_the_critical_difference_one_time_in_twenty():
    ranks = np.random.default_rng(0).random((4000, 30, 6)).argsort(axis=2)
    widest = np.ptp(ranks.mean(axis=1), axis=1)
    assert np.mean(widest > critical_difference(6, 30)) == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("scores", [[1, 2], [[1], [2]], np.empty((0, 3))])
def test_a_table_of_the_wrong_shape(scores):
    with pytest.raises(ValueError, match="scores needs a row"):
        rank(scores)


def test_alpha_as_a_percentage():
    with pytest.raises(ValueError, match="alpha"):
        critical_difference(3, 9, alpha=5)
