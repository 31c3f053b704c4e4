"""The figures that need many fits, and the stored studies behind them."""

from collections.abc import Iterable

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.common import stored_arrays
from dgpcourse.lessons.linear_multifidelity.figures import PAIRS, ROD, ROD_SIZES, heat_curve
from dgpcourse.lessons.two_fidelities import (
    UNIT,
    Design,
    draw_fit,
    draw_outline,
    draw_rescaled_fit,
    draw_runs,
    grid,
    named_ticks,
    outlines,
    pair_frame,
    study,
)
from dgplab.arrays import Array
from dgplab.data import PROBLEMS

DESIGNS = range(10)
GUESS_AND_AVERAGE = ("AR(1), best guess", "AR(1)")
TRUST_PROBLEMS = {"rod": "heat", "Currin": "currin", "Park": "park", "borehole": "borehole"}
FAMILIES = ("GP alone", "Co-kriging", "AR(1)")
PAIR_SIZES = {"heat": ROD_SIZES, "linear_a": (12, 5), "nonlinear_a": (50, 14)}
BUDGET, PRICE, EXPENSIVE_RUNS = 32, 4, range(2, 9)
SHOP = PROBLEMS["linear_b"]


def coverages(seeds: Iterable[int]) -> Array:
    """[problems, 2], for the best guess and for the average."""
    return np.array(
        [
            study(PROBLEMS[name], GUESS_AND_AVERAGE, seeds, PAIR_SIZES.get(name))[..., 1].mean(
                axis=1
            )
            for name in TRUST_PROBLEMS.values()
        ]
    )


def make_trust() -> dict[str, Array]:
    curves = [outlines(ROD, GUESS_AND_AVERAGE, ROD.design(seed, ROD_SIZES)) for seed in DESIGNS]
    return {"curves": np.array(curves), "coverages": coverages(DESIGNS)}


def trust() -> Explorer:
    stored, x = TRUST(), grid(ROD)
    errors = stored["curves"] - heat_curve(80)  # [designs, 2, 3, POINTS]
    missed = (errors[:, :, 1] > 0) | (errors[:, :, 2] < 0)
    worst_first = np.argsort(-missed[:, 0].mean(axis=1), kind="stable")

    def draw(guess: Panel, average: Panel, bars: Panel, *, rank: int) -> None:
        seed = int(worst_first[rank - 1])
        X, _, level = ROD.design(seed, ROD_SIZES)
        sides = (guess, "Best guess", "rival"), (average, "Averaged", "mean")
        for side, (panel, name, colour) in enumerate(sides):
            panel.title(f"{name}: covers {1 - missed[seed, side].mean():.0%}")
            draw_outline(panel, x, errors[seed, side], colour, label=name.lower())
            panel.line(x, 0 * x, "truth", dashed=True, width=1.4, label="truth")
            panel.points(X[level == 1], 0, "high", size=46, label="expensive runs")
            places = np.arange(len(TRUST_PROBLEMS)) + 0.36 * side - 0.18
            bars.bars(places, 100 * stored["coverages"][:, side], colour, width=0.34)
        bars.hline(95, "data", label="the promised 95%")

    frame = Axes("", "$x$", "prediction − truth", (0.1, 0.9), (-0.9, 0.9))
    overall = Axes(
        "Over ten designs",
        "",
        "coverage (%)",
        (-0.5, 3.5),
        (0, 102),
        setup=named_ticks(list(TRUST_PROBLEMS)),
    )
    rank = Slider("design, worst first", 1, len(DESIGNS))
    return Explorer(draw, frame, frame, overall, widths=(5, 5, 6), height=3.2, rank=rank)


def purchase(expensive: int) -> tuple[list[str], tuple[int, int]]:
    """The model and the sizes. With nothing left for cheap runs, the GP ignores a token one."""
    cheap = BUDGET - PRICE * expensive
    return ["AR(1)" if cheap else "GP alone"], (max(cheap, 1), expensive)


def budget_errors(seeds: Iterable[int]) -> Array:
    """[len(EXPENSIVE_RUNS), designs]."""
    plans = map(purchase, EXPENSIVE_RUNS)
    return np.array([study(SHOP, model, seeds, sizes)[0, :, 0] for model, sizes in plans])


def make_budget() -> dict[str, Array]:
    plans = map(purchase, EXPENSIVE_RUNS)
    curves = [outlines(SHOP, model, SHOP.design(0, sizes))[0] for model, sizes in plans]
    return {"curves": np.array(curves), "errors": budget_errors(DESIGNS)}


def budget(expensive: int = 3) -> Explorer:
    stored, x = BUDGET_STUDY(), grid(SHOP)
    errors, medians = stored["errors"], np.median(stored["errors"], axis=1)

    def draw(one: Panel, every: Panel, *, expensive: int) -> str:
        here, cheap = EXPENSIVE_RUNS.index(expensive), BUDGET - PRICE * expensive
        one.title(f"{cheap} cheap runs and {expensive} expensive ones")
        scored = draw_fit(one, x, stored["curves"][here], SHOP.levels[1](x))
        draw_runs(one, *SHOP.design(0, purchase(expensive)[1]), cheap=cheap > 0)
        every.points(np.repeat(EXPENSIVE_RUNS, errors.shape[1]), errors, "guide")
        every.line(EXPENSIVE_RUNS, medians, label="median")
        every.points(expensive, medians[here], "mean", size=80)
        return f"This design: {scored}. The median error of ten is {medians[here]:.2f}."

    return Explorer(
        draw,
        pair_frame("linear_b"),
        Axes(
            "Ten designs for each split",
            "expensive runs",
            "error",
            (1.6, 8.4),
            (3e-3, 3),
            logy=True,
        ),
        widths=(3, 2),
        height=3.2,
        expensive=Slider("expensive runs", EXPENSIVE_RUNS[0], EXPENSIVE_RUNS[-1], expensive),
    )


def pair_runs(name: str) -> Design:
    return PROBLEMS[name].design(0, PAIR_SIZES[name])


def make_families() -> dict[str, Array]:
    return {name: outlines(PROBLEMS[name], FAMILIES, pair_runs(name)) for name in PAIR_SIZES}


def families(pair: str = "heat") -> Explorer:
    stored, runs = FAMILY_FITS(), {name: pair_runs(name) for name in PAIR_SIZES}

    def draw(*panels: Panel, pair: str) -> None:
        for panel, name, curves in zip(panels, FAMILIES, stored[pair], strict=True):
            scored = draw_rescaled_fit(panel, pair, curves, runs[pair], cheap=name != "GP alone")
            panel.title(f"{name}\n{scored}")

    frame = Axes("", "$x$", "$y$", UNIT, UNIT, ticks=False)
    return Explorer(draw, *[frame] * 3, pair=Choice("pair", PAIRS, pair))


TRUST = stored_arrays(__file__, "trust", make_trust)
BUDGET_STUDY = stored_arrays(__file__, "budget", make_budget)
FAMILY_FITS = stored_arrays(__file__, "families", make_families)
STORED = [TRUST, BUDGET_STUDY, FAMILY_FITS]
