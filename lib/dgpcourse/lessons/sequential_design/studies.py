"""Results over many searches, which are too slow to compute as the lesson opens."""

from dataclasses import replace

import numpy as np

from dgpcourse.lessons.common import stored_arrays
from dgpcourse.lessons.sequential_design.simulation import (
    BUDGET,
    CURRIN,
    finished,
    landscape,
    negated,
    only,
    regret,
    regret_curve,
    until_close,
)
from dgplab.arrays import Array
from dgplab.data import Problem

RATIOS = (2, 3, 5, 10, 20, 50, 100)
SPENT = np.geomspace(0.8, 40, 300)


def game_regrets(seeds: range = range(60)) -> dict[str, Array]:
    """The final regret [games] of three ways to play."""
    regrets = []
    for seed in seeds:
        problem = landscape(seed)
        dear = regret(problem, finished(only(problem, 1), BUDGET, seed))
        scout = finished(only(problem, 0), BUDGET - problem.costs[1], seed).best_
        assert scout
        assert problem.maximum
        trusting = problem.maximum - problem.levels[1](scout.x)[0]
        regrets.append([dear, trusting, regret(problem, finished(problem, BUDGET, seed))])
    return dict(zip(("expensive", "trusting", "mixed"), np.transpose(regrets), strict=True))


def currin_searches(problem: Problem, seeds: range) -> tuple[Array, Array]:
    """The cost [seeds] of coming within 1%, and the regret in % [seeds, len(SPENT)] on the way."""
    assert problem.maximum
    costs, curves = [], []
    for seed in seeds:
        search = until_close(problem, seed, budget=100)
        spent, regrets = regret_curve(search.y_, search.level_, search.costs_, problem.maximum)
        costs.append(spent[-1])
        curves.append(np.r_[np.inf, regrets][np.searchsorted(spent, SPENT, "right")])
    return np.array(costs), (100 * np.array(curves) / problem.maximum).astype(np.float32)


def currin_study(seeds: range = range(20)) -> dict[str, Array]:
    """`currin_searches` for each of RATIOS, with one high run as the unit of cost."""
    priced = [replace(CURRIN, costs=(1 / ratio, 1)) for ratio in RATIOS]
    found = {
        "helpful": [currin_searches(problem, seeds) for problem in priced],
        "misleading": [currin_searches(negated(problem), seeds) for problem in priced],
        "alone": [currin_searches(only(priced[0], 1), seeds)] * len(RATIOS),
    }
    return {
        f"{name}_{part}": np.array([result[index] for result in results])
        for name, results in found.items()
        for index, part in enumerate(("cost", "regret"))
    }


GAMES = stored_arrays(__file__, "games", game_regrets)
CURRIN_STUDY = stored_arrays(__file__, "currin", currin_study)
