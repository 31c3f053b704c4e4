from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

import dgplab
from dgpcourse.classroom import Axes, Exercise, Explorer, Mistake, Panel, Slider, Wrong, matches
from dgpcourse.lessons.your_own_data import figures
from dgpcourse.lessons.your_own_data.example import logged_runs
from dgplab.arrays import Array
from dgplab.validation import HeldOut

Function = Callable[..., Any]
TARGET = "surplus heat"


def held_out_scores(
    model: Any, X: Array, y: Array, fold: Array, *, training: Function = np.logical_not
) -> Array:
    scores = np.empty(len(y))
    for k in np.unique(fold):
        test, train = fold == k, training(fold == k)
        scores[test] = model.fit(X[train], y[train]).predict_dist(X[test]).logpdf(y[test])
    return scores


def fold_cases() -> list[tuple[Any, ...]]:
    rng, cases = np.random.default_rng(0), []
    model = dgplab.GP(lengthscale=0.3, variance=1.0, noise=0.04, starts=1, random_state=0)
    for rows, folds in ((6, 3), (20, 5)):
        X = rng.random((rows, 1)).round(2)
        y = (np.sin(6 * X[:, 0]) + rng.normal(0, 0.2, rows)).round(2)
        cases.append((model, X, y, np.arange(rows) % folds))
    return cases


def paired_gap(a: Array, b: Array) -> tuple[float, float]:
    return np.mean(a - b), np.std(a - b, ddof=1) / np.sqrt(len(a))


def gap_cases() -> list[tuple[Array, Array]]:
    small = np.array([-1.0, -4.0, 0.5, -2.0]), np.array([-1.5, -4.25, 0.5, -3.0])
    return [small, tuple(np.random.default_rng(0).normal(size=(2, 30)))]


def gap_picture(answer: Function) -> Explorer:
    rng = np.random.default_rng(0)
    shared = -0.5 * rng.standard_normal(200) ** 2
    a, b = shared + rng.normal(0.1, 0.15, 200), shared + rng.normal(0, 0.15, 200)

    def draw(both: Panel, gaps: Panel, *, rows: int) -> str:
        both.line([-4, 1], [-4, 1], "truth", dashed=True, width=1.2)
        both.points(b[:rows], a[:rows], alpha=0.7)
        gap, error = answer(a[:rows], b[:rows])
        unpaired = np.hypot(a[:rows].std(ddof=1), b[:rows].std(ddof=1)) / np.sqrt(rows)
        gaps.vline(0)
        for height, width, colour, label in (
            (1, error, "mean", "paired: yours"),
            (0, unpaired, "rival", "as if the rows differed"),
        ):
            gaps.line([gap - 2 * width, gap + 2 * width], [height] * 2, colour, label=label)
            gaps.points(gap, height, colour, size=50)
        return f"The gap is {gap:.3f}, with a standard error of {error:.3f}. The truth is 0.1."

    return Explorer(
        draw,
        Axes("Each row's score", "model B", "model A", (-4, 1), (-4, 1)),
        Axes(
            "The gap, ± 2 standard errors",
            "nats",
            "",
            (-0.7, 0.9),
            (-1, 2),
            setup=figures.no_y_axis,
        ),
        height=2.9,
        rows=Slider("rows", 5, 200, 40),
    )


def calibration(cdf: Array, levels: Array) -> Array:
    return HeldOut(*[cdf] * len(HeldOut._fields)).coverage(levels)


def calibration_picture(answer: Function) -> Explorer:
    errors = np.random.default_rng(0).standard_normal(300)

    def draw(panel: Panel, *, width: float, rows: int) -> None:
        coverage = answer(norm.cdf(errors[:rows] / width), figures.LEVELS)
        figures.draw_calibration(panel, np.asarray(coverage), rows)

    return Explorer(
        draw,
        figures.calibration_frame(),
        width=Slider("interval width ×", 0.25, 4.0, 0.6, log=True),
        rows=Slider("rows", 10, 300, 100),
    )


