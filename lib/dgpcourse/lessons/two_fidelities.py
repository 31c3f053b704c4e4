"""What lessons 09 and 10 share: fitting and scoring the families, and drawing two levels."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

import dgplab
from dgpcourse.classroom import Axes, Panel
from dgplab import scores
from dgplab.arrays import Array
from dgplab.data import PROBLEMS, Problem

Design = tuple[Array, Array, Array]  # X, y, level
UNIT = (0.0, 1.0)
POINTS = 240
MODELS: dict[str, Any] = {
    "GP alone": dgplab.GP,
    "Co-kriging": dgplab.CoKriging,
    "AR(1)": dgplab.AR1,
    "AR(1), best guess": partial(dgplab.AR1, average=False),
    "NARGP": dgplab.NARGP,
    "NARGP, curved": partial(dgplab.NARGP, kernel="product"),
    "NARGP, straight": partial(dgplab.NARGP, kernel="ar1"),
    "MF-DGP": dgplab.MFDeepGP,
}
HEIGHTS = {  # limits that hold both levels of each pair
    "heat": (0.7, 4.5),
    "linear_a": (-12.0, 22.0),
    "linear_b": (-11.0, 7.0),
    "nonlinear_a": (-1.9, 1.3),
    "nonlinear_b": (-1.5, 2.0),
}


def grid(problem: Problem) -> Array:
    start, end = problem.bounds[0]
    return np.linspace(start, end, POINTS)


def fit(name: str, X: Array, y: Array, level: Array, seed: int = 0) -> Any:
    """One of MODELS. The GP sees the top level's rows alone."""
    model, top = MODELS[name](progress=False, random_state=seed), level == level.max()
    return model.fit(X[top], y[top]) if isinstance(model, dgplab.GP) else model.fit(X, y, level)


def score(dist: dgplab.Mixture, y: Array) -> Array:
    """RMSE, the coverage of 95% intervals, and NLPD, with y in units of its own spread."""
    nlpd = -scores.log_likelihood(dist, y) - np.log(y.std())
    return np.array([scores.rmse(dist, y) / y.std(), scores.coverage(dist, y), nlpd])


def study(
    problem: Problem, names: Sequence[str], seeds: Iterable[int], sizes: Sequence[int] | None = None
) -> Array:
    """Each model's `score` on each seed's design: [models, designs, 3]."""
    X_test = problem.inputs(200, random_state=1000)
    y_test, designs = problem.levels[-1](X_test), {s: problem.design(s, sizes) for s in seeds}
    return np.array(
        [
            [
                score(fit(name, *runs, seed).predict_dist(X_test), y_test)
                for seed, runs in designs.items()
            ]
            for name in names
        ]
    )


def outline(dist: dgplab.Mixture) -> Array:
    """The mean and the two ends of the 95% interval: [3, N]."""
    return np.array([dist.mean, *dist.interval(0.95)], dtype=np.float32)


def gaussian_outline(mean: Array, variance: Array) -> Array:
    reach = 1.96 * np.sqrt(np.maximum(variance, 0))
    return np.array([mean, mean - reach, mean + reach])


def outlines(problem: Problem, names: Sequence[str], runs: Design) -> Array:
    """Each model's `outline` along the grid: [models, 3, POINTS]."""
    return np.array([outline(fit(name, *runs).predict_dist(grid(problem))) for name in names])


def draw_outline(
    panel: Panel, x: Array, curves: Array, colour: str = "mean", label: str = ""
) -> None:
    panel.band(x, curves[1], curves[2], colour)
    panel.line(x, curves[0], colour, label=label)


def draw_runs(panel: Panel, X: Array, y: Array, level: Array, cheap: bool = True) -> None:
    if cheap:
        panel.points(X[level == 0], y[level == 0], "low", size=14, label="cheap runs")
    panel.points(X[level == 1], y[level == 1], "high", size=46, label="expensive runs")


def draw_fit(panel: Panel, x: Array, curves: Array, truth: Array, colour: str = "mean") -> str:
    """A prediction under the truth. Returns its two scores in words."""
    draw_outline(panel, x, curves, colour)
    panel.line(x, truth, "truth", dashed=True, width=1.4, label="truth")
    error = np.sqrt(np.mean((curves[0] - truth) ** 2)) / truth.std()
    return f"error {error:.2f}, covers {np.mean((curves[1] <= truth) & (truth <= curves[2])):.0%}"


def pair_frame(name: str, title: str = "", y: str = "$y$") -> Axes:
    start, end = PROBLEMS[name].bounds[0]
    return Axes(title, "$x$", y, (start, end), HEIGHTS[name])


def rescaled(name: str, y: Array) -> Array:
    """A pair's values with its HEIGHTS mapped to (0, 1), so that one frame suits every pair."""
    bottom, top = HEIGHTS[name]
    return (y - bottom) / (top - bottom)


@cache
def _rescaled_truth(name: str) -> Array:
    return rescaled(name, PROBLEMS[name].levels[-1](grid(PROBLEMS[name])))


def draw_rescaled_fit(panel: Panel, name: str, curves: Array, runs: Design, cheap: bool) -> str:
    """`draw_fit` and `draw_runs` in the unit square."""
    problem, (X, y, level) = PROBLEMS[name], runs
    truth = _rescaled_truth(name)
    scored = draw_fit(panel, np.linspace(*UNIT, POINTS), rescaled(name, curves), truth)
    draw_runs(panel, np.interp(X, problem.bounds[0], UNIT), rescaled(name, y), level, cheap)
    return scored


def named_ticks(names: Sequence[str]) -> Any:
    """An `Axes.setup` that names the positions 0, 1, … along the bottom."""
    return lambda ax: ax.set_xticks(range(len(names)), names)
