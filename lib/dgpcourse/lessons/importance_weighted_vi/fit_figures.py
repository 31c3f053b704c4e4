"""Pictures of fitted models."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.importance_weighted_vi.studies import (
    COLLEAGUE,
    FITS,
    MODELS,
    MOTORCYCLE,
    MOTORCYCLE_SCORES,
    split,
)
from dgplab import GP, LatentDeepGP, data
from dgplab.arrays import Array
from dgplab.deep.latent_deep_gp import density_grid

MODEL_COLOURS = dict(zip(MODELS, ("rival", "low", "hidden", "mean"), strict=True))


class View(NamedTuple):
    x: str
    y: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    tallest: float  # density
    slice_at: float

    def frame(self, title: str = "") -> Axes:
        return Axes(title, self.x, self.y, self.xlim, self.ylim)

    @property
    def heights(self) -> Array:
        return np.linspace(*self.ylim, 160)

    def density(self, model: Any, x: Array | None = None) -> Array:
        x = np.linspace(*self.xlim, 161) if x is None else x
        return density_grid(model.predict_dist(x), self.heights)

    def draw(self, panel: Panel, density: Array, x: Array, y: Array) -> None:
        panel.image(np.sqrt(density / self.tallest), (0, 1.25))  # the root shows thin places too
        panel.points(x, y, size=3.5, alpha=0.55)


VIEWS = {
    "branches": View("$x$", "$y$", (-1.0, 1.0), (-1.6, 1.6), 2.7, 0.5),
    "Melbourne": View("yesterday (°C)", "today (°C)", (10.0, 40.0), (5.0, 47.0), 0.26, 35.0),
}


@cache
def branches_truth() -> float:
    return float(data.two_branches_logpdf(*split("branches")[2:]).mean())


def slices(name: str) -> Explorer:
    """The four models of "branches" or of "Melbourne"."""
    view, rows = VIEWS[name], split(name)
    models = {kind: FITS[name, kind]() for kind in MODELS}
    densities = {kind: view.density(model) for kind, model in models.items()}
    report = ", ".join(f"{kind} {rows.score(model):.2f}" for kind, model in models.items())
    if name == "branches":
        report += f"; the truth {branches_truth():.2f}"
    telling = (np.arange(len(rows.x)) < 700) | (rows.x > 28)  # the first rows, and all hot days

    def draw(whole: Panel, cut: Panel, *, shown: str, at: float) -> str:
        whole.title(f"{shown}: p(y | x)")
        view.draw(whole, densities[shown], rows.x[telling], rows.y[telling])
        whole.vline(at, "data")
        for kind, model in models.items():
            density = view.density(model, np.array([at]))[:, 0]
            width = 3.6 if kind == "GP" else 1.8  # or the deep GP would hide it
            cut.line(view.heights, density, MODEL_COLOURS[kind], width=width, label=kind)
            if kind == shown:
                cut.band(view.heights, 0, density, MODEL_COLOURS[kind])
        if name == "branches":
            truth = np.exp(data.two_branches_logpdf(at, view.heights))
            cut.line(view.heights, truth, "truth", width=1.2, dashed=True, label="truth")
        return f"Held-out scores: {report}."

    top = 1.2 * view.tallest
    return Explorer(
        draw,
        view.frame(),
        Axes("The slice at the black line", view.y, "density", view.ylim, (0, top)),
        shown=Choice("model", list(MODELS), "LV-DGP"),
        at=Slider("slice at", *view.xlim, view.slice_at),
    )


def crash_test() -> Explorer:
    x, y = data.motorcycle()
    grid = np.linspace(x.min(), x.max(), 200)
    fits = {"GP": GP(random_state=0).fit(x, y), "LV-GP": MOTORCYCLE()}
    held_out = MOTORCYCLE_SCORES()

    def draw(*panels: Panel) -> None:
        for panel, (name, model), colour in zip(
            panels, fits.items(), ("rival", "mean"), strict=True
        ):
            panel.title(f"{name}: cross-validated score {held_out[name].mean():.2f}")
            draw_prediction(panel, grid, model.predict_dist(grid), colour)
            panel.points(x, y, size=9)

    frame = Axes("", "time (ms)", "acceleration (g)", (0, 60), (-175, 110))
    return Explorer(draw, frame, frame, height=3.2)


def colleagues_model() -> LatentDeepGP:
    """A poor fit to the two branches."""
    return COLLEAGUE()


def inspect_fit(model: Any) -> Explorer:
    """For any model that was fitted to the two branches."""
    view, rows = VIEWS["branches"], split("branches")
    density, score = view.density(model), rows.score(model)
    truth = np.exp(data.two_branches_logpdf(view.slice_at, view.heights))

    def draw(whole: Panel, cut: Panel) -> None:
        whole.title(f"Held-out score {score:.2f}; the truth's is {branches_truth():.2f}")
        view.draw(whole, density, rows.x, rows.y)
        cut.line(view.heights, truth, "truth", width=1.2, dashed=True, label="truth")
        cut.line(view.heights, view.density(model, np.array([view.slice_at]))[:, 0], label="model")

    cut = Axes(f"The slice at $x = {view.slice_at}$", "$y$", "density", view.ylim, (0, 3))
    return Explorer(draw, view.frame(), cut, height=3.1)
