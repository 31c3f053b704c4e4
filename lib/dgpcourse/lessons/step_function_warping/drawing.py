"""What the lesson's pictures share."""

from functools import cache

import numpy as np

from dgpcourse.classroom import Axes, Panel
from dgpcourse.lessons.step_function_warping.maths import Fit
from dgpcourse.lessons.step_function_warping.studies import STEP, STEP_FITS, shallow_gp
from dgplab import GP, DeepGP
from dgplab.arrays import Array

SPAN, HEIGHT, REACH = (-1.0, 1.0), (-0.6, 1.45), (-2.5, 2.5)
GREENS = ("#8fd3b9", "hidden", "#05473a")  # hidden layers, from the first to the third


def step_model(layers: int = 3, inducing: int = 25) -> DeepGP:
    """A stored deep GP that was fitted to the step."""
    return STEP_FITS[layers, inducing]()


@cache
def step_gp() -> GP:
    return shallow_gp().fit(*STEP)


def step_frame(title: str = "") -> Axes:
    return Axes(title, "$x$", "$y$", SPAN, HEIGHT)


def draw_fit(panel: Panel, fit: Fit, colour: str = "mean", label: str = "") -> None:
    panel.band(fit.x, fit.lower, fit.upper, colour)
    panel.line(fit.x, fit.mean, colour, label=label)


def draw_step(panel: Panel, fit: Fit, colour: str = "mean", label: str = "") -> None:
    """A prediction, between the true step and the data."""
    panel.line([-1, 0, 0, 1], [0, 0, 1, 1], "truth", width=1, dashed=True, label="truth")
    draw_fit(panel, fit, colour, label)
    panel.points(*STEP, size=11, label="data")


def draw_hidden(panel: Panel, x: Array, path: Array) -> None:
    """The hidden rows of a `mean_path`, over the line that they start from."""
    panel.line(x, path[0], "guide", width=1)
    for j, h in enumerate(path[1:-1]):
        panel.line(x, h, GREENS[min(j, 2)], label=f"layer {j + 1}" if j < 3 else "")


def draw_elbo(panel: Panel, elbo: Array) -> None:
    """The ELBO as estimated at each step, averaged over blocks of steps when there are many."""
    blocks = np.array_split(np.arange(len(elbo)), min(len(elbo), 1000))
    starts, sizes = np.array([(block[0], len(block)) for block in blocks]).T
    panel.line(starts + 1, np.add.reduceat(elbo, starts) / sizes, width=1.2)


def draw_rival_evidence(panel: Panel) -> None:
    panel.hline(step_gp().log_evidence_, "rival", width=1.5, label="the GP's log evidence")
