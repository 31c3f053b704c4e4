"""One round of MF-GP-UCB, for runs that were chosen by hand and are now a table.

A live search learns its margins ζ and γ as it goes. A table has no such history, so here

    ζ = twice the widest gap between a run and the mean of the level below it,
    γ_t = (T − t) ζ √(cost_t / cost_{t+1}).

Level t can be out by (T − t) ζ however often it is run. So it is worth another run only while
its band is not much narrower than that, and the cheaper it is, the longer it stays worthwhile.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, Seed, as_table, generator, require_same_rows
from dgplab.exact.gp import GP
from dgplab.multifidelity.estimator import as_levels
from dgplab.multifidelity.mf_gp_ucb import MFGPUCB, MOST_RUNS, choose_level

ROWS_FOR_NOISE = 300


@dataclass(frozen=True, eq=False)
class NextRun:
    x: Array  # [D]
    level: int
    repeats: bool  # the table has this run already, so the search sees nothing better
    search: MFGPUCB = field(repr=False)  # maximises sign · y, over the free columns
    sign: float = field(repr=False)
    free: Array = field(repr=False)  # [D], whether each input may vary

    def bands(self, X: ArrayLike) -> tuple[Array, Array]:
        """Each level's mean and the half-width of its band, both [levels, N]."""
        means, widths = self.search.bands(as_table(X, "X")[:, self.free])
        return self.sign * means, widths


def next_run(
    X: ArrayLike,
    y: ArrayLike,
    level: ArrayLike | None = None,
    *,
    costs: ArrayLike = (1,),
    minimise: bool = False,
    bounds: ArrayLike | None = None,
    random_state: Seed = 0,
) -> NextRun:
    """Where to run next, and at which level, to find the top level's maximum or minimum.

    Args:
        costs: of one run at each level, rising. All levels must report in the same units.
        bounds: (lowest, highest) for each input; by default, the range of its column.
    """
    steps = planning(
        X, y, level, costs=costs, minimise=minimise, bounds=bounds, random_state=random_state
    )
    _, run = deque(steps, maxlen=1)[0]
    assert run is not None
    return run


def planning(
    X: ArrayLike,
    y: ArrayLike,
    level: ArrayLike | None = None,
    *,
    costs: ArrayLike = (1,),
    minimise: bool = False,
    bounds: ArrayLike | None = None,
    random_state: Seed = 0,
) -> Iterator[tuple[float, NextRun | None]]:
    """`next_run` as a loop: yields the share done, with None until the last time."""
    sign, rng = -1.0 if minimise else 1.0, generator(random_state)
    inputs, targets = as_table(X, "X"), sign * as_table(y, "y")
    levels = np.zeros(len(inputs), int) if level is None else as_levels(level)
    require_same_rows(X=inputs, y=targets, level=levels)
    if len(inputs) > MOST_RUNS:
        raise ValueError(
            f"X has {len(inputs):,} rows, and MFGPUCB takes at most {MOST_RUNS:,}. Keep the "
            "best rows and a random part of the rest."
        )
    if np.size(costs) != levels.max() + 1:
        raise ValueError(
            f"costs must have one number for each of the {levels.max() + 1} levels, not {costs!r}."
        )
    box = np.c_[inputs.min(0), inputs.max(0)] if bounds is None else as_table(bounds, "bounds")
    if box.shape != (inputs.shape[1], 2):
        raise ValueError(f"bounds must be {inputs.shape[1]} pairs of (lowest, highest).")
    free = box[:, 0] != box[:, 1]
    if not free.any():
        raise ValueError("Every input is constant, so there is nowhere else to go.")
    runs = inputs[:, free]

    noise = _noise(runs, targets, levels, rng)
    search = MFGPUCB(bounds=box[free], costs=costs, starts=1, noise=noise, random_state=rng)
    for done, row in enumerate(np.argsort(levels, kind="stable")):  # kernels build on those below
        search.tell(runs[row], targets[row], levels[row])
        yield done / len(runs), None

    upper = np.flatnonzero(levels)
    gaps = targets[upper, 0] - search.bands(runs)[0][levels[upper] - 1, upper]
    search.zeta = 2 * float(np.abs(gaps).max(initial=0))
    point, prices = search.ask().x, search.costs_
    gamma = np.arange(levels.max(), 0, -1) * search.zeta * np.sqrt(prices[:-1] / prices[1:])
    chosen = choose_level(search.bands(point[None])[1][:, 0], gamma)
    distances = np.abs(runs[levels == chosen] - point) / np.ptp(box[free], axis=1)
    x = box[:, 0].copy()
    x[free] = point
    yield 1.0, NextRun(x, chosen, bool(distances.max(axis=1).min() < 1e-3), search, sign, free)


def _noise(X: Array, y: Array, level: Array, rng: np.random.Generator) -> float:
    """The variance of one run, judged from the level that has the most."""
    rows = rng.permutation(np.flatnonzero(level == np.bincount(level).argmax()))[:ROWS_FOR_NOISE]
    gp = GP(kernel="matern52", progress=False, random_state=rng).fit(X[rows], y[rows])
    return float(np.max(gp.noise_variance_))
