"""A table whose rows were saved several times over, and what that does to a test score."""

from collections.abc import Callable

import numpy as np

import dgplab
from dgpcourse.classroom import Axes, Explorer, Mistake, Panel, Wrong
from dgpcourse.lessons.common import draw_prediction
from dgplab.arrays import Array
from dgplab.scores import log_likelihood

GRID = np.linspace(0, 6, 900)


def measurements(rows: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 6, rows)
    return x, np.sin(x) + rng.normal(0, 0.25, rows)


def logbook(seed: int = 0) -> tuple[Array, Array]:
    """x and y [240]."""
    x, y = measurements(48, seed)
    return x.repeat(5), y.repeat(5)


def fit_and_score(train: Array, test: Array, seed: int = 0) -> tuple[dgplab.GP, float, float]:
    """A GP, its score on the test rows, and its score on new measurements."""
    (x, y), (x_new, y_new) = logbook(seed), measurements(1000, seed + 1)
    model = dgplab.GP(random_state=seed, progress=False).fit(x[train], y[train])
    reported = log_likelihood(model.predict_dist(x[test]), y[test])
    return model, reported, log_likelihood(model.predict_dist(x_new), y_new)


def inspect_split(train: Array, test: Array) -> Explorer:
    """Fit a GP to the logbook's `train` rows, and score it."""
    (x, y), (model, reported, fresh) = logbook(), fit_and_score(train, test)

    def draw(panel: Panel) -> None:
        panel.title(f"Log-likelihood: {reported:.2f} on the test rows, {fresh:.2f} on new data")
        draw_prediction(panel, GRID, model.predict_dist(GRID), label="GP")
        panel.points(x[test], y[test], "rival", size=60, alpha=0.8, label="test rows")
        panel.points(x[train], y[train], size=14, label="training rows")

    return Explorer(draw, Axes("", "$x$", "$y$", (0, 6), (-2.2, 2.2)), height=3)


def verify_split(split: Callable[[Array, np.random.Generator], tuple[Array, Array]]) -> None:
    rng = np.random.default_rng(0)
    for x in (logbook()[0], rng.permutation(np.arange(40.0).repeat(rng.integers(1, 6, 40)))):
        sides = split(x.copy(), rng)
        if not isinstance(sides, tuple | list) or len(sides) != 2:
            raise Wrong("Return two arrays of row numbers: `train, test`.")
        if any(np.ndim(rows) != 1 or np.asarray(rows).dtype.kind not in "iu" for rows in sides):
            raise Wrong("`train` and `test` should be flat arrays of row numbers, as integers.")
        train, test = (x[np.asarray(rows)] for rows in sides)
        if leaked := np.isin(test, train).sum():
            raise Mistake(f"{leaked} of your {len(test)} test rows have a copy in training.")
        if len(np.unique(train)) < len(train):
            raise Mistake(
                "Nothing leaks now, but the training rows still hold copies. They agree exactly, "
                "so the GP concludes that there is no noise. Keep one of each."
            )
        if len(np.unique(np.r_[train, test])) < len(np.unique(x)):
            raise Wrong("Some measurements are on neither side. Use every one.")
        if not 0.15 <= len(np.unique(test)) / len(np.unique(x)) <= 0.35:
            raise Wrong("Test on about a quarter of the measurements.")
        if test.max() < train.min() or test.min() > train.max():
            raise Mistake(
                "Your test rows all lie at one end, which tests extrapolation. `np.unique` sorts, "
                "so shuffle afterwards."
            )
