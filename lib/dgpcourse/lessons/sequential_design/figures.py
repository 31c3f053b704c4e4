from functools import cache
from typing import Any

import numpy as np

from dgpcourse.classroom import Axes, Choice, Explorer, Panel, Slider
from dgpcourse.lessons.sequential_design.budget_game import draw_levels, draw_runs
from dgpcourse.lessons.sequential_design.simulation import (
    CURRIN,
    HILLS,
    X,
    finished,
    fixed_gp,
    hills,
    hills_low,
    only,
    rounds,
    ucb_runs,
    until_close,
)
from dgpcourse.lessons.sequential_design.studies import CURRIN_STUDY, GAMES, RATIOS, SPENT
from dgplab import MFGPUCB
from dgplab.arrays import Array
from dgplab.data import Problem
from dgplab.multifidelity.mf_gp_ucb import combined_bound

SPAN, HEIGHT = (-0.01, 1.01), (-1.0, 3.4)
ROOT_BETA = 2.0


def over_the_hills(title: str = "", height: tuple[float, float] = HEIGHT) -> Axes:
    return Axes(title, "$x$", "$f(x)$", SPAN, height)


def draw_truth(panel: Panel) -> None:
    panel.line(X, hills(X), "truth", width=1.4, dashed=True, label="expensive function")


def draw_band(panel: Panel, mean: Array, width: Array, colour: str) -> None:
    panel.band(X, mean - width, mean + width, colour)
    panel.line(X, mean, colour, width=1.4)


def draw_peak(panel: Panel, bound: Array, label: str) -> None:
    panel.line(X, bound, width=2.4, label=label)
    panel.points(X[bound.argmax()], bound.max(), "rival", size=170, marker="*", label="next run")


def opening() -> Explorer:
    grid = np.linspace(0, 1, 60)
    heights = CURRIN.levels[1](np.dstack(np.meshgrid(grid, grid)).reshape(-1, 2)).reshape(60, 60)

    def draw(alone: Panel, both: Panel) -> None:
        for panel, name, problem in (
            (alone, "Expensive runs alone", only(CURRIN, 1)),
            (both, "Both simulators", CURRIN),
        ):
            search = until_close(problem, seed=0)
            panel.contours(grid, grid, heights, [*range(2, 14), 13.6], "guide")
            x1, x2 = search.X_.T
            draw_runs(panel, x1, x2, search.level_ == len(problem.costs) - 1)
            panel.title(f"{name}: cost {search.cost_:g}")

    frame = Axes(x="$x_1$", y="$x_2$", xlim=(-0.03, 1.03), ylim=(-0.05, 1.05))
    return Explorer(draw, frame, frame)


def strategies() -> Explorer:
    names = {
        "expensive": ("Six expensive runs", "high"),
        "trusting": ("Fifty cheap, then one expensive", "low"),
        "mixed": ("The algorithm", "mean"),
    }

    def draw(*panels: Panel) -> None:
        for panel, (key, (_, colour)) in zip(panels, names.items(), strict=True):
            regrets = np.sort(GAMES()[key])
            panel.bars(np.arange(1, len(regrets) + 1), regrets, colour)
            close = f"within 1 of the maximum\nin {(regrets < 1).sum()} of {len(regrets)} games"
            panel.text(3, 27, f"{close}\nmean shortfall {regrets.mean():.1f}", va="top")

    frames = [
        Axes(title, "games, best first", "" if index else "shortfall", (0, 61), (0, 30))
        for index, (title, _) in enumerate(names.values())
    ]
    return Explorer(draw, *frames, height=2.7)


