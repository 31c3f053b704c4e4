"""The explorers that lead up to the main picture, and on from it."""

from functools import lru_cache

import numpy as np

from dgpcourse.classroom import Axes, Button, Explorer, Panel, Slider
from dgpcourse.lessons.gaussian_projection.densities import (
    DEPTH,
    HIDDEN,
    INPUTS,
    OUTPUTS,
    F,
    both_divergences,
    divergence,
    landscape,
    moments_of,
    normal,
    through_layers,
    two_peaks,
    two_point_likelihood,
)
from dgpcourse.lessons.gaussian_projection.signature import H, landscape_band
from dgplab.arrays import Array
from dgplab.exact.projection import project, psi_statistics

PLANE = np.linspace(-3, 3, 91)
MEANS, SDS = np.linspace(-3, 3, 49), np.linspace(0.2, 3, 36)
NATS = np.array([0.05, 0.2, 0.5, 1, 2, 4, 8])  # above the least divergence


def hidden_posterior(gap: float) -> tuple[Array, Array, Array]:
    """The prior, likelihood and their product over (h, h′), for inputs one lengthscale apart."""
    h, other, c = PLANE, PLANE[:, None], np.exp(-0.5)
    prior = np.exp(-0.5 * (h**2 - 2 * c * h * other + other**2) / (1 - c**2))
    likelihood = two_point_likelihood(h, other, gap)
    return prior, likelihood, prior * likelihood


def two_hidden_values() -> Explorer:
    def draw(*panels: Panel, gap: float) -> None:
        for panel, density in zip(panels, hidden_posterior(gap), strict=True):
            panel.image(density, (0, 1.3 * density.max()))

    titles = "Prior $p(h, h')$", "× likelihood $p(y, y' \\mid h, h')$", "∝ posterior"
    frames = [Axes(title, "$h$", "$h'$", (-3, 3), (-3, 3), equal=True) for title in titles]
    return Explorer(draw, *frames, height=3.2, gap=Slider("y − y′", 0.0, 3.0, 1.5, step=0.05))


def blurring() -> Explorer:
    def draw(left: Panel, right: Panel, *, sd: float) -> str:
        layer = landscape()
        bumps = psi_statistics(layer.kernel, [0.0], H, sd**2).first[:, 0]
        left.line(H, layer.kernel(H, [0.0])[:, 0], label="known input")
        left.band(H, 0, bumps, "rival")
        left.line(H, bumps, "rival", label="Gaussian input")
        E, V = (moment[:, 0] for moment in project(layer, H, sd**2))
        right.band(H, E - 2 * np.sqrt(V), E + 2 * np.sqrt(V), "rival")
        right.line(H, landscape_band()[0])
        right.line(H, E, "rival")
        length = layer.kernel.lengthscale
        return (
            f"The bump's width grows from ℓ = {length} to √(ℓ² + v) = {np.hypot(length, sd):.2f}."
        )

    return Explorer(
        draw,
        Axes(r"One bump, $\psi_1$", r"input mean $\mu$", "", INPUTS, (0, 1.05)),
        Axes(
            r"Their weighted sum $E$, with $\pm 2\sqrt{V}$",
            r"input mean $\mu$",
            "",
            INPUTS,
            OUTPUTS,
        ),
        widths=(2, 3),
        sd=Slider("input sd √v", 0.0, 1.5, 0.5, step=0.02),
    )


@lru_cache(64)
def best_gaussians(apart: float) -> list[tuple[Array, Array]]:
    """For each direction of the divergence: its values [SDS, MEANS], and its best (mean, sd)."""
    surfaces = both_divergences(apart, *np.meshgrid(MEANS, SDS))
    centre, spread = moments_of(F, np.exp(two_peaks(F, apart)))
    row, column = np.unravel_index(surfaces[1].argmin(), surfaces[1].shape)
    return [
        (surfaces[0], np.array([centre, np.sqrt(spread)])),
        (surfaces[1], np.array([MEANS[column], SDS[row]])),
    ]


