"""What it costs MF-GP-UCB and GP-UCB to come within 1% of a maximum, starting points included.

usage: python -m benchmarks.design [--seeds 20] [--first-seed 0] [--problems currin hartmann3]
"""

import argparse
from dataclasses import replace

import numpy as np

from dgplab import MFGPUCB
from dgplab.data import PROBLEMS, Problem

BUDGET = 100  # in runs of the top level
CURRIN = PROBLEMS["currin"]
CASES = {name: problem for name, problem in PROBLEMS.items() if problem.maximum} | {
    "currin_negated": replace(CURRIN, levels=(lambda X: -CURRIN.levels[0](X), CURRIN.levels[1]))
}


def top_level_alone(problem: Problem) -> Problem:
    return replace(problem, levels=problem.levels[-1:], costs=problem.costs[-1:])


def cost_to_reach(problem: Problem, seed: int) -> float:
    """Until a top-level run is within 1% of the maximum; infinite if the budget ends first."""
    search = MFGPUCB(bounds=problem.bounds, costs=problem.costs, random_state=seed)
    target = problem.maximum - 0.01 * abs(problem.maximum)
    while search.best_ is None or search.best_.y < target:
        x, level = search.ask()
        if search.cost_ + problem.costs[level] > BUDGET * problem.costs[-1]:
            return np.inf
        search.tell(x, problem.levels[level]([x]), level)
    return search.cost_


def costs_to_reach(problem: Problem, seeds: range) -> np.ndarray:
    return np.array([cost_to_reach(problem, seed) for seed in seeds])


def describe(costs: np.ndarray) -> str:
    reached = np.isfinite(costs).sum()
    return f"{np.median(costs):g} ({costs.min():g}–{costs.max():g}) | {reached} of {len(costs)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--problems", nargs="+", choices=CASES, default=["currin", "hartmann3", "currin_negated"]
    )
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| problem | MF-GP-UCB | reached | GP-UCB | reached | ratio of medians |")
    print("|---" * 6 + "|")
    for name in options.problems:
        ours = costs_to_reach(CASES[name], seeds)
        alone = costs_to_reach(top_level_alone(CASES[name]), seeds)
        ratio = np.median(ours) / np.median(alone)
        print(f"| {name} | {describe(ours)} | {describe(alone)} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
