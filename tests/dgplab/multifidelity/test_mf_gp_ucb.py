import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import dgplab
from benchmarks.design import CASES, cost_to_reach, costs_to_reach, top_level_alone
from dgplab import MFGPUCB
from dgplab.multifidelity import mf_gp_ucb
from dgplab.multifidelity.mf_gp_ucb import choose_level, combined_bound
from dgplab.multifidelity.surrogate import NUGGET

GRID = np.linspace(0, 1, 1001)


def hills(x):
    return x * np.sin(14 * x)


def tilted(x):
    return hills(x) + 0.2 * (1 - x)


def searched(levels=(tilted, hills), rounds=25, **settings):
    defaults = {"bounds": [(0, 1)], "costs": 5 ** np.arange(len(levels)), "random_state": 0}
    return advance(MFGPUCB(**defaults | settings), levels, rounds)


def advance(search, levels, rounds):
    for _ in range(rounds):
        x, level = search.ask()
        search.tell(x, levels[level](x), level)
    return search


def test_one_level_is_gp_ucb_on_scikit_learns_posterior():
    search = searched([hills], rounds=5)
    kernel, centre = search.kernels_[0], search.y_.mean()
    gp = GaussianProcessRegressor(
        kernel.variance * Matern(kernel.lengthscale, nu=2.5),
        alpha=NUGGET * kernel.variance,
        optimizer=None,
    ).fit(search.X_, search.y_ - centre)
    mean, sd = gp.predict(GRID[:, None], return_std=True)
    ucb = centre + mean + np.sqrt(0.2 * np.log(2 * 6)) * sd
    np.testing.assert_allclose(sum(search.bands(GRID))[0], ucb, atol=1e-6)
    assert search.ask().x[0] == pytest.approx(GRID[ucb.argmax()], abs=2e-3)


def test_an_infinite_threshold_always_chooses_the_top_level():
    search = searched([tilted, tilted, hills], rounds=16, gamma=np.inf, zeta=0.2)
    assert search.level_.tolist() == [0] * 10 + [2] * 6
    assert search.cost_ == 10 + 6 * 25


@given(st.integers(1, 4), st.floats(0, 3), st.integers(0, 999))
def test_bands_that_cover_and_a_valid_zeta_bound_the_top_level(levels, zeta, seed):
    rng = np.random.default_rng(seed)
    f = np.cumsum(rng.uniform(-zeta, zeta, (levels, 200)), axis=0)
    widths = rng.uniform(0, 1, f.shape)
    means = f + widths * rng.uniform(-1, 1, f.shape)
    bound = combined_bound(means, widths, zeta)
    assert (f[-1] <= bound + 1e-12).all()
    assert (bound <= means[-1] + widths[-1]).all()


@pytest.mark.parametrize(("widths", "level"), [([2, 2, 2], 0), ([0, 2, 0], 1), ([0, 0, 0], 2)])
def test_the_lowest_unsure_level_is_chosen(widths, level):
    assert choose_level(np.array(widths), np.ones(2)) == level


def test_a_surprise_is_checked_on_the_level_below_and_sets_zeta():
    search = searched(rounds=10)
    search.tell(0.25, hills(0.25), 1)
    x, level = search.ask()
    assert (x.tolist(), level) == ([0.25], 0)
    search.tell(x, tilted(x), 0)
    assert search.zeta_ == pytest.approx(2 * 0.15)


@pytest.mark.parametrize(
    "low",
    [tilted, lambda x: hills(x) + 1000, lambda x: -hills(x), lambda x: 0 * x, hills],
    ids=["helpful", "far above", "negated", "constant", "identical"],
)
def test_the_best_is_a_top_level_run_near_the_maximum(low):
    search = searched([low, hills], rounds=50)
    assert search.best_.y == hills(search.best_.x[0]) == search.y_[search.level_ == 1].max()
    assert search.best_.y > 0.99 * hills(GRID).max()


def test_there_is_no_best_before_a_top_level_run():
    assert searched(rounds=3).best_ is None


def test_a_stalled_search_moves_on():
    search = searched([lambda x: x], rounds=15)
    assert search.best_.y == 1
    assert search.doubt_ > 1


@pytest.mark.parametrize(("shift", "unit"), [(1e9, 1e-9), (-5, 1e9)])
def test_units_do_not_matter(shift, unit):
    levels = [lambda x, f=f: unit * f((x - shift) / 20) for f in (tilted, hills)]
    plain, scaled = searched(rounds=16), searched(levels, 16, bounds=[(shift, shift + 20)])
    np.testing.assert_array_equal(scaled.level_, plain.level_)
    np.testing.assert_allclose((scaled.X_ - shift) / 20, plain.X_, atol=1e-3)


