"""The functions that the lesson searches, and the searches."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from dgplab import MFGPUCB, Kernel
from dgplab.arrays import Array, Seed, generator
from dgplab.data import PROBLEMS, Problem
from dgplab.data.problem import from_formulas
from dgplab.exact.regression import Posterior

X = np.linspace(0, 1, 401)
BUDGET = 60
CURRIN = PROBLEMS["currin"]


def landscape(random_state: Seed) -> Problem:
    """For the game: random hills, and a cheap copy of them with a slowly varying error."""
    rng = generator(random_state)

    def draw(lengthscale: float) -> Array:
        frequencies, phases = rng.normal(0, 1 / lengthscale, 60), rng.uniform(0, 2 * np.pi, 60)
        return np.cos(np.outer(X, frequencies) + phases).sum(axis=1) / np.sqrt(30)

    high = 48 + 13 * draw(0.05)
    low = high + 6 * draw(0.25)
    formulas: list[Callable[..., Any]] = [partial(np.interp, xp=X, fp=y) for y in (low, high)]
    return from_formulas(formulas, [(0, 1)], (10, 2), maximiser=(X[high.argmax()],))


def bump(x: Array, centre: float, width: float) -> Array:
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def hills(x: Array) -> Array:
    """The running example's high level."""
    return 1.2 * bump(x, 0.13, 0.06) + 1.7 * bump(x, 0.42, 0.08) + 2 * bump(x, 0.8, 0.06)


def hills_low(x: Array) -> Array:
    """Never more than 0.35 from `hills`, but with its highest peak in the wrong place."""
    return hills(x) + 0.35 * np.cos(2 * np.pi * (x - 0.35))


HILLS = from_formulas([hills_low, hills], [(0, 1)], (10, 2), maximiser=(0.8,))


def negated(problem: Problem) -> Problem:
    high = problem.levels[-1]
    return replace(problem, levels=(lambda X: -high(X), high))


def only(problem: Problem, level: int) -> Problem:
    return replace(problem, levels=(problem.levels[level],), costs=(problem.costs[level],))


def play(problem: Problem, budget: float, seed: int, **settings: Any) -> Iterator[MFGPUCB]:
    """The search after each run. What is left when the next run is too dear goes unspent."""
    search = MFGPUCB(bounds=problem.bounds, costs=problem.costs, random_state=seed, **settings)
    while True:
        x, level = search.ask()
        if search.cost_ + problem.costs[level] > budget:
            return
        search.tell(x, problem.levels[level]([x]), level)
        yield search


def finished(problem: Problem, budget: float, seed: int = 0, **settings: Any) -> MFGPUCB:
    *_, search = play(problem, budget, seed, **settings)
    return search


def regret(problem: Problem, search: MFGPUCB) -> float:
    assert problem.maximum is not None
    return problem.maximum - search.best_.y if search.best_ else np.inf


def until_close(problem: Problem, seed: int, budget: float = 1000) -> MFGPUCB:
    """The search, stopped at its first high run within 1% of the maximum."""
    assert problem.maximum is not None
    for search in play(problem, budget, seed):
        if regret(problem, search) <= 0.01 * problem.maximum:
            break
    return search


def regret_curve(y: Array, level: Array, costs: Array, maximum: float) -> tuple[Array, Array]:
    """The total cost and the simple regret after each run."""
    scores = np.where(level == len(costs) - 1, y, -np.inf)
    return np.cumsum(np.asarray(costs)[level]), maximum - np.maximum.accumulate(scores)


@cache
def rounds(misleading: bool, budget: float, seed: int = 0) -> list[MFGPUCB]:
    """The search on the hills as it stood before each round, once the starting runs are in."""
    problem = negated(HILLS) if misleading else HILLS
    return [copy.deepcopy(search) for search in play(problem, budget, seed)][9:]


def fixed_gp(x: Array, y: Array) -> tuple[Array, Array]:
    """The mean and sd along X of a GP that suits the hills."""
    mean, variance = Posterior(Kernel(0.08, 0.6), x, y - 0.8, 1e-6).moments(X)
    return 0.8 + mean, np.sqrt(variance)


def ucb_runs(root_beta: float, count: int, starts: tuple[float, ...] = (0.2, 0.5)) -> Array:
    """The inputs that GP-UCB tries on the hills, the starting ones included."""
    x = np.array(starts)
    for _ in range(count):
        mean, sd = fixed_gp(x, hills(x))
        x = np.append(x, X[np.argmax(mean + root_beta * sd)])
    return x
