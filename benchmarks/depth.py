"""Whether depth earns its place: a GP against a three-layer deep GP on a noisy unit step.

usage: python -m benchmarks.depth

Each seed draws 50 uniform points on [−1, 1], with noise 0.01. The score is the log-likelihood of
fresh points outside the gap between the two training points nearest the jump.
"""

import numpy as np

from dgpcourse.lessons.step_function_warping.studies import step_contest
from dgplab.arrays import Array

SEEDS = range(20)


def measure() -> Array:
    """[seeds, 2]: the GP's score, and the deep GP's."""
    return np.array([step_contest(seed) for seed in SEEDS])


def table(scores: Array) -> str:
    shallow, deep = scores.T
    rows = {"`GP`": shallow, "`DeepGP(layers=3, inducing=25)`": deep, "gain": deep - shallow}
    return "\n".join(
        [
            "| log-likelihood (nats a point) | mean | median | lowest | highest |",
            "|---|---|---|---|---|",
            *(
                f"| {name} | {row.mean():.2f} | {np.median(row):.2f} "
                f"| {row.min():.2f} | {row.max():.2f} |"
                for name, row in rows.items()
            ),
            f"\nThe deep GP wins on {(deep > shallow).sum()} of {len(scores)} seeds.",
        ]
    )


if __name__ == "__main__":
    print(table(measure()))
