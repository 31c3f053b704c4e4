"""What a multi-fidelity kernel reads: points, what the level below says there, and their pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dgplab.arrays import Array
from dgplab.saving import storable


@storable
@dataclass(frozen=True, eq=False)
class Points:
    """Inputs, each with a Gaussian belief about f, the value of the level below."""

    X: Array  # [N, D]
    mean: Array  # [N]
    variance: Array  # [N]
    covariance: Array  # [N, M], with f at the M training inputs of this level and those above

    @classmethod
    def certain(cls, X: Array, f: Array | float, M: int) -> Self:
        """Points at which f is known exactly, or is not used."""
        N = len(X)
        return cls(X, np.broadcast_to(f, N), np.zeros(N), np.broadcast_to(0.0, (N, M)))


class Pairs:
    """Point i[k] of A with point j[k] of B, for K pairs. B holds the training points."""

    def __init__(self, A: Points, B: Points, i: Array, j: Array) -> None:
        self.A, self.B, self.i, self.j = A, B, i, j

    @classmethod
    def across(cls, A: Points, B: Points) -> Self:
        """Every pair, row by row."""
        i, j = np.indices((len(A.X), len(B.X))).reshape(2, -1)
        return cls(A, B, i, j)

    @classmethod
    def diagonal(cls, A: Points) -> Self:
        """Each point with itself."""
        rows = np.arange(len(A.X))
        pairs = cls(A, A, rows, rows)
        pairs.f_covariance = A.variance
        return pairs

    @cached_property
    def squared_gaps(self) -> Array:
        """(x_d − x'_d)², [D, K]."""
        gaps = np.empty((self.A.X.shape[1], len(self.i)))
        for gap, a, b in zip(gaps, self.A.X.T, self.B.X.T, strict=True):
            gap[:] = (a[self.i] - b[self.j]) ** 2
        return gaps

    @cached_property
    def x_product(self) -> Array:
        """xᵀx' / D."""
        columns = zip(self.A.X.T, self.B.X.T, strict=True)
        products = (a[self.i] * b[self.j] for a, b in columns)
        return sum(products, np.zeros(len(self.i))) / self.A.X.shape[1]

    @cached_property
    def f_covariance(self) -> Array:
        return self.A.covariance[self.i, self.j]

    @cached_property
    def mean_product(self) -> Array:
        """E[f] E[f']."""
        return self.A.mean[self.i] * self.B.mean[self.j]

    @cached_property
    def f_gap(self) -> tuple[Array, Array]:
        """The squared mean, and the variance, of f − f'."""
        variance = self.A.variance[self.i] + self.B.variance[self.j] - 2 * self.f_covariance
        return (self.A.mean[self.i] - self.B.mean[self.j]) ** 2, np.maximum(variance, 0)
