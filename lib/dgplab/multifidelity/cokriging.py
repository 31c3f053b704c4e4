"""Co-kriging: one GP over all the levels, none of which is built on another.

The linear model of coregionalisation says cov(f_i(x), f_j(x')) = Σ_r B_r[i, j] k_r(x, x'),
with each B_r positive semidefinite.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from dgplab.arrays import Array
from dgplab.exact.kernels import columns
from dgplab.multifidelity import covariances
from dgplab.multifidelity.chain import ExactMultiFidelity
from dgplab.multifidelity.covariances import Covariance, flexible, lengthscales, shares
from dgplab.multifidelity.ensemble import Ensemble
from dgplab.multifidelity.pairs import Pairs, Points
from dgplab.saving import storable

SIZE = (0.0, 3.0, 2.0)  # the prior of each process after the first; see `covariances`
SCARCE = 5  # rows in a level


def coregional_covariance(
    kernels: Sequence[Callable[[Array, Array], Array]],
    Bs: Sequence[ArrayLike],
    X: ArrayLike,
    level: ArrayLike,
) -> Array:
    """cov(f_level[i](X[i]), f_level[j](X[j])), at fixed kernels k_r and matrices B_r."""
    X, levels = columns(X), np.ix_(np.asarray(level), np.asarray(level))
    return np.sum([np.asarray(B)[levels] * k(X, X) for k, B in zip(kernels, Bs, strict=True)], 0)


@storable
@dataclass(frozen=True)
class Coregional(Covariance):
    """T levels mix T independent processes, so each B_r = w_r w_rᵀ.

    A point's `mean` holds its level. z = (T noises, the T × T mixing, T kernels).
    """

    T: int

    @property
    def size(self) -> int:
        return self.T * (self.T + 1 + self.D + len(self.priors))

    @property
    def outputs(self) -> int:
        return self.T

    def matrices(self, z: Array) -> Array:
        """Each B_r, [S, T, T, T].

        Process r belongs to level r. The prior lets it reach the levels above freely and those
        below rarely: if the processes could swap roles, each peak would have rivals.
        """
        T = self.T
        mixing = z[:, T : T * (T + 1)].reshape(-1, T, T)  # [S, process, level]
        sizes = np.sqrt(covariances.variance(mixing.diagonal(axis1=1, axis2=2), SIZE))
        sizes[:, 0] = 1
        upwards, downwards = np.sinh(2 * mixing), 1e-4 * np.sinh(3 * mixing)
        w = sizes[:, :, None] * (np.eye(T) + np.triu(upwards, 1) + np.tril(downwards, -1))
        return w[..., :, None] * w[..., None, :]

    def __call__(self, z: Array, pairs: Pairs) -> Array:
        first, second = pairs.A.mean.astype(int)[pairs.i], pairs.B.mean.astype(int)[pairs.j]
        Bs = self.matrices(z).reshape(len(z), self.T, -1)
        total = covariances.OFFSET * (first == second)
        for r, own in enumerate(np.split(z[:, self.T * (self.T + 1) :], self.T, axis=1)):
            lengthscale = lengthscales(own[:, : self.D], covariances.LENGTHSCALE)
            k = flexible(shares(own[:, self.D :], self.priors), lengthscale, pairs)
            total = total + Bs[:, r].take(first * self.T + second, axis=1) * k
        return total

    def noise(self, z: Array, points: Points) -> Array:
        return self.noise_shares(z)[:, points.mean.astype(int)]

    def has_few_rows(self, points: Points, N: int) -> bool:
        """A scarce level is fitted exactly at a narrow peak, which climbing would take for all."""
        return bool(np.bincount(points.mean).min() < SCARCE)

    def telling_rows(self, points: Points, N: int, rng: np.random.Generator) -> Array:
        """The levels take turns, so that a small level keeps all its rows."""
        turn = np.empty(N)
        for t in range(self.T):
            turn[points.mean == t] = rng.permutation(np.count_nonzero(points.mean == t))
        scarce = self.has_few_rows(points, N)
        count = covariances.FEW_ROWS if scarce else covariances.ROWS_TO_LEARN_FROM
        return np.sort(np.argsort(turn, kind="stable")[:count])


@storable
class CoKriging(ExactMultiFidelity):
    """The levels are correlated outputs of one GP. For up to 2,000 rows in all.

    Unlike AR1 it learns all the levels at once, so the top level's rows inform the lowest too.

    Args:
        average: average over the hyperparameters. False takes the single setting with the
            greatest evidence, as textbooks do; with few points its intervals are too narrow.
        progress: show a bar when the fit takes over a second.

    Attributes:
        correlation_: [levels, levels], the correlations of Σ_r B_r, averaged over the draws.
        noise_variance_: [levels], in the data's units.
    """

    @property
    def correlation_(self) -> Array:
        B = self._kernel().matrices(self.ensemble_.z).sum(axis=1)
        sd = np.sqrt(B.diagonal(axis1=1, axis2=2))
        return (B / sd[:, :, None] / sd[:, None, :]).mean(axis=0)

    @property
    def noise_variance_(self) -> Array:
        return self.ensemble_.noise_variances() * self._y_units() ** 2

    def _kernel(self) -> Coregional:
        return Coregional(self.n_features_in_, covariances.NOISE, self.levels_)

    def _fit_levels(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator, bar: tqdm
    ) -> None:
        level = np.repeat(np.arange(len(ys)), [len(y) for y in ys])
        known, y = Points.certain(np.concatenate(Xs), level, 0), np.concatenate(ys)
        self.ensemble_ = Ensemble.learn(self._kernel(), known, y, self.average, rng, bar)

    def _components(self, X: Array, level: int, noise: bool) -> tuple[Array, Array]:
        means, variances = self.ensemble_.components(Points.certain(X, level, 0), noise)
        return means[:, :, None], variances[:, :, None]
