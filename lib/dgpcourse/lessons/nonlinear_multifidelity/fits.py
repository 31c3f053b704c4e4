"""Pictures of single fits, which are stored so that the lesson opens without TensorFlow."""

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.common import stored_arrays, stored_model
from dgpcourse.lessons.nonlinear_multifidelity.figures import HIGH, LOW, WAVE_SIZES, X
from dgpcourse.lessons.two_fidelities import (
    UNIT,
    Design,
    draw_fit,
    draw_outline,
    draw_rescaled_fit,
    draw_runs,
    fit,
    outline,
    outlines,
    pair_frame,
    rescaled,
)
from dgplab.arrays import Array
from dgplab.data import PROBLEMS
from dgplab.data.fidelities import nonlinear_a, nonlinear_a_low
from dgplab.data.problem import from_formulas

FAMILIES = ("GP alone", "Co-kriging", "AR(1)", "NARGP", "MF-DGP")
PAIRS = {
    "Forrester": "linear_a",
    "swell": "linear_b",
    "waves": "nonlinear_a",
    "spikes": "nonlinear_b",
}
SIZES = {
    "linear_a": (12, 5),
    "linear_b": (12, 5),
    "nonlinear_a": WAVE_SIZES,
    "nonlinear_b": (30, 15),
}
TRUE_LINKS = {
    "nonlinear_a": lambda x, f: (x - np.sqrt(2)) * f**2,
    "linear_a": lambda x, f: 2 * f - 20 * x,
}
CHEAP_RANGES = {"nonlinear_a": (-1.15, 1.15), "linear_a": (-1.0, 19.0)}
SLICES = np.linspace(*UNIT, 41)
THREE_LEVELS = from_formulas(
    [nonlinear_a_low, nonlinear_a, lambda x: np.exp(1.5 * nonlinear_a(x)) + x / 2],
    [UNIT],
    (50, 20, 8),
)


def pair_runs(name: str) -> Design:
    return PROBLEMS[name].design(0, SIZES[name])


def make_pairs() -> dict[str, Array]:
    return {name: outlines(PROBLEMS[name], FAMILIES, pair_runs(name)) for name in SIZES}


def opening() -> Explorer:
    def draw(failed: Panel, link: Panel) -> None:
        draw_fit(failed, X, PAIR_FITS()["nonlinear_a"][FAMILIES.index("AR(1)")], HIGH)
        failed.line(X, LOW, "low", width=0.8)
        inputs, y, level = pair_runs("nonlinear_a")
        draw_runs(failed, inputs, y, level)
        link.line(LOW, HIGH, "guide", width=1.2)
        link.points(nonlinear_a_low(inputs[level == 1]), y[level == 1], "high", size=46)

    return Explorer(
        draw,
        pair_frame("nonlinear_a", "AR(1) on the waves"),
        Axes(
            "One level against the other",
            "$f_{low}(x)$",
            "$f_{high}(x)$",
            (-1.1, 1.1),
            (-1.5, 0.15),
        ),
        widths=(3, 2),
        height=3.1,
    )


def four_pairs(pair: str = "nonlinear_a") -> Explorer:
    stored, runs = PAIR_FITS(), {name: pair_runs(name) for name in SIZES}

    def draw(both: Panel, *panels: Panel, pair: str) -> None:
        inputs, y, level = runs[pair]
        both.title("The two levels")
        for truth, colour in zip(PROBLEMS[pair].levels, ("low", "high"), strict=True):
            both.line(X, rescaled(pair, truth(X)), colour, width=1)
        draw_runs(both, inputs, rescaled(pair, y), level)
        for panel, name, curves in zip(panels, FAMILIES, stored[pair], strict=True):
            scored = draw_rescaled_fit(panel, pair, curves, runs[pair], cheap=False)
            panel.title(f"{name}: {scored.split(',')[0]}")

    frames = [Axes(xlim=UNIT, ylim=UNIT, ticks=False)] * 6
    return Explorer(draw, *frames, mosaic="ABC;DEF", height=4, pair=Choice("pair", PAIRS, pair))


def cheap_values(name: str) -> Array:
    return np.linspace(*CHEAP_RANGES[name], 45)


def learned_surface(name: str, seed: int = 0) -> Array:
    """The outline of NARGP's g: [3, cheap values, SLICES]."""
    x, f = np.meshgrid(SLICES, cheap_values(name))
    model = fit("NARGP", *PROBLEMS[name].design(seed, SIZES[name]), seed)
    return outline(model.surface(x.ravel(), f.ravel())).reshape(3, *x.shape)


def surface(pair: str = "nonlinear_a") -> Explorer:
    stored, runs = SURFACES(), {name: pair_runs(name) for name in TRUE_LINKS}

    def draw(above: Panel, cut: Panel, *, pair: str, x: float) -> None:
        (inputs, _, level), low = runs[pair], PROBLEMS[pair].levels[0]
        column = np.abs(SLICES - x).argmin()
        truth = TRUE_LINKS[pair](SLICES, cheap_values(pair)[:, None])

        def across(f: Array) -> Array:
            return np.interp(f, CHEAP_RANGES[pair], UNIT)

        def up(g: Array) -> Array:
            return (g - truth.min()) / np.ptp(truth)

        above.image(up(stored[pair][0]), (-0.1, 1.7))
        above.line(X, across(low(X)), "low", label="the cheap level")
        above.vline(x, "data")
        above.points(
            inputs[level == 1],
            across(low(inputs[level == 1])),
            "high",
            size=46,
            label="expensive runs",
        )
        f = across(cheap_values(pair))
        cut.title(f"The slice at x = {x:.2f}")
        cut.vline(across(low([x])), "low", width=2)
        draw_outline(cut, f, up(stored[pair][:, :, column]), label="learned link")
        cut.line(f, up(truth[:, column]), "truth", dashed=True, width=1.4, label="true link")

    return Explorer(
        draw,
        Axes("The learned g from above (darker is higher)", "$x$", "$f$", UNIT, UNIT, ticks=False),
        Axes("", "$f$", "$g(x, f)$", UNIT, (-0.15, 1.2), ticks=False),
        widths=(3, 2),
        pair=Choice("pair", {"waves": "nonlinear_a", "Forrester": "linear_a"}, pair),
        x=Slider("slice at x", 0.0, 1.0, 0.3, step=0.025),
    )


def three_levels() -> Explorer:
    model, (inputs, y, level) = THREE_LEVEL_FIT(), THREE_LEVELS.design(0)

    def draw(*panels: Panel) -> None:
        for t, (panel, colour) in enumerate(zip(panels, ("low", "middle", "high"), strict=True)):
            curves = outline(model.predict_dist(X, level=t))
            draw_fit(panel, X, curves, THREE_LEVELS.levels[t](X), colour)
            panel.points(inputs[level == t], y[level == t], size=16, label="runs")

    frames = [
        Axes(f"Level {t}: {rows} runs", "$x$", f"$f_{t}$", UNIT)
        for t, rows in enumerate(THREE_LEVELS.sizes)
    ]
    return Explorer(draw, *frames, height=3)


PAIR_FITS = stored_arrays(__file__, "pairs", make_pairs)
SURFACES = stored_arrays(__file__, "surfaces", lambda: {n: learned_surface(n) for n in TRUE_LINKS})
THREE_LEVEL_FIT = stored_model(
    __file__, "three_levels", lambda: fit("MF-DGP", *THREE_LEVELS.design(0))
)
