"""The figures at fixed parameters, which recompute as their controls move."""

from functools import cache
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Button, Choice, Explorer, Panel, Slider, Toggle
from dgpcourse.lessons.two_fidelities import (
    UNIT,
    Design,
    draw_fit,
    draw_outline,
    draw_runs,
    gaussian_outline,
    grid,
    pair_frame,
    rescaled,
)
from dgplab import Kernel
from dgplab.arrays import Array
from dgplab.data import PROBLEMS, rod_temperature, stored_heat
from dgplab.data.heat import fins
from dgplab.exact.regression import Posterior
from dgplab.multifidelity.ar1 import joint_covariance, joint_prediction

ROD, FORRESTER = PROBLEMS["heat"], PROBLEMS["linear_a"]
ROD_SIZES = (60, 5)
PAIRS = {"rod": "heat", "Forrester": "linear_a", "waves": "nonlinear_a"}
MESHES = (6, 8, 10, 14, 20, 28, 40, 56, 80)
FIVE = np.array([0.05, 0.22, 0.42, 0.6, 0.95])
X = np.linspace(*UNIT, 121)
KERNELS, RHO = (Kernel(0.12), Kernel(0.5, 0.16)), 1.2  # a prior to experiment on


@cache
def heat_curve(cells: int) -> Array:
    return stored_heat(grid(ROD), cells)


def draw_rod(panel: Panel, position: float, cells: int) -> None:
    along = np.linspace(*UNIT, 200)
    panel.band(along, 0, fins(along) / 10, "guide", alpha=0.6, label="cooling fins")
    nodes, fine = rod_temperature(position, 80)
    panel.line(nodes, fine[0], "high", label="fine mesh")
    nodes, coarse = rod_temperature(position, cells)
    panel.line(nodes, coarse[0], "low", label="coarse mesh")
    panel.points(nodes, coarse[0], "low", size=16)


def _rod_frame(title: str, hottest: float) -> Axes:
    return Axes(title, "place along the rod", "temperature", UNIT, (0, hottest))


def opening() -> Explorer:
    def draw(rod: Panel, runs: Panel) -> None:
        draw_rod(rod, 0.62, 10)
        draw_runs(runs, *ROD.design(0, ROD_SIZES))

    runs = Axes(
        "All that she knows", "heater position $x$", "stored heat $y$", (0.1, 0.9), (1, 4.3)
    )
    return Explorer(draw, _rod_frame("One run, with the heater at 0.62", 17), runs, height=3.1)


def mesh_error(cells: int) -> float:
    return float(np.sqrt(np.mean((heat_curve(cells) - heat_curve(320)) ** 2)))


def meshes(cells: int = 10) -> Explorer:
    costs, errors = (np.array(MESHES) / 10) ** 2, [mesh_error(count) for count in MESHES]

    def draw(rod: Panel, heat: Panel, price: Panel, *, cells: int, position: float) -> str:
        draw_rod(rod, position, cells)
        heat.vline(position)
        heat.line(grid(ROD), heat_curve(80), "high")
        heat.line(grid(ROD), heat_curve(cells), "low")
        here = MESHES.index(cells)
        price.line(costs, errors, "guide")
        price.points(costs[-1], errors[-1], "high", size=60)
        price.points(costs[here], errors[here], "low", size=60)
        return f"{cells} cells cost {costs[here]:.3g}, and the typical error is {errors[here]:.2g}."

    return Explorer(
        draw,
        _rod_frame("One run", 28),
        Axes("Every run", "heater position $x$", "stored heat $y$", (0.1, 0.9), (0, 6.6)),
        Axes(
            "The price of accuracy", "cost", "error", (0.15, 100), (1e-3, 4), logx=True, logy=True
        ),
        height=3.2,
        cells=Choice("coarse cells", MESHES, cells, slider=True),
        position=Slider("heater position x", 0.1, 0.9, 0.62),
    )


