"""The lesson's main picture: a Gaussian goes up into a GP, and comes out at the side."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes as MatplotlibAxes
from scipy.special import ndtri

from dgpcourse.classroom import COLOURS, Axes, Explorer, Panel, Slider
from dgpcourse.classroom.controls import Control
from dgpcourse.lessons.gaussian_projection.densities import (
    INPUTS,
    OUTPUTS,
    F,
    divergence,
    landscape,
    normal,
    projection,
    pushed_slices,
)
from dgplab.arrays import Array

SLICES, THREADS = 12, 3  # threads for each slice
SHADES = colormaps["viridis"](np.linspace(0.12, 0.93, SLICES))
H = np.linspace(*INPUTS, 181)
SHOWN = np.abs(F) <= OUTPUTS[1]
CAPTION: dict[str, Any] = {"color": COLOURS["truth"], "style": "italic"}

Projector = Callable[[float, float], tuple[float, float]]


@cache
def landscape_band() -> tuple[Array, Array]:
    E, V = landscape().moments(H)
    return E[:, 0], 2 * np.sqrt(V[:, 0])


def draw_landscape(panel: Panel) -> None:
    mean, reach = landscape_band()
    panel.band(H, mean - reach, mean + reach, alpha=0.16)
    panel.line(H, mean, label="the GP")


def draw_input(panel: Panel, mean: float, sd: float) -> None:
    """The density, cut into slices of equal probability."""
    edges = np.clip(ndtri(np.linspace(0, 1, SLICES + 1)), -3.6, 3.6)
    t = np.linspace(edges[:-1], edges[1:], 16).T
    t = np.c_[t[:, :1], t, t[:, -1:]]
    heights = np.exp(-0.5 * t**2)
    heights[:, [0, -1]] = 0
    panel.shapes(list(np.stack([mean + sd * t, heights], axis=-1)), SHADES, alpha=0.9)
    t = np.linspace(-3.6, 3.6, 80)
    panel.line(mean + sd * t, np.exp(-0.5 * t**2), "data", width=1.1)


def draw_threads(panel: Panel, mean: float, sd: float) -> None:
    """Equally likely inputs go up to the GP's mean, and then across."""
    count = SLICES * THREADS
    h = mean + sd * ndtri((np.arange(count) + 0.5) / count)
    f, shades = landscape().moments(h)[0][:, 0], np.repeat(SHADES, THREADS, axis=0)
    routes = [[(a, OUTPUTS[0]), (a, b), (INPUTS[1], b)] for a, b in zip(h, f, strict=True)]
    panel.paths(routes, shades, width=0.9, alpha=0.5)
    draw_landscape(panel)
    panel.points(h, f, shades, size=26)


def draw_output(panel: Panel, parts: Array, E: float, V: float) -> None:
    """The slices' outputs stacked sideways, under the Gaussian N(E, V)."""
    f, gaussian = F[SHOWN], normal(F[SHOWN], E, V)
    stack = np.vstack([0 * f, parts[:, SHOWN].cumsum(axis=0)])
    scale = max(stack.max(), gaussian.max())
    across = np.hstack([stack[:-1], stack[1:, ::-1]]) / scale
    panel.shapes([np.c_[width, np.r_[f, f[::-1]]] for width in across], SHADES, alpha=0.9)
    panel.line(stack[-1] / scale, f, "data", width=1.1, label="true density")
    panel.line(gaussian / scale, f, "white", width=4.6)
    panel.line(gaussian / scale, f, "rival", width=2.6, label="Gaussian projection")


def _draw(
    projector: Projector, middle: Panel, side: Panel, below: Panel, *, mean: float, sd: float
) -> str:
    parts, (E, V) = pushed_slices(landscape(), mean, sd, SLICES), projector(mean, sd**2)
    draw_input(below, mean, sd)
    draw_threads(middle, mean, sd)
    draw_output(side, parts, E, V)
    lost = divergence(F, parts.sum(axis=0), E, V)
    return f"E = {E:.2f} and √V = {np.sqrt(V):.2f}. KL(truth ‖ projection) = {lost:.2f} nats."


def _bare(*keep: str) -> Callable[[MatplotlibAxes], None]:
    def setup(ax: MatplotlibAxes) -> None:
        for name, spine in ax.spines.items():
            spine.set_visible(name in keep)
        if "bottom" not in keep:
            ax.set_xticks([])
        layout: Any = ax.figure.get_layout_engine()
        layout.set(wspace=0, hspace=0, w_pad=0.015, h_pad=0.025)

    return setup


def _below(ax: MatplotlibAxes) -> None:
    _bare("bottom")(ax)
    ax.set_yticks([])
    ax.text(0.005, 0.15, "what goes in", transform=ax.transAxes, **CAPTION)


def _beside(ax: MatplotlibAxes) -> None:
    _bare("left")(ax)
    ax.text(1, 0.93, "what comes out", transform=ax.transAxes, ha="right", **CAPTION)


def _picture(draw: Callable[..., str | None], **controls: Control) -> Explorer:
    return Explorer(
        draw,
        Axes("", "", "output $f(h)$", INPUTS, OUTPUTS, setup=_bare("left")),
        Axes("", "", "", (0, 1.04), OUTPUTS, ticks=False, setup=_beside),
        Axes("", "input $h$", "", INPUTS, (0, 1.02), setup=_below),
        height=4.0,
        mosaic="AB;C.",
        widths=(3.3, 1),
        heights=(4.2, 1),
        **controls,
    )


def _exact(mean: float, variance: float) -> tuple[float, float]:
    return projection(landscape(), mean, variance)


def push_through(projector: Projector = _exact) -> Explorer:
    """`projector` takes the input's mean and variance, and returns the output's."""
    return _picture(
        partial(_draw, projector),
        mean=Slider("input mean μ", -3.5, 4.0, -1.5, step=0.05),
        sd=Slider("input sd √v", 0.02, 1.5, 0.6, step=0.02),
    )


def opening() -> Explorer:
    def draw(*panels: Panel) -> None:
        _draw(_exact, *panels, mean=1.1, sd=0.9)

    return _picture(draw)
