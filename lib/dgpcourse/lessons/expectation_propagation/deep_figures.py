"""Pictures of deep GPs that were trained by EP."""

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel
from dgpcourse.lessons.common import draw_prediction
from dgpcourse.lessons.expectation_propagation.studies import (
    BATCH,
    BY_POWER,
    POWERS,
    SENSOR_NOISE,
    STEP,
    STEP_FIT,
    STEP_ROWS,
    TIMES,
    sensor_readings,
)
from dgplab import data
from dgplab.arrays import Array
from dgplab.deep.ep_deep_gp import EPDeepGP

SPAN, REACH, HEIGHT = (-1.0, 1.0), (-3.0, 3.0), (-0.5, 1.5)


def _draw_gaussian(
    panel: Panel, x: Array, mean: Array, variance: Array, colour: str, label: str = ""
) -> None:
    panel.band(x, mean - 1.96 * np.sqrt(variance), mean + 1.96 * np.sqrt(variance), colour)
    panel.line(x, mean, colour, label=label)


def epoch_by_epoch() -> Explorer:
    model, x, h = STEP_FIT(), np.linspace(*SPAN, 401), np.linspace(*REACH, 200)
    steps_an_epoch, scaling = STEP_ROWS // BATCH, model.y_scaling_
    steps = [step for step in model.snapshot_steps_ if step >= steps_an_epoch]
    epochs = {f"{step / steps_an_epoch:.0f}": step for step in steps}

    def draw(first: Panel, second: Panel, both: Panel, *, step: int) -> str:
        then = model.snapshot(step)
        hidden, last = then.layer_dists(x)
        _draw_gaussian(first, x, hidden.mean, hidden.variance, "hidden", "layer 1")
        mean, variance = (moment[:, 0] for moment in then.layers_[1].moments(h))
        _draw_gaussian(
            second, h, scaling.restore(mean), variance * scaling.scale**2, "inducing", "layer 2"
        )
        second.points(np.interp(STEP[0], x, hidden.mean), STEP[1], size=7)
        _draw_gaussian(both, x, last.mean, last.variance + then.noise_variance_, "mean", "both")
        both.points(*STEP, size=7, label="data")
        reach = 1.96 * np.sqrt(last.variance + then.noise_variance_)
        return (
            f"After {step:,} steps, the noise σ is {np.sqrt(then.noise_variance_):.3f}. The "
            f"prediction's band is widest at x = {x[reach.argmax()]:z.2f}: ±{reach.max():.2f}."
        )

    return Explorer(
        draw,
        Axes("The first layer", "$x$", "$h_1$", SPAN, REACH),
        Axes("The second layer", "$h_1$", "$y$", REACH, HEIGHT),
        Axes("The prediction", "$x$", "$y$", SPAN, HEIGHT),
        step=Choice("epoch", epochs, steps[-1], slider=True),
    )


def power_dial() -> Explorer:
    fits, crash = BY_POWER(), data.motorcycle()

    def draw(fit: Panel, spread: Panel, *, alpha: float) -> str:
        k = POWERS.index(alpha)
        total = fits["variance"] + fits["noise"][:, None]
        _draw_gaussian(fit, TIMES, fits["mean"][k], total[k], "mean", "prediction")
        fit.points(*crash, size=10, label="data")
        noise = np.sqrt(fits["noise"][k])
        spread.band(TIMES, 0, noise, "truth", alpha=0.25, label="noise σ")
        spread.band(TIMES, noise, np.sqrt(total[k]))
        spread.line(TIMES, np.sqrt(total[0]), "rival", width=1.5, label="at α = 0.001")
        spread.line(TIMES, np.sqrt(total[k]))
        return f"The learned noise σ is {noise:.1f} g."

    return Explorer(
        draw,
        Axes("The crash test", "time (ms)", "acceleration (g)", (2, 58), (-180, 120)),
        Axes("Predictive standard deviation", "time (ms)", "", (2, 58), (0, 50)),
        widths=(3, 2),
        alpha=Choice("power α", {f"{alpha:g}": alpha for alpha in POWERS}, slider=True),
    )


def inspect_fit(model: EPDeepGP) -> Explorer:
    """For a model of `sensor_readings()`."""
    x = np.linspace(-3, 3, 400)

    def draw(panel: Panel) -> None:
        panel.title(
            f"Learned noise σ = {np.sqrt(model.noise_variance_):.3f}; "
            f"the sensor's is {SENSOR_NOISE}"
        )
        draw_prediction(panel, x, model.predict_dist(x), label="prediction")
        panel.line(x, np.sin(2 * x), "truth", width=1.2, dashed=True, label="truth")
        panel.points(*sensor_readings(), label="data")

    return Explorer(draw, Axes("", "$x$", "$y$", (-3, 3), (-2, 2)), height=3.1)
