"""MFDeepGP on the five problems of Cutajar et al. (2019), as medians over seeds.

usage: python -m benchmarks.mf_deep_gp [--seeds 0 1 2 3 4]
"""

import argparse
import time

import numpy as np
from sklearn.metrics import r2_score

from dgplab import MFDeepGP, scores
from dgplab.data.fidelities import PROBLEMS

# One seed of the authors' code, run in github.com/luck1226/multisource_deepGaussianProcess.
REFERENCE_R2 = {
    "currin": 0.935,
    "park": 0.988,
    "borehole": 0.999,
    "branin_corner": 0.996,
    "hartmann3": 0.990,
}


def measure(name: str, seed: int) -> tuple[float, float, float]:
    """R² and the 95% interval's coverage on 1,000 new points, and the fit's CPU seconds."""
    problem, rng = PROBLEMS[name], np.random.default_rng(seed)
    table, X_new = problem.design(rng), problem.inputs(1000, rng)
    start = time.process_time()
    model = MFDeepGP(progress=False, random_state=seed).fit(*table)
    seconds = time.process_time() - start
    dist, y_new = model.predict_dist(X_new), problem.levels[-1](X_new)
    return r2_score(y_new, dist.mean), scores.coverage(dist, y_new), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    seeds = parser.parse_args().seeds

    print("| problem | sizes | reference R² | R² | lowest R² | coverage | lowest | CPU seconds |")
    print("|---" * 8 + "|")
    for name, reference in REFERENCE_R2.items():
        r2, coverage, seconds = np.transpose([measure(name, seed) for seed in seeds])
        print(
            f"| {name} | {'/'.join(map(str, PROBLEMS[name].sizes))} | {reference:.3f} "
            f"| {np.median(r2):.4f} | {r2.min():.4f} "
            f"| {np.median(coverage):.0%} | {coverage.min():.0%} | {np.median(seconds):.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
