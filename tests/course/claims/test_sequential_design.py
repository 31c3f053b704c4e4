import numpy as np
import pytest

from dgpcourse.lessons.sequential_design import studies
from dgpcourse.lessons.sequential_design.budget_game import Game
from dgpcourse.lessons.sequential_design.figures import ROOT_BETA, two_gps
from dgpcourse.lessons.sequential_design.simulation import (
    CURRIN,
    HILLS,
    X,
    finished,
    hills,
    hills_low,
    landscape,
    negated,
    only,
    regret,
    rounds,
    ucb_runs,
    until_close,
)
from dgplab.data import heat_problem
from dgplab.multifidelity.mf_gp_ucb import combined_bound

each_seed = pytest.mark.parametrize("seed", range(3))


@each_seed
def test_the_opening_search_makes_more_runs_for_a_smaller_bill(seed):
    both, alone = until_close(CURRIN, seed), until_close(only(CURRIN, 1), seed)
    assert len(both.y_) > len(alone.y_)
    assert both.cost_ < alone.cost_


def first_value(game):
    game.run(0.5, 0)
    return game.runs[0, 1]


def test_each_game_is_new_unless_a_seed_is_agreed():
    assert first_value(Game()) != first_value(Game())
    game = Game(7)
    assert first_value(game) == first_value(Game(7))
    game.restart()
    assert first_value(game) != first_value(Game(7))


def test_the_game_keeps_to_its_budget_and_saves_enough_for_a_score():
    game = Game(0)
    for _ in range(70):
        game.run(0.3, 0)
    assert game.left == 10
    for level in (1, 1, 0):
        game.run(0.3, level)
    assert (game.left, len(game.runs)) == (0, 51)
    game.finish()
    assert game.rival.best_
    assert game.rival.cost_ <= 60


def test_the_games_cheap_level_is_typically_wrong_by_five():
    gaps = [low(X) - high(X) for low, high in (landscape(seed).levels for seed in range(60))]
    assert np.abs(gaps).mean() == pytest.approx(5, abs=0.7)


def test_cheap_runs_win_the_game_on_average_but_not_always():
    games = studies.GAMES()
    assert games["trusting"].mean() <= games["mixed"].mean() < games["expensive"].mean() / 3
    assert 0.75 < np.mean(games["trusting"] < 1) < 1
    assert (games["trusting"] > games["expensive"] + 1).any()


def test_too_little_optimism_loses_the_maximum_and_too_much_delays_it():
    assert np.abs(ucb_runs(0, 14)[2:] - 0.5).max() < 0.01
    assert hills(ucb_runs(1, 14)).max() == pytest.approx(1.7, abs=0.01)
    assert np.abs(ucb_runs(4, 14) - 0.13).min() < 0.06 < np.abs(ucb_runs(2, 14) - 0.13).min()

    def arrival(root_beta, starts=(0.2, 0.5)):
        return np.flatnonzero(hills(ucb_runs(root_beta, 22, starts)) > 1.98)[0]

    assert arrival(2) == arrival(4)
    starts = np.random.default_rng(0).uniform(size=(40, 2))
    assert np.mean([arrival(4, pair) - arrival(2, pair) for pair in starts]) > 0


def test_the_hills():
    assert np.abs(hills(X) - hills_low(X)).max() <= 0.35 + 1e-12
    assert hills(X).max() == pytest.approx(2, abs=1e-3)
    assert X[hills_low(X).argmax()] == pytest.approx(0.42, abs=0.02)


def test_what_the_allowance_rules_out():
    _, means, sds = two_gps()
    none, right, huge = (combined_bound(means, ROOT_BETA * sds, zeta) for zeta in (0, 0.35, 2.5))
    assert (right >= hills(X) - 1e-3).all()
    assert np.mean(right < 1.7) == pytest.approx(0.75, abs=0.03)
    assert np.mean(huge < 1.7) < 0.15
    assert none[hills(X).argmax()] < hills(0.42)


@each_seed
def test_it_tries_the_middle_hill_measures_the_gap_and_changes_course(seed):
    search = finished(HILLS, 120, seed)
    dear = search.X_[search.level_ == 1, 0]
    assert dear[0] == pytest.approx(0.42, abs=0.02)
    assert finished(HILLS, 30, seed).zeta_ == pytest.approx(0.65, abs=0.02)
    assert hills(dear).min() > 1  # none in the valleys
    assert (np.abs(dear[:, None] - [0.13, 0.42, 0.8]).min(axis=1) > 0.04).any()  # on shoulders
    assert regret(HILLS, search) < 0.02


def test_round_four_is_cheap_although_the_cheap_gp_is_sure():
    search = rounds(False, budget=90)[3]
    x, level = search.ask()
    assert level == 0
    assert search.bands([x])[1][0, 0] < search.gamma_[0]


def median_costs(name):
    medians = np.median(studies.CURRIN_STUDY()[f"{name}_cost"], axis=1)
    return dict(zip(studies.RATIOS, medians, strict=True))


def test_the_cost_ratio():
    helpful, alone = median_costs("helpful"), median_costs("alone")[10]
    assert helpful[2] > 10 > helpful[3] > alone > helpful[5]
    assert helpful[10] / alone == pytest.approx(0.5, abs=0.07)
    assert 1 < helpful[100] < 1.5  # so the first expensive run is usually the last


def test_a_misleading_level_costs_three_times_as_much_and_never_pays():
    misleading, alone = median_costs("misleading"), median_costs("alone")[10]
    assert studies.CURRIN_STUDY()["misleading_regret"][studies.RATIOS.index(10), :, -1].max() <= 1
    assert misleading[10] / alone == pytest.approx(3, abs=0.4)
    assert min(misleading.values()) > alone


@each_seed
def test_it_starts_in_a_valley_and_escapes_only_if_the_allowance_grows(seed):
    search = finished(negated(HILLS), 260, seed)
    assert search.y_[search.level_ == 1][0] < 0.2
    assert search.zeta_ > 1.5 * 4  # the widest true gap is 4
    assert regret(HILLS, search) < 0.02
    assert regret(HILLS, finished(negated(HILLS), 260, seed, zeta=0.0)) > 1


@each_seed
def test_the_rod(seed):
    rod = heat_problem((12, 48))
    assert finished(rod, 115, seed).best_.y > 0.99 * rod.levels[1](np.linspace(0.1, 0.9, 81)).max()


@each_seed
def test_the_colleague_is_stuck_and_the_stretch_problems_guarantee_holds(seed):
    assert finished(HILLS, 120, seed, starts=15, zeta=0.0).best_.x == pytest.approx(0.42, abs=0.01)
    search = finished(HILLS, 110, seed, exploration=1.0, zeta=0.35, gamma=0.05)
    assert search.y_[search.level_ == 1].min() >= 2 - 2 * 0.35 - 2 * 0.05


@pytest.mark.slow
def test_the_stored_studies_hold_on_other_seeds():
    games = studies.game_regrets(range(100, 120))
    assert max(games["trusting"].mean(), games["mixed"].mean()) < games["expensive"].mean()
    study = studies.currin_study(range(100, 105))
    helpful, misleading, alone = (
        np.median(study[f"{name}_cost"], axis=1) for name in ("helpful", "misleading", "alone")
    )
    assert helpful[0] > alone[0] > helpful[studies.RATIOS.index(10)]
    assert (misleading > alone).all()
