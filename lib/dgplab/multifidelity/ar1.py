"""The autoregressive model of Kennedy and O'Hagan (2000): f_t(x) = ρ_t f_{t−1}(x) + δ_t(x).

The functions state it at fixed parameters; `AR1` learns them. In the functions, `kernels` holds
k_0 and then each δ_t's kernel, `rhos` holds ρ_1, ρ_2, …, and `noises` a variance for each level.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from tqdm import tqdm

from dgplab.arrays import Array
from dgplab.exact.kernels import columns
from dgplab.multifidelity import covariances
from dgplab.multifidelity.chain import Chain
from dgplab.multifidelity.covariances import Prior, Upper
from dgplab.multifidelity.ensemble import Ensemble, even_probabilities
from dgplab.multifidelity.pairs import Pairs, Points
from dgplab.saving import storable

RHO = (0.0, 8.0, 3.0)  # the prior of a, in the form that `covariances` describes
Kernels = Sequence[Callable[[Array, Array], Array]]


def joint_covariance(
    kernels: Kernels, rhos: Sequence[float], X: ArrayLike, level: ArrayLike
) -> Array:
    """cov(f_level[i](X[i]), f_level[j](X[j])). With two levels: k_0, ρ k_0 and ρ² k_0 + k_δ."""
    X, level = columns(X), np.asarray(level)
    K = np.zeros((len(X), len(X)))
    for r, kernel in enumerate(kernels):
        reach = np.concatenate([np.zeros(r), np.cumprod([1.0, *rhos[r:]])])  # of δ_r in each f_t
        K += np.outer(reach[level], reach[level]) * kernel(X, X)
    return K


def joint_prediction(
    kernels: Kernels,
    rhos: Sequence[float],
    noises: Sequence[float],
    X: ArrayLike,
    y: ArrayLike,
    level: ArrayLike,
    X_new: ArrayLike,
) -> tuple[Array, Array]:
    """The top level's mean and variance at X_new, from one GP over all the rows."""
    X, X_new, level = columns(X), columns(X_new), np.asarray(level)
    levels = np.concatenate([level, np.full(len(X_new), len(rhos))])
    K = joint_covariance(kernels, rhos, np.vstack([X, X_new]), levels)
    mean, K = _observe(np.zeros(len(K)), K, np.arange(len(X)), y, np.take(noises, level))
    return mean[len(X) :], K.diagonal()[len(X) :]


def recursive_prediction(
    kernels: Kernels,
    rhos: Sequence[float],
    noises: Sequence[float],
    X: ArrayLike,
    y: ArrayLike,
    level: ArrayLike,
    X_new: ArrayLike,
) -> tuple[Array, Array]:
    """The same answer as `joint_prediction`, a level at a time, for any design.

    If the level below has posterior mean μ and covariance C, this level's prior is the GP with
    mean ρμ and covariance ρ²C + k_δ. Where designs are nested and noise-free, C vanishes at this
    level's inputs, which leaves Le Gratiet and Garnier's (2014) var_t = ρ² var_{t−1} + var_δ.
    """
    X, y, level = columns(X), np.asarray(y), np.asarray(level)
    everywhere = np.vstack([X, columns(X_new)])
    mean, C = np.zeros(len(everywhere)), np.zeros((len(everywhere), len(everywhere)))
    for t, (kernel, rho) in enumerate(zip(kernels, [0.0, *rhos], strict=True)):
        rows = np.flatnonzero(level == t)
        prior = rho**2 * C + kernel(everywhere, everywhere)
        mean, C = _observe(rho * mean, prior, rows, y[rows], noises[t])
    return mean[len(X) :], C.diagonal()[len(X) :]


def _observe(
    mean: Array, K: Array, rows: Array, y: ArrayLike, noise: float | Array
) -> tuple[Array, Array]:
    """N(mean, K), given noisy observations y of some of its rows."""
    gain = np.linalg.solve(K[np.ix_(rows, rows)] + noise * np.eye(len(rows)), K[rows]).T
    return mean + gain @ (np.asarray(y) - mean[rows]), K - gain @ K[rows]


@storable
@dataclass(frozen=True)
class UnknownRho(Upper):
    """The covariance of ρf + δ when ρ ~ N(0, a²): a² E[f f'] + k_δ."""

    @property
    def priors(self) -> dict[str, Prior]:
        return {**covariances.DISCREPANCY, "rho": RHO}

    def __call__(self, z: Array, pairs: Pairs) -> Array:
        share = self.shares(z)
        f_product = pairs.mean_product + self.doubt(z) * pairs.f_covariance
        return share["rho"] * f_product + self.of_x(z, share, pairs)


@storable
@dataclass(frozen=True)
class GivenRho(UnknownRho):
    """The covariance of ρf + δ when ρ is z's last entry: ρ²C + k_δ."""

    def __call__(self, z: Array, pairs: Pairs) -> Array:
        inherited = z[:, -1:] ** 2 * self.doubt(z) * pairs.f_covariance
        return inherited + self.of_x(z, self.shares(z), pairs)


@storable
class AR1(Chain):
    """Each level is a multiple of the one below, plus a GP. For up to 2,000 rows in all.

    Args:
        average: average over the hyperparameters. False takes the single setting with the
            greatest evidence, as textbooks do; with few points its intervals are too narrow.
        progress: show a bar when the fit takes over a second.

    Attributes:
        rho_, rho_std_: [levels − 1], the posterior mean and standard deviation of each ρ, in
            the data's units. `rho_[0]` takes level 0 to level 1.
        rho_draws_: a list with the draws behind each of those.
        noise_variance_: [levels], in the data's units.
    """

    @property
    def rho_draws_(self) -> list[Array]:
        units = self._y_units()
        return [self.ensembles_[t].slopes * units[t] / units[t - 1] for t in range(1, len(units))]

    @property
    def rho_(self) -> Array:
        return np.array([draws.mean() for draws in self.rho_draws_])

    @property
    def rho_std_(self) -> Array:
        return np.array([draws.std() for draws in self.rho_draws_])

    def _fit_link(
        self, known: Points, y: Array, noise: Prior, rng: np.random.Generator, bar: tqdm
    ) -> Ensemble:
        # ρ is integrated out while the rest is learned: a search that had to hit the right ρ
        # would miss the narrow peak where δ is nearly zero, or nearly linear.
        D = known.X.shape[1]
        fit = Ensemble.learn(UnknownRho(D, noise), known, y, self.average, rng, bar)

        # Given the rest, ρ is a regression coefficient, and so Gaussian.
        prior = fit.kernel.shares(fit.z)["rho"][:, 0]
        white_f = fit.whiteners @ known.mean[: len(y)]
        mean = prior * (white_f * fit.white_y).sum(axis=1)
        variance = fit.scales * prior * np.maximum(1 - prior * (white_f**2).sum(axis=1), 0)
        step = np.sqrt(variance) * ndtri(even_probabilities(len(mean), rng))
        rho = (mean + np.outer([1, -1] if self.average else [0], step)).ravel()  # mirrored pairs

        scales = np.resize(fit.scales, len(rho))
        z = np.column_stack([np.resize(fit.z, (len(rho), fit.z.shape[1])), rho / np.sqrt(scales)])
        return Ensemble.condition(GivenRho(D, noise), z, known, y, rng, scales, rho)
