"""The three studies, drawn from their tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes as MatplotlibAxes
from numpy.typing import ArrayLike

from dgpcourse.classroom import COLOURS, Axes, Choice, Explorer, Panel, Toggle
from dgpcourse.lessons.model_comparison import drawing, results
from dgpcourse.lessons.model_comparison.drawing import colour_of, model_rows
from dgpcourse.lessons.model_comparison.reports import caps
from dgpcourse.lessons.model_comparison.results import LADDER, NETWORKS, by_split, scores
from dgplab.arrays import Array
from dgplab.data.uci import UCI_SETS
from dgplab.study import rank

NEED_COLOURS = {"neither": "guide", "depth": "mean", "latents": "hidden", "both": "inducing"}
SHORTLIST = ["GP M=100", "EP W=3 M=100", "DGP", "PBP-1", "Dropout-1", "HMC-1"]
GAIN_TICKS = (-1, -0.1, 0, 0.1, 1, 5)


def opening() -> Explorer:
    table = scores("classic")
    ranks = table.rank(axis=1, ascending=False, na_option="bottom").to_numpy()
    n, k = ranks.shape

    def setup(ax: MatplotlibAxes) -> None:
        ax.set_xticks(range(k), table.columns, rotation=40, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(n), table.index)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        for label, model in zip(ax.get_xticklabels(), table.columns, strict=True):
            label.set_color(COLOURS[colour_of(model)])

    def draw(panel: Panel) -> None:
        panel.image(((k - ranks[::-1]) / (k - 1)) ** 3, (-0.03, 1.25), smooth=False)
        for (row, column), place in np.ndenumerate(ranks):
            colour, weight = "white" if place <= 4 else "data", "bold" if place == 1 else "normal"
            style = {"ha": "center", "va": "center", "size": 9.5, "weight": weight}
            panel.text(column, row, f"{place:g}", colour, **style)

    title = f"Each model's place on each data set, with {caps('classic')}"
    frame = Axes(title, xlim=(-0.5, k - 0.5), ylim=(n - 0.5, -0.5), setup=setup)
    return Explorer(draw, frame, height=3.7)


def _dots(panel: Panel, values: Array, models: Sequence[str], window: tuple[float, float]) -> None:
    """values [splits, models]. A mean outside the window becomes an arrow at its edge."""
    rows, colours = np.arange(len(models)), np.array([colour_of(model) for model in models])
    panel.points(values, np.tile(rows, len(values)), list(colours) * len(values), size=9, alpha=0.4)
    means, inset = values.mean(axis=0), 0.02 * np.ptp(window)
    low, high = window[0] + inset, window[1] - inset
    sides = {"o": (low <= means) & (means <= high), "<": means < low, ">": means > high}
    for marker, shown in sides.items():
        x = means[shown].clip(low, high)
        panel.points(x, rows[shown], list(colours[shown]), size=38, marker=marker)


def _window(values: Array) -> tuple[float, float]:
    """Wide enough for every model but a few far stragglers."""
    lower, upper = np.nanquantile(values, [0.2, 0.8])
    reach = 2.5 * (upper - lower)
    low, high = max(np.nanmin(values), lower - reach), min(np.nanmax(values), upper + reach)
    return low - 0.06 * (high - low), high + 0.06 * (high - low)


def _scoreboard(study: str, height: float, **controls: Any) -> Explorer:
    fits, errors = by_split(study), by_split(study, "rmse")
    share = 100 * results.share_of_run(study)
    models = list(fits.columns)

    def draw(
        left: Panel, middle: Panel, right: Panel, *, data: str = study, baseline: str = ""
    ) -> str:
        for panel, table in ((left, fits.loc[data]), (middle, errors.loc[data])):
            if baseline and panel is left:
                table = table.sub(table[baseline], axis=0)
            panel.limits(x=(window := _window(table.to_numpy())))
            panel.vline([table[baseline].mean()] if baseline else [], "truth", dashed=True)
            _dots(panel, table.to_numpy(), models, window)
        left.title("Lead in log-likelihood →" if baseline else "Log-likelihood →")
        lines = [[(0, row), (value, row)] for row, value in enumerate(share.loc[data])]
        right.paths(lines, [colour_of(model) for model in models], width=4, alpha=0.6)
        means = fits.loc[data].mean(skipna=False)
        best = f"{means.idxmax()} scores highest, with {means.max():.2f}"
        return f"{best}. Small dots are single splits. Caps: {caps(study)}."

    rows = (len(models) - 0.4, -0.6)
    unnamed = model_rows(models, named=False)
    return Explorer(
        draw,
        Axes("", "nats a row", "", (0, 1), rows, setup=model_rows(models)),
        Axes("← RMSE", "units of $y$", "", (0, 1), rows, setup=unnamed),
        Axes("Steps taken", "% of its usual run", "", (0, 104), rows, setup=unnamed),
        height=height,
        widths=(3, 2.4, 1.3),
        **controls,
    )


def scoreboard() -> Explorer:
    table = scores("classic")
    data = Choice("data", list(table.index), "kin8nm")
    baseline = Choice("compared with", list(table.columns), "GP M=100")
    return _scoreboard("classic", 4.0, data=data, baseline=baseline)


def molecules() -> Explorer:
    return _scoreboard("photovoltaics", 2.3)


def rank_diagram() -> Explorer:
    everyone = list(scores("classic").columns)
    fields = {
        "all the models": everyone,
        "a shortlist of six": SHORTLIST,
        "GPs and deep GPs": [model for model in everyone if model not in NETWORKS],
        "networks": list(NETWORKS),
        "DGP and GP alone": ["GP M=100", "DGP"],
    }

    def draw(panel: Panel, *, models: list[str], measure: str, cheat: bool) -> str:
        table = (by_split if cheat else scores)("classic", measure)[models]
        ranking = rank(-table if measure == "rmse" else table)
        drawing.draw_ranks(panel, models, ranking.average, ranking.critical_difference)
        return (
            f"{len(models)} models on {len(table)} blocks; Friedman's p = {ranking.p_value:.1g}. "
            f"Caps: {caps('classic')}."
        )

    return Explorer(
        draw,
        drawing.DIAGRAM,
        height=3.8,
        models=Choice("compare", fields),
        measure=Choice("by", {"log-likelihood": "log_likelihood", "RMSE": "rmse"}),
        cheat=Toggle("count splits as data sets"),
    )


def calibration() -> Explorer:
    fits = results.table("classic")
    done = fits[fits.status == "done"]

    def draw(histogram: Panel, curve: Panel, *, data: str, model: str) -> str:
        chosen = done[(done.data == data) & (done.model == model)]
        if chosen.empty:
            return f"{model} failed on every split of {data}."
        drawing.draw_calibration(histogram, curve, chosen.pit.sum(), colour_of(model))
        return (
            f"The 95% intervals hold {chosen.coverage.mean():.0%} of {chosen.test_rows.sum()} test "
            f"targets. The log-likelihood is {chosen.log_likelihood.mean():.2f}."
        )

    return Explorer(
        draw,
        drawing.HISTOGRAM,
        drawing.CURVE,
        widths=(3, 2),
        data=Choice("data", list(scores("classic").index), "protein"),
        model=Choice("model", list(fits.model.unique()), "GP M=100"),
    )


def _squashed(nats: ArrayLike) -> Array:
    """Linear near zero and logarithmic beyond, so that small and large gains share an axis."""
    return np.arcsinh(np.asarray(nats) / 0.1)


def depth_or_latents() -> Explorer:
    names = list(results.marks())
    needs = np.array([results.need(data) for data in names])
    suspect = np.array([bool(results.marks()[data]) for data in names])
    ends = _squashed([-3, 8])
    gains = [[results.gain(data, model).value for data in names] for model in ("DGP", "LV-GP IW")]
    x, y = _squashed(gains).clip(ends[0] + 0.15, ends[1] - 0.15)
    ticks = _squashed(GAIN_TICKS), [f"{tick:g}".replace("-", "−") for tick in GAIN_TICKS]

    def both_axes(ax: MatplotlibAxes) -> None:
        ax.set_xticks(*ticks)
        ax.set_yticks(*ticks)

    def ladder(ax: MatplotlibAxes) -> None:
        model_rows(LADDER[1:])(ax)
        ax.set_xticks(*ticks)
        ax.tick_params(axis="y", labelcolor=COLOURS["data"])

    def draw(chart: Panel, detail: Panel, *, data: str) -> str:
        chart.hline(0)
        chart.vline(0)
        chart.points(x[names.index(data)], y[names.index(data)], "low", size=260, alpha=0.45)
        for need, colour in NEED_COLOURS.items():
            clean, marked = (needs == need) & ~suspect, (needs == need) & suspect
            chart.points(x[clean], y[clean], colour, size=40, label=f"needs {need}")
            chart.points(x[marked], y[marked], colour, size=56, marker="X")
        chart.points([], [], "data", size=56, marker="X", label="marked † or ‡")

        leads = _squashed([results.gain(data, model) for model in LADDER[1:]]).clip(*ends)
        colours = ["mean", "hidden", "hidden", "inducing", "inducing"]
        detail.title(results.marked(data))
        detail.vline(0, "truth", dashed=True)
        bars = [[(low, row), (high, row)] for row, (_, low, high) in enumerate(leads)]
        detail.paths(bars, colours, width=3, alpha=0.45)
        detail.points(leads[:, 0], range(len(leads)), colours, size=45)
        row = about.loc[data]
        return (
            f"{data}: {UCI_SETS[data].about}. {row.test_rows} test rows, {row.repeated:.0%} "
            f"repeated, {row.tied:.0%} tied. Caps: {caps('latents')}."
        )

    about, span = results.table("latents").groupby("data").first(), tuple(ends)
    labels = "DGP's lead: depth", "LV-GP IW's lead: latents"
    return Explorer(
        draw,
        Axes("Each set's lead over the GP, in nats", *labels, span, span, setup=both_axes),
        Axes("", "lead over the GP, with its 95% interval", "", span, (4.6, -0.6), setup=ladder),
        height=3.9,
        data=Choice("data", {results.marked(data): data for data in names}, "protein"),
    )
