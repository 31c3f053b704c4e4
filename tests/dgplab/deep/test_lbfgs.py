import threading
from dataclasses import dataclass

import numpy as np
import pytest

from dgplab.deep.backend import tf
from dgplab.deep.lbfgs import LBFGS, Stage


@dataclass(frozen=True)
class Hill:
    """Σ c log x − x peaks at x = c, and is not a number below zero."""

    def __call__(self, params, data):
        x = tf.concat([params["a"], params["b"]], 0)
        return {"value": tf.reduce_sum(data * tf.math.log(x) - x), "sum": tf.reduce_sum(x)}, x

    def trained(self, params, x):
        return {"x": x}


PEAK = np.array([0.01, 2.0, 3.0])


def search(*stages, start=1.0):
    return LBFGS(Hill(), {"a": np.full(2, start), "b": np.ones(1)}, PEAK, stages)


def stage(steps, a=1.0, b=1.0, enough=0.0):
    return Stage(steps, lambda _: {"a": a, "b": b}, enough)


@pytest.mark.parametrize("unit", [1.0, 100.0])
def test_it_climbs_at_every_step_and_backs_away_from_walls(unit):
    terms, fitted = zip(*search(stage(100, unit, unit)), strict=True)
    assert list(terms[0]) == ["value", "sum"]
    assert np.all(np.diff([each["value"] for each in terms]) >= 0)
    np.testing.assert_allclose(fitted[-1]["x"], PEAK, rtol=1e-3)


def test_a_unit_of_zero_holds_a_parameter_until_the_next_stage():
    b = [fitted["x"][2] for _, fitted in search(stage(3, b=0.0), stage(100))]
    assert b[:3] == [1, 1, 1]
    assert b[-1] == pytest.approx(3, rel=1e-3)


def test_a_stage_that_gains_too_little_is_the_last():
    assert len(list(search(stage(2, enough=100), stage(100)))) == 2


def test_a_start_with_no_value_is_an_error():
    with pytest.raises(FloatingPointError, match="not finite"):
        list(search(stage(5), start=-1.0))


def test_leaving_the_loop_ends_its_thread():
    before, steps = set(threading.enumerate()), iter(search(stage(100)))
    next(steps)
    [thread] = set(threading.enumerate()) - before
    steps.close()
    thread.join(60)
    assert not thread.is_alive()