def fit_leftover(rho: float | Array, lengthscale: float) -> tuple[Array, Array, Array]:
    """δ's mean and variance [len(X), rhos], and the log evidence [rhos], for Forrester's pair.

    δ's constant is the leftovers' average, and its variance is the one with most evidence.
    """
    low, high = (level(FIVE) for level in FORRESTER.levels)
    leftover = high[:, None] - np.outer(low, rho)
    centre = leftover.mean(axis=0)
    delta = Posterior(Kernel(lengthscale), FIVE, leftover - centre, 1e-8)
    size = (delta.y * delta.weights).mean(axis=0)
    evidence = -len(FIVE) / 2 * (np.log(2 * np.pi * size) + 1) - np.log(delta.L.diagonal()).sum()
    mean, variance = delta.moments(X)
    return centre + mean, np.outer(variance, size), evidence


def by_hand() -> Explorer:
    (low, high), rhos = (level(X) for level in FORRESTER.levels), np.linspace(0, 3, 301)
    low_runs, high_runs = (level(FIVE) for level in FORRESTER.levels)

    def draw(left: Panel, whole: Panel, score: Panel, *, rho: float, lengthscale: float) -> str:
        mean, variance, evidence = fit_leftover(rho, lengthscale)
        delta = gaussian_outline(mean[:, 0], variance[:, 0])
        draw_fit(left, X, delta, high - rho * low)
        left.points(FIVE, high_runs - rho * low_runs, "high", size=46, label="expensive runs")
        whole.line(X, low, "low", label="cheap level")
        scored = draw_fit(whole, X, rho * low + delta, high)
        whole.points(FIVE, high_runs, "high", size=46)
        score.line(rhos, fit_leftover(rhos, lengthscale)[2], "guide")
        score.points(rho, evidence, "mean", size=60)
        return f"With ρ = {rho:.2f}: {scored}."

    return Explorer(
        draw,
        Axes("What is left for δ", "$x$", r"$f_{high} - \rho f_{low}$", UNIT, (-32, 18)),
        pair_frame("linear_a", "The prediction"),
        Axes("Log evidence", r"$\rho$", "", (0, 3), (-36, -3)),
        widths=(4, 4, 3),
        rho=Slider("scale ρ", 0.0, 3.0, 1.0, step=0.05),
        lengthscale=Slider("δ's lengthscale", 0.1, 1.5, 0.2, log=True),
    )


def low_against_high(pair: str = "heat") -> Explorer:
    along = np.linspace(*UNIT, len(grid(ROD)))
    curves = {
        name: [rescaled(name, level(grid(PROBLEMS[name]))) for level in PROBLEMS[name].levels]
        for name in PAIRS.values()
    }

    def draw(levels: Panel, link: Panel, *, pair: str, x: float) -> str:
        low, high = curves[pair]
        levels.vline(x)
        levels.line(along, low, "low", label="cheap level")
        levels.line(along, high, "high", label="expensive level")
        across, up = ((curve - curve.min()) / np.ptp(curve) for curve in (low, high))
        link.line(across, up, width=1.6)
        link.points(np.interp(x, along, across), np.interp(x, along, up), size=60, label="your x")
        return f"The correlation between the levels is {np.corrcoef(low, high)[0, 1]:z.2f}."

    square = (-0.06, 1.06)
    return Explorer(
        draw,
        Axes("Each level against x", "$x$", "$y$", UNIT, UNIT, ticks=False),
        Axes("One against the other", "$f_{low}(x)$", "$f_{high}(x)$", square, square, ticks=False),
        height=3.2,
        widths=(3, 2),
        pair=Choice("pair", PAIRS, pair),
        x=Slider("move along x", 0.0, 1.0, 0.3),
    )


