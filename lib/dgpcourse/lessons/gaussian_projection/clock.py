"""The crash test, read off a clock that cannot be trusted."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from dgpcourse.classroom import Axes, Explorer, Panel, Slider
from dgplab import Mixture, SparseGP, data, scores
from dgplab.arrays import Array
from dgplab.exact.layer import Layer
from dgplab.exact.projection import project

COPIES = 6  # misreadings of each held-out time
Forecast = Callable[[Layer, Array, float, float], tuple[Array, Array]]


class Crash(NamedTuple):
    model: SparseGP
    time: Array  # of the held-out rows
    acceleration: Array


@cache
def crash() -> Crash:
    """A sparse GP that has seen every second row, at its true time."""
    time, acceleration = data.motorcycle()
    model = SparseGP(inducing=15, random_state=0, progress=False).fit(time[::2], acceleration[::2])
    return Crash(model, np.tile(time[1::2], COPIES), np.tile(acceleration[1::2], COPIES))


def plug_in(layer: Layer, reading: Array, v: float, noise: float) -> tuple[Array, Array]:
    E, V = layer.moments(reading)
    return E[:, 0], V[:, 0] + noise


def projected(layer: Layer, reading: Array, v: float, noise: float) -> tuple[Array, Array]:
    E, V = project(layer, reading, v)
    return E[:, 0], V[:, 0] + noise


def predict(forecast: Forecast, readings: Array, sd: float) -> Mixture:
    """In milliseconds and g, from a forecast that works in the model's standardised units."""
    model = crash().model
    x, y = model.x_scaling_, model.y_scaling_
    v = (sd / x.scale.item()) ** 2
    mean, variance = forecast(model.layer_, x.standardise(readings), v, model.noise_.item())
    return Mixture(y.restore(np.ravel(mean))[None], np.ravel(variance)[None] * y.scale**2)


def misread(sd: float, seed: int = 0) -> Array:
    time = crash().time
    return time + sd * np.random.default_rng(seed).standard_normal(len(time))


def covered(forecast: Forecast, sd: float, seed: int = 0) -> float:
    return scores.coverage(predict(forecast, misread(sd, seed), sd), crash().acceleration)


def draw_forecast(panel: Panel, forecast: Forecast, sd: float, colour: str) -> str:
    grid, readings, y = np.linspace(0, 60, 120), misread(sd), crash().acceleration
    curve, held_out = predict(forecast, grid, sd), predict(forecast, readings, sd)
    panel.band(grid, *curve.interval(0.95), colour)
    panel.line(grid, curve.mean, colour)
    inside = np.abs(y - held_out.mean) < 1.96 * held_out.std
    panel.points(readings[inside], y[inside], size=7, alpha=0.45, label="inside the 95% band")
    panel.points(readings[~inside], y[~inside], size=22, marker="X", label="outside it")
    return f"covers {inside.mean():.0%} and scores {held_out.logpdf(y).mean():.2f}"


def _frame(title: str) -> Axes:
    return Axes(title, "the clock's reading (ms)", "acceleration (g)", (0, 60), (-190, 140))


def _error() -> Slider:
    return Slider("clock's sd (ms)", 0.0, 5.0, 3.0, step=0.1)


def faulty_clock() -> Explorer:
    def draw(left: Panel, right: Panel, *, sd: float) -> str:
        first = draw_forecast(left, plug_in, sd, "mean")
        second = draw_forecast(right, projected, sd, "rival")
        return f"Trusting the clock {first}. The projection {second}."

    frames = _frame("Trust the clock"), _frame("Project its doubt through the GP")
    return Explorer(draw, *frames, sd=_error())


def inspect_forecast(forecast: Forecast) -> Explorer:
    def draw(panel: Panel, *, sd: float) -> str:
        return f"The 95% band {draw_forecast(panel, forecast, sd, 'mean')}."

    return Explorer(draw, _frame("Held-out points of the crash test"), height=3, sd=_error())
