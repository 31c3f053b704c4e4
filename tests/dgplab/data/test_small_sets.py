import numpy as np
import pytest

from dgplab import data
from dgplab.data.classic import r_columns


def test_the_step_has_its_stated_noise():
    x, y = data.step(4000, 0.05, random_state=0)
    assert np.std(y - (x > 0)) == pytest.approx(0.05, rel=0.05)
    assert np.abs(x).max() <= 1


def test_the_real_sets_are_the_published_ones():
    (time, acceleration), (year, flow) = data.motorcycle(), data.nile()
    assert (len(time), time.max(), acceleration.min()) == (133, 57.6, -134)
    assert (year[0], year[-1], flow.mean()) == (1871, 1970, pytest.approx(919.35))


def test_a_missing_set_is_an_error_rather_than_none():
    with pytest.raises(OSError, match="could not read"):
        r_columns("MASS", "nothing", "x", "y")
