"""What every multi-fidelity model shares: one table, split into levels and scaled."""

from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from dgplab.arrays import Array, as_table, require_same_rows
from dgplab.estimator import Estimator, Scaling, in_blocks, join, summarise
from dgplab.mixture import Mixture


class MultiFidelityEstimator(Estimator):
    """`_fit` gets a list of inputs [N_t, D] and a list of targets [N_t], lowest level first.

    The inputs share one scaling. Each level's targets have their own, so units may differ.

    Attributes:
        levels_: the number of levels.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, level: ArrayLike | None = None) -> Self:
        """Learn from one table. `level` is an integer for each row, 0 for the lowest."""
        return self._learn(X, y, level)

    def _prepare(
        self, X: ArrayLike, y: ArrayLike, level: ArrayLike | None = None
    ) -> tuple[list[Array], list[Array]]:
        inputs, targets = self._accept(X, y)
        if targets.shape[1] != 1:
            raise ValueError(f"y must have one column, not {targets.shape[1]}.")
        column_or_1d(y, warn=True)  # scikit-learn's rule for a model of one output
        levels = as_levels(level)
        require_same_rows(X=inputs, level=levels)
        self.levels_ = int(levels.max()) + 1
        rows = [levels == t for t in range(self.levels_)]
        self.y_scalings_ = [Scaling.of(targets[own]) for own in rows]
        pairs = zip(self.y_scalings_, rows, strict=True)
        return [inputs[own] for own in rows], [
            s.standardise(targets[own])[:, 0] for s, own in pairs
        ]

    def _chosen_level(self, level: int | None) -> int:
        if level is None:
            return self.levels_ - 1
        if (
            isinstance(level, bool)
            or not isinstance(level, Integral)
            or not 0 <= level < self.levels_
        ):
            raise ValueError(
                f"level must be an integer from 0 to {self.levels_ - 1}, not {level!r}."
            )
        return int(level)


class MultiFidelityRegressor(MultiFidelityEstimator):
    """A multi-fidelity model with a predictive distribution. It supplies `_components` too."""

    def _components(self, X: Array, level: int, noise: bool) -> tuple[Array, Array]:
        """One level's standardised means and variances, each [R, N, 1]."""
        raise NotImplementedError

    def predict_dist(
        self, X: ArrayLike, level: int | None = None, *, noise: bool = True
    ) -> Mixture:
        """The distribution of a new observation at `level`, by default the top one."""
        return join(self._predict_blocks(X, level, noise))

    def predict(self, X: ArrayLike, return_std: bool = False, level: int | None = None) -> Any:
        """The predictive mean, and on request the standard deviation of a new observation."""
        return summarise(self._predict_blocks(X, level, noise=True), return_std)

    def _predict_blocks(self, X: ArrayLike, level: int | None, noise: bool) -> Iterator[Mixture]:
        inputs, chosen = self._standardised(X), self._chosen_level(level)
        components = partial(self._components, level=chosen, noise=noise)
        return in_blocks(components, inputs, self.y_scalings_[chosen])


def as_levels(level: ArrayLike | None) -> Array:
    """[N] integers that run from 0 to at least 1, with none left out."""
    if level is None:
        raise ValueError("level is missing: pass an integer for each row, 0 for the lowest level.")
    if np.isscalar(level):
        raise ValueError(
            f"level must have an integer for each row, not the single value {level!r}."
        )
    table = as_table(level, "level")
    if table.shape[1] != 1:
        raise ValueError(f"level must have one column, not {table.shape[1]}.")
    present = np.unique(table)
    if len(bad := present[(present < 0) | (present % 1 != 0)]):
        raise ValueError(f"level must hold integers from 0 upwards, but holds {bad[0]:g}.")
    if len(gaps := np.flatnonzero(present != np.arange(len(present)))):
        raise ValueError(f"level {gaps[0]} is empty: number the levels 0, 1, … with none left out.")
    if len(present) < 2:
        raise ValueError("level is 0 in every row, so level 1 is empty. For one level, use GP.")
    return table[:, 0].astype(int)
