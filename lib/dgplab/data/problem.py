"""A function that can be evaluated at several fidelities, and designs on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import qmc

from dgplab.arrays import Array, Seed, as_table, generator, require_counts

Level = Callable[[ArrayLike], Array]  # X [N, D] → y [N]


@dataclass(frozen=True, eq=False)
class Problem:
    """`levels`, `sizes` and `costs` have an entry for each level, lowest first."""

    levels: tuple[Level, ...]
    bounds: Array  # [D, 2]
    sizes: tuple[int, ...]  # the customary numbers of training points
    costs: tuple[float, ...] = (1, 10)
    maximiser: tuple[float, ...] | None = None  # of the top level, where it is known

    @property
    def maximum(self) -> float | None:
        """The top level's largest value within the bounds, where it is known."""
        return None if self.maximiser is None else float(self.levels[-1]([self.maximiser])[0])

    def inputs(self, rows: int, random_state: Seed = None) -> Array:
        """A Latin hypercube [rows, D] within the bounds."""
        require_counts(rows=rows)
        cube = qmc.LatinHypercube(len(self.bounds), seed=generator(random_state)).random(rows)
        return qmc.scale(cube, *self.bounds.T)

    def design(
        self, random_state: Seed = None, sizes: Sequence[int] | None = None, nested: bool = False
    ) -> tuple[Array, Array, Array]:
        """Training data X [N, D], y [N] and level [N], from one Latin hypercube for each level.

        With `nested`, each level's inputs take the places of their nearest neighbours in the
        level below, so that they are a subset of it and it still fills the space.
        """
        sizes = checked_sizes(self.sizes if sizes is None else sizes, len(self.levels), nested)
        rng = generator(random_state)
        inputs = [self.inputs(rows, rng) for rows in sizes]
        if nested:
            for t in reversed(range(len(sizes) - 1)):
                self._embed(inputs[t + 1], inputs[t])
        y = np.concatenate([f(X) for f, X in zip(self.levels, inputs, strict=True)])
        return np.concatenate(inputs), y, np.repeat(np.arange(len(sizes)), sizes)

    def _embed(self, upper: Array, lower: Array) -> None:
        free = np.ones(len(lower), bool)
        for x in upper:
            distance = (((lower - x) / np.ptp(self.bounds, axis=1)) ** 2).sum(axis=1)
            nearest = np.where(free, distance, np.inf).argmin()
            lower[nearest], free[nearest] = x, False


def checked_sizes(sizes: Sequence[int], levels: int, nested: bool) -> list[int]:
    if np.shape(sizes) != (levels,):
        raise ValueError(f"sizes must have a number for each of {levels} levels, not {sizes!r}.")
    require_counts(**{f"sizes[{t}]": rows for t, rows in enumerate(sizes)})
    if nested and (np.diff(sizes) > 0).any():
        raise ValueError(f"sizes must not grow with the level in a nested design: {sizes!r}.")
    return list(sizes)


def of_columns(formula: Callable[..., Array], columns: int) -> Level:
    """Turn a formula in x1, x2, … into a function of a table. A flat array is one column."""

    def level(X: ArrayLike) -> Array:
        table = as_table(np.atleast_1d(X), "X")
        if table.shape[1] != columns:
            raise ValueError(f"X must have the shape [rows, {columns}], not {np.shape(X)}.")
        return formula(*table.T)

    return level


def from_formulas(
    formulas: Sequence[Callable[..., Array]],
    bounds: Sequence[tuple[float, float]],
    sizes: tuple[int, ...],
    maximiser: tuple[float, ...] | None = None,
    costs: tuple[float, ...] | None = None,
) -> Problem:
    """Unless `costs` says otherwise, each level costs ten times the one below."""
    box = np.array(bounds, dtype=float)
    box.flags.writeable = False  # problems are shared by everything that imports them
    levels = tuple(of_columns(formula, len(box)) for formula in formulas)
    return Problem(levels, box, sizes, costs or tuple(10**t for t in range(len(sizes))), maximiser)
