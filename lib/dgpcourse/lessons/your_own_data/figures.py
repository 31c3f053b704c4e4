"""The lesson's pictures. They must suit any table, with any words in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

import dgplab
from dgpcourse.classroom import SERIES, Axes, Choice, Explorer, Panel
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.your_own_data.example import BOUNDS, example_data, simulate
from dgplab.arrays import Array
from dgplab.data.columns import Chosen
from dgplab.multifidelity.next_run import NextRun
from dgplab.validation import Comparison, fit

PANELS = 3  # inputs shown side by side
MOST_POINTS = 1500  # of each level, in a picture
LEVELS = np.linspace(0, 1, 101)  # of the intervals in a calibration plot


def plain(name: str, length: int = 28) -> str:
    """A name for an axis or a legend, where a pair of dollar signs would start mathematics."""
    return (name if len(name) <= length else name[: length - 1] + "…").replace("$", r"\$")


def span(values: Any, margin: float = 0.06) -> tuple[float, float]:
    low, high = float(np.min(values)), float(np.max(values))
    room = margin * (high - low) or 0.1 * abs(low) or 1.0
    return low - room, high + room


def some(rows: Array) -> Array:
    return np.random.default_rng(0).permutation(rows)[:MOST_POINTS]


class Scatter:
    """The target against each input, a few inputs at a time."""

    def __init__(self, data: Chosen, order: Sequence[str] = ()) -> None:
        self.data, self.names = data, list(data.X.columns)
        self.level = np.zeros(len(data.y), int) if data.level is None else data.level
        palettes = {0: ["data"], 2: ["low", "high"], 3: ["low", "middle", "high"]}
        self.colours = palettes.get(len(order), list(SERIES))
        self.labels = [f"level {t}: {plain(name, 16)}" for t, name in enumerate(order)] or ["rows"]
        self.rows = [some(np.flatnonzero(self.level == t)) for t in range(len(self.labels))]

    def frames(self, margin: float = 0.08) -> list[Axes]:
        target, ylim = plain(str(self.data.y.name)), span(self.data.y, margin)
        first, *rest = (
            Axes(x=plain(name), xlim=span(self.data.X[name]), ylim=ylim)
            for name in self.names[:PANELS]
        )
        return [replace(first, y=target), *(replace(frame, setup=share_y) for frame in rest)]

    def controls(self) -> dict[str, Any]:
        """With more inputs than panels, a choice of which to show."""
        D = len(self.names)
        firsts = [min(first, D - PANELS) for first in range(0, D, PANELS)]
        pages = {f"{first + 1}–{first + PANELS}": first for first in firsts}
        return {"first": Choice("inputs", pages)} if D > PANELS else {}

    def draw(
        self, panels: Sequence[Panel], first: int, alpha: float = 0.85
    ) -> Iterator[tuple[Panel, str]]:
        """Draws the rows, and yields each panel with the name of its input."""
        for panel, name in zip(panels, self.names[first:], strict=False):
            if panel.ax.get_xlabel() != plain(name):
                panel.ax.set_xlabel(plain(name))
                panel.frame_changed = True
            panel.limits(x=span(self.data.X[name]))
            for rows, colour, label in zip(self.rows, self.colours, self.labels, strict=False):
                x, y = self.data.X[name].iloc[rows], self.data.y.iloc[rows]
                size = 22 if len(rows) < 300 else 7
                panel.points(x, y, colour, size=size, alpha=alpha, label=label)
            yield panel, name

    def through(self, point: Any, name: str) -> pd.DataFrame:
        """A line through `point`, along which only the input `name` moves."""
        line = pd.DataFrame(np.tile(point, (120, 1)), columns=self.names)
        line[name] = np.linspace(self.data.X[name].min(), self.data.X[name].max(), len(line))
        return line

    def draw_rows(self, panels: Sequence[Panel], first: int) -> None:
        """The last panel is the target's histogram, on its side."""
        list(self.draw(panels[:-1], first))
        y = self.data.y.to_numpy()
        edges = np.linspace(*span(y, 0.01), int(np.clip(np.sqrt(len(y)), 10, 40)) + 1)
        for t in range(len(self.rows)):
            counts = np.histogram(y[self.level == t], edges)[0]
            outline = np.c_[np.r_[0, counts.repeat(2), 0], edges.repeat(2)]
            panels[-1].shapes([outline], self.colours[t], alpha=0.6)

    def draw_model(self, panels: Sequence[Panel], first: int, model: Any) -> None:
        for panel, name in self.draw(panels, first, alpha=0.45):
            if model is not None:
                line = self.through(self.data.X.median(), name)
                dist = model.predict_dist(line)
                draw_prediction(panel, line[name].to_numpy(), dist, label="mean and 95% interval")

    def draw_plan(self, panels: Sequence[Panel], first: int, run: NextRun | None) -> None:
        for panel, name in self.draw(panels, first, alpha=0.45):
            if run is None:
                continue
            line = self.through(run.x, name)
            for mean, width, colour in zip(*run.bands(line), self.colours, strict=False):
                panel.band(line[name], mean - width, mean + width, colour)
                panel.line(line[name], mean, colour)
            at, height = run.x[self.names.index(name)], run.bands(run.x[None])[0][run.level]
            panel.vline(at, "rival", dashed=True)
            panel.points(at, height, "rival", size=220, marker="*", label="next run")


