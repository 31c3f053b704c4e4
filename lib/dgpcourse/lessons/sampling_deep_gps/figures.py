from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from scipy.stats import norm

from dgpcourse.classroom import COLOURS, SERIES, Axes, Button, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.sampling_deep_gps.simulation import (
    excess_kurtosis,
    level_crossings,
    output_pairs,
    slopes,
)
from dgplab import DeepPrior, data
from dgplab.arrays import Array

X = np.linspace(-3, 3, 481)
SPAN, HEIGHT = (-3.0, 3.0), (-3.1, 3.1)
FEATURES = 128
DYES = LinearSegmentedColormap.from_list(
    "dyes", ["#5b3a9b", "#0b6fb8", "#0a9270", "#e2a012", "#d9580d"]
)
REMEDIES: dict[str, dict[str, Any]] = {
    "none": {},
    "identity mean": {"mean": "identity"},
    "feed in x": {"connected": True},
}


def curves(prior: DeepPrior, seed: int, x: Array = X) -> Array:
    """Each layer's first output along x: [J, N]."""
    return prior.draw(1, seed, FEATURES)(x)[:, :, 0]


def stretched(curve: Array) -> Array:
    """Scaled to run from −1 to 1."""
    return 2 * (curve - curve.min()) / (np.ptp(curve) or 1) - 1


def dyed_line(panel: Panel, across: Array, up: Array, width: float = 2.6) -> None:
    """A curve coloured by position along X, so that a stretch can be followed between panels."""
    dye(panel, stretches(np.c_[across, up]), width)


def stretches(values: Array) -> list[Array]:
    """Short runs of rows, each ending where the next begins."""
    return [values[start : start + 17] for start in range(0, len(values) - 1, 16)]


def dye(panel: Panel, pieces: list[Array], width: float) -> None:
    panel.paths(pieces, DYES(np.linspace(0, 1, len(pieces))), width=width)


def opening() -> Explorer:
    def draw(crash: Panel, shallow: Panel, deep: Panel) -> None:
        crash.points(*data.motorcycle(), size=12)
        for seed, colour in enumerate(SERIES[:3]):
            for panel, layers in ((shallow, 1), (deep, 5)):
                curve = curves(DeepPrior(layers=layers), seed)[-1]
                panel.line(X, 0.4 * stretched(curve) - seed, colour)

    return Explorer(
        draw,
        Axes("A helmet in a crash test", "time (ms)", "acceleration (g)"),
        Axes("Three draws from a GP", "$x$", xlim=SPAN, ticks=False),
        Axes("Three from a deep GP", "$x$", xlim=SPAN, ticks=False),
        height=2.9,
    )


def layer_by_layer() -> Explorer:
    grid = np.linspace(-7, 7, 280)[:, None]

    def draw(
        before: Panel,
        layer: Panel,
        after: Panel,
        *,
        j: int,
        lengthscale: float,
        mean: str,
        seed: int,
    ) -> None:
        prior = DeepPrior(layers=j, lengthscale=lengthscale, mean=mean)
        function = prior.draw(1, seed, FEATURES)
        *_, going_in, coming_out = X, *function(X)[:, :, 0]
        whole_map = (prior.layer_mean(grid) + function.maps[-1](grid))[:, 0]
        reach = (-7.0, 7.0) if mean == "identity" else HEIGHT  # added layers wander further
        before.limits(y=reach)
        layer.limits(reach, reach)
        after.limits(y=reach)
        before.title("Going in: x itself" if j == 1 else f"Going in: layer {j - 1}'s output")
        dyed_line(before, X, going_in)
        layer.title(f"Layer {j}'s own function")
        layer.line(grid[:, 0], whole_map, "guide")
        # A deep layer's input leaps about, and joining its points would cut across the curve.
        visited = [np.linspace(h.min(), h.max(), 30) for h in stretches(going_in)]
        dye(layer, [np.c_[h, np.interp(h, grid[:, 0], whole_map)] for h in visited], width=3.4)
        after.title(f"Coming out of layer {j}")
        dyed_line(after, X, coming_out)

    return Explorer(
        draw,
        Axes("", "$x$", "$h_{j-1}$", SPAN, HEIGHT),
        Axes("", "$h_{j-1}$", "$h_j$", HEIGHT, HEIGHT),
        Axes("", "$x$", "$h_j$", SPAN, HEIGHT),
        j=Slider("layer j", 1, 8, 2),
        lengthscale=Slider("lengthscale ℓ", 0.3, 3.0, 0.55, log=True),
        mean=Choice("mean", ["zero", "identity"]),
        seed=Button("New draw"),
    )


