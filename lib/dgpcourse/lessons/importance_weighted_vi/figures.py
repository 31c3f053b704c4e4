"""Explorers of the prior and of the bound."""

import numpy as np
from scipy.special import ndtri, softmax

from dgpcourse.classroom import Axes, Button, Choice, Explorer, Panel, Slider
from dgpcourse.classroom.style import COLOUR_MAPS
from dgpcourse.lessons.importance_weighted_vi.maths import (
    SAMPLE_COUNTS,
    OneRow,
    W,
    shared_and_fresh,
    signal_to_noise,
)
from dgplab.arrays import Array
from dgplab.deep.latent_prior import LatentPrior
from dgplab.gaussian import log_normal

SPAN, HEIGHT = (-2.5, 2.5), (-3.0, 3.0)
FUNCTIONS = {"network": "network", "GP": "gp", "deep GP": "deep_gp"}


def quantiles(count: int) -> Array:
    return ndtri((np.arange(count) + 0.5) / count)


def samples_frame(title: str, ylim: tuple[float, float], logy: bool = False) -> Axes:
    return Axes(title, "samples $R$", "", (0.85, 150), ylim, logx=True, logy=logy)


def draw_by_samples(panel: Panel, values: Array, colour: str, label: str) -> None:
    panel.line(SAMPLE_COUNTS, values, colour, label=label)
    panel.points(SAMPLE_COUNTS, values, colour, size=22)


def prior_draws() -> Explorer:
    x, few, many = np.linspace(*SPAN, 90), quantiles(21), quantiles(500)
    X, w = np.tile(x, len(few)), few.repeat(len(x))
    # Orange to blue, with grey in place of the colour map's white.
    shades = COLOUR_MAPS["signed"](np.linspace(0, 1, len(few)))
    shades[:, :3] *= 1 - 0.3 * (1 - np.abs(np.linspace(-1, 1, len(few))))[:, None]
    edges = np.linspace(*HEIGHT, 61)

    def draw(
        curves: Panel, cut: Panel, *, function: str, join: str, scale: float, at: float, seed: int
    ) -> None:
        f = LatentPrior(function=function, join=join, latent_scale=scale).draw(1, seed, 48)
        curves.line(x, f(X, w).reshape(len(few), -1), shades, width=1.3)
        curves.vline(at, "data")
        shares = np.histogram(f(np.full(len(many), at), many), edges)[0]
        outline = np.c_[np.r_[0, shares.repeat(2), 0] / max(shares.max(), 1), edges.repeat(2)]
        cut.shapes([outline], alpha=0.75)

    return Explorer(
        draw,
        Axes("$f(x, w)$, from low $w$ (orange) to high (blue)", "$x$", "$y$", SPAN, HEIGHT),
        Axes("$y$ at the black line", "how often", "", (0, 1.05), HEIGHT, ticks=False),
        widths=(3, 1),
        function=Choice("f", FUNCTIONS, "gp"),
        join=Choice("w is", {"concatenated": "concatenate", "added": "add"}),
        seed=Button("New draw"),
        scale=Slider("scale of w", 0.05, 2.0, 0.5, log=True),
        at=Slider("slice at x", *SPAN, 0.0),
    )


def one_row() -> Explorer:
    row = OneRow()
    evidence = row.log_evidence()
    posterior = np.exp(row.log_joint(W) - evidence)
    normals = np.random.default_rng(0).standard_normal(SAMPLE_COUNTS[-1])

    def draw(densities: Panel, bound: Panel, *, mean: float, sd: float, R: int) -> str:
        densities.band(W, 0, posterior, "truth")
        densities.line(W, posterior, "truth", width=1.2, dashed=True, label="exact")
        densities.line(W, np.exp(log_normal(W, mean, sd**2)), "hidden", label="proposal $q$")
        w = mean + sd * normals[:R]
        shares = softmax(row.log_weights(w, mean, sd))
        densities.bars(w, 3 * shares, "inducing", width=0.035, label="3 × a draw's share")
        densities.points(w, -0.1, "inducing", size=12, alpha=0.7)

        bounds = row.bounds(mean, sd)
        now = bounds[list(SAMPLE_COUNTS).index(R)]
        bound.hline(evidence, "truth", width=1.2, dashed=True)
        draw_by_samples(bound, bounds, "mean", "the bound")
        bound.points(R, now, "mean", size=110)
        return f"With R = {R} the bound is {max(evidence - now, 0):.2f} nats below log p(y | x)."

    return Explorer(
        draw,
        Axes("Which $w$ made this row?", "$w$", "density", (-3, 3), (-0.2, 3.4)),
        samples_frame(r"The bound, in nats", (-13.0, -1.0)),
        widths=(3, 2),
        mean=Slider("mean of q", -2.0, 2.0, 0.0, step=0.05),
        sd=Slider("sd of q", 0.1, 2.0, 1.0, step=0.02),
        R=Choice("samples R", SAMPLE_COUNTS.tolist(), 16, slider=True),
    )


def broken_bound() -> Explorer:
    evidence, shared, fresh = shared_and_fresh()

    def draw(panel: Panel) -> None:
        panel.band([0.85, 150], evidence, 0, "rival", alpha=0.07)
        panel.hline(evidence, "truth", width=1.2, dashed=True, label="log evidence")
        panel.text(1, -22, "no lower bound can be here", "rival")
        draw_by_samples(panel, shared, "mean", "one $g$ for all of a row's samples")
        draw_by_samples(panel, fresh, "rival", "a fresh $g$ for each sample")

    return Explorer(draw, samples_frame("The objective, in nats", (-200.0, 0.0)), height=3.0)


def gradient_noise() -> Explorer:
    plain, doubly = signal_to_noise()

    def draw(panel: Panel) -> None:
        draw_by_samples(panel, plain, "rival", "the plain gradient")
        draw_by_samples(panel, doubly, "mean", "DReG")

    title = "The encoder's gradient: its mean over its standard deviation"
    return Explorer(draw, samples_frame(title, (0.01, 20.0), logy=True), height=3.0)
