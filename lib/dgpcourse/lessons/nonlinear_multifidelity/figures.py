"""The figures at fixed parameters, which recompute as their controls move."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtri

from dgpcourse.classroom import COLOURS, Axes, Button, Choice, Explorer, Panel, Slider, Toggle
from dgpcourse.lessons.two_fidelities import (
    UNIT,
    Design,
    draw_fit,
    draw_runs,
    gaussian_outline,
    grid,
    outline,
    pair_frame,
)
from dgplab import Kernel, Mixture
from dgplab.arrays import Array
from dgplab.data import PROBLEMS

WAVES = PROBLEMS["nonlinear_a"]
WAVE_SIZES = (50, 14)
X = grid(WAVES)
LOW, HIGH = (level(X) for level in WAVES.levels)
K_RHO, K_F, K_DELTA = Kernel(1.0), Kernel(1.0), Kernel(0.3, 0.1)
LINKS: dict[str, Callable[[Array], Array]] = {"curved": lambda f: -(f**2), "straight": lambda f: -f}
LINK_VARIANCE = 0.05**2


def term_matrix(x: Array, *, curved: bool, straight: bool, delta: bool, varying: bool) -> Array:
    """The prior covariance of the waves' expensive level at x, given their cheap level."""
    f = WAVES.levels[0](x)
    of_f = curved * K_F(f) + straight * np.outer(f, f)
    return (K_RHO(x) if varying else 1.0) * of_f + delta * K_DELTA(x)


def fit_with_matrix(K: Array, y: Array) -> Array:
    """The outline of K's later rows, given y at its first. The noise has the most evidence."""
    N, noises = len(y), np.geomspace(1e-6, 1, 7)[:, None]
    strengths, axes = np.linalg.eigh(K[:N, :N])
    spreads = strengths + noises
    spread = spreads[((y @ axes) ** 2 / spreads + np.log(spreads)).sum(axis=1).argmin()]
    cross = K[N:, :N] @ axes
    return gaussian_outline(cross @ (y @ axes / spread), K.diagonal()[N:] - cross**2 @ (1 / spread))


def kernel_terms(curved: bool = True, straight: bool = False, varying: bool = True) -> Explorer:
    inputs, y, level = WAVES.design(0, WAVE_SIZES)
    x_high, y_high = inputs[level == 1, 0], y[level == 1]

    def draw(along: Panel, link: Panel, fitted: Panel, *, seed: int, **terms: bool) -> str:
        K = term_matrix(np.r_[x_high, X], **terms)
        root = np.linalg.cholesky(K[-len(X) :, -len(X) :] + 1e-8 * np.eye(len(X)))
        drawn = root @ np.random.default_rng(seed).standard_normal(len(X))
        along.line(X, LOW, "low", width=1.2, label="cheap level")
        along.line(X, drawn, "high", label="a draw of the expensive level")
        link.line(LOW, drawn, "high", width=1.2)
        scored = draw_fit(fitted, X, fit_with_matrix(K, y_high), HIGH)
        draw_runs(fitted, inputs, y, level, cheap=False)
        return f"The fit: {scored}."

    return Explorer(
        draw,
        Axes("A draw from the prior", "$x$", "$y$", UNIT, (-3, 3)),
        Axes("The same draw", "$f_{low}$", "$f_{high}$", (-1.1, 1.1), (-3, 3)),
        Axes("The fit to the waves", "$x$", "$y$", UNIT, (-1.9, 0.7)),
        widths=(4, 3, 5),
        height=3.3,
        curved=Toggle("curved term", curved),
        straight=Toggle("straight term", straight),
        delta=Toggle("discrepancy", False),
        varying=Toggle("link varies with x", varying),
        seed=Button("New draw"),
    )


def pushed_through(link: str, mean: float, sd: float, count: int = 400) -> Mixture:
    """One row's prediction, from evenly spaced quantiles of its cheap value."""
    f = mean + sd * ndtri((np.arange(count)[:, None] + 0.5) / count)
    return Mixture(LINKS[link](f), np.full(f.shape, LINK_VARIANCE))


