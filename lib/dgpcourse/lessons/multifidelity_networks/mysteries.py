"""Mystery simulators: see the data, back one of five families, and be scored against them all.

Spoilers: the simulators are written out below.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import abs, cos, exp, sin, tanh

import dgplab
from dgpcourse.classroom import Axes, Button, Choice, Explorer, Panel
from dgpcourse.lessons.common import stored_arrays
from dgpcourse.lessons.multifidelity_networks.figures import SPAN, draw_runs, draw_truth
from dgpcourse.lessons.multifidelity_networks.studies import GRID, high_only
from dgplab.arrays import Array
from dgplab.data.problem import from_formulas

FAMILIES = ("GP alone", "co-kriging", "AR(1)", "deep GP", "network")
NEARLY, SMALL = 1.5, 0.02  # a draw: within this factor of the best error, or this much above it


class Mystery(NamedTuple):
    low: Callable[[Array], Array]
    high: Callable[[Array], Array]
    sizes: tuple[int, int]
    secret: str


def ringing(x: Array) -> Array:
    return 1.5 * exp(-1.2 * x) * sin(24 * x)


def swell(x: Array) -> Array:
    return cos(17 * x + 5 * x**2)


MYSTERIES = {
    "A": Mystery(
        swell,
        lambda x: 2 * swell(x) ** 2 - 1 + 0.5 * x,
        (50, 12),
        "The high level is the square of the low one, plus a slope: a smooth, curved link.",
    ),
    "B": Mystery(
        ringing,
        lambda x: 0.8 * x - 0.4 - 1.2 * ringing(x),
        (40, 6),
        "The high level is the low one upside down, plus a slope: a linear link, with ρ < 0.",
    ),
    "C": Mystery(
        lambda x: sin(31 * x) * cos(7 * x),
        lambda x: 1.3 * sin(6 * x + 1) + x - 0.5,
        (50, 7),
        "The two levels have nothing to do with each other. It is best to ignore the low one.",
    ),
    "D": Mystery(
        lambda x: sin(11 * x),
        lambda x: 1.2 * tanh(60 * (abs(sin(11 * x)) - 0.6)) + 0.6 * (x - 0.5),
        (200, 200),
        "The high level switches whenever the size of the low one passes a threshold.",
    ),
}


def data_of(name: str, seed: int = 0) -> tuple[Array, Array, Array]:
    low, high, sizes, _ = MYSTERIES[name]
    X, y, level = from_formulas([low, high], [(0, 1)], sizes).design(seed, nested=True)
    return X[:, 0], y, level


def predictions(name: str, seed: int = 0) -> Array:
    """[family, (mean, lower, upper), grid]. No point of the grid is in the data."""
    data = data_of(name, seed)
    kinds = (dgplab.CoKriging, dgplab.AR1, dgplab.NARGP, dgplab.StackedNetwork)
    models = [kind(random_state=seed, progress=False).fit(*data) for kind in kinds]
    dists = [model.predict_dist(GRID) for model in (high_only(*data, seed), *models)]
    return np.array([[dist.mean, *dist.interval()] for dist in dists])


def errors_of(name: str, predicted: Array) -> Array:
    """Each family's root mean squared error, as a share of the truth's standard deviation."""
    target = MYSTERIES[name].high(GRID)
    return np.sqrt(np.mean((predicted[:, 0] - target) ** 2, axis=1)) / target.std()


def good_choices(errors: Array) -> Array:
    return errors <= max(NEARLY * errors.min(), errors.min() + SMALL)


RESULTS = stored_arrays(__file__, "mysteries", lambda: {n: predictions(n) for n in MYSTERIES})


def mystery_simulators() -> Explorer:
    results, backed = RESULTS(), dict[str, int]()
    data = {name: data_of(name) for name in MYSTERIES}
    errors = {name: errors_of(name, results[name]) for name in MYSTERIES}

    def commit(values: dict[str, Any]) -> None:
        backed.setdefault(values["name"], FAMILIES.index(values["family"]))

    def draw(runs: Panel, link: Panel, scores: Panel, *, name: str, family: str, **_: int) -> str:
        (x, y, level), mystery, shown = data[name], MYSTERIES[name], FAMILIES.index(family)
        link.points(mystery.low(x[level == 1]), y[level == 1], "high", size=18, marker="s")
        if name not in backed:
            draw_runs(runs, data[name])
            scores.text(2, 8, "?", "guide", size=40, ha="center", va="center")
            return (
                f"{mystery.sizes[0]} cheap runs and {mystery.sizes[1]} expensive. Choose a family."
            )
        (mean, lower, upper), target = results[name][shown], mystery.high(GRID)
        runs.band(GRID, lower, upper)
        runs.line(GRID, mean)
        draw_truth(runs, target)
        draw_runs(runs, data[name])
        heights = np.clip(100 * errors[name], 0.12, 200)
        colours = ["mean" if i == shown else "guide" for i in range(len(FAMILIES))]
        scores.bars(np.arange(len(FAMILIES)), heights - 0.1, colours, bottom=0.1)
        for i, height in enumerate(heights):
            error = 100 * errors[name][i]
            words = "<0.1" if error < 0.1 else f"{error:.{int(error < 10)}f}"
            scores.text(i, 1.15 * height, words, ha="center", size=9)
        won = {n: good_choices(errors[n])[choice] for n, choice in backed.items()}
        verdict = "a good choice" if won[name] else f"but {FAMILIES[errors[name].argmin()]} won"
        covered = np.mean((lower <= target) & (target <= upper))
        return (
            f"You backed {FAMILIES[backed[name]]}, {verdict}. {mystery.secret} "
            f"The 95% interval of {family} covers {covered:.0%} of the truth. "
            f"Your score: {sum(won.values())} of {len(won)}."
        )

    def name_bars(ax: Any) -> None:
        ax.set_xticks(
            range(len(FAMILIES)), FAMILIES, rotation=35, ha="right", rotation_mode="anchor"
        )

    return Explorer(
        draw,
        Axes("The runs", "$x$", "$y$", SPAN, (-2.2, 2.2)),
        Axes("High against low", "low", "high", (-1.6, 1.6), (-2.2, 2.2)),
        Axes("Held-out error (%)", "", "", (-0.6, 4.6), (0.1, 400), logy=True, setup=name_bars),
        height=3.4,
        widths=(1.7, 1, 1.1),
        name=Choice("simulator", list(MYSTERIES)),
        family=Choice("family", FAMILIES),
        commit=Button("Score my choice", commit),
    )
