"""S exact GPs on the same data, one for each draw of the hyperparameters."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtri
from tqdm import tqdm

from dgplab.arrays import Array
from dgplab.exact.linalg import cholesky, invert_triangle
from dgplab.multifidelity.averaging import best_guess, posterior_draws
from dgplab.multifidelity.covariances import Covariance
from dgplab.multifidelity.evidence import ENTRIES_AT_ONCE, Evidence
from dgplab.multifidelity.pairs import Pairs, Points
from dgplab.saving import storable


@storable
@dataclass(frozen=True, eq=False)
class Ensemble:
    """GP s has mean slopes[s]·f(x), where f is the level below, and kernel scales[s]·k(z[s])."""

    kernel: Covariance
    z: Array  # [S, P]
    scales: Array  # [S]
    slopes: Array  # [S]
    known: Points  # the N training points, then those of the levels above
    whiteners: Array  # [S, N, N], L⁻¹ where L Lᵀ = K
    white_y: Array  # [S, N], L⁻¹ (y − mean)

    @classmethod
    def learn(
        cls,
        kernel: Covariance,
        known: Points,
        y: Array,
        average: bool,
        rng: np.random.Generator,
        bar: tqdm,
    ) -> Self:
        """Draw hyperparameters from their posterior, or take the one best guess."""
        evidence = Evidence(kernel, known, y, kernel.telling_rows(known, len(y), rng))
        if average:  # the more rows, the less the draws differ and the more each costs
            count = int(np.clip(kernel.outputs**2 * 600 // len(y), 4, 64))
            z = posterior_draws(evidence, count, rng, bar)
        else:
            z = best_guess(evidence, rng, bar)
        return cls.condition(kernel, z, known, y, rng=rng)

    @classmethod
    def condition(
        cls,
        kernel: Covariance,
        z: Array,
        known: Points,
        y: Array,
        rng: np.random.Generator,
        scales: Array | None = None,
        slopes: Array | None = None,
    ) -> Self:
        """Show each GP the targets. Scales that are not given are drawn from their posterior."""
        evidence = Evidence(kernel, known, y, np.arange(len(y)))
        starts = range(0, len(z), evidence.batch)
        matrices = (K for s in starts for K in evidence.matrices(z[s : s + evidence.batch]))
        whiteners = np.array([_whitener(K) for K in matrices])
        slopes = np.zeros(len(z)) if slopes is None else slopes
        white_y = _times(whiteners, y - np.outer(slopes, known.mean[: len(y)]))
        if scales is None:
            chi_squared = chdtri(evidence.degrees, even_probabilities(len(z), rng))
            scales = ((white_y**2).sum(axis=1) + 1) / chi_squared
        return cls(kernel, z, scales, slopes, known, whiteners, white_y)

    def noise_variances(self) -> Array:
        """[outputs]: the median noise variance."""
        return np.median(self.scales[:, None] * self.kernel.noise_shares(self.z), axis=0)

    def components(self, points: Points, noise: bool) -> tuple[Array, Array]:
        """Each GP's mean and variance, [S, N]."""
        means, variances, _, _ = self._predict(points)
        if noise:
            variances += self.scales[:, None] * self.kernel.noise(self.z, points)
        return means, variances

    def pass_up(self, points: Points) -> Points:
        """What the next level is told: the mean and covariance of the mixture of these GPs."""
        N = self.white_y.shape[1]
        known = self.known
        above = Points(known.X[N:], known.mean[N:], known.variance[N:], known.covariance[N:])
        means, variances, prior, white = self._predict(points)
        means_above, _, _, white_above = self._predict(above)
        within = np.tensordot(self.scales, prior - white @ white_above.transpose(0, 2, 1), 1)
        between = (means - means.mean(axis=0)).T @ (means_above - means_above.mean(axis=0))
        variance = variances.mean(axis=0) + means.var(axis=0)
        return Points(points.X, means.mean(axis=0), variance, (within + between) / len(self.z))

    def _predict(self, points: Points) -> tuple[Array, Array, Array, Array]:
        """Means, variances, the kernel with the points above, and L⁻¹k(X, x) for each point."""
        (S, N), pairs = self.white_y.shape, Pairs.across(points, self.known)
        batch = max(1, ENTRIES_AT_ONCE // len(pairs.i))
        cross = np.concatenate(
            [self.kernel(self.z[s : s + batch], pairs) for s in range(0, S, batch)]
        )
        cross = cross.reshape(S, len(points.X), -1)
        white = cross[:, :, :N] @ self.whiteners.transpose(0, 2, 1)
        means = np.outer(self.slopes, points.mean) + _times(white, self.white_y)
        left = self.kernel(self.z, Pairs.diagonal(points)) - np.einsum("snk,snk->sn", white, white)
        return means, self.scales[:, None] * np.maximum(left, 0), cross[:, :, N:], white


def even_probabilities(count: int, rng: np.random.Generator) -> Array:
    """Evenly spaced in (0, 1), shuffled: their quantiles are a sample with little luck in it."""
    return (rng.permutation(count) + 0.5) / count


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _whitener(K: Array) -> Array:
    """L⁻¹. Rows that the search for z did not see may call for more jitter."""
    for jitter in (0.0, 1e-9, 1e-7, 1e-5):
        try:
            return invert_triangle(cholesky(K, jitter))
        except np.linalg.LinAlgError:
            continue
    return invert_triangle(cholesky(K, 1e-3))
