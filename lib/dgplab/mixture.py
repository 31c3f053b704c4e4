"""The predictive distribution that every model returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import find_root
from scipy.special import logsumexp, ndtr, ndtri

from dgplab.arrays import Array, Seed, generator, require_counts
from dgplab.gaussian import log_normal


@dataclass(frozen=True, eq=False)
class Mixture:
    """For each row, an equal mixture of R Gaussians: p(y) = (1/R) Σ_r N(y | E_r, V_r).

    An ordinary GP has R = 1. With P outputs, each array and result gains a last axis of
    length P, and describes each output on its own.
    """

    means: Array  # [R, N]
    variances: Array  # [R, N]

    def __repr__(self) -> str:
        return f"Mixture({len(self.means)} Gaussians for each of {self.means.shape[1]} rows)"

    @property
    def mean(self) -> Array:
        return self.means.mean(axis=0)

    @property
    def variance(self) -> Array:
        """The mean of the variances plus the variance of the means."""
        return self.variances.mean(axis=0) + self.means.var(axis=0)

    @property
    def std(self) -> Array:
        return np.sqrt(self.variance)

    def aligned(self, y: ArrayLike) -> Array:
        """`y` as one value for each row. Broadcasting [N, 1] against [N] would hide a mistake."""
        values, shape = np.asarray(y, dtype=float), self.means.shape[1:]
        if np.isnan(values).any():
            raise ValueError("y contains NaN.")
        if values.ndim == 0:
            return np.full(shape, values)
        if values.shape not in (shape, (*shape, 1)):
            raise ValueError(f"y has shape {values.shape}, but the prediction has shape {shape}.")
        return values.reshape(shape)

    def logpdf(self, y: ArrayLike) -> Array:
        components = log_normal(self.aligned(y), self.means, self.variances)
        return logsumexp(components, axis=0) - np.log(len(self.means))

    def cdf(self, y: ArrayLike) -> Array:
        return ndtr((self.aligned(y) - self.means) / np.sqrt(self.variances)).mean(axis=0)

    def quantile(self, probability: float) -> Array:
        if not 0 < probability < 1:
            raise ValueError(f"probability must lie between 0 and 1, not {probability!r}.")
        if len(self.means) == 1:
            return self.mean + ndtri(probability) * self.std
        # Solved in each row's own standard units, so that one tolerance suits every scale.
        centre, scale = self.mean, self.std
        means = ((self.means - centre) / scale).reshape(len(self.means), -1)
        sds = (np.sqrt(self.variances) / scale).reshape(means.shape)

        def excess(y: Array, rows: Array) -> Array:
            return ndtr((y - means[:, rows]) / sds[:, rows]).mean(axis=0) - probability

        own = means + ndtri(probability) * sds  # the components' own quantiles bracket the answer
        bracket = (own.min(axis=0) - 1e-6, own.max(axis=0) + 1e-6)
        rows = np.arange(means.shape[1])
        root = find_root(excess, bracket, args=(rows,), tolerances={"xatol": 1e-9})
        return centre + scale * root.x.reshape(centre.shape)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The central interval that holds `level` of the probability: (lower, upper)."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def sample(self, count: int, random_state: Seed = None) -> Array:
        """[count, N] draws, independent from row to row."""
        require_counts(count=count)
        rng = generator(random_state)
        rows = np.arange(self.means.shape[1])
        chosen = rng.integers(len(self.means), size=(count, len(rows)))
        means, variances = self.means[chosen, rows], self.variances[chosen, rows]
        return means + np.sqrt(variances) * rng.standard_normal(means.shape)
