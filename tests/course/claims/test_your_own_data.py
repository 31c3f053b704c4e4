"""What lesson 14 says about its example. A seed here draws another table of runs."""

import numpy as np
import pytest

import dgplab
from dgpcourse.lessons.your_own_data import EXAMPLE, logged_runs, simulate
from dgpcourse.lessons.your_own_data.example import BOUNDS, example_data, example_file
from dgpcourse.lessons.your_own_data.figures import LEVELS, chance_band
from dgplab.multifidelity.next_run import next_run
from dgplab.validation import compare, fit

each_seed = pytest.mark.parametrize("seed", range(3))


def models(*names):
    return [getattr(dgplab, name)(random_state=0) for name in names]


def test_the_example_is_what_the_simulator_gives():
    assert EXAMPLE.read_bytes().splitlines() == example_file().splitlines()
    assert list(np.bincount(example_data().level)) == [58, 15]


@each_seed
def test_the_opening_ar1_is_much_nearer_the_truth(seed):
    X, y, level = example_data(seed)
    line = np.c_[np.linspace(*BOUNDS[0], 30), np.ones(30)]
    truth = [simulate(x) for x in line]
    fits = (fit(model, X.to_numpy(), y, level) for model in models("GP", "AR1"))
    gp, ar1 = (dgplab.scores.rmse(model.predict_dist(line), truth) for model in fits)
    assert ar1 < gp / 1.5


@each_seed
def test_coarse_runs_halve_the_error_but_fifteen_rows_decide_little(seed):
    comparison = compare(models("GP", "AR1", "NARGP"), *example_data(seed))
    errors = comparison.table()["RMSE"]
    assert max(errors["AR1"], errors["NARGP"]) < errors["GP"] / 2
    lead, margin = comparison.gap("AR1", "NARGP")
    assert abs(lead) < margin
    lead, margin = comparison.gap("AR1", "GP")
    assert margin > lead / 2
    losses = np.sort(comparison.held_out["AR1"].log_density - comparison.held_out["GP"].log_density)
    assert losses[-4:].sum() > losses.sum() / 2


@each_seed
def test_copies_flatter_the_score(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((40, 3))
    y = np.sin(4 * X).sum(axis=1) + rng.normal(0, 0.3, len(X))
    once, twice = (
        compare(models("GP"), np.tile(X, (n, 1)), np.tile(y, n)).table().loc["GP"] for n in (1, 2)
    )
    assert twice["log-likelihood"] > once["log-likelihood"] + 1


def test_on_the_example_the_gp_is_within_its_margin_but_overconfident():
    comparison = compare(models("GP", "NARGP"), *example_data())
    lead, margin = comparison.gap("NARGP", "GP")
    assert 0 < lead < margin
    below = comparison.held_out["GP"].coverage(LEVELS) < chance_band(15)[0]
    assert below.mean() > 1 / 3


def test_at_the_usual_costs_the_example_asks_for_a_coarse_run():
    assert next_run(*example_data(), costs=[1, 64]).level == 0


def test_chance_allows_from_4_to_11_of_15_rows():
    assert list(15 * chance_band(15)[:, 50]) == pytest.approx([4, 11])


@each_seed
def test_similar_costs_ask_for_a_fine_run_at_the_same_point(seed):
    usual, similar = (next_run(*example_data(seed), costs=[1, cost]) for cost in (64, 1.5))
    np.testing.assert_array_equal(usual.x, similar.x)
    assert similar.level == 1


@each_seed
@pytest.mark.slow
def test_ten_more_runs_beat_the_table_with_weak_fins_near_the_middle(seed):
    X, y, level = map(np.asarray, example_data(seed))
    before, weakest = y[level == 1].max(), X[:, 1].min()
    for _ in range(10):
        run = next_run(X, y, level, costs=[1, 64])
        heat = simulate(run.x, ["coarse", "fine"][run.level])
        X, y, level = np.r_[X, [run.x]], np.r_[y, heat], np.r_[level, run.level]
    best = np.where(level == 1, y, -np.inf).argmax()
    assert y[best] > before
    assert X[best, 0] == pytest.approx(0.5, abs=0.1)
    assert X[best, 1] == pytest.approx(weakest, abs=0.01)


@each_seed
def test_three_false_rows_ruin_the_fit(seed):
    logged = logged_runs(seed).to_numpy()
    sound = logged[logged[:, 2] != -999]
    ruined, mended = (compare(models("GP"), t[:, :2], t[:, 2]).table() for t in (logged, sound))
    assert len(sound) == 57
    assert ruined.loc["GP", "RMSE"] > 100 * mended.loc["GP", "RMSE"]
