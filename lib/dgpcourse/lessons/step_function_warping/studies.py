"""The lesson's fits and comparisons. Those that need TensorFlow are stored."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from dgpcourse.lessons.common import stored_arrays, stored_model
from dgplab import GP, DeepGP, data, scores
from dgplab.arrays import Array
from dgplab.estimator import Regressor

Table = tuple[Array, Array]
STEP = data.step(random_state=0)
REAL = {"motorcycle": data.motorcycle, "nile": data.nile}
DEPTHS, INDUCING, ROWS = (2, 3, 4), (4, 6, 10, 25), (25, 50, 100, 200)
REPEATS = 3
CEILING = -0.5 * np.log(2 * np.pi * np.e * 0.01**2)  # the true step's own expected score


def shallow_gp(seed: int = 0) -> GP:
    return GP(random_state=seed, progress=False)


def deep_gp(seed: int = 0, layers: int = 3, inducing: int = 25, steps: int | None = None) -> DeepGP:
    return DeepGP(layers=layers, inducing=inducing, steps=steps, random_state=seed, progress=False)


def fresh_points(x: Array, seed: int = 0) -> Table:
    """New points of the step, less those between the two of `x` that are nearest the jump.

    No model can know where in that gap the jump lies.
    """
    x_new, y_new = data.step(1000, random_state=1000 + seed)
    outside = (x_new <= x[x < 0].max()) | (x_new >= x[x >= 0].min())
    return x_new[outside], y_new[outside]


def step_score(model: Regressor, x: Array = STEP[0], seed: int = 0) -> float:
    """The log-likelihood of fresh points, for a model that was trained at the inputs `x`."""
    x_new, y_new = fresh_points(x, seed)
    return scores.log_likelihood(model.predict_dist(x_new), y_new)


def step_contest(seed: int, rows: int = 50) -> list[float]:
    """The scores of the GP and of the three-layer deep GP, on one new data set."""
    x, y = data.step(rows, random_state=seed)
    return [step_score(make(seed).fit(x, y), x, seed) for make in (shallow_gp, deep_gp)]


def cross_validate(model: Regressor, x: Array, y: Array, seed: int) -> float:
    """The mean log-likelihood of each row when its fifth of the data is held out."""
    held_out = [
        model.fit(x[train], y[train]).predict_dist(x[test]).logpdf(y[test])
        for train, test in KFold(5, shuffle=True, random_state=seed).split(x)
    ]
    return float(np.concatenate(held_out).mean())


def real_contest(name: str, seed: int) -> list[float]:
    """The cross-validated scores of the GP and of the three-layer deep GP."""
    return [cross_validate(make(seed), *REAL[name](), seed) for make in (shallow_gp, deep_gp)]


def _by_rows() -> dict[str, Any]:
    """[REPEATS, len(ROWS), 2]."""
    return {"scores": [[step_contest(seed, rows) for rows in ROWS] for seed in range(REPEATS)]}


def _on_real_data() -> dict[str, Any]:
    """[REPEATS, 2] for each data set."""
    return {name: [real_contest(name, seed) for seed in range(REPEATS)] for name in REAL}


def _fit(table: Callable[[], Table], layers: int = 3, inducing: int = 25) -> DeepGP:
    return deep_gp(layers=layers, inducing=inducing).fit(*table())


STEP_FITS = {
    (J, M): stored_model(__file__, f"step_{J}_layers_{M}", partial(_fit, lambda: STEP, J, M))
    for J, M in sorted({(J, 25) for J in DEPTHS} | {(3, M) for M in INDUCING})
}
REAL_FITS = {name: stored_model(__file__, name, partial(_fit, REAL[name])) for name in REAL}
BY_ROWS = stored_arrays(__file__, "by_rows", _by_rows)
CROSS_VALIDATED = stored_arrays(__file__, "cross_validated", _on_real_data)
STORED = [*STEP_FITS.values(), *REAL_FITS.values(), BY_ROWS, CROSS_VALIDATED]