def density(dist: Mixture, values: Array) -> Array:
    """Of a mixture with one row, at many values."""
    squares = (values - dist.means) ** 2 / dist.variances
    return (np.exp(-squares / 2) / np.sqrt(2 * np.pi * dist.variances)).mean(axis=0)


def propagation(mean: float = 0.3) -> Explorer:
    across, up = (-1.5, 1.5), (-1.7, 0.9)
    f, y = np.linspace(*across, 200), np.linspace(*up, 200)

    def draw(through: Panel, out: Panel, *, mean: float, sd: float, link: str) -> str:
        g, dist = LINKS[link], pushed_through(link, mean, sd)
        bell = np.exp(-0.5 * ((f - mean) / sd) ** 2)
        through.band(
            f, up[0], up[0] + 0.45 * bell, "low", alpha=0.5, label="belief about the cheap value"
        )
        draws = mean + sd * ndtri(np.linspace(0.04, 0.96, 11))
        routes = [np.array([(at, up[0]), (at, g(at)), (across[1], g(at))]) for at in draws]
        through.paths(routes, "guide", width=0.8)
        through.line(f, g(f), "hidden", label="the link g")
        exact, plugged = density(dist, y), density(pushed_through(link, mean, 0.0, 1), y)
        out.shapes([np.c_[np.r_[0, exact, 0], np.r_[y[0], y, y[-1]]]], alpha=0.3)
        out.line(exact, y, label="averaged over the cheap value")
        out.line(plugged, y, "rival", width=1.4, label="its mean plugged in")
        return (
            f"Averaged: mean {dist.mean[0]:z.2f}, standard deviation {dist.std[0]:.2f}. "
            f"Plugged in: {g(np.array(mean)):z.2f} and {LINK_VARIANCE**0.5:.2f}."
        )

    return Explorer(
        draw,
        Axes("Draws pass through the link", "$f_{low}(x_*)$", "$f_{high}(x_*)$", across, up),
        Axes("What comes out", "density", "", (0, 8.4), up),
        widths=(3, 2),
        mean=Slider("cheap mean", -0.8, 0.8, mean, step=0.05),
        sd=Slider("its standard deviation", 0.02, 0.5, 0.35, step=0.01),
        link=Choice("link", list(LINKS)),
    )


def _draw_graph(ax: Any) -> None:
    def node(at: tuple[float, float], name: str, colour: str, seen: bool) -> None:
        face, ink = (COLOURS[colour], "white") if seen else ("white", COLOURS["data"])
        ax.scatter(*at, s=1150, facecolor=face, edgecolor=COLOURS[colour], linewidths=2.2, zorder=3)
        ax.text(*at, name, color=ink, size=14, ha="center", va="center_baseline", zorder=4)

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        style = {"arrowstyle": "-|>", "color": COLOURS["truth"], "shrinkA": 19, "shrinkB": 19}
        ax.annotate("", end, start, arrowprops=style)

    ax.set_axis_off()
    node((1, 2), "$x$", "data", seen=True)
    for t, colour in enumerate(("low", "middle", "high")):
        node((t, 1), f"$f_{t}$", colour, seen=False)
        node((t, 0), f"$y_{t}$", colour, seen=True)
        arrow((1, 2), (t, 1))
        arrow((t, 1), (t, 0))
        if t:
            arrow((t - 1, 1), (t, 1))
    for row, words in enumerate(
        ("runs, at every level", "one GP layer for each level", "the input")
    ):
        ax.text(2.45, row, words, color=COLOURS["truth"], va="center", size=11)


def graphical_model() -> Explorer:
    frame = Axes(xlim=(-0.9, 4.2), ylim=(-0.4, 2.4), ticks=False, setup=_draw_graph)
    return Explorer(lambda panel: None, frame, height=2.6)


def show_prediction(runs: Design, x: Array, dist: Mixture) -> Explorer:
    """A prediction of the waves' expensive level."""

    def draw(panel: Panel) -> None:
        panel.title(f"The waves: {draw_fit(panel, x, outline(dist), WAVES.levels[1](x))}")
        draw_runs(panel, *runs)

    return Explorer(draw, pair_frame("nonlinear_a"), height=3)
