"""Scores over several designs, and the figures that show them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel
from dgpcourse.lessons.common import stored_arrays
from dgpcourse.lessons.nonlinear_multifidelity.fits import FAMILIES, SIZES
from dgpcourse.lessons.two_fidelities import named_ticks, study
from dgplab.arrays import Array
from dgplab.data import PROBLEMS

KERNELS = {"NARGP, straight": "straight", "NARGP, curved": "curved", "NARGP": "both"}
KERNEL_PROBLEMS = {"Forrester": "linear_a", "Park": "park", "waves": "nonlinear_a"}
BENCHMARKS = {
    "Currin": "currin",
    "Park": "park",
    "borehole": "borehole",
    "Branin": "branin",
    "Hartmann": "hartmann3",
}
SCORES = {"error": 0, "coverage": 1, "NLPD": 2}


def kernel_errors(seeds: Iterable[int]) -> Array:
    """[problems, kernels, designs]."""
    names = KERNEL_PROBLEMS.values()
    return np.array([study(PROBLEMS[n], list(KERNELS), seeds, SIZES.get(n))[..., 0] for n in names])


def three_kernels() -> Explorer:
    errors = KERNEL_STUDY()["errors"]

    def draw(*panels: Panel) -> None:
        for panel, own in zip(panels, errors, strict=True):
            places = np.arange(len(own))
            beside = places[:, None] + np.linspace(-0.15, 0.15, own.shape[1])
            panel.points(beside, own, "guide", size=22, label="one design")
            panel.points(
                places, np.median(own, axis=1), "mean", size=70, marker="D", label="median"
            )

    ticks, limits = named_ticks(list(KERNELS.values())), (errors.min() / 2, errors.max() * 2)
    frames = [
        Axes(name, "", "error", (-0.5, 2.5), limits, logy=True, setup=ticks)
        for name in KERNEL_PROBLEMS
    ]
    return Explorer(draw, *frames, height=2.9)


def make_benchmark() -> dict[str, Array]:
    """[problems, models, designs, 3]."""
    return {
        "scores": np.array([study(PROBLEMS[n], FAMILIES, range(3)) for n in BENCHMARKS.values()])
    }


def _table_headings(ax: Any) -> None:
    rows = [
        f"{title}: D = {len(PROBLEMS[name].bounds)}, runs "
        + "/".join(map(str, PROBLEMS[name].sizes))
        for title, name in BENCHMARKS.items()
    ]
    ax.set_xticks(range(len(FAMILIES)), FAMILIES, size=11)
    ax.set_yticks(range(len(rows)), rows, size=11)
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def benchmark() -> Explorer:
    medians = np.median(BENCHMARK()["scores"], axis=2)
    cell = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (0.48, 0.45)

    def draw(panel: Panel, *, score: int) -> str:
        values = medians[:, :, score]
        if score == SCORES["coverage"]:
            good, style, meaning = values >= 0.9, ".0%", "at least 90%"
        elif score == SCORES["error"]:
            good = values <= 1.25 * values.min(axis=1, keepdims=True)
            style, meaning = ".3f", "within a quarter of the row's lowest"
        else:
            good = values <= values.min(axis=1, keepdims=True) + 0.25
            style, meaning = "z.2f", "within 0.25 of the row's lowest"
        panel.shapes([cell + place[::-1] for place in np.argwhere(good)], label="among the best")
        panel.shapes([cell + place[::-1] for place in np.argwhere(~good)], "guide")
        for (row, column), value in np.ndenumerate(values):
            panel.text(column, row, format(value, style), ha="center", va="center")
        return f"Medians of three designs. Blue cells are {meaning}."

    frame = Axes(xlim=(-0.5, 4.5), ylim=(4.5, -0.5), setup=_table_headings)
    return Explorer(draw, frame, height=2.8, score=Choice("score", SCORES))


KERNEL_STUDY = stored_arrays(__file__, "kernels", lambda: {"errors": kernel_errors(range(10))})
BENCHMARK = stored_arrays(__file__, "benchmark", make_benchmark)