def verify_mend(answer: Function) -> None:
    for seed in (0, 1):
        table = logged_runs(seed)
        mended, sound = answer(table.copy()), table[table[TARGET] != -999]
        if not isinstance(mended, pd.DataFrame) or list(mended.columns) != list(table.columns):
            raise Wrong("Return a DataFrame with the same three columns.")
        kept = mended.dropna()
        if (kept[TARGET] == -999).any():
            raise Wrong("The trouble is still there. Look at `table.describe()`.")
        if len(kept) == len(table):
            raise Mistake("You filled the gaps with numbers that no run gave. Leave them missing.")
        if len(kept) < len(sound):
            raise Mistake("You lost sound runs too. A surplus can be negative.")
        if kept.shape != sound.shape or not np.allclose(kept, sound):
            raise Wrong("The sound runs should stay as they were. The check tries two tables.")


EXERCISES = {
    "held_out_scores": Exercise(
        matches(
            held_out_scores,
            fold_cases,
            {
                "The model saw the rows that it was scored on. Fit it to the other folds only.": (
                    lambda *case: held_out_scores(*case, training=np.ones_like)
                ),
                "You fitted to the held-out fold itself. Fit to `fold != k`.": (
                    lambda *case: held_out_scores(*case, training=np.copy)
                ),
                "The scores are right, but in the order of the folds. Put each at its own row.": (
                    lambda *case: held_out_scores(*case)[np.argsort(case[-1], kind="stable")]
                ),
            },
        ),
        hints=[
            "For each `k` in `np.unique(fold)`, `test = fold == k` is a fold, `~test` the rest.",
            "Start from `scores = np.empty(len(y))`, and fill `scores[test]` with "
            "`model.predict_dist(X[test]).logpdf(y[test])`.",
        ],
        takeaway="You chose the folds, so you can now hold out whole batches, days or specimens: "
        "give all the rows of a group the same fold.",
    ),
    "paired_gap": Exercise(
        matches(
            paired_gap,
            gap_cases,
            {
                "You combined the two models' own errors. Subtract first, row by row.": (
                    lambda a, b: (
                        np.mean(a - b),
                        np.hypot(a.std(ddof=1), b.std(ddof=1)) / len(a) ** 0.5,
                    )
                ),
                "That is the spread of one row. The mean's is smaller, by $\\sqrt N$.": (
                    lambda a, b: (np.mean(a - b), np.std(a - b, ddof=1))
                ),
                "NumPy's `std` divides by $N$ unless you pass `ddof=1`.": (
                    lambda a, b: (np.mean(a - b), np.std(a - b) / np.sqrt(len(a)))
                ),
                "The sign is reversed: the gap is positive when `a` leads.": (
                    lambda a, b: paired_gap(b, a)
                ),
            },
        ),
        hints=[
            "Start with `d = a - b`.",
            "The standard error is `d.std(ddof=1) / np.sqrt(len(d))`.",
        ],
        takeaway="The two models agree about which rows are hard, and pairing cancels that. "
        "How many rows does each interval need before it clears zero?",
        picture=gap_picture,
    ),
    "calibration": Exercise(
        matches(
            calibration,
            lambda: [
                (np.array([0.01, 0.3, 0.55, 0.8]), np.array([0.5, 0.9])),
                (np.random.default_rng(0).random(40), np.linspace(0.1, 0.9, 9)),
            ],
            {
                "You counted from the bottom. A central interval leaves out both tails.": (
                    lambda cdf, levels: (cdf <= levels[:, None]).mean(axis=1)
                ),
                "The interval reaches only half of the level to each side of ½.": (
                    lambda cdf, levels: calibration(cdf, 2 * levels)
                ),
                "Those are counts. Return shares of the rows.": (
                    lambda cdf, levels: calibration(cdf, levels) * len(cdf)
                ),
            },
        ),
        hints=[
            "A row is inside the 90% interval when its `cdf` lies between 0.05 and 0.95.",
            "Compare `np.abs(cdf - 0.5)` with `levels[:, None] / 2`, and average over the rows.",
        ],
        takeaway="Here the intervals are 0.6 times as wide as they should be. "
        "With only ten rows, could you tell?",
        picture=calibration_picture,
    ),
    "mend": Exercise(
        verify_mend,
        hints=[
            "Print `table.describe()`. Could the rod have given each minimum and maximum?",
            "The logger writes −999 for a crashed run. Make it `np.nan`, or drop those rows.",
        ],
        takeaway="No reader can know that −999 means *missing*, and no kernel can make up for it. "
        "Run the next cell to see what three rows were costing.",
    ),
}
