"""Every model's fit and predict, with its defaults, on a small table and a large one.

usage: python -m benchmarks.models [MODEL ...] [--size small large]

Times are wall-clock seconds. A fit's includes tracing its graph, but not importing TensorFlow.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import dgplab
from benchmarks.random_problems import random_problem
from dgplab.data.soil import TRUE_SOIL, soil_column
from dgplab.multifidelity.next_run import next_run

SEED, COLUMNS, SMALL, PREDICTED = 52_117, 3, 100, 10_000
PROBLEM = random_problem("varying", COLUMNS, np.random.default_rng(SEED))


def one_level(rows: int) -> tuple[Any, ...]:
    """A large table has more columns too."""
    rng = np.random.default_rng(SEED)
    X = rng.random((rows, COLUMNS if rows < 1000 else 8))
    return X, PROBLEM.levels[1](X[:, :COLUMNS]) + rng.normal(0, 0.1, rows)


def two_levels(rows: int) -> tuple[Any, ...]:
    return PROBLEM.design(np.random.default_rng(SEED), (rows * 9 // 10, rows // 10))


def unlabelled(rows: int) -> tuple[Any, ...]:
    rng = np.random.default_rng(SEED)
    table = np.sin(rng.normal(size=(rows, 2)) @ rng.normal(size=(2, 12)))
    return (rng.normal(table, 0.05),)


class Case(NamedTuple):
    table: Callable[[int], tuple[Any, ...]]
    large: int
    use: str = "predict"


CASES = {
    "GP": Case(one_level, 2000),
    "SparseGP": Case(one_level, 20_000),
    "DeepGP": Case(one_level, 20_000),
    "EPDeepGP": Case(one_level, 20_000),
    "LatentDeepGP": Case(one_level, 20_000),
    "MeanFieldDeepGP": Case(one_level, 2000),
    "DeepGPLVM": Case(unlabelled, 1000, use="transform"),
    "AR1": Case(two_levels, 1000),
    "NARGP": Case(two_levels, 1000),
    "CoKriging": Case(two_levels, 1000),
    "MFDeepGP": Case(two_levels, 1000),
    "StackedNetwork": Case(two_levels, 1000),
    "CompositeNetwork": Case(two_levels, 1000),
    "MPINN": Case(lambda rows: soil_column(rows * 9 // 10, rows // 10), 1000),
    "PBPNetwork": Case(one_level, 20_000),
    "DropoutNetwork": Case(one_level, 20_000),
    "VariationalNetwork": Case(one_level, 20_000),
    "SGLDNetwork": Case(one_level, 20_000),
    "HMCNetwork": Case(one_level, 5000),
    "MFGPUCB": Case(two_levels, 1000, use="bands"),
}


def fitted(name: str, data: tuple[Any, ...]) -> Any:
    if name == "MFGPUCB":  # told every run, and asked for the next
        return next_run(*data, costs=(1, 10))
    needed = {"flux": TRUE_SOIL.flux()} if name == "MPINN" else {}
    return getattr(dgplab, name)(progress=False, random_state=0, **needed).fit(*data)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def cells(name: str, size: str) -> str:
    case = CASES[name]
    data = case.table(SMALL if size == "small" else case.large)
    fit, model = timed(fitted, name, data)
    use, X = getattr(model, case.use), data[0][np.arange(PREDICTED) % len(data[0])]
    one = min(timed(use, X[:1])[0] for _ in range(3))
    return f"{len(data[0]):,} | {fit:.1f} | {1e3 * one:.1f} | {timed(use, X)[0]:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(CASES), metavar="MODEL")
    parser.add_argument("--size", nargs="+", choices=("small", "large"), default=["small", "large"])
    options = parser.parse_args()
    if unknown := set(options.models) - set(CASES):
        parser.error(f"choose from {', '.join(CASES)}, not {', '.join(unknown)}")
    import dgplab.deep.backend  # noqa: F401

    headings = f" rows | fit, s | 1 row, ms | {PREDICTED:,} rows, s |" * len(options.size)
    print(f"| model |{headings}\n|---|" + "---|" * 4 * len(options.size))
    for name in options.models:
        row = " | ".join(cells(name, size) for size in options.size)
        print(f"| `{name}` | {row} |", flush=True)


if __name__ == "__main__":
    main()
