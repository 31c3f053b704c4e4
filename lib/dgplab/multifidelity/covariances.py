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
FEW_ROWS = 32  # up to here the posterior of z is sampled rather than climbed
ROWS_TO_LEARN_FROM = 300  # each trial of z costs N³; the fitted GPs see every row

# Lengthscales are log-normal: the mean and standard deviation of log(ℓ / √D).
LENGTHSCALE = (0.0, 1.2)
COLUMN_SPREAD = 1.0  # of one column's log lengthscale about that shared one
IDLE_TAIL = 0.4  # stretches the upper tail, so that a column can drop out altogether

# A term's log standard deviation has a median, a spread below it and a spread above it.
# A long lower tail lets a few points switch the term off: simulators are often exactly smooth.
type Prior = tuple[float, float, float]
LOWEST = {"smooth": (0.0, 1.0, 1.0), "rough": (-5.0, 12.0, 4.0), "linear": (-3.0, 6.0, 2.0)}
DISCREPANCY = {
    "smooth": (-2.0, 12.0, 2.0),
    "rough": (-5.0, 12.0, 3.5),
    "linear": (-1.5, 3.0, 1.5),
    "quadratic": (-5.0, 8.0, 3.5),
}
DOUBT = (0.0, 1.0, 0.5)
NOISE = (-8.0, 12.0, 4.0)
NOISY = -4.5  # a level whose log noise is above this passes it up, as the next level's median
SPREADS_ABOVE_NOISE = (1.0, 1.0)
NOISE_ABOVE_SILENCE = (-11.0, 4.0, 5.0)


def lengthscales(z: Array, prior: tuple[float, float]) -> Array:
    """[S, D] from z [S, D]. The columns' logarithms share one normal part and have one each."""
    D, (centre, shared) = z.shape[1], prior
    if D == 1:
        return np.exp(centre + shared * z)
    together = (np.sqrt(COLUMN_SPREAD**2 + D * shared**2) - COLUMN_SPREAD) / D
    own = COLUMN_SPREAD * z + IDLE_TAIL * np.maximum(z, 0) ** 2
    return np.sqrt(D) * np.exp(centre + own + together * z.sum(axis=1, keepdims=True))


def variance(z: Array, prior: Prior | Array) -> Array:
    """The variance that z stands for."""
    centre, below, above = prior
    return np.exp(2 * (centre + np.where(z < 0, below, above) * z))


def shares(z: Array, priors: dict[str, Prior]) -> dict[str, Array]:
    """Each term's share [S, 1] of the variance, from z [S, terms]."""
    variances = variance(z, np.array(list(priors.values())).T)
    variances /= variances.sum(axis=1, keepdims=True)
    return dict(zip(priors, variances.T[:, :, None], strict=True))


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
    noise_prior: Prior

    @property
    def priors(self) -> dict[str, Prior]:
        return LOWEST

    @property
    def size(self) -> int:
        """The length of z."""
        return 1 + self.D + len(self.priors)

    @property
    def outputs(self) -> int:
        """How many levels it describes. Each has an unknown constant and a noise."""
        return 1

    def __call__(self, z: Array, pairs: Pairs) -> Array:
        """[S, K], for z [S, size]."""
        return self.of_x(z, self.shares(z), pairs)

    def of_x(self, z: Array, share: dict[str, Array], pairs: Pairs) -> Array:
        """The terms that depend on x alone."""
        return flexible(share, lengthscales(z[:, 1 : 1 + self.D], LENGTHSCALE), pairs) + OFFSET

    def shares(self, z: Array) -> dict[str, Array]:
        return shares(z[:, 1 + self.D :][:, : len(self.priors)], self.priors)

    def noise_shares(self, z: Array) -> Array:
        """[S, outputs]."""
        return variance(z[:, : self.outputs], self.noise_prior) + JITTER

    def noise(self, z: Array, points: Points) -> Array:
        """The noise variance of an observation at each point, [S, N]."""
        return np.broadcast_to(self.noise_shares(z), (len(z), len(points.X)))

    def noise_prior_above(self, z: Array) -> Prior:
        """A few rows cannot tell whether they are noisy, so these draws advise the next level."""
        log_sd = 0.5 * float(np.log(np.median(self.noise_shares(z))))
        return (log_sd, *SPREADS_ABOVE_NOISE) if log_sd > NOISY else NOISE_ABOVE_SILENCE

    def has_few_rows(self, points: Points, N: int) -> bool:
        """Whether N rows leave the posterior of z too wide for one peak to describe."""
        return N <= FEW_ROWS

    def telling_rows(self, points: Points, N: int, rng: np.random.Generator) -> Array:
        """Which of the first N points the hyperparameters are learned from."""
        return np.sort(rng.permutation(N)[:ROWS_TO_LEARN_FROM])


@dataclass(frozen=True)
class Upper(Covariance):
    """The kernel of a level above the lowest. z goes on with κ, and `of_x` is k_δ."""

    @property
    def size(self) -> int:
        return super().size + 1

    def of_x(self, z: Array, share: dict[str, Array], pairs: Pairs) -> Array:
        """A smooth term could mimic a quadratic, but a few rows would never lead it there."""
        return super().of_x(z, share, pairs) + share["quadratic"] * (1 + pairs.x_product) ** 2

    def doubt(self, z: Array) -> Array:
        """κ [S, 1], a factor on the covariance of the level below.

        That level is a mixture of narrow GPs and wide ones, but is passed up as one Gaussian.
        Through κ, this level's rows can still choose between narrow and wide.
        """
        return variance(z[:, super().size, None], DOUBT)
