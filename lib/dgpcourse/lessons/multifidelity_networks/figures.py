from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from dgpcourse.classroom import SERIES, Axes, Choice, Explorer, Panel, Slider, Task
from dgpcourse.lessons.multifidelity_networks import studies
from dgpcourse.lessons.multifidelity_networks.studies import (
    GRID,
    Table,
    relative_error,
    table,
    truth,
)
from dgplab.arrays import Array
from dgplab.data.soil import GUESSED_SOIL, LENGTH, TRUE_SOIL
from dgplab.multifidelity.mpinn import MPINN
from dgplab.neural.network import Network
from dgplab.neural.regression import most_probable

SPAN = (-0.02, 1.02)
SOIL_FRAME = Axes("Heads in the soil", "$x$ (cm)", "$h$ (cm)", (-5, LENGTH + 5), (-10.6, -2.4))
MODEL_COLOURS = {"GP": "truth", "AR(1)": "rival", "deep GP": "hidden", "network": "mean"}


def draw_runs(panel: Panel, data: Table, labels: tuple[str, str] = ("cheap", "expensive")) -> None:
    x, y, level = data
    size = 36 if len(x) < 100 else 10
    panel.points(x[level == 0], y[level == 0], "low", size=size / 2, label=labels[0])
    panel.points(x[level == 1], y[level == 1], "high", size=size, marker="s", label=labels[1])


def draw_truth(panel: Panel, values: Array, x: Array = GRID) -> None:
    panel.line(x, values, "truth", dashed=True, width=1.4, label="truth")


def opening() -> Explorer:
    data, fitted = table("linear"), studies.SWEEP()["linear"][2, 1:].sum(axis=0)
    alone = studies.high_only(*data, seed=0).predict(GRID)

    def draw(left: Panel, right: Panel) -> None:
        left.line(GRID, alone, "rival")
        right.line(GRID, fitted)
        for panel in (left, right):
            draw_truth(panel, truth("linear"))
        draw_runs(left, (data[0][-4:], data[1][-4:], data[2][-4:]))
        draw_runs(right, data)

    titles = ("A GP on four expensive runs", "A network that also has 21 cheap runs")
    return Explorer(draw, *(Axes(t, "$x$", "$y$", SPAN, (-11, 18)) for t in titles), height=3.1)


def smooth_steps() -> Explorer:
    x = np.linspace(0, 1, 21)
    y = studies.PAIRS["linear"].levels[1](x) / 5

    @cache
    def trained(units: int) -> Network:
        centres = np.linspace(-1, 1, 2 * units + 1)[1::2]
        slopes = np.full(units, units / 1.5)
        weights = np.r_[slopes, -slopes * centres, np.zeros(units + 1)]
        start = Network((1, units, 1), weights)
        std = np.r_[np.full(2 * units, 5.0), np.ones(units + 1)]
        return most_probable(start, 2 * x[:, None] - 1, y, std, 1e-3, weights, steps=40)

    def draw(parts: Panel, total: Panel, *, units: int) -> str:
        network, inputs = trained(units), 2 * GRID[:, None] - 1
        steps = 5 * (network.features(inputs) * network.layers[-1][:, 0])[:, :-1].T
        parts.line(GRID, steps, [SERIES[i % len(SERIES)] for i in range(units)], width=1.6)
        total.line(GRID, 5 * network(inputs), label="network")
        total.points(x, 5 * y, label="data")
        error = relative_error(5 * network(inputs), truth("linear"))
        return f"{len(network.weights)} weights. The relative error is {error:.1%}."

    return Explorer(
        draw,
        Axes("Each unit is one smooth step", "$x$", "", SPAN, (-36, 36)),
        Axes("Their sum, plus a constant", "$x$", "$y$", SPAN, (-11, 18)),
        height=3.0,
        units=Slider("hidden units", 1, 10, 3),
    )


def branches() -> Explorer:
    sweep, seeds = studies.SWEEP(), count(1)
    frames = [
        Axes(title, "$x$", y, SPAN, (-2.6, 3.7))
        for title, y in [
            ("Low network", "standardised $y$"),
            ("Affine branch", ""),
            ("+ nonlinear branch", ""),
            ("= prediction", ""),
        ]
    ]

    def train(values: dict[str, Any]) -> Iterator[tuple[float, Any]]:
        pair, penalty = values["pair"], values["penalty"]
        for model in studies.composite(next(seeds), penalty=penalty).training(*table(pair)):
            yield model.done_, {(pair, penalty): studies.parts_of(model)}

    def draw(low: Panel, *panels: Panel, pair: str, penalty: float, fresh: dict[Any, Any]) -> str:
        f_low, affine, nonlinear = fresh.get(
            (pair, penalty), sweep[pair][studies.PENALTIES.index(penalty)]
        )
        (x, y, level), target = table(pair), truth(pair)
        cheap = y[level == 0]
        centre, scale = cheap.mean(), cheap.std()
        low.line(GRID, (f_low - centre) / scale, "low", width=1.3)
        low.points(x[level == 0], (cheap - centre) / scale, "low", size=14, label="cheap runs")
        centre, scale = target.mean(), target.std()
        panels[0].line(GRID, (affine - centre) / scale, "rival")
        panels[1].line(GRID, nonlinear / scale, "hidden")
        panels[2].line(GRID, (affine + nonlinear - centre) / scale)
        draw_truth(panels[2], (target - centre) / scale)
        high = (y[level == 1] - centre) / scale
        panels[2].points(x[level == 1], high, "high", size=30, marker="s", label="expensive runs")
        return (
            f"The relative error is {relative_error(affine + nonlinear, target):.1%}. The "
            f"nonlinear branch varies {nonlinear.std() / scale:.0%} as much as the truth."
        )

    return Explorer(
        draw,
        *frames,
        height=3.0,
        pair=Choice("link", ["linear", "nonlinear"]),
        penalty=Choice("penalty λ", {f"{p:.0e}": p for p in studies.PENALTIES}, 1e-5, slider=True),
        fresh=Task("Train from a new start", train, {}),
    )