def knots() -> Explorer:
    def draw(*panels: Panel, x: float, seed: int) -> str:
        function = DeepPrior(layers=3, lengthscale=0.7).draw(1, seed, FEATURES)
        layers, here = function(X)[:, :, 0], function([x])[:, 0, 0]
        tied = level_crossings(X, layers[0], here[0])
        tied = tied[np.abs(tied - x) > X[1] - X[0]]
        there = function(np.r_[tied, x])[:, :-1, 0]
        for panel, curve, level, others in zip(panels, layers, here, there, strict=True):
            panel.hline(level)
            panel.line(X, curve, "mean" if panel is panels[-1] else "hidden")
            panel.points(tied, others, "rival", size=50, label="inputs that layer 1 ties to it")
            panel.points(x, level, size=70, label="your input")
        return f"Other inputs that no later layer can tell from x = {x:.2f}: {len(tied)}."

    return Explorer(
        draw,
        *(Axes(f"After layer {j}", "$x$", f"$h_{j}$", SPAN, HEIGHT) for j in (1, 2, 3)),
        x=Slider("your input x", -3.0, 3.0, -0.6),
        seed=Button("New draw"),
    )


def two_outputs() -> Explorer:
    edges = np.linspace(-4, 4, 62)
    centres, angles = (edges[1:] + edges[:-1]) / 2, np.linspace(0, 2 * np.pi, 100)
    circle, fine = np.array([np.cos(angles), np.sin(angles)]), np.linspace(-4, 4, 200)

    def histogram(panel: Panel, values: Array) -> None:
        counts, step = np.histogram(values, edges)[0], edges[1] - edges[0]
        panel.bars(centres, counts / len(values) / step, width=step, alpha=0.55, label="draws")
        panel.line(fine, norm.pdf(fine), "rival", label="best Gaussian")

    def draw(
        one: Panel, both: Panel, gap: Panel, *, depth: int, distance: float, width: int
    ) -> str:
        y, other = output_pairs(distance, depth, width, count=12_000)
        histogram(one, y)
        both.points(y[:2500], other[:2500], "mean", size=5, alpha=0.35)
        ellipse = np.linalg.cholesky(np.cov(y, other)) @ circle
        both.paths([radius * ellipse.T for radius in (1, 2, 3)], "rival", width=1.3)
        histogram(gap, (y - other) / np.std(y - other))
        return f"Excess kurtosis of the difference: {excess_kurtosis(y - other):.1f}"

    return Explorer(
        draw,
        Axes("One output", "$y(x)$", "density", (-4, 4), (0, 1.3)),
        Axes("Two outputs together", "$y(x)$", "$y(x')$", (-4, 4), (-4, 4)),
        Axes("Their difference", "$y(x) - y(x')$, standardised", "", (-4, 4), (0, 1.3)),
        depth=Slider("layers J", 1, 5, 2),
        distance=Slider("|x − x′|", 0.1, 3.0, 1.0),
        width=Choice("hidden width W", [1, 2, 5, 20, 100], slider=True),
    )