def label_blocks(ax: Any) -> None:
    """For a matrix whose first half is the low level, drawn with row 0 at the top."""
    ax.set_xticks([0.25, 0.75], ["low", "high"])
    ax.set_yticks([0.75, 0.25], ["low", "high"])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def prior(rho: float = 1.2) -> Explorer:
    coarse = np.linspace(*UNIT, 40)
    roots = [np.linalg.cholesky(Kernel(k.lengthscale)(X) + 1e-8 * np.eye(len(X))) for k in KERNELS]

    def draw(draws: Panel, matrix: Panel, *, rho: float, size: float, seed: int) -> str:
        rng = np.random.default_rng(seed)
        low, delta = (root @ rng.standard_normal(len(X)) for root in roots)
        draws.line(X, size * delta, "truth", width=1.2, label="δ")
        draws.line(X, low, "low", label="cheap level")
        draws.line(X, rho * low + size * delta, "high", label="expensive level")
        kernels = KERNELS[0], Kernel(KERNELS[1].lengthscale, size**2)
        K = joint_covariance(kernels, [rho], np.tile(coarse, 2), np.repeat([0, 1], len(coarse)))
        matrix.image(K[::-1], (-2.5, 2.5), "signed", smooth=False)
        return f"At any one x, the levels have correlation {rho / np.hypot(rho, size):z.2f}."

    return Explorer(
        draw,
        Axes("One draw from the prior", "$x$", "$y$", UNIT, (-4.5, 4.5)),
        Axes(
            "Covariance (orange is negative)", xlim=UNIT, ylim=UNIT, equal=True, setup=label_blocks
        ),
        height=3.3,
        widths=(3, 2),
        rho=Slider("scale ρ", -1.5, 1.5, rho, step=0.1),
        size=Slider("size of δ", 0.05, 1.5, 0.4, step=0.05),
        seed=Button("New draw"),
    )


def toy_runs(x_low: Array, x_high: Array) -> Design:
    """Runs of a pair that KERNELS and RHO find plausible."""
    x, level = np.r_[x_low, x_high], np.repeat([0, 1], [len(x_low), len(x_high)])
    low = np.sin(11 * x) + 0.5 * np.cos(5 * x)
    return x, np.where(level, RHO * low + 0.9 * x - 0.3, low), level


def toy_prediction(runs: Design) -> tuple[Array, Array]:
    return joint_prediction(KERNELS, [RHO], [1e-8, 1e-8], *runs, X)


def first_runs(count: int, expensive: bool) -> Design:
    """Cheap runs that start in the middle, and go on to fill the gaps."""
    x_low = np.array([8, 4, 12, 1, 15, 6, 10, 2.5, 13.5, 0, 16, 7])[:count] / 16
    return toy_runs(x_low, np.array([0.15, 0.62, 0.9] if expensive else []))


def cheap_runs(count: int = 5, expensive: bool = True) -> Explorer:
    def draw(cheap: Panel, dear: Panel, *, count: int, expensive: bool) -> str:
        x, y, level = runs = first_runs(count, expensive)
        low = Posterior(KERNELS[0], x[:count], y[:count], 1e-8)
        draw_outline(cheap, X, gaussian_outline(*low.moments(X)), "low")
        cheap.points(x[:count], y[:count], "low", size=46, label="cheap runs")
        before = gaussian_outline(*toy_prediction(first_runs(1, expensive)))
        mean, variance = toy_prediction(runs)
        dear.vline(0.5)
        dear.line(X, before[1:], "rival", width=1, label="the band after one cheap run")
        draw_outline(dear, X, gaussian_outline(mean, variance))
        dear.points(x[level == 1], y[level == 1], "high", size=46, label="expensive runs")
        sd = np.sqrt(np.maximum(variance, 0))
        return (
            f"Standard deviation on the right: {sd.mean():.2f} on average, {sd[60]:.3f} at x = 0.5."
        )

    return Explorer(
        draw,
        Axes("The cheap level, from its own runs", "$x$", "$f_{low}$", UNIT, (-3.6, 3.6)),
        Axes("The expensive level, from all runs", "$x$", "$f_{high}$", UNIT, (-3.6, 3.6)),
        height=3.1,
        count=Slider("cheap runs", 1, 12, count),
        expensive=Toggle("three expensive runs", expensive),
    )


def show_prediction(runs: Design, x: Array, mean: Array, variance: Array) -> Explorer:
    """A Gaussian prediction of the rod's stored heat."""

    def draw(panel: Panel) -> str:
        scored = draw_fit(panel, x, gaussian_outline(mean, variance), ROD.levels[1](x))
        draw_runs(panel, *runs)
        return f"This prediction: {scored}."

    return Explorer(
        draw, pair_frame("heat", "The fine mesh, predicted", "stored heat $y$"), height=3
    )
