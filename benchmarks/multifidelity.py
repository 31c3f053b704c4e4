"""AR1 and NARGP beside Emukit and SMT, in one run: coverage, density, error and speed.

usage: python -m benchmarks.multifidelity files FOLDER   problems in FOLDER/NAME-SEED.npz
       python -m benchmarks.multifidelity fresh          new functions and designs
       python -m benchmarks.multifidelity large          ten times the points; times only
       python -m benchmarks.multifidelity stress         two high points; a useless low level

Coverage is the mean over designs, and every other figure the median.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.environments import run_peer_script
from benchmarks.random_problems import random_problems
from dgplab.data.fidelities import PROBLEMS
from dgplab.data.problem import Problem

FAMILIES = {"AR1": ["emukit-ar1", "smt-mfk"], "NARGP": ["emukit-nargp"]}
PEERS = [peer for family in FAMILIES.values() for peer in family]
ERROR_TARGETS = {"AR1": 1.0, "NARGP": 0.5}
CUSTOMARY = {
    "borehole": (60, 5),
    "branin": (80, 30, 10),
    "currin": (12, 5),
    "forrester": (12, 6),
    "hartmann3": (80, 40, 20),
    "nonlinear_a": (50, 14),
    "nonlinear_b": (40, 16),
    "park": (30, 5),
}
HELD_OUT = ("linear_b", "heat")  # played no part in choosing the models' priors
HELD_OUT_SEED = 860_231  # nor did this

Cases = dict[str, tuple[Problem, tuple[int, ...]]]


def write(cases: Cases, folder: str, designs: int, seed: int) -> list[Path]:
    rng, paths = np.random.default_rng(seed), []
    for name, (problem, sizes) in cases.items():
        for design in range(designs):
            X, y, level = problem.design(rng, sizes)
            X_test = problem.inputs(300, rng)
            arrays = {"X_test": X_test, "y_test": problem.levels[-1](X_test)}
            for t in range(len(sizes)):
                arrays |= {f"X{t}": X[level == t], f"y{t}": y[level == t]}
            paths.append(Path(folder, f"{name}-{design}.npz"))
            np.savez(paths[-1], **arrays)
    return paths


def measure(models: list[str], paths: list[Path], patience: float = 0) -> pd.DataFrame:
    """A row for each problem, and a column for each (score, model).

    With `patience`, a peer is stopped at that multiple of the longest of our models' times.
    """
    rows, ours = [], dict.fromkeys((path.stem for path in paths), 0.0)
    for model in models:
        library, factor = ("emukit-smt", patience) if model in PEERS else ("dgplab", 0)
        limits = ",".join(str(factor * seconds) for seconds in ours.values())
        for row in run_peer_script("multifidelity.py", library, model, limits, *paths):
            if model not in PEERS:
                ours[row["file"]] = max(ours[row["file"]], row.get("seconds", 0))
            if "failed" in row:
                print(f"{model} failed on {row['file']}: {row['failed']}\n")
            rows.append({"model": model, "problem": row["file"].rsplit("-", 1)[0], **row})
    how = {"seconds": "median", "rmse": "median", "nlpd": "median", "coverage": "mean"}
    table = pd.DataFrame(rows, columns=["problem", "model", "stopped", *how])
    table["stopped"] = table["stopped"].notna()
    results = table.groupby(["problem", "model"]).agg(how | {"stopped": "any"})
    show(results)
    return results.unstack()


def show(results: pd.DataFrame) -> None:
    print("| problem | model | CPU seconds | RMSE | NLPD | coverage |\n" + "|---" * 6 + "|")
    for (problem, model), row in results.iterrows():
        seconds = f"{'≥ ' * row.stopped}{row.seconds:.3g}"
        cells = [problem, model, seconds, f"{row.rmse:.3g}", f"{row.nlpd:.2f}"]
        cells = ["–" if cell == "nan" else cell for cell in [*cells, f"{row.coverage:.0%}"]]
        print("|", " | ".join(cells).replace("nan%", "–"), "|")
    print()


def verdict(met: bool, text: str) -> None:
    print(f"- {'met' if met else 'MISSED'}: {text}")


def report_coverage(results: pd.DataFrame, low: float, high: float, floor: float = 0) -> None:
    for model in FAMILIES:
        each = results["coverage"][model]
        verdict(
            low <= each.mean() <= high and each.min() >= floor,
            f"{model} covers {each.mean():.1%} (target {low:.0%}–{high:.0%}), and least on "
            f"{each.idxmin()}, {each.min():.1%}" + (f" (target {floor:.0%})" if floor else ""),
        )


def report_accuracy(results: pd.DataFrame) -> None:
    nlpd, rmse, count = results["nlpd"], results["rmse"], len(results)
    for model, family in FAMILIES.items():
        excess = nlpd[model] - nlpd[family].min(axis=1)
        verdict(
            (excess < 0).mean() >= 7 / 8 and excess.max() <= 0.4,
            f"{model}'s NLPD is below its family's on {(excess < 0).sum()} of {count} (target 7 "
            f"in 8), and at worst {excess.max():+.2f}, on {excess.idxmax()} (target +0.4)",
        )
        ratio = rmse[model] / rmse[family].min(axis=1)
        mean, target = np.exp(np.log(ratio).mean()), ERROR_TARGETS[model]
        verdict(
            mean <= target and ratio.max() <= 1.75,
            f"{model}'s RMSE is {mean:.3f} of its family's best (geometric mean; target {target}), "
            f"and at worst {ratio.max():.2f}, on {ratio.idxmax()} (target 1.75)",
        )
    wins = nlpd[list(FAMILIES)].min(axis=1) < nlpd[PEERS].min(axis=1)
    verdict(
        wins.mean() >= 6 / 8,
        f"the better model's NLPD is below every peer's on {wins.sum()} of {count} (target 6 in 8)",
    )


def report_speed(results: pd.DataFrame) -> None:
    """Where a peer was stopped, the ratio is a lower bound."""
    seconds = results["seconds"]
    for model, family in FAMILIES.items():
        for peer in sorted({*family, "smt-mfk"}):
            ratio, stopped = seconds[peer] / seconds[model], results["stopped"][peer].sum()
            verdict(
                ratio.min() >= 2,
                f"{model} is {ratio.min():.1f} to {ratio.max():.1f} times as fast as {peer}, least "
                f"on {ratio.idxmin()} (target 2)"
                + (f"; lower bounds on the {stopped} where it was stopped" if stopped else ""),
            )


def stress(folder: str, designs: int, seed: int) -> None:
    pairs = {name: PROBLEMS[name] for name, sizes in CUSTOMARY.items() if len(sizes) == 2}
    cases = {name: (p, (50, 2)) for name, p in (pairs | random_problems(seed)).items()}
    print("### 50 low points and 2 high\n")
    report_coverage(measure(list(FAMILIES), write(cases, folder, designs, seed)), 0.8, 1)

    cases = {name: (p, p.sizes) for name, p in random_problems(seed, ("useless",) * 8).items()}
    print("\n### A useless low level\n")
    rmse = measure([*FAMILIES, "GP"], write(cases, folder, designs, seed))["rmse"]
    for model in FAMILIES:
        ratio = rmse[model] / rmse["GP"]
        verdict(
            ratio.max() <= 1.5,
            f"{model}'s RMSE is {ratio.min():.2f} to {ratio.max():.2f} of GP's on the high level "
            f"alone, and most on {ratio.idxmax()} (target 1.5)",
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("mode", choices=["files", "fresh", "large", "stress"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--designs", type=int, help="of each problem: 5, or 1 for large")
    parser.add_argument("--seed", type=int, default=HELD_OUT_SEED, help="of functions and designs")
    parser.add_argument("--draws", type=int, default=4, help="fresh: sets of six random problems")
    parser.add_argument("--patience", type=float, default=3, help="large: a peer's time over ours")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="just these problems")
    options = parser.parse_args()
    mode, seed, models = options.mode, options.seed, [*FAMILIES, *PEERS]
    designs = options.designs or (1 if mode == "large" else 5)

    with tempfile.TemporaryDirectory() as scratch:
        if mode == "stress":
            return stress(scratch, designs, seed)
        if mode == "files":
            paths = sorted(options.folder.glob("*-*.npz")) if options.folder else []
            paths = [path for path in paths if int(path.stem.rsplit("-", 1)[1]) < designs]
        elif mode == "fresh":
            problems = {name: PROBLEMS[name] for name in HELD_OUT}
            for draw in range(options.draws):
                problems |= {f"{n}_{draw}": p for n, p in random_problems(seed + draw).items()}
            paths = write({n: (p, p.sizes) for n, p in problems.items()}, scratch, designs, seed)
        else:
            cases = {n: (PROBLEMS[n], tuple(10 * N for N in s)) for n, s in CUSTOMARY.items()}
            paths = write(cases, scratch, designs, seed)
        paths = [p for p in paths if not options.only or p.stem.rsplit("-", 1)[0] in options.only]
        if not paths:
            parser.error("no problem to run: give a folder of NAME-SEED.npz, and check --only")
        results = measure(models, paths, options.patience if mode == "large" else 0)

    if mode != "large":
        report_coverage(results, *((0.92, 0.98, 0.8) if mode == "files" else (0.90, 0.99)))
        report_accuracy(results)
    report_speed(results)


if __name__ == "__main__":
    main()