def optimism(root_beta: float = 2.0, done: int = 2) -> Explorer:
    searches = cache(lambda root_beta: ucb_runs(root_beta, 14))

    def draw(fit: Panel, progress: Panel, *, root_beta: float, done: int) -> str:
        everything = searches(root_beta)
        x = everything[: 2 + done]
        mean, sd = fixed_gp(x, hills(x))
        draw_truth(fit)
        draw_band(fit, mean, root_beta * sd, "high")
        draw_peak(fit, mean + root_beta * sd, "upper bound")
        fit.points(x, hills(x), "high", size=48, marker="D", label="expensive run")
        best = np.maximum.accumulate(hills(everything))[1:]
        progress.hline(2, "truth", dashed=True)
        progress.line(np.arange(len(best)), best, "guide")
        progress.line(np.arange(done + 1), best[: done + 1], "high")
        progress.points(done, best[done], "high", size=40)
        return f"The best value so far is {best[done]:.2f}. The maximum is 2.00."

    return Explorer(
        draw,
        over_the_hills("Go where the bound is highest", (-1, 4.1)),
        Axes("The best so far", "rounds", "", (-0.5, 14.5), (0.9, 2.1)),
        widths=(2.3, 1),
        root_beta=Slider("optimism √β", 0.0, 4.0, root_beta, step=0.25),
        done=Slider("rounds", 0, 14, done),
    )


def two_gps(cheap: int = 14, dear: int = 2) -> tuple[Array, Array, Array]:
    """Runs [N, 3] of the hills; and each level's mean and sd along X, [2, len(X)]."""
    inputs = np.linspace(0, 1, cheap), np.array([0.42, 0.2, 0.85, 0.62, 0.05])[:dear]
    runs = [np.c_[x, HILLS.levels[t](x), np.full(len(x), t)] for t, x in enumerate(inputs)]
    means, sds = zip(*(fixed_gp(*own.T[:2]) for own in runs), strict=True)
    return np.concatenate(runs), np.array(means), np.array(sds)


def two_bounds() -> Explorer:
    def draw(gps: Panel, bounds: Panel, *, zeta: float, cheap: int, dear: int) -> str:
        runs, means, sds = two_gps(cheap, dear)
        widths = ROOT_BETA * sds
        draw_band(gps, means[1], widths[1], "high")
        draw_band(gps, means[0], widths[0], "low")
        draw_runs(gps, *runs.T)
        bound = combined_bound(means, widths, zeta)
        bounds.band(X, bound, np.maximum(bound, hills(X)), "rival", alpha=0.5)
        draw_truth(bounds)
        bounds.line(X, means[0] + widths[0] + zeta, "low", width=1.2)
        bounds.line(X, means[1] + widths[1], "high", width=1.2)
        draw_peak(bounds, bound, "combined bound")
        broken = np.mean(hills(X) > bound + 1e-3)
        ruled_out = np.mean(bound < runs[runs[:, 2] == 1, 1].max())
        return (
            f"{ruled_out:.0%} of the inputs cannot beat the best expensive run, says the bound. "
            f"The truth is above the bound at {broken:.0%} of inputs."
        )

    return Explorer(
        draw,
        over_the_hills("One GP for each level"),
        over_the_hills("Two bounds, and the lower of them"),
        zeta=Slider("allowance ζ", 0.0, 2.5, 0.35, step=0.05),
        cheap=Slider("cheap runs", 3, 25, 14),
        dear=Slider("expensive runs", 1, 5, 2),
    )


def round_by_round(misleading: bool = False, start: int | None = None) -> Explorer:
    history = rounds(misleading, budget=260 if misleading else 90)
    low, height = (-hills(X), (-2.6, 4.6)) if misleading else (hills_low(X), HEIGHT)

    def draw(gps: Panel, rule: Panel, *, n: int) -> str:
        search = history[n - 1]
        (x,), level = search.ask()
        means, widths = search.bands(X)
        gps.line(X, low, "low", width=1, dashed=True)
        draw_truth(gps)
        for t, colour in enumerate(("low", "high")):
            if np.isfinite(widths[t]).all():
                gps.band(X, means[t] - widths[t], means[t] + widths[t], colour)
        gps.line(X, combined_bound(means, widths, search.zeta_), label="combined bound")
        gps.vline(x, "rival", width=1.6, label="next run")
        draw_runs(gps, search.X_[:, 0], search.y_, search.level_)
        gps.title(f"Spent {search.cost_:g}, with ζ = {search.zeta_:.2f}")
        width, (gamma,) = search.bands([x])[1][0, 0], search.gamma_
        rule.bars(0, width, "low", width=0.5, bottom=1e-4)
        rule.hline(gamma, "data", dashed=True)
        rule.text(0.45, gamma * 1.35, "γ")
        if search.asked_level_ is None:
            return (
                "That result was a surprise. Next: a cheap run at the same x, to measure the gap."
            )
        if level == 0:
            return "The cheap GP is still unsure at the peak of the bound. Next: a cheap run."
        return "The cheap GP has nothing more to learn at the peak. Next: an expensive run."

    return Explorer(
        draw,
        over_the_hills(height=height),
        Axes("Width there", "cheap GP", "", (-0.7, 0.7), (1e-4, 3), logy=True, setup=_no_x_ticks),
        widths=(5, 1),
        height=3.6,
        n=Slider("round", 1, len(history), start or len(history)),
    )