def _gap_figure(stacked: bool) -> Explorer:
    study, data = studies.GAP_STUDY(), studies.table_with_gap()

    def draw(*panels: Panel) -> None:
        for panel in panels:
            panel.band(studies.GAP, -9, 9, "guide", alpha=0.25)
        panels[0].line(GRID, study["starts"], "rival", width=1.3, alpha=0.8)
        if stacked:
            panels[1].band(GRID, *study["interval"])
            panels[1].line(GRID, study["mean"])
        for panel in panels:
            draw_truth(panel, truth("nonlinear"))
            draw_runs(panel, data)

    titles = [
        "The composite network, from six starts",
        "The stacked network, with its 95% interval",
    ]
    frames = [Axes(title, "$x$", "$y$", SPAN, (-2.5, 1.3)) for title in titles[: 1 + stacked]]
    return Explorer(draw, *frames, height=3.2)


def restarts() -> Explorer:
    return _gap_figure(stacked=False)


def error_bars() -> Explorer:
    return _gap_figure(stacked=True)


def amount_of_data() -> Explorer:
    study, target = studies.DATA_STUDY(), truth("valve")
    errors = {
        name: [
            100 * np.median([relative_error(curve, target) for curve in study[f"{name} {rows}"]])
            for rows in studies.HIGH_ROWS
        ]
        for name in MODEL_COLOURS
    }

    def draw(fits: Panel, curve: Panel, *, rows: int, rival: str) -> str:
        for name in (rival, "network"):
            fits.line(GRID, study[f"{name} {rows}"][0], MODEL_COLOURS[name], width=1.7)
        draw_truth(fits, target)
        x = study[f"x {rows}"][0]
        fits.points(x, studies.valve(x), "high", size=12, marker="s", label="expensive runs")
        curve.vline(rows)
        for name, colour in MODEL_COLOURS.items():
            curve.line(studies.HIGH_ROWS, errors[name], colour, label=name)
            curve.points(studies.HIGH_ROWS, errors[name], colour)
        at = studies.HIGH_ROWS.index(rows)
        return "Median error: " + ", ".join(f"{k} {v[at]:.1f}%" for k, v in errors.items()) + "."

    return Explorer(
        draw,
        Axes("The valve, on one design", "$x$", "$y$", SPAN, (-2.6, 2.6)),
        Axes(
            "Median of three designs",
            "expensive runs",
            "relative error (%)",
            (4, 400),
            (0.3, 150),
            logx=True,
            logy=True,
        ),
        rows=Choice("expensive runs", studies.HIGH_ROWS, 40, slider=True),
        rival=Choice("beside", ["GP", "AR(1)", "deep GP"], "AR(1)"),
    )


def soil() -> Explorer:
    x, seeds, stored = np.linspace(0, LENGTH, 101), count(1), studies.SOIL_FIT()
    true_heads = TRUE_SOIL.head(x)

    def train(values: dict[str, Any]) -> Iterator[tuple[float, Any]]:
        seed = next(seeds)
        data = studies.soil_data(values["measurements"], values["noise"], seed)
        for model in studies.soil_model(seed).training(*data):
            yield model.done_, (model, data)

    def draw(heads: Panel, *traces: Panel, fit: tuple[MPINN, Table], **_: object) -> str:
        model, data = fit
        heads.line(x, model.predict(x), label="MPINN")
        draw_truth(heads, true_heads, x)
        draw_runs(heads, data, ("simulated in the guessed soil", "measured"))
        for panel, name in zip(traces, ("alpha", "m"), strict=True):
            values = np.r_[getattr(GUESSED_SOIL, name), model.history_[name]]
            panel.hline(getattr(TRUE_SOIL, name), "truth", dashed=True, width=1.4)
            panel.line(1 + np.arange(len(values)), values)
        alpha, m = model.soil_
        return f"α = {alpha:.4f} and m = {m:.3f}. The truth is {TRUE_SOIL.alpha} and {TRUE_SOIL.m}."

    return Explorer(
        draw,
        SOIL_FRAME,
        Axes("α (1/cm)", "step", "", (1, stored.steps), (0, 0.08), logx=True),
        Axes("$m$", "step", "", (1, stored.steps), (0.15, 0.55), logx=True),
        height=3.1,
        widths=(1.4, 1, 1),
        measurements=Slider("measurements", 2, 12, 4),
        noise=Choice("their error (cm)", [0.0, 0.01, 0.1]),
        fit=Task("Train", train, (stored, studies.soil_data(4, 0.0, 0))),
    )
