from collections.abc import Callable

import numpy as np
from scipy.stats import norm

from dgpcourse.classroom import Axes, Exercise, Explorer, Panel, Slider, matches
from dgplab.arrays import Array


def log_density(y: Array, mean: float, variance: float) -> Array:
    return norm.logpdf(y, mean, np.sqrt(variance))


def density_picture(answer: Callable[[Array, float, float], Array]) -> Explorer:
    grid, y = np.linspace(-4, 4, 300), np.random.default_rng(0).normal(1, 0.7, 20)

    def draw(panel: Panel, *, mean: float, variance: float) -> str:
        density = np.exp(answer(grid, mean, variance))
        panel.band(grid, 0, density)
        panel.line(grid, density, label="your density")
        panel.points(y, 0, label="twenty observations")
        return f"Average log density of the observations: {np.mean(answer(y, mean, variance)):.2f}"

    return Explorer(
        draw,
        Axes(x="$y$", y="density", xlim=(-4, 4), ylim=(-0.05, 1.3)),
        height=2.8,
        mean=Slider("mean", -2.0, 2.0, 0.0),
        variance=Slider("variance", 0.1, 4.0, 1.0, log=True),
    )


EXERCISES = {
    "log_density": Exercise(
        matches(
            log_density,
            lambda: [(np.array([0.0, 1.0, 3.0]), 1.0, 4.0), (np.linspace(-2, 2, 7), -0.5, 0.3)],
            {
                "You treated `variance` as a standard deviation. It is already squared.": (
                    lambda y, mean, v: log_density(y, mean, v**2)
                ),
                "That is the density. Return its logarithm.": (
                    lambda y, mean, v: np.exp(log_density(y, mean, v))
                ),
                "The first term is missing. It is what makes a wide density low.": (
                    lambda y, mean, v: -0.5 * (y - mean) ** 2 / v
                ),
                "You multiplied by $v$ instead of dividing. Put brackets round `(2 * variance)`.": (
                    lambda y, mean, v: -0.5 * np.log(2 * np.pi * v) - (y - mean) ** 2 / 2 * v
                ),
            },
        ),
        hints=[
            "No loop is needed: `(y - mean) ** 2` works on the whole array.",
            "The first term is `-0.5 * np.log(2 * np.pi * variance)`.",
        ],
        takeaway=(
            "Your function draws the curve below. Move the sliders to make the average log density "
            "as high as you can. That is what fitting a model means, here and in every lesson."
        ),
        picture=density_picture,
    ),
}