def _no_x_ticks(ax: Any) -> None:
    ax.set_xticks([])


def cost_ratio(ratio: int = 10, cheap_level: str = "helpful") -> Explorer:
    study = CURRIN_STUDY()

    def draw(curves: Panel, summary: Panel, *, ratio: int, cheap_level: str) -> str:
        at = RATIOS.index(ratio)
        summary.vline(ratio)
        medians = []
        for name, colour, label in (
            ("alone", "rival", "GP-UCB"),
            (cheap_level, "mean", "MF-GP-UCB"),
        ):
            regrets = study[f"{name}_regret"][at]
            regrets = np.where(regrets <= 1, 0.1, regrets.clip(max=1000))  # out of the frame
            curves.line(SPENT, regrets, colour, width=0.8, alpha=0.25)
            curves.line(SPENT, np.median(regrets, axis=0), colour, width=2.4, label=label)
            lower, median, upper = np.quantile(study[f"{name}_cost"], [0.25, 0.5, 0.75], axis=1)
            summary.band(RATIOS, lower, upper, colour)
            summary.line(RATIOS, median, colour)
            summary.points(ratio, median[at], colour, size=40)
            medians.append(f"{median[at]:.1f} for {label}")
        return f"Median cost of coming within 1%, in expensive runs: {' and '.join(medians)}."

    unit = "cost, in expensive runs"
    return Explorer(
        draw,
        Axes(
            "Twenty searches of each kind, down to 1%",
            unit,
            "regret (%)",
            (0.8, 40),
            (1, 100),
            True,
            True,
            setup=lambda ax: ax.set(xticks=[1, 2, 5, 10, 20], yticks=[1, 3, 10, 30, 100]),
        ),
        Axes(
            "The cost of coming within 1%",
            "cost ratio",
            unit,
            (1.8, 110),
            (0.9, 45),
            True,
            True,
            setup=lambda ax: ax.set(xticks=RATIOS, yticks=[1, 2, 5, 10, 20]),
        ),
        ratio=Choice("cost ratio", RATIOS, ratio, slider=True),
        cheap_level=Choice("cheap level", ["helpful", "misleading"], cheap_level),
    )


def show_search(search: MFGPUCB, problem: Problem = HILLS) -> Explorer:
    """A search of one input and two levels, over the functions that it was sampling."""
    x = np.linspace(problem.bounds[0, 0], problem.bounds[0, 1], 200)

    def draw(panel: Panel) -> None:
        draw_levels(panel, x, problem)
        draw_runs(panel, search.X_[:, 0], search.y_, search.level_)
        best = search.best_
        found = f"the best is {best.y:.2f}, at x = {best.x[0]:.2f}" if best else "no score yet"
        panel.title(f"Spent {search.cost_:g}: {found}")

    return Explorer(draw, Axes(x="$x$", y="$f(x)$"), height=3)


def try_on_the_hills(search: MFGPUCB) -> Explorer:
    """Run a search with these settings for a cost of 120, and show where it went."""
    return show_search(replayed(search, seed=0))


def replayed(search: MFGPUCB, seed: int) -> MFGPUCB:
    own = ("bounds", "costs", "random_state")
    return finished(
        HILLS, 120, seed, **{k: v for k, v in search.get_params().items() if k not in own}
    )