def folding() -> Explorer:
    # A sunflower's spiral fills the disc evenly; eight wedges of colour show where parts go.
    index = np.arange(1200)
    angle, radius = index * np.pi * (3 - np.sqrt(5)) % (2 * np.pi), 2 * np.sqrt(index / len(index))
    disc = (radius * np.array([np.cos(angle), np.sin(angle)])).T[np.argsort(angle)]
    wedges = np.split(index, 8)
    colours = [*DYES(np.linspace(0, 1, 7)), COLOURS["inducing"]]

    def draw_inputs(ax: Any) -> None:
        _no_frame(ax)
        for rows, colour in zip(wedges, colours, strict=True):
            ax.scatter(*disc[rows].T / 2, s=8, color=colour, linewidths=0)

    def draw(_: Panel, *panels: Panel, j: int, lengthscale: float, remedy: str, seed: int) -> None:
        prior = DeepPrior(layers=j, width=2, lengthscale=lengthscale, **REMEDIES[remedy])
        clouds = [disc, *prior.draw(2, seed, features=64)(disc)]
        for panel, depth in zip(panels, (j - 1, j), strict=True):
            panel.title(f"After layer {depth}" if depth else "Before layer 1")
            # Each cloud is centred and scaled to fill its panel, so that its shape can be seen.
            cloud = clouds[depth] - (clouds[depth].max(axis=0) + clouds[depth].min(axis=0)) / 2
            cloud = cloud / np.abs(cloud).max()
            for rows, colour in zip(wedges, colours, strict=True):
                panel.points(cloud[rows, 0], cloud[rows, 1], colour, size=8)

    frame = Axes(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), equal=True, ticks=False, setup=_no_frame)
    return Explorer(
        draw,
        replace(frame, title="The inputs", setup=draw_inputs),
        frame,
        frame,
        height=3.2,
        j=Slider("layer j", 1, 6, 2),
        lengthscale=Slider("lengthscale ℓ", 0.7, 3.0, 1.5, log=True),
        remedy=Choice("layers see", {"h": "none", "h and x": "feed in x"}),
        seed=Button("New draw"),
    )


def _no_frame(ax: Any) -> None:
    ax.spines[:].set_visible(False)


def draw_prior(sample: Panel, spread: Panel, prior: DeepPrior, seed: int, deepest: int) -> str:
    """One draw of the last layer, beside how steep such draws are at each depth."""
    fine = np.linspace(*SPAN, 700)
    curve = curves(prior, seed, fine)[-1]
    reach = max(HEIGHT[1], np.ceil(np.abs(curve).max()))  # added layers wander further
    sample.limits(y=(-reach, reach))
    sample.line(fine, 0.92 * reach * stretched(curve), "guide", width=1, label="magnified")
    sample.line(fine, curve, "data", width=1.6, label="true height")
    depths = np.arange(1, deepest + 1)
    steepness = np.log10(np.abs(slopes(replace(prior, layers=deepest))))
    low, median, high = np.quantile(steepness, [0.05, 0.5, 0.95], axis=1)
    spread.hline(0)
    spread.band(depths, low, high, label="90% of draws")
    spread.line(depths, median, label="median")
    spread.points(prior.layers, median[prior.layers - 1], size=50)
    return (
        f"After {prior.layers} layers the median slope is {10 ** median[prior.layers - 1]:.2g}. "
        f"From lowest to highest, this draw spans {np.ptp(curve):.2g}."
    )


def _prior_frames(deepest: int) -> tuple[Axes, Axes]:
    return (
        Axes("One draw", "$x$", "$y$", SPAN, HEIGHT),
        Axes("Steepness at a point", "layers $J$", r"$\log_{10}|dy/dx|$", (1, deepest), (-10, 5)),
    )


def collapse() -> Explorer:
    def draw(*panels: Panel, depth: int, lengthscale: float, remedy: str, seed: int) -> str:
        prior = DeepPrior(layers=depth, lengthscale=lengthscale, **REMEDIES[remedy])
        return draw_prior(panels[0], panels[1], prior, seed, deepest=12)

    return Explorer(
        draw,
        *_prior_frames(12),
        widths=(3, 2),
        depth=Slider("layers J", 1, 12, 6),
        lengthscale=Slider("lengthscale ℓ", 0.3, 3.0, 0.8, log=True),
        remedy=Choice("remedy", list(REMEDIES)),
        seed=Button("New draw"),
    )


def inspect_prior(prior: DeepPrior) -> Explorer:
    """For a squared-exponential prior of width one."""
    deepest = max(prior.layers, 2)
    return Explorer(
        lambda sample, spread, *, seed: draw_prior(sample, spread, prior, seed, deepest),
        *_prior_frames(deepest),
        widths=(3, 2),
        seed=Button("New draw"),
    )
