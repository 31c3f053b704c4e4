"""The clock is a counter that the models advance, so nothing here depends on the machine."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator

import dgplab
from dgplab.study import fit_within, time_cap

X, Y = dgplab.data.step(40, random_state=0)
CLOCK = SimpleNamespace(now=0.0, traced=False)


class Plodder(BaseEstimator):
    """Like DeepGP, it is traced once, and its first steps cost double while two starts race."""

    def __init__(self, steps=None, pace=0.01, slows_at=np.inf):
        self.steps, self.pace, self.slows_at = steps, pace, slows_at

    def training(self, X, y):
        CLOCK.now += 0.2 + (0 if CLOCK.traced else 100)
        CLOCK.traced, self.planned_steps_ = True, self.steps or 5000
        for step in range(1, self.planned_steps_ + 1):
            self.steps_ = step
            racing, slow = self.steps_ <= 0.3 * self.planned_steps_, self.steps_ > self.slows_at
            CLOCK.now += self.pace * (2 if racing else 1) * (3 if slow else 1)
            yield self


@pytest.fixture(autouse=True)
def counter(monkeypatch):
    monkeypatch.setattr(time_cap, "process_time", lambda: CLOCK.now)
    monkeypatch.setattr(time_cap, "_REHEARSED", {})


@given(st.floats(0.002, 0.2))
def test_the_schedule_is_finished_and_most_of_the_time_is_used(pace):
    CLOCK.traced = False
    time_cap._REHEARSED.clear()
    fit = fit_within(Plodder(pace=pace), X, Y, 5)
    assert fit.model.steps_ == fit.model.planned_steps_ < fit.steps_wanted == 5000
    assert 4.25 < fit.seconds <= 5
    assert not fit.cut_off


@pytest.mark.parametrize(("steps", "taken"), [(None, 5000), (70, 70), (3, 3)])
def test_a_generous_cap_changes_nothing(steps, taken):
    assert fit_within(Plodder(steps), X, Y, 1000).model.steps_ == taken


@pytest.mark.parametrize("model", [Plodder(slows_at=100), Plodder(pace=9)])
def test_the_clock_has_the_last_word(model):
    fit = fit_within(model, X, Y, 5)
    assert 5 < fit.seconds < 5.2 + 3 * model.pace
    assert fit.cut_off or fit.model.steps_ == 1


def test_a_second_split_needs_no_rehearsal():
    fit_within(Plodder(), X, Y, 5)
    start = CLOCK.now
    assert fit_within(Plodder(), -X, Y, 5).seconds == CLOCK.now - start


def test_a_sparse_gp_stops_and_equals_a_fit_of_that_many_steps(monkeypatch):
    monkeypatch.setattr(time_cap, "process_time", itertools.count().__next__)
    model = dgplab.SparseGP(inducing=5, random_state=0)
    fit = fit_within(model, X, Y, 3.5)
    assert (fit.model.steps_, fit.cut_off) == (4, True)
    np.testing.assert_allclose(fit.model.predict(X), model.set_params(steps=4).fit(X, Y).predict(X))


def test_a_deep_gp_is_given_fewer_steps_and_cools(monkeypatch):
    training = dgplab.DeepGP.training

    def at_a_hundredth_a_step(model, X, y):
        start = CLOCK.now
        for fitted in training(model, X, y):
            CLOCK.now = start + 0.01 * fitted.steps_
            yield fitted

    monkeypatch.setattr(dgplab.DeepGP, "training", at_a_hundredth_a_step)
    model = dgplab.DeepGP(layers=1, inducing=5, random_state=0)
    fitted = fit_within(model, X, Y, 0.6).model
    assert fitted.steps_ == fitted.planned_steps_ == 55
    assert model.steps is None


def test_a_model_that_cannot_be_stopped():
    with pytest.raises(ValueError, match="GP cannot be stopped"):
        fit_within(dgplab.GP(), X, Y, 5)
