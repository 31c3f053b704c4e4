"""The pictures that the lesson and its exercises share."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes as MatplotlibAxes

from dgpcourse.classroom import COLOURS, Axes, Panel
from dgpcourse.lessons.model_comparison.results import family
from dgplab.arrays import Array

FAMILY_COLOURS = {"GP": "data", "deep GP": "mean", "network": "rival"}
DIAGRAM = Axes(xlim=(-0.3, 1.3), ylim=(0, 1), setup=lambda ax: ax.set_axis_off())
HISTOGRAM = Axes(
    "Where the targets fell", "$u$, the probability below the target", "density", (0, 1), (0, 3)
)
CURVE = Axes("Calibration plot", "interval's promise", "share of targets inside", (0, 1), (0, 1))


def colour_of(model: str) -> str:
    return FAMILY_COLOURS[family(model)]


def model_rows(models: Sequence[str], named: bool = True) -> Callable[[MatplotlibAxes], None]:
    """Sets up axes with a row for each model, the first at the top."""

    def setup(ax: MatplotlibAxes) -> None:
        ax.set_yticks(range(len(models)), models if named else [""] * len(models))
        ax.set_ylim(len(models) - 0.4, -0.6)
        ax.tick_params(axis="y", length=0, labelsize=9)
        for label, model in zip(ax.get_yticklabels(), models, strict=True):
            label.set_color(COLOURS[colour_of(model)])
        for row in range(0, len(models), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#f3f5f8", linewidth=0, zorder=0)

    return setup


def cliques(ordered: Array, difference: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of sorted ranks that lie within `difference`."""
    lasts = np.searchsorted(ordered, ordered + difference, "right") - 1
    return [(i, j) for i, j in enumerate(lasts) if j > i and (i == 0 or j > lasts[i - 1])]


def draw_ranks(panel: Panel, models: Sequence[str], average: Array, difference: float) -> None:
    """Demšar's diagram, on DIAGRAM. A bar joins models that the test cannot tell apart."""
    k, order, axis = len(models), np.argsort(average, kind="stable"), 0.84
    places, half = (average[order] - 1) / (k - 1), (k + 1) // 2
    ticks = np.linspace(0, 1, k)
    scale = [[(x, axis), (x, axis + 0.015)] for x in ticks]
    panel.paths([[(0, axis), (1, axis)], *scale], "truth", width=1)
    for number in range(1, k + 1, 1 if k < 12 else 2):
        panel.text(ticks[number - 1], axis + 0.03, str(number), "truth", ha="center", size=9.5)
    panel.text(-0.03, axis, "average rank", "truth", ha="right", va="center", size=9.5)
    panel.line([0, difference / (k - 1)], [0.97, 0.97], "hidden", width=3)
    words = f"critical difference {difference:.1f}"
    panel.text(-0.03, 0.97, words, "hidden", ha="right", va="center", size=9.5)

    heights, elbows = np.linspace(0.6, 0.03, max(half, 6)), []
    colours = [colour_of(models[index]) for index in order]
    for place, (x, index) in enumerate(zip(places, order, strict=True)):
        left = place < half
        y, edge = heights[place if left else k - 1 - place], -0.02 if left else 1.02
        elbows.append([(x, axis), (x, y), (edge, y)])
        name, value = models[index], f"{average[index]:.1f}"
        words, side = (f"{name}  {value} ", "right") if left else (f" {value}  {name}", "left")
        panel.text(edge, y, words, colours[place], ha=side, va="center", size=9.5)
    panel.paths(elbows, colours, width=1.1, alpha=0.75)
    runs = cliques(average[order], difference)
    levels = np.linspace(axis - 0.035, 0.635, max(len(runs), 5))
    bars = [[(places[i], y), (places[j], y)] for (i, j), y in zip(runs, levels, strict=False)]
    panel.paths(bars, "hidden", width=3)


def calibration_curve(counts: Array) -> tuple[Array, Array]:
    """Central intervals' levels and their coverage, from an even number of equal bins of u."""
    half = len(counts) // 2
    outwards = counts[half:] + counts[:half][::-1]
    return np.linspace(0, 1, half + 1), np.r_[0, np.cumsum(outwards)] / counts.sum()


def draw_calibration(histogram: Panel, curve: Panel, counts: Array, colour: str = "mean") -> None:
    """On HISTOGRAM and CURVE."""
    bins = len(counts)
    heights = bins * counts / counts.sum()
    luck = 2 * np.sqrt((bins - 1) / counts.sum())  # two binomial standard deviations
    histogram.limits(y=(0, max(3, 3 * np.ceil(heights.max() / 3))))
    histogram.band([0, 1], 1 - luck, 1 + luck, "guide", alpha=0.5, label="the reach of chance")
    histogram.bars((np.arange(bins) + 0.5) / bins, heights, colour, width=0.92 / bins)
    histogram.hline(1, "truth", dashed=True, width=1.5)
    curve.line([0, 1], [0, 1], "truth", dashed=True, width=1.5, label="calibrated")
    curve.line(*calibration_curve(counts), colour, width=2.5)
