"""Digits, and maps of them."""

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from dgpcourse.classroom import COLOURS, SERIES, Axes, Panel
from dgpcourse.lessons.latent_deep_gps.studies import CLASSES, digits
from dgplab.arrays import Array

REACH = (-2.7, 2.7)
INK, PAPER = 16, np.array([0.955, 0.96, 0.97])
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * 0.94 + 0.03
_PIXELS = np.c_[np.arange(64) % 8, 7 - np.arange(64) // 8][:, None] + _CORNERS  # [64, 4, 2]


def map_frame(title: str = "") -> Axes:
    return Axes(title, "$w_1$", "$w_2$", REACH, REACH)


def digit_frame(title: str = "", across: int = 1, down: int = 1) -> Axes:
    """Room for a grid of digits."""
    return Axes(
        title,
        xlim=(0, 9 * across - 1),
        ylim=(0, 9 * down - 1),
        equal=True,
        ticks=False,
        setup=lambda ax: ax.spines[:].set_visible(False),
    )


def draw_map(panel: Panel, W: Array) -> None:
    """The training digits at latent positions W [N, 2], coloured by their unseen labels."""
    for k in range(CLASSES):
        w1, w2 = W[digits().labels == k].T
        panel.points(w1, w2, SERIES[k], size=16, alpha=0.85, label=f"digit {k}")


def draw_digit(
    panel: Panel, image: ArrayLike, colours: str | list[str] = "data", at: tuple[int, int] = (0, 0)
) -> None:
    """64 pixels, in one colour, or in one for the top half and one for the bottom."""
    inks = np.array([to_rgb(COLOURS.get(name, name)) for name in np.ravel(colours)])
    share = np.clip(np.reshape(image, (64, 1)) / INK, 0, 1)
    shades = PAPER + share * (np.repeat(inks, 64 // len(inks), axis=0) - PAPER)
    panel.shapes(list(_PIXELS + 9 * np.array(at)), shades, alpha=1)
