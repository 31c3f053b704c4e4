import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from dgplab.data import letters, melbourne, two_branches, two_branches_logpdf


def test_the_branches_are_drawn_from_their_stated_density():
    (x, y), grid = two_branches(1000, 0), np.linspace(-2.5, 2.5, 501)
    cdfs = cumulative_trapezoid(np.exp(two_branches_logpdf(x[:, None], grid)), grid, initial=0)
    np.testing.assert_allclose(cdfs[:, -1], 1, atol=1e-6)
    ranks = [np.interp(value, grid, cdf) for value, cdf in zip(y, cdfs, strict=True)]
    assert stats.kstest(ranks, "uniform").pvalue > 0.01


def test_letters_stand_upright_and_read_from_the_left():
    x, y = letters("L", random_state=0)
    assert y[x > 0.6 * x.max()].max() < 0.25
    assert y[x < 0.1 * x.max()].max() > 0.95
    np.testing.assert_array_equal(letters(" L\n", random_state=0), (x, y))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), min_size=1, max_size=8))
def test_any_plain_word_is_drawn(word):
    x, y = letters(word, 50, 0)
    assert x.shape == y.shape == (50,)
    assert np.all((x >= 0) & (y >= 0) & (y <= 1))


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("", "at least one"),
        ("  ", "at least one"),
        (7, "must be text"),
        ("W" * 10**6, "at most 8"),
        ("café", "'é'"),
        ("a\nb", "cannot draw"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_a_word_that_cannot_be_drawn_is_refused(word, message):
    with pytest.raises(ValueError, match=f"word .*{message}"):
        letters(word)


def test_without_pillow_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(ImportError, match=r"dgplab\[course\]"):
        letters()


def test_melbourne_pairs_each_day_with_the_next():
    yesterday, today = melbourne()
    assert len(today) == 3649
    np.testing.assert_array_equal(yesterday[1:], today[:-1])
    assert today[yesterday > 35].std() > 2 * today[yesterday < 15].std()