def two_directions() -> Explorer:
    def draw(shapes: Panel, *maps: Panel, apart: float, mean: float, sd: float) -> str:
        shapes.band(F, 0, np.exp(two_peaks(F, apart)), "truth", alpha=0.3, label="$p$")
        kinds = ("rival", r"least KL$(p\,\|\,q)$"), ("mean", r"least KL$(q\,\|\,p)$")
        for panel, (colour, label), (surface, best) in zip(
            maps, kinds, best_gaussians(apart), strict=True
        ):
            shapes.line(F, normal(F, best[0], best[1] ** 2), colour, label=label)
            panel.contours(MEANS, SDS, surface, surface.min() + NATS, colour, alpha=0.55)
            panel.points(best[0], best[1], colour, size=130, marker="*")
            panel.points(mean, sd, size=45)
        shapes.line(F, normal(F, mean, sd**2), "data", width=1.3, label="your $q$")
        forward, reverse = both_divergences(apart, np.array(mean), np.array(sd))
        return f"For your q, KL(p‖q) = {forward:.2f} and KL(q‖p) = {reverse:.2f} nats."

    plane = "mean of $q$", "sd of $q$", (-3, 3), (0.2, 3)
    return Explorer(
        draw,
        Axes("One density, two best Gaussians", "$f$", "density", (-4.4, 4.4), (0, 0.9)),
        Axes(r"KL$(p\,\|\,q)$", *plane),
        Axes(r"KL$(q\,\|\,p)$", *plane),
        height=3.2,
        widths=(1.7, 1, 1),
        apart=Slider("peaks apart", 0.0, 4.0, 3.6, step=0.1),
        mean=Slider("mean of q", -3.0, 3.0, 1.0, step=0.05),
        sd=Slider("sd of q", 0.2, 3.0, 1.0, step=0.05),
    )


def errors_by_layer(stages: list[tuple[Array, float, float]]) -> tuple[Array, Array]:
    """KL from the truth to the best Gaussian, and to the message."""
    best = [divergence(HIDDEN, p, *moments_of(HIDDEN, p)) for p, _, _ in stages]
    return np.array(best), np.array([divergence(HIDDEN, *stage) for stage in stages])


def layer_after_layer() -> Explorer:
    depths, shown = np.arange(DEPTH + 1), np.abs(HIDDEN) <= 5
    h = HIDDEN[shown]

    def draw(left: Panel, right: Panel, *, bend: float, sd: float, seed: int) -> str:
        stages = through_layers(bend, sd, seed)
        truths = np.array([p[shown] for p, _, _ in stages])
        messages = np.array([normal(h, mean, variance) for _, mean, variance in stages])
        scale = 0.85 / np.maximum(truths, messages).max(axis=1, keepdims=True)
        outlines = [
            np.c_[j + np.r_[0, p, 0], h[[0, *range(len(h)), -1]]]
            for j, p in enumerate(truths * scale)
        ]
        left.shapes(outlines, "hidden", alpha=0.5, label="true density")
        left.line(depths[:, None] + messages * scale, h, "rival", width=1.6, label="message")
        best, total = errors_by_layer(stages)
        right.bars(depths, best, "guide", label="lost by any Gaussian")
        right.bars(depths, total - best, "rival", bottom=best, label="lost on the way")
        return (
            f"After {DEPTH} layers the message is {total[-1]:.2f} nats from the truth. The best "
            f"Gaussian would be {best[-1]:.2f}."
        )

    return Explorer(
        draw,
        Axes("The truth, and the Gaussian passed on", "layer $j$", "$h_j$", (-0.1, 7), (-5, 5)),
        Axes("KL(truth ‖ message)", "layer $j$", "nats", (-0.6, 6.6), (0, 2)),
        widths=(2.2, 1),
        bend=Slider("bend", 0.0, 0.7, 0.5, step=0.02),
        sd=Slider("input sd", 0.1, 1.2, 0.7, step=0.02),
        seed=Button("New layers"),
    )
