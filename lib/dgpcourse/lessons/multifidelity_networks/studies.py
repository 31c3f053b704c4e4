"""The lesson's data, and the fits that are too slow to make while it opens."""

from typing import Any

import numpy as np

import dgplab
from dgpcourse.lessons.common import stored_arrays, stored_model
from dgplab.arrays import Array
from dgplab.data import PROBLEMS
from dgplab.data.problem import from_formulas
from dgplab.data.soil import TRUE_SOIL, soil_column
from dgplab.multifidelity.mpinn import MPINN

Table = tuple[Array, Array, Array]  # x, y and level
GRID = np.linspace(0, 1, 241)
PENALTIES = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
HIGH_ROWS = (5, 10, 20, 40, 80, 160, 320)
GAP = (0.4, 0.72)
GOLDEN = (5**0.5 - 1) / 2  # its multiples fill [0, 1] evenly, without keeping step with any wave


def flow(x: Array) -> Array:
    return np.sin(14 * x) + 0.8 * x - 0.4


def valve(x: Array) -> Array:
    """Shut until the flow passes a threshold; then it snaps open."""
    return np.tanh(60 * (flow(x) - 0.2)) * (0.5 + x) + 0.3 * flow(x)


PAIRS = {
    "linear": PROBLEMS["forrester"],
    "nonlinear": PROBLEMS["nonlinear_a"],
    "valve": from_formulas([flow, valve], [(0, 1)], (160, 40)),
}


def at_inputs(pair: str, low: Array, high: Array) -> Table:
    f_low, f_high = PAIRS[pair].levels
    return (
        np.r_[low, high],
        np.r_[f_low(low), f_high(high)],
        np.repeat([0, 1], [len(low), len(high)]),
    )


def table(pair: str) -> Table:
    """x, y and level for the "linear" pair, which is Forrester's, or the "nonlinear" one."""
    if pair == "linear":
        return at_inputs(pair, np.linspace(0, 1, 21), np.array([0, 0.4, 0.6, 1]))
    return at_inputs(pair, np.linspace(0, 1, 51), np.sort(GOLDEN * np.arange(22) % 1))


def table_with_gap() -> Table:
    """Neither level has been run inside `GAP`."""
    x, y, level = table("nonlinear")
    kept = (x < GAP[0]) | (x > GAP[1])
    return x[kept], y[kept], level[kept]


def truth(pair: str) -> Array:
    return PAIRS[pair].levels[-1](GRID)


def relative_error(prediction: Array, target: Array) -> float:
    return float(np.linalg.norm(prediction - target) / np.linalg.norm(target))


def composite(seed: int, **settings: Any) -> dgplab.CompositeNetwork:
    return dgplab.CompositeNetwork(random_state=seed, progress=False, **settings)


def high_only(x: Array, y: Array, level: Array, seed: int) -> dgplab.GP:
    return dgplab.GP(random_state=seed, progress=False).fit(x[level == 1], y[level == 1])


def parts_of(model: dgplab.CompositeNetwork) -> Array:
    """[(low level, affine branch, nonlinear branch), grid]."""
    return np.array([model.predict(GRID, level=0), *model.branches(GRID)])


def penalty_sweep() -> dict[str, Array]:
    """For each pair, [penalties, 3 parts, grid]."""
    return {
        pair: np.array(
            [parts_of(composite(0, penalty=penalty).fit(*table(pair))) for penalty in PENALTIES]
        )
        for pair in ("linear", "nonlinear")
    }


def gap_study(seed: int = 0, starts: int = 6) -> dict[str, Array]:
    data = table_with_gap()
    dist = dgplab.StackedNetwork(random_state=seed, progress=False).fit(*data).predict_dist(GRID)
    curves = [composite(seed * starts + start).fit(*data).predict(GRID) for start in range(starts)]
    return {"starts": np.array(curves), "mean": dist.mean, "interval": np.array(dist.interval())}


def contest(rows: int, seed: int) -> dict[str, Array]:
    """Each model's prediction of the valve, from 60 cheap runs and `rows` expensive ones."""
    x, y, level = PAIRS["valve"].design(seed, (60, rows))
    return {
        "x": x[level == 1, 0],
        "GP": high_only(x, y, level, seed).predict(GRID),
        "AR(1)": dgplab.AR1(random_state=seed, progress=False).fit(x, y, level).predict(GRID),
        "deep GP": dgplab.NARGP(random_state=seed, progress=False).fit(x, y, level).predict(GRID),
        "network": composite(seed, penalty=1e-7).fit(x, y, level).predict(GRID),
    }


def data_study() -> dict[str, Array]:
    """Under each name, the three designs' results for each number of rows."""
    results: dict[str, Array] = {}
    for rows in HIGH_ROWS:
        runs = [contest(rows, seed) for seed in range(3)]
        results |= {f"{name} {rows}": np.array([run[name] for run in runs]) for name in runs[0]}
    return results


def soil_data(measurements: int, noise: float, seed: int) -> Table:
    x, head, level = soil_column(high=measurements)
    return x, head + level * np.random.default_rng(seed).normal(0, noise, len(x)), level


def soil_model(seed: int) -> MPINN:
    return MPINN(flux=TRUE_SOIL.flux(), random_state=seed, progress=False)


SWEEP = stored_arrays(__file__, "penalty_sweep", penalty_sweep)
GAP_STUDY = stored_arrays(__file__, "gap", gap_study)
DATA_STUDY = stored_arrays(__file__, "amount_of_data", data_study)
SOIL_FIT = stored_model(__file__, "soil", lambda: soil_model(0).fit(*soil_column()))
