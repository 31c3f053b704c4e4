"""25 + 25 points of a unit step, under each way of training a deep GP."""

from functools import cache

import numpy as np
import pytest

import dgplab

MODELS = ("DeepGP", "EPDeepGP", "MeanFieldDeepGP")
# In seeds 5 and 7, two rows straddle the jump 0.002 and 0.008 apart.
CROWDED = {("DeepGP", 5), ("EPDeepGP", 5), ("EPDeepGP", 7)}


def cases(names, failing=()):
    def marks(name, seed):
        known = pytest.mark.xfail(strict=True, reason="The jump is too crowded for two layers.")
        slow = (name, seed) != ("DeepGP", 0)
        return [pytest.mark.slow] * slow + [known] * ((name, seed) in failing)

    found = [pytest.param(n, seed, marks=marks(n, seed)) for n in names for seed in range(10)]
    return pytest.mark.parametrize(("name", "seed"), found)


@cache
def fitted(name, seed):
    rng = np.random.default_rng(seed)
    x = np.r_[rng.uniform(-1, 0, 25), rng.uniform(0, 1, 25)]
    return x, getattr(dgplab, name)(random_state=seed).fit(x, (x > 0) + rng.normal(0, 0.01, 50))


def errors_outside_the_gap(name, seed):
    x, model = fitted(name, seed)
    grid = np.r_[np.linspace(x.min(), x[:25].max()), np.linspace(x[25:].min(), x.max())]
    return np.abs(model.predict(grid) - (grid > 0))


@cases(MODELS)
def test_the_step_is_as_sharp_as_the_data(name, seed):
    x, model = fitted(name, seed)
    grid = np.linspace(-0.3, 0.3, 1201)
    mean = model.predict(grid)
    rise = grid[mean > 0.9].min() - grid[(mean < 0.1) & (grid < x[25:].min())].max()
    assert 0 < rise < max(x[25:].min() - x[:25].max(), 0.03)


@cases(["DeepGP", "EPDeepGP"], failing=CROWDED)
def test_the_step_is_right_everywhere_outside_the_gap(name, seed):
    assert errors_outside_the_gap(name, seed).max() < 0.06


@cases(["MeanFieldDeepGP"])
def test_the_mean_field_step_ripples_less_than_a_gps(name, seed):
    assert errors_outside_the_gap(name, seed).mean() < errors_outside_the_gap("GP", seed).mean()
