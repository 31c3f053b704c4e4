"""The pictures that the learner's own functions drive."""

from collections.abc import Callable

import numpy as np

from dgpcourse.classroom import (
    SERIES,
    Axes,
    Button,
    Explorer,
    Panel,
    Slider,
)
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.gaussian_processes.examples import (
    SENSOR_NOISE,
    SPAN,
    X,
    ambiguous_data,
    measure,
    sensor_data,
)
from dgpcourse.lessons.gaussian_processes.fit_figures import (
    HEIGHT,
    TIMES,
    crash_frame,
    gaussian,
    inspect_fit,
)
from dgpcourse.lessons.gaussian_processes.prior_figures import draws
from dgplab import GP, Kernel, data
from dgplab.arrays import Array

Moments = tuple[Array, Array]
Fitter = Callable[[Array, Array], GP]


def kernel_picture(answer: Callable[..., Array]) -> Explorer:
    def draw(matrix: Panel, sample: Panel, *, lengthscale: float, seed: int) -> None:
        K = np.asarray(answer(X[:, None], X[:, None], np.array([lengthscale]), 1.0))
        matrix.image(K, (0, 1))
        sample.line(X, draws(K, 3, seed), SERIES[:3])

    return Explorer(
        draw,
        Axes("Your kernel matrix", "$x$", "$x'$", SPAN, SPAN),
        Axes("Three draws made with it", "$x$", "$f(x)$", SPAN, (-3.4, 3.4)),
        height=2.9,
        widths=(1, 2.4),
        lengthscale=Slider("lengthscale ℓ", 0.1, 5.0, 0.7, log=True),
        seed=Button("New draw"),
    )


def posterior_picture(answer: Callable[..., Moments]) -> Explorer:
    x, y = measure(30, np.random.default_rng(0))

    def draw(panel: Panel, *, count: int, lengthscale: float) -> None:
        moments = answer(Kernel(lengthscale), x[:count], y[:count], SENSOR_NOISE**2, X)
        draw_prediction(panel, X, gaussian(*map(np.asarray, moments)))
        panel.points(x[:count], y[:count], size=26)

    return Explorer(
        draw,
        Axes("Your posterior", "$x$", "$f(x)$", SPAN, HEIGHT),
        height=2.9,
        count=Slider("points N", 2, 30, 10),
        lengthscale=Slider("lengthscale ℓ", 0.1, 3.0, 0.5, log=True),
    )


def evidence_picture(answer: Callable[..., float]) -> Explorer:
    x, y = ambiguous_data()
    lengthscales = np.geomspace(0.1, 10, 50)

    def draw(panel: Panel, *, sigma: float) -> None:
        values = np.array([answer(Kernel(scale), x, y, sigma**2) for scale in lengthscales])
        panel.line(lengthscales, values)
        panel.points(lengthscales[values.argmax()], values.max(), "rival", size=60, label="best")

    frame = Axes(
        "Your log evidence, for the lesson's 20 points",
        r"lengthscale $\ell$",
        r"$\log p(y)$",
        (0.1, 10),
        (-40, 0),
        logx=True,
    )
    return Explorer(draw, frame, height=2.9, sigma=Slider("noise σ", 0.05, 1.0, 0.2, log=True))


def mended_picture(fit: Fitter) -> Explorer:
    x, y, x_test, y_test = sensor_data(0)
    return inspect_fit(fit(x, y), x, y, x_test, y_test)


def gpflow_picture(answer: Callable[..., Moments]) -> Explorer:
    time, acceleration = data.motorcycle()
    theirs = gaussian(*map(np.asarray, answer(time, acceleration, TIMES)))
    ours = GP().fit(time, acceleration).predict_dist(TIMES)

    def draw(panel: Panel) -> None:
        draw_prediction(panel, TIMES, theirs, label="your GPflow fit")
        edges = np.array([ours.mean, *ours.interval()])
        panel.line(TIMES, edges, "rival", dashed=True, width=1.3, label="dgplab.GP")
        panel.points(time, acceleration, size=12)

    return Explorer(draw, crash_frame("Two libraries, one answer"), height=3.2)
