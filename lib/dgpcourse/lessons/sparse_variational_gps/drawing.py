"""Parts that several of the lesson's pictures share."""

from functools import cache

import numpy as np

from dgpcourse.classroom import Axes, Panel
from dgpcourse.lessons.sparse_variational_gps.setting import GRID, crash
from dgpcourse.lessons.sparse_variational_gps.training import Snapshot
from dgplab.arrays import Array
from dgplab.exact.layer import Layer

Z95 = 1.96


def crash_frame(title: str) -> Axes:
    labels = "time, standardised", "acceleration, standardised"
    return Axes(title, *labels, (GRID[0], GRID[-1]), (-2.9, 2.6))


def draw_belief(
    panel: Panel, x: Array, E: Array, V: Array, colour: str = "mean", label: str = ""
) -> None:
    """The mean of f over its 95% interval."""
    E, reach = np.ravel(E), Z95 * np.sqrt(np.maximum(np.ravel(V), 0))
    panel.band(x, E - reach, E + reach, colour)
    panel.line(x, E, colour, label=label)


def draw_pins(panel: Panel, Z: Array, m: Array, sd: Array | float = 0.0) -> None:
    Z, m = np.ravel(Z), np.ravel(m)
    ends = np.stack([np.c_[Z, m - Z95 * sd], np.c_[Z, m + Z95 * sd]], axis=1)
    panel.paths(list(ends), "inducing")
    panel.points(Z, m, "inducing", size=42, marker="D", label="inducing points")


def draw_layer(panel: Panel, x: Array, layer: Layer, label: str = "sparse GP") -> None:
    m, S = layer.q()
    draw_belief(panel, x, *layer.moments(x), label=label)
    draw_pins(panel, layer.Z, m, np.sqrt(np.diag(S[0])))


def draw_crash(panel: Panel) -> None:
    panel.points(crash().x, crash().y, size=9, alpha=0.55)


@cache
def exact_moments() -> tuple[Array, Array]:
    return crash().exact().moments(GRID)


def draw_exact_mean(panel: Panel) -> None:
    panel.line(GRID, exact_moments()[0], "rival", dashed=True, width=1.6, label="exact GP")


def draw_snapshot(panel: Panel, state: Snapshot) -> None:
    draw_crash(panel)
    draw_belief(panel, GRID, state.E, state.V, label="SVGP")
    draw_exact_mean(panel)
    draw_pins(panel, state.Z, state.u)
