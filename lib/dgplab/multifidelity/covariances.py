"""Kernels with a prior over their hyperparameters, evaluated for S settings at once.

A setting is a vector z whose prior is N(0, I); each kernel says how z becomes its lengthscales
and variances. Variances are shares that sum to one, because `evidence` integrates out the scale.
"""

from dataclasses import dataclass

import numpy as np

from dgplab.arrays import Array
from dgplab.exact.kernels import correlation
from dgplab.multifidelity.pairs import Pairs, Points
from dgplab.saving import storable

OFFSET = 10.0  # the variance of a level's unknown constant: wide enough to be nearly flat
JITTER = 1e-10
ROWS_TO_LEARN_FROM = 300  # each trial of z costs N³; the fitted GPs see every row

# Log-normal priors, as the mean and standard deviation of a logarithm.
LENGTHSCALE = (0.0, 1.0)  # over √D, shared by the columns
COLUMN_SPREAD = 1.0  # of one column's log lengthscale about the shared one
NOISE = (-7.0, 3.0)  # of a standard deviation, as are the rest
LOWEST = {"smooth": (0.0, 1.0), "rough": (-1.5, 2.5), "linear": (-1.5, 1.5)}
DISCREPANCY = {"smooth": (-2.0, 2.0), "rough": (-3.0, 2.5), "linear": (-2.0, 2.0)}


def lengthscales(z: Array, prior: tuple[float, float]) -> Array:
    """[S, D] from z [S, D]. The columns' logarithms share one normal part and have one each."""
    D, (centre, shared) = z.shape[1], prior
    own = COLUMN_SPREAD if D > 1 else 0.0
    together = (np.sqrt(own**2 + D * shared**2) - own) / D
    return np.sqrt(D) * np.exp(centre + own * z + together * z.sum(axis=1, keepdims=True))


def shares(z: Array, priors: dict[str, tuple[float, float]]) -> dict[str, Array]:
    """Each term's share [S, 1] of the variance, from z [S, terms]."""
    centre, spread = np.array(list(priors.values())).T
    variances = np.exp(2 * (centre + spread * z))
    variances /= variances.sum(axis=1, keepdims=True)
    return dict(zip(priors, variances.T[:, :, None], strict=True))


def noise_share(z: Array) -> Array:
    return np.exp(2 * (NOISE[0] + NOISE[1] * z)) + JITTER


def flexible(share: dict[str, Array], lengthscale: Array, pairs: Pairs) -> Array:
    """Squared exponential + Matérn-5/2 + linear, [S, K]: the data choose how smooth to be."""
    r2 = np.dot(lengthscale**-2, pairs.squared_gaps)
    k = share["smooth"] * correlation("squared_exponential", r2)
    k += share["rough"] * correlation("matern52", r2)
    k += share["linear"] * pairs.x_product
    return k


@storable
@dataclass(frozen=True)
class Covariance:
    """The lowest level's kernel, which the others extend. z = (noise, D lengthscales, shares…)."""

    D: int

    @property
    def priors(self) -> dict[str, tuple[float, float]]:
        return LOWEST

    @property
    def size(self) -> int:
        """The length of z."""
        return 1 + self.D + len(self.priors)

    @property
    def offsets(self) -> int:
        """How many unknown constants the data must pay for."""
        return 1

    def __call__(self, z: Array, pairs: Pairs) -> Array:
        """[S, K], for z [S, size]."""
        return self.of_x(z, self.shares(z), pairs)

    def of_x(self, z: Array, share: dict[str, Array], pairs: Pairs) -> Array:
        """The terms that depend on x alone."""
        return flexible(share, lengthscales(z[:, 1 : 1 + self.D], LENGTHSCALE), pairs) + OFFSET

    def shares(self, z: Array) -> dict[str, Array]:
        return shares(z[:, 1 + self.D :][:, : len(self.priors)], self.priors)

    def noise(self, z: Array, points: Points) -> Array:
        """The noise variance of an observation at each point, [S, N]."""
        return np.broadcast_to(noise_share(z[:, :1]), (len(z), len(points.X)))

    def telling_rows(self, points: Points, N: int, rng: np.random.Generator) -> Array:
        """Which of the first N points the hyperparameters are learned from."""
        return np.sort(rng.permutation(N)[:ROWS_TO_LEARN_FROM])