def share_y(ax: Any) -> None:
    ax.tick_params(labelleft=False)


def _no_frame(ax: Any) -> None:
    ax.set_axis_off()


def no_y_axis(ax: Any) -> None:
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)


def comparison_frames() -> list[Axes]:
    rows, unit = (0.5, -0.5), (0.0, 1.0)
    return [
        Axes("Log-likelihood", xlim=unit, ylim=rows, setup=_no_frame),
        Axes("Against the best", "nats a row, with 95% margin", "", unit, rows, setup=no_y_axis),
        Axes("RMSE", "in the target's units", "", unit, rows, setup=no_y_axis),
        Axes("Coverage", "% in the 95% interval", "", (0, 100), rows, setup=no_y_axis),
    ]


def draw_comparison(panels: Sequence[Panel], comparison: Comparison | None) -> None:
    names, gaps, errors, coverages = panels
    table = (comparison or Comparison(np.empty(0), {}, {})).table()
    scored = table[table["failure"] == ""]
    behind, margin = (scored[key].to_numpy(float) for key in ("behind the best", "margin"))
    height = (max(len(table), 2) - 0.5, -0.6)
    names.limits(y=height)
    gaps.limits(span([0, *(-behind - margin), *(-behind + margin)]), height)
    errors.limits((0, 1.05 * max([0, *scored["RMSE"]]) or 1), height)
    coverages.limits(y=height)
    gaps.vline(0)
    coverages.vline(95, "truth", dashed=True)
    for place, (name, own) in enumerate(table.iterrows()):
        colour = "mean" if place == 0 and not own["failure"] else "truth"
        score = "failed" if own["failure"] else f"{own['log-likelihood']:.3g}".replace("-", "−")
        names.text(0, place, name, colour, va="center", weight="bold")
        names.text(1, place, score, va="center", ha="right")
        if own["failure"]:
            continue
        ends = -behind[place] + np.array([-1, 1]) * margin[place]
        gaps.line(ends, [place, place], colour, width=2.5)
        gaps.points(-behind[place], place, colour, size=60)
        for panel, length in ((errors, own["RMSE"]), (coverages, 100 * own["coverage"])):
            bar = np.c_[[0, length, length, 0], place + np.array([-1, -1, 1, 1]) * 0.2]
            panel.shapes([bar], colour, alpha=0.6)


def chance_band(rows: int) -> Array:
    """[2, levels]: where a calibrated model's coverage falls, at each level, 95% of the time."""
    return np.array([binom.ppf(tail, rows, LEVELS) for tail in (0.025, 0.975)]) / rows


def calibration_frame() -> Axes:
    return Axes("Calibration", "interval, %", "rows inside it, %", (0, 100), (0, 102))


def draw_calibration(panel: Panel, coverage: Array, rows: int) -> None:
    low, high = 100 * chance_band(rows)
    panel.band(100 * LEVELS, low, high, "guide", alpha=0.45, label="within chance")
    panel.line([0, 100], [0, 100], "truth", dashed=True, width=1.2, label="ideal")
    panel.line(100 * LEVELS, 100 * coverage, label="the model")


def draw_held_out(panel: Panel, comparison: Comparison, name: str) -> None:
    rows, y = some(np.arange(len(comparison.y))), comparison.y
    mean, lower, upper, *_ = comparison.held_out[name]
    panel.line(panel.ax.get_xlim(), panel.ax.get_xlim(), "truth", dashed=True, width=1.2)
    missed, few = ((y < lower) | (y > upper))[rows], len(rows) < 150
    for own, colour, label in ((rows[~missed], "mean", ""), (rows[missed], "rival", "missed")):
        bars = [[(y[row], lower[row]), (y[row], upper[row])] for row in own]
        panel.paths(bars, colour, width=1.4 if few else 0.6, alpha=0.6 if few else 0.25)
        panel.points(y[own], mean[own], colour, size=20 if few else 6, label=label)


def opening() -> Explorer:
    data, position = example_data(), np.linspace(BOUNDS[0, 0], BOUNDS[0, 1], 100)
    line = pd.DataFrame(np.c_[position, np.ones_like(position)], columns=data.X.columns)
    truth = [simulate(x) for x in line.to_numpy()]
    models = [fit(model(random_state=0), *data) for model in (dgplab.GP, dgplab.AR1)]

    def draw(*panels: Panel) -> None:
        for panel, model, colour in zip(panels, models, ("rival", "mean"), strict=True):
            draw_prediction(panel, position, model.predict_dist(line), colour)
            panel.line(position, truth, "truth", dashed=True, width=1.5, label="the fine mesh")

    titles = "A GP on the 15 fine runs", "AR(1), with 58 coarse runs as well"
    frames = (Axes(t, "heater position", "stored heat", (0.1, 0.9), (-0.5, 4.5)) for t in titles)
    return Explorer(draw, *frames, height=2.8)
