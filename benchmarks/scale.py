"""How DeepGP's time and memory grow with the rows, in training and in prediction.

usage: python -m benchmarks.scale [--steps 500] [--inducing 50] [--fit 4000 40000]
                                  [--predict 100000 1000000]

Prediction is nearly all of the run, and the model's usual 100 inducing points would double it.
Predictions are made in the process that trained, so the peak memory includes TensorFlow's.
"""

import argparse
import resource
import sys
import time

import numpy as np

import dgplab
from dgplab.arrays import Array

COLUMNS = 8
REPEATS = 3  # of each fit; the quickest counts


def table(rows: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, COLUMNS))
    return X, np.sign(X[:, 0]) + np.sin(X[:, 1:4].sum(axis=1)) + rng.normal(0, 0.1, rows)


def timed_fit(rows: int, steps: int, inducing: int) -> tuple[float, dgplab.DeepGP]:
    data, start = table(rows), time.perf_counter()
    model = dgplab.DeepGP(inducing=inducing, steps=steps, progress=False, random_state=0)
    model.fit(*data)
    return time.perf_counter() - start, model


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--inducing", type=int, default=50)
    parser.add_argument("--fit", type=int, nargs="+", default=[4000, 40_000])
    parser.add_argument("--predict", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()

    for rows in options.fit:  # the first fit of a shape traces its graph
        _, model = timed_fit(rows, 10, options.inducing)
    quickest = dict.fromkeys(options.fit, np.inf)
    for rows in options.fit * REPEATS:
        seconds, model = timed_fit(rows, options.steps, options.inducing)
        quickest[rows] = min(quickest[rows], seconds)
    print(f"{model}, on {COLUMNS} inputs\n")
    print(f"| rows | seconds for {options.steps} steps | ratio |\n|---|---|---|")
    for rows, seconds in quickest.items():
        print(f"| {rows:,} | {seconds:.2f} | {seconds / quickest[options.fit[0]]:.2f} |")

    print("\n| rows predicted | seconds | µs a row | peak memory, GB |\n|---|---|---|---|")
    for rows in options.predict:
        X, start = table(rows)[0], time.perf_counter()
        model.predict(X, return_std=True)
        seconds = time.perf_counter() - start
        cells = f"{rows:,} | {seconds:.1f} | {1e6 * seconds / rows:.0f} | {peak_gigabytes():.2f}"
        print(f"| {cells} |", flush=True)


if __name__ == "__main__":
    main()
