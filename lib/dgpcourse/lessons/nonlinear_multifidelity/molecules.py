"""A screening study on a real table or, without a network, on a simulated one."""

from pathlib import Path

import numpy as np

from dgpcourse.classroom import Axes, Explorer, Panel
from dgpcourse.lessons.two_fidelities import fit, score
from dgplab import Mixture, data
from dgplab.arrays import Array

CANDIDATES, MEASURED = 200, 15
MODELS = ("GP alone", "AR(1)", "NARGP")


def stand_in() -> data.PairedTable:
    """The borehole's two levels, with noise on the upper one as if it had been measured."""
    problem, rng = data.PROBLEMS["borehole"], np.random.default_rng(0)
    X = problem.inputs(CANDIDATES, rng)
    low, high = (level(X) for level in problem.levels)
    return data.PairedTable(X, low, high + 0.1 * high.std() * rng.standard_normal(len(X)), (), ())


def molecules() -> data.PairedTable:
    """FreeSolv. If it is out of reach, says how to fetch it and returns the stand-in."""
    try:
        return data.freesolv()
    except data.DataUnavailable as error:
        print(str(error).replace(str(Path.home()), "~"))
        print("\nUntil then, this section uses simulated boreholes in place of the molecules.")
        return stand_in()


def screen(table: data.PairedTable, seed: int = 0) -> tuple[Array, Array, list[Mixture]]:
    """For the unmeasured candidates: their low and high values, and each model's prediction."""
    rows = np.random.default_rng(seed).permutation(len(table.X))[:CANDIDATES]
    measured, rest = rows[:MEASURED], rows[MEASURED:]
    X, y = table.X[np.r_[rows, measured]], np.r_[table.low[rows], table.high[measured]]
    level = np.repeat([0, 1], [len(rows), MEASURED])
    dists = [fit(name, X, y, level, seed).predict_dist(table.X[rest]) for name in MODELS]
    return table.low[rest], table.high[rest], dists


def screening(table: data.PairedTable, seed: int = 0) -> Explorer:
    low, high, dists = screen(table, seed)
    everything = np.r_[low, high, *(dist.mean for dist in dists)]
    limits = (everything.min() - 0.2 * high.std(), everything.max() + 0.2 * high.std())

    def draw(cheap: Panel, *panels: Panel) -> None:
        for panel in (cheap, *panels):
            panel.line(limits, limits, "guide", width=1)
        cheap.title(
            f"The cheap value\nerror {np.sqrt(np.mean((low - high) ** 2)) / high.std():.2f}"
        )
        cheap.points(high, low, "low", size=10)
        for panel, name, dist in zip(panels, MODELS, dists, strict=True):
            error, coverage, _ = score(dist, high)
            panel.title(f"{name}\nerror {error:.2f}")
            panel.text(0.04, 0.92, f"covers {coverage:.0%}", "mean", transform=panel.ax.transAxes)
            panel.points(high, dist.mean, "mean", size=10)

    truth = "measured (kcal/mol)" if table.names else "true (stand-in data)"
    frames = [Axes("", truth, label, limits, limits) for label in ("predicted", "", "", "")]
    return Explorer(draw, *frames, height=2.8)
