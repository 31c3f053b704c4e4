import numpy as np
import pytest

import dgplab
from dgplab.multifidelity.next_run import next_run

CURRIN = dgplab.data.PROBLEMS["currin"]
X, Y, LEVEL = CURRIN.design(random_state=0)


@pytest.mark.parametrize("seed", range(3))
def test_following_it_finds_the_top_levels_maximum(seed):
    X, y, level = CURRIN.design(random_state=seed)
    for _ in range(12):
        run = next_run(X, y, level, costs=[1, 10], bounds=CURRIN.bounds)
        result = CURRIN.levels[run.level]([run.x])
        X, y, level = np.r_[X, [run.x]], np.r_[y, result], np.r_[level, run.level]
    assert y[level == 1].max() > 0.99 * CURRIN.maximum


def test_minimising_is_maximising_the_negative():
    up, down = (next_run(X, s * Y, LEVEL, costs=[1, 10], minimise=s < 0) for s in (1, -1))
    np.testing.assert_array_equal(up.x, down.x)
    np.testing.assert_allclose(up.bands(X)[0], -down.bands(X)[0])


def test_costs_choose_the_level_and_not_the_point():
    dear, free = (next_run(X, Y, LEVEL, costs=[cost, 1]) for cost in (0.99, 1e-12))
    np.testing.assert_array_equal(dear.x, free.x)
    assert (dear.level, free.level) == (1, 0)


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_not_chased_and_a_constant_input_stays(seed):
    x = np.linspace(0, 1, 60)
    y = -8 * (x - 0.3) ** 2 + np.random.default_rng(seed).normal(0, 0.2, len(x))
    run = next_run(np.c_[np.full(len(x), 7), x], y)
    assert run.x == pytest.approx([7, 0.3], abs=0.1)
    assert run.level == 0


def test_it_says_when_it_asks_for_a_run_that_was_made():
    assert next_run(np.arange(9), np.arange(9)).repeats
    assert not next_run([0, 1, 3, 4], [0, 3, 3, 0]).repeats


@pytest.mark.parametrize(
    ("data", "settings", "cause"),
    [
        ((X, Y, LEVEL), {}, "each of the 2 levels"),
        ((X, Y, LEVEL), {"costs": [10, 1]}, "rising"),
        ((X, Y), {"bounds": [(0, 1)]}, "2 pairs"),
        (([1, 1], [1, 2]), {}, "constant"),
        ((np.arange(2001), np.arange(2001)), {}, "at most 2,000"),
    ],
)
def test_bad_arguments_are_named(data, settings, cause):
    with pytest.raises(ValueError, match=cause):
        next_run(*data, **settings)
