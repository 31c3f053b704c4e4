"""Held-out log-likelihood on conditional densities: importance weighting, one sample, no latent.

usage: python -m benchmarks.densities [branches letters crossing gaussian "two waves" …]

Each seed draws new training rows and 1,000 new test rows. Models are on their defaults, except
that `DeepGP` takes batches of 200 rows, as `LatentDeepGP` does. Times are CPU seconds of fitting.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import norm

from benchmarks.random_densities import random_densities
from dgplab import DeepGP, LatentDeepGP, data, scores
from dgplab.arrays import Array

SEEDS, TEST_ROWS = range(5), 1000
HELD_OUT_SEED = 270_104  # its densities played no part in choosing the defaults
MODELS: dict[str, Callable[..., Any]] = {
    "five samples": LatentDeepGP,
    "one sample": lambda **settings: LatentDeepGP(importance_samples=1, **settings),
    "DeepGP": lambda **settings: DeepGP(batch_size=200, **settings),
}


def crossing_parts(x: Array) -> tuple[Array, Array, Array]:
    """A thin line crosses a thick parabola twice. Returns the line's share, means and sds."""
    return 0.5 + 0.3 * x, np.stack([0.8 * x, 2 * x**2 - 0.8]), np.array([[0.07], [0.18]])


def crossing(rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
    x = rng.uniform(-1, 1, rows)
    share, means, sds = crossing_parts(x)
    return x, np.where(rng.random(rows) < share, *rng.normal(means, sds))


def crossing_logpdf(x: Array, y: Array) -> Array:
    share, means, sds = crossing_parts(x)
    line, parabola = norm.pdf(y, means, sds)
    return np.log(share * line + (1 - share) * parabola)


def gaussian(rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
    x = rng.uniform(-1, 1, rows)
    return x, rng.normal(np.sin(4 * x), 0.2)


class Density(NamedTuple):
    draw: Callable[[int, np.random.Generator], tuple[Array, Array]]
    logpdf: Callable[[Array, Array], Array] | None
    rows: int = 1000
    models: tuple[str, ...] = tuple(MODELS)


DENSITIES = {
    "branches": Density(data.two_branches, data.two_branches_logpdf),
    "letters": Density(lambda rows, rng: data.letters("DGP", rows, rng), None, 5000),
    "crossing": Density(crossing, crossing_logpdf, models=("five samples",)),
    "gaussian": Density(
        gaussian, lambda x, y: norm.logpdf(y, np.sin(4 * x), 0.2), models=("five samples", "DeepGP")
    ),
} | {
    name: Density(branches.draw, branches.logpdf, models=("five samples",))
    for name, branches in random_densities(HELD_OUT_SEED).items()
}


def measure(density: Density, seed: int) -> dict[str, tuple[float, float]]:
    """The log-likelihood and CPU seconds of each model, and of the truth if it is known."""
    rng = np.random.default_rng(seed)
    train, (x, y) = density.draw(density.rows, rng), density.draw(TEST_ROWS, rng)
    results = {"truth": (density.logpdf(x, y).mean(), 0.0)} if density.logpdf else {}
    for name in density.models:
        start = time.process_time()
        model = MODELS[name](progress=False, random_state=seed).fit(*train)
        seconds = time.process_time() - start
        results[name] = scores.log_likelihood(model.predict_dist(x), y), seconds
    return results


def table(name: str, runs: list[dict[str, tuple[float, float]]]) -> str:
    lines = [
        f"| {name} | each seed | median | median gap to the truth | CPU seconds |",
        "|---|---|---|---|---|",
    ]
    truth = np.array([run["truth"][0] for run in runs]) if "truth" in runs[0] else None
    for model in runs[0]:
        values, seconds = np.array([run[model] for run in runs]).T
        each = ", ".join(f"{value:.3f}" for value in values)
        gap = "" if truth is None else f"{np.median(truth - values):.3f}"
        lines.append(
            f"| {model} | {each} | {np.median(values):.3f} | {gap} | {np.median(seconds):.0f} |"
        )
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(DENSITIES), metavar="NAME")
    names = parser.parse_args().names
    if unknown := set(names) - set(DENSITIES):
        parser.error(f"choose from {', '.join(DENSITIES)}, not {', '.join(unknown)}")
    for name in names:
        print(table(name, [measure(DENSITIES[name], seed) for seed in SEEDS]), flush=True)


if __name__ == "__main__":
    main()
