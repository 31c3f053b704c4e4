"""Expectation propagation beside the sparse GP, variational inference and published PBP.

usage: python -m benchmarks.ep FOLDER [--splits 0 1 2] [--sets boston concrete ...]

FOLDER is as for `benchmarks.training`. Every model has 50 inducing points and otherwise its
defaults. A cell is the mean test log-likelihood, with the RMSE in brackets, in the data's units.
`DeepGP` is run on the first split alone.
"""

import argparse

import numpy as np

from benchmarks.peers.regression import load_split
from benchmarks.published import TARGETS
from dgplab import DeepGP, EPDeepGP, SparseGP, scores

PBP = TARGETS["PBPNetwork"].figures
SETS = ["boston", "concrete", "energy", "kin8nm", "power"]


def measure(kind: type, folder: str, name: str, split: int) -> tuple[float, float]:
    X, y, X_test, y_test = load_split(folder, name, split)
    dist = kind(inducing=50, progress=False, random_state=split).fit(X, y).predict_dist(X_test)
    return scores.log_likelihood(dist, y_test), scores.rmse(dist, y_test)


def cell(score: float, error: float) -> str:
    return f"{score:.3f} ({error:.3g})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--splits", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--sets", nargs="+", choices=PBP, default=SETS)
    options = parser.parse_args()

    print("| data | `EPDeepGP` | `SparseGP` | PBP | first split: `EPDeepGP` | `DeepGP` |")
    print("|---" * 6 + "|")
    for name in options.sets:
        ep, sparse = (
            np.array([measure(kind, options.folder, name, split) for split in options.splits])
            for kind in (EPDeepGP, SparseGP)
        )
        vi = measure(DeepGP, options.folder, name, options.splits[0])
        cells = [cell(*ep.mean(0)), cell(*sparse.mean(0)), PBP[name], cell(*ep[0]), cell(*vi)]
        print("|", " | ".join(map(str, [name, *cells])), "|", flush=True)


if __name__ == "__main__":
    main()
