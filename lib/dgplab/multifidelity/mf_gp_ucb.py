"""MF-GP-UCB (Kandasamy et al., 2016): find the top level's maximum for little cost.

Each level t has its own GP, with mean E_t and variance V_t, and neighbouring levels differ by at
most ζ. So with T the top level,

    f_T(x) ≤ min_t [ E_t(x) + √(β V_t(x)) + (T − t) ζ ].

Each round goes to the x where that bound is highest, and to the lowest level whose √(β V_t(x))
still exceeds a threshold γ_t. With one level this is GP-UCB.
"""

import copy
import os
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import qmc
from sklearn.base import BaseEstimator

from dgplab import saving
from dgplab.arrays import Array, Seed, as_table, generator, given, require_counts, require_positive
from dgplab.exact.kernels import Kernel
from dgplab.multifidelity.surrogate import fit_kernel, highest, posterior
from dgplab.runtime import one_blas_thread

MOST_RUNS = 2000
FIRST_GAMMA = 0.005  # as a share of the range of level 0


class Query(NamedTuple):
    x: Array  # [D]
    level: int


class Run(NamedTuple):
    x: Array  # [D]
    y: float


def combined_bound(means: Array, widths: Array, zeta: float) -> Array:
    """The tightest [N] of the levels' bounds on the top level, from E and √(βV), [levels, N]."""
    steps_below_top = np.arange(len(means))[::-1, None]
    return (means + widths + steps_below_top * zeta).min(axis=0)


def choose_level(widths: Array, gamma: Array) -> int:
    """The lowest level that is still unsure, from √(βV) [levels] and γ [levels − 1]."""
    return int(np.argmax([*(widths[:-1] > gamma), True]))


