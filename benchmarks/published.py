"""Our models, with their defaults and no caps, against published test log-likelihoods.

usage: python -m benchmarks.published [MODEL ...] [--jobs N]

Each model is fitted to splits 0–2 of the UCI sets. A run that is stopped resumes where it was.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import dgplab
from benchmarks.studies import FITS
from dgplab.study import Study

SPLITS = 3


class Target(NamedTuple):
    source: str
    margin: float  # nats by which we may fall short
    figures: dict[str, float]  # nats a test row, in the data's units
    sds: dict[str, float] | None = None  # over the source's splits
    splits: int = 10


TARGETS = {
    "PBPNetwork": Target(
        "Hernández-Lobato and Adams (2015), PMLR 37, Table 1",
        0.15,
        {"boston": -2.574, "concrete": -3.161, "energy": -2.042, "kin8nm": 0.896, "naval": 3.731}
        | {"power": -2.837, "protein": -2.973, "winered": -0.968, "yacht": -1.634},
    ),
    "DropoutNetwork": Target(
        "Gal and Ghahramani (2016), PMLR 48, Table 1",
        0.15,
        {"boston": -2.46, "concrete": -3.04, "energy": -1.99, "kin8nm": 0.95, "naval": 3.80}
        | {"power": -2.80, "protein": -2.89, "winered": -0.93, "yacht": -1.55},
    ),
    "DeepGP": Target(
        "Salimbeni's runs in hughsalimbeni/bayesian_benchmarks, view_results.ipynb",
        0.05,
        {"boston": -2.408, "concrete": -3.175, "energy": -0.721, "naval": 6.746, "power": -2.790}
        | {"protein": -2.846, "winered": -0.954, "winewhite": -1.043, "yacht": -0.458},
        {"boston": 0.052, "concrete": 0.055, "energy": 0.106, "naval": 0.224, "power": 0.037}
        | {"protein": 0.009, "winered": 0.064, "winewhite": 0.025, "yacht": 0.134},
    ),
}


def measure(name: str, folder: Path = FITS, jobs: int = 1) -> pd.DataFrame:
    data = [dgplab.data.uci(dataset) for dataset in TARGETS[name].figures]
    return Study({name: getattr(dgplab, name)()}, data, folder, splits=SPLITS).run(jobs)


def compare(results: pd.DataFrame, target: Target) -> pd.DataFrame:
    """One row for each data set. A failed fit makes its mean NaN, which is a miss.

    Where the source gives its spread, we may also fall short by two standard errors of the
    difference between the two means.
    """
    rows = {}
    for dataset, published in target.figures.items():
        scores = results.log_likelihood[results.data == dataset].to_numpy()
        error, allowed = scores.std(ddof=1) / np.sqrt(len(scores)), target.margin
        if target.sds:
            theirs = target.sds[dataset] / np.sqrt(target.splits)
            allowed = max(allowed, 2 * np.hypot(error, theirs))
        gap = scores.mean() - published
        rows[dataset] = (scores.mean(), error, published, gap, allowed, gap >= -allowed)
    columns = ["ours", "error", "published", "gap", "allowed", "met"]
    return pd.DataFrame(rows.values(), list(rows), columns)


def table(name: str, comparison: pd.DataFrame) -> str:
    return "\n".join(
        [
            f"| data | `{name}` | published | difference | shortfall allowed | within it |",
            "|---|---|---|---|---|---|",
            *(
                f"| {row.Index} | {row.ours:.3f} ± {row.error:.3f} | {row.published:g} "
                f"| {row.gap:+.3f} | {row.allowed:.3f} | {'yes' if row.met else 'no'} |"
                for row in comparison.itertuples()
            ),
            f"\nWithin it on {comparison.met.sum()} of {len(comparison)} sets. "
            f"Published: {TARGETS[name].source}.\n",
        ]
    )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compare our models with published figures.")
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--jobs", type=int, default=1, help="processes (default: 1)")
    parser.add_argument("--folder", type=Path, default=FITS, help="where finished fits are kept")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.models) - set(TARGETS)):
        parser.error(f"no figures for {', '.join(unknown)}; choose from {', '.join(TARGETS)}")
    for name in options.models or TARGETS:
        try:
            results = measure(name, options.folder, options.jobs)
        except dgplab.data.DataUnavailable as error:
            parser.exit(1, f"{error}\n")
        print(table(name, compare(results, TARGETS[name])), flush=True)
        for fit in results[results.status == "failed"].itertuples():
            print(f"{fit.data}, split {fit.split}, failed: {fit.error}")


if __name__ == "__main__":
    main()
