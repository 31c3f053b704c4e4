"""Pictures of a word, and of a model's attempt at it."""

import copy
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from dgpcourse.classroom import Axes, Explorer, Panel, Task, Text
from dgpcourse.lessons.importance_weighted_vi.studies import LETTERS, LETTERS_GP
from dgplab import LatentDeepGP, data
from dgplab.arrays import Array
from dgplab.deep.latent_deep_gp import density_grid

HEIGHTS = np.linspace(-0.2, 1.2, 112)
NARROWEST_PAGE = 3.1  # in letter heights
COLUMNS = 300


class Page(NamedTuple):
    """A word's points, centred on a panel that runs from 0 to 1."""

    x: Array
    y: Array

    @classmethod
    def of(cls, word: str) -> Self:
        """Many more points than a model sees, so that their histogram is the density of x."""
        return cls(*data.letters(word, 150_000, random_state=1))

    @property
    def span(self) -> tuple[float, float]:
        middle, width = self.x.max() / 2, max(1.1 * self.x.max(), NARROWEST_PAGE)
        return middle - width / 2, middle + width / 2

    def grid(self, columns: int = COLUMNS) -> Array:
        return np.linspace(*self.span, columns)

    def draw_points(self, panel: Panel, count: int) -> None:
        across = np.interp(self.x[:count], self.span, (0, 1))
        panel.points(across, self.y[:count], size=2.5, alpha=0.75)

    def draw_conditional(self, panel: Panel, density: Array) -> None:
        panel.image(density, (0, 3.2))

    def draw_joint(self, panel: Panel, density: Array) -> None:
        """p(y | x) times the density of x."""
        counts = np.histogram(self.x, density.shape[1], self.span)[0].astype(float)
        joint = density * gaussian_filter1d(counts, density.shape[1] / 400)
        panel.image(joint, (0, 0.8 * np.quantile(joint, 0.997)))


def frame(title: str) -> Axes:
    return Axes(title, "", "", (0, 1), (HEIGHTS[0], HEIGHTS[-1]), ticks=False)


def opening() -> Explorer:
    page = Page.of("DGP")
    gaussian = density_grid(LETTERS_GP().predict_dist(page.grid()), HEIGHTS)
    latent = LETTERS().density(page.grid(), HEIGHTS, components=300)

    def draw(points: Panel, rival: Panel, conditional: Panel, joint: Panel) -> None:
        page.draw_points(points, 5000)
        page.draw_conditional(rival, gaussian)
        page.draw_conditional(conditional, latent)
        page.draw_joint(joint, latent)

    return Explorer(
        draw,
        frame("The data: $y$ against $x$"),
        frame(r"A GP's $p(y \mid x)$"),
        frame(r"This lesson's $p(y \mid x)$"),
        frame(r"The same, times the density of $x$"),
        mosaic="AB;CD",
        height=4.0,
    )


class Attempt(NamedTuple):
    word: str
    model: LatentDeepGP


def learn_a_word() -> Explorer:
    """Once it has run, `.values["attempt"].model` is the model, as far as it got."""
    seeds = count()

    def train(values: dict[str, Any]) -> Iterator[tuple[float, Attempt]]:
        points = data.letters(values["word"], random_state=0)
        for model in LatentDeepGP(random_state=next(seeds)).training(*points):
            yield model.steps_ / model.planned_steps_, Attempt(values["word"], copy.copy(model))

    def draw(conditional: Panel, joint: Panel, *, word: str, attempt: Attempt | None) -> str:
        try:
            page = Page.of(word)
        except ValueError as refusal:
            return f"The {refusal}"
        if attempt is None or attempt.word != word:
            conditional.text(0.5, 0.5, "Press Learn", "truth", ha="center", va="center", size=13)
            page.draw_points(joint, 2000)
            return "These are points from your word. The first run pauses while TensorFlow loads."
        model = attempt.model
        columns, components = (COLUMNS, 200) if model.steps_ == model.planned_steps_ else (150, 32)
        density = model.density(page.grid(columns), HEIGHTS, components)
        page.draw_conditional(conditional, density)
        page.draw_joint(joint, density)
        return f"Step {model.steps_:,}: noise σ = {np.sqrt(model.noise_variance_):.3f}."

    return Explorer(
        draw,
        frame(r"$p(y \mid x)$"),
        frame(r"$p(y \mid x)$ times the density of $x$"),
        height=2.3,
        word=Text("your word", "GP"),
        attempt=Task("Learn", train),
    )