@saving.storable
class MFGPUCB(BaseEstimator):
    """Chooses where to run a simulator next, and at which level, for up to 2,000 runs.

    >>> search = MFGPUCB(bounds=[(0, 1)], costs=[1, 10])
    >>> while search.cost_ < 100:
    ...     x, level = search.ask()
    ...     search.tell(x, simulate(x, level), level)

    Args:
        bounds: (lowest, highest) for each of the D inputs.
        costs: of one run at each level, rising. All levels must report in the same units.
        starts: how many space-filling runs of level 0 come first: 10 D, or D + 1 with one level.
        exploration: β = exploration · D · log(2 D n) in round n.
        zeta, gamma: a value, in the units of y, is held fixed; None adapts.
        noise: the variance of one run; None for a simulator that repeats itself exactly.

    Attributes:
        X_, y_, level_: every run so far, in order.
    """

    X_: Array  # [N, D]
    y_: Array  # [N]
    level_: Array  # [N]
    widest_gap_: float  # between neighbouring levels, at one input
    impatience_: Array  # [levels − 1], the factor by which each γ has grown
    spent_waiting_: Array  # [levels − 1], since the search last rose above each level
    doubt_: float  # the factor by which stalls have widened the bands and ζ
    asked_level_: int | None  # of the run awaited, if the bound chose it

    def __init__(
        self,
        *,
        bounds: ArrayLike,
        costs: ArrayLike = (1,),
        starts: int | None = None,
        exploration: float = 0.2,
        zeta: float | None = None,
        gamma: float | None = None,
        noise: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.bounds = bounds
        self.costs = costs
        self.starts = starts
        self.exploration = exploration
        self.zeta = zeta
        self.gamma = gamma
        self.noise = noise
        self.random_state = random_state

    def ask(self) -> Query:
        """The run to make next. Asking again before a `tell` gives the same one."""
        self._prepare()
        with one_blas_thread():
            query = self._starting_run() or self._checking_run()
            self.asked_level_ = None
            if query is None:
                query = self._promising_run()
                self.asked_level_ = query.level
        return query

    def tell(self, x: ArrayLike, y: ArrayLike, level: int | None = None) -> None:
        """Record one run, whether or not it was asked for. One that is refused changes nothing."""
        self._prepare()
        point, value, level = self._checked_run(x, y, level)
        draft = copy.deepcopy(self)
        with one_blas_thread():
            if level == draft.asked_level_:
                draft._adapt(point, level)
            draft._record(point, value, level)
        self.__dict__ = draft.__dict__

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the search to one file. After `dgplab.load` it asks what it would have asked."""
        self._prepare()
        saving.save(self, path)

    def bands(self, X: ArrayLike) -> tuple[Array, Array]:
        """Each level's E and √(βV), both [levels, N]. A level with no runs is infinitely wide."""
        self._prepare()
        table = as_table(X, "X")
        if table.shape[1] != len(self.box_):
            raise ValueError(f"X must have the shape [rows, {len(self.box_)}], not {table.shape}.")
        return self._bands()(self._to_cube(table))

    @property
    def best_(self) -> Run | None:
        """The best run of the top level, or None before the first. Lower levels never count."""
        self._prepare()
        top = np.flatnonzero(self.level_ == len(self.costs_) - 1)
        best = max(top, key=lambda row: self.y_[row], default=None)
        return None if best is None else Run(self.X_[best].copy(), float(self.y_[best]))

    @property
    def cost_(self) -> float:
        """What all the runs so far have cost."""
        self._prepare()
        return float(self.costs_[self.level_].sum())

    @property
    def zeta_(self) -> float:
        """Twice the widest gap seen between neighbouring levels at one input."""
        self._prepare()
        return 2 * self.widest_gap_ * self.doubt_ if self.zeta is None else self.zeta

    @property
    def gamma_(self) -> Array:
        """The threshold of each level but the top. It starts small, and doubles as needed."""
        self._prepare()
        if self.gamma is not None:
            return np.full(len(self.costs_) - 1, self.gamma)
        lowest = self.y_[self.level_ == 0]
        spread = np.ptp(lowest) if len(lowest) else 0.0
        return FIRST_GAMMA * (spread or 1.0) * self.impatience_

    def _starting_run(self) -> Query | None:
        D, done = len(self.box_), int((self.level_ == 0).sum())
        count = self.starts or (10 * D if len(self.costs_) > 1 else D + 1)
        if done >= count:
            return None
        return Query(self._from_cube(qmc.LatinHypercube(D, seed=self.seed_).random(count)[done]), 0)

    def _checking_run(self) -> Query | None:
        """If the last run was further from the level below than ζ allows, measure the gap."""
        x, y, below = self.X_[-1], self.y_[-1], int(self.level_[-1]) - 1
        if self.zeta is not None or below < 0 or len(self._values_at(x, below)):
            return None
        expected = self._bands()(self._to_cube(x[None]))[0][below, 0]
        return Query(x.copy(), below) if abs(y - expected) > 0.9 * self.zeta_ else None

    def _promising_run(self) -> Query:
        bands, zeta = self._bands(), self.zeta_
        rng = np.random.default_rng([self.seed_, len(self.y_)])
        known = self._to_cube(self.X_).clip(0, 1)
        point = highest(lambda X: combined_bound(*bands(X), zeta), known, rng)
        widths = bands(point[None])[1][:, 0]
        return Query(self._from_cube(point), choose_level(widths, self.gamma_))

    def _bands(self) -> Callable[[Array], tuple[Array, Array]]:
        root_beta, gps = self._root_beta(), {}
        for t, kernel in enumerate(self.kernels_):
            if kernel is not None:
                X, y = self._runs(t)
                gps[t] = y.mean(), posterior(kernel, X, y, self.noise or 0.0)

        def bands(X: Array) -> tuple[Array, Array]:
            shape = len(self.costs_), len(X)
            means, widths = np.zeros(shape), np.full(shape, np.inf)
            for t, (centre, gp) in gps.items():
                mean, variance = gp.moments(X)
                means[t], widths[t] = centre + mean, root_beta * np.sqrt(variance)
            return means, widths

        return bands

    def _root_beta(self) -> float:
        D, n = len(self.box_), len(self.y_) + 1
        return self.doubt_ * np.sqrt(self.exploration * D * np.log(2 * D * n))

    def _adapt(self, x: Array, level: int) -> None:
        # Once waiting has cost as much as one run of the next level, the threshold is too strict.
        self.spent_waiting_[:level] = 0
        self.spent_waiting_[level:] += self.costs_[level]
        overdue = self.spent_waiting_ >= self.costs_[1:]
        self.impatience_[overdue] *= 2
        self.spent_waiting_[overdue] = 0
        # A top-level run whose result was known means the search has stalled: widen its margins.
        if level == len(self.costs_) - 1 and (kernel := self.kernels_[level]):
            sd = self._bands()(self._to_cube(x[None]))[1][level, 0] / self._root_beta()
            if sd < 2e-3 * np.sqrt(kernel.variance):
                self.doubt_ = min(2 * self.doubt_, 16.0)

    def _record(self, x: Array, y: float, level: int) -> None:
        for twin in np.r_[self._values_at(x, level - 1), self._values_at(x, level + 1)]:
            self.widest_gap_ = max(self.widest_gap_, abs(y - twin))
        self.X_, self.y_ = np.r_[self.X_, [x]], np.r_[self.y_, y]
        self.level_, self.asked_level_ = np.r_[self.level_, level], None
        X, values = self._runs(level)
        if len(X) % (1 + len(X) // 15) == 0:  # one more run matters less and less to a kernel
            below = self.kernels_[level - 1] if level else None
            self.kernels_[level] = fit_kernel(X, values, self.noise or 0.0, below)

    def _runs(self, level: int) -> tuple[Array, Array]:
        own = self.level_ == level
        return self._to_cube(self.X_[own]), self.y_[own]

    def _values_at(self, x: Array, level: int) -> Array:
        X, y = self._runs(level)
        return y[np.abs(X - self._to_cube(x)).max(axis=1) < 1e-6]

    def _to_cube(self, X: Array) -> Array:
        return (X - self.box_[:, 0]) / np.ptp(self.box_, axis=1)

    def _from_cube(self, point: Array) -> Array:
        return (self.box_[:, 0] + point * np.ptp(self.box_, axis=1)).clip(*self.box_.T)

    def _prepare(self) -> None:
        """Check the settings, which may change between rounds, and at first use start afresh."""
        box, costs = _checked_box(self.bounds), _checked_costs(self.costs)
        require_counts(**given(starts=self.starts))
        require_positive(exploration=self.exploration, **given(noise=self.noise))
        _require_margins(**given(zeta=self.zeta, gamma=self.gamma))
        if self.zeta == np.inf:
            raise ValueError("zeta must be finite. To ignore the lower levels, give one cost.")
        if "seed_" not in vars(self):
            self.seed_ = int(generator(self.random_state).integers(2**32))
            self.X_, self.y_, self.level_ = np.empty((0, len(box))), np.empty(0), np.empty(0, int)
            self.kernels_: list[Kernel | None] = [None] * len(costs)
            self.impatience_ = np.ones(len(costs) - 1)
            self.spent_waiting_ = np.zeros(len(costs) - 1)
            self.widest_gap_, self.doubt_, self.asked_level_ = 0.0, 1.0, None
        elif not np.array_equal(box, self.box_) or len(costs) != len(self.costs_):
            raise ValueError(
                "bounds and the number of costs cannot change during a search. "
                "Make a new MFGPUCB, and tell it the runs in X_, y_ and level_."
            )
        self.box_: Array = box
        self.costs_: Array = costs

    def _checked_run(
        self, x: ArrayLike, y: ArrayLike, level: int | None
    ) -> tuple[Array, float, int]:
        if len(self.y_) >= MOST_RUNS:
            raise ValueError(f"MFGPUCB takes at most {MOST_RUNS:,} runs, and has that many.")
        point, value = as_table(np.ravel(x), "x")[:, 0], as_table(np.ravel(y), "y")[:, 0]
        if len(point) != len(self.box_):
            raise ValueError(f"x must be one point of {len(self.box_)} inputs, not {len(point)}.")
        if len(value) != 1:
            raise ValueError(f"y must be one number, not {len(value)}. Tell one run at a time.")
        if (np.abs(self._to_cube(point) - 0.5) > 0.5 + 1e-6).any():
            raise ValueError(f"x = {point.tolist()} lies outside the bounds {self.box_.tolist()}.")
        top = len(self.costs_) - 1
        if level is None and top:
            raise ValueError(f"level is missing: say which level, from 0 to {top}, gave this y.")
        level = 0 if level is None else level
        require_counts(0, level=level)
        if level > top:
            raise ValueError(f"level must be at most {top}, the last of the costs, not {level}.")
        return point, float(value[0]), int(level)


def _checked_box(bounds: ArrayLike) -> Array:
    box = np.array(as_table(bounds, "bounds"))
    if box.shape[1] != 2 or (box[:, 0] >= box[:, 1]).any():
        raise ValueError(
            "bounds must have a (lowest, highest) pair for each input, with lowest < highest, "
            f"such as [(0, 1)]; not {bounds!r}."
        )
    return box


def _checked_costs(costs: ArrayLike) -> Array:
    require_positive(costs=costs)
    values = np.array(costs, dtype=float).ravel()
    if not len(values) or (np.diff(values) <= 0).any():
        raise ValueError(f"costs must have one number for each level, rising, not {costs!r}.")
    return values


def _require_margins(**settings: object) -> None:
    for name, value in settings.items():
        if not isinstance(value, int | float | np.number) or not value >= 0:
            raise ValueError(f"{name} must be None or a number of at least 0, not {value!r}.")