def test_a_noisy_simulator():
    rng = np.random.default_rng(0)
    levels = [lambda x, f=f: f(x) + rng.normal(0, 0.03) for f in (tilted, hills)]
    search = searched(levels, 50, noise=0.03**2)
    assert hills(search.best_.x[0]) > 0.9 * hills(GRID).max()


def test_old_runs_replace_starting_runs_and_leave_the_threshold_alone():
    search = searched(rounds=0)
    for x in np.repeat(np.linspace(0, 1, 30), 2):
        search.tell(x, tilted(x), 0)
    assert search.gamma_ == pytest.approx(mf_gp_ucb.FIRST_GAMMA * np.ptp(search.y_))
    assert search.ask().x[0] > 0.95


@pytest.mark.parametrize("random_state", [None, np.random.default_rng(0)], ids=["none", "rng"])
def test_saving_at_every_step_changes_nothing(tmp_path, random_state):
    path, levels = tmp_path / "search.npz", (tilted, hills)
    kept = searched(rounds=0, random_state=random_state)
    kept.save(path)
    for _ in range(22):
        search = dgplab.load(path)
        x, level = search.ask()
        search.save(path)
        search = dgplab.load(path)
        np.testing.assert_array_equal(dgplab.load(path).ask().x, x)
        search.tell(x, levels[level](x), level)
        search.save(path)
    advance(kept, levels, 22)
    assert set(kept.level_) == {0, 1}
    np.testing.assert_array_equal(search.X_, kept.X_)
    np.testing.assert_array_equal(search.gamma_, kept.gamma_)


def test_a_new_process_asks_the_same_without_tensorflow(tmp_path):
    search = searched(rounds=15)
    search.save(tmp_path / "search.npz")
    script = (
        "import sys, dgplab; x, level = dgplab.load(sys.argv[1]).ask();"
        "print(x.tolist(), level, 'tensorflow' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "search.npz"])
    x, level = search.ask()
    assert printed.decode().strip() == f"{x.tolist()} {level} False"


def test_a_clone_starts_afresh_and_a_search_can_be_displayed():
    search = searched(rounds=3)
    assert clone(search).cost_ == 0
    assert "MFGPUCB" in search._repr_mimebundle_()["text/plain"]


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ((0.5, np.nan, 0), "y must be a table of finite"),
        ((0.5, None, 0), "y must be a table of finite"),
        ((0.5, [1, 2], 0), "y must be one number"),
        (([0.5, 0.5], 1, 0), "x must be one point of 1"),
        (("left", 1, 0), "x must be a table of finite"),
        ((1.5, 1, 0), "outside the bounds"),
        ((0.5, 1), "level is missing"),
        ((0.5, 1, 0.5), "level must be a whole number"),
        ((0.5, 1, -1), "level must be a whole number"),
        ((0.5, 1, [0, 1]), "level must be a whole number"),
        ((0.5, 1, 2), "level must be at most 1"),
    ],
)
def test_a_bad_run_is_named_and_changes_nothing(run, message):
    search = searched(rounds=2)
    before = search.ask()
    with pytest.raises(ValueError, match=message):
        search.tell(*run)
    assert (search.cost_, search.ask()) == (2, before)


@pytest.mark.parametrize(
    "setting",
    [
        {"bounds": (0, 1)},
        {"bounds": [(1, 0)]},
        {"bounds": [(0, np.inf)]},
        {"costs": [10, 1]},
        {"costs": [0, 1]},
        {"costs": []},
        {"starts": 0},
        {"exploration": -1},
        {"zeta": -1},
        {"zeta": np.inf},
        {"gamma": np.nan},
        {"noise": "small"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"^{next(iter(setting))} must"):
        searched(rounds=1, **setting)


def test_the_box_is_fixed_once_a_search_has_begun():
    with pytest.raises(ValueError, match="cannot change"):
        searched(rounds=2).set_params(bounds=[(0, 2)]).ask()


def test_too_many_runs(monkeypatch):
    monkeypatch.setattr(mf_gp_ucb, "MOST_RUNS", 3)
    with pytest.raises(ValueError, match="at most 3 runs"):
        searched(rounds=4)


def test_three_levels_need_few_top_level_runs():
    assert cost_to_reach(CASES["hartmann3"], seed=0) < 1000


@pytest.mark.slow
@pytest.mark.parametrize("name", ["currin", "hartmann3"])
def test_it_costs_at_most_half_as_much_as_gp_ucb(name):
    ours, alone = (
        costs_to_reach(p, range(20)) for p in (CASES[name], top_level_alone(CASES[name]))
    )
    assert np.median(ours) <= np.median(alone) / 2 < np.inf


@pytest.mark.slow
def test_it_survives_a_negated_low_level():
    assert np.isfinite(costs_to_reach(CASES["currin_negated"], range(20))).sum() >= 18
