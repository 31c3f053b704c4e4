"""How well each setting of a kernel's hyperparameters explains one level's targets.

The targets are y ~ N(0, s²K). The scale s² has the prior 1/χ²(ν), and integrates out:

    log p(y | z) = −½ log|K| − ½ (n + ν) log(yᵀK⁻¹y + 1) + constant,

where n counts the rows left once each unknown constant has used one.
"""

from contextlib import suppress

import numpy as np

from dgplab.arrays import Array
from dgplab.exact.linalg import cholesky, invert_from_cholesky
from dgplab.multifidelity.covariances import Covariance
from dgplab.multifidelity.pairs import Pairs, Points

SCALE_DEGREES = 0.5  # ν: the scale's prior is worth half an observation
ENTRIES_AT_ONCE = 16_000  # keeps the kernel's temporary arrays in the processor's cache
NUDGE = 3e-3  # of z, in differences of K; a smaller one drowns in rounding


class Evidence:
    """Of targets y [N], observed at the given rows of `points`."""

    def __init__(self, kernel: Covariance, points: Points, y: Array, rows: Array) -> None:
        self.kernel, self.points, self.rows, self.y = kernel, points, rows, y[rows]
        N = len(rows)
        self.degrees = max(N - kernel.outputs, 0) + SCALE_DEGREES
        i, j = np.tril_indices(N)  # K is symmetric, so half of it is computed
        self.pairs = Pairs(points, points, rows[i], rows[j])
        self.place = np.empty((N, N), dtype=np.intp)
        self.place[i, j] = self.place[j, i] = np.arange(len(i))
        self.batch = max(1, ENTRIES_AT_ONCE // len(i))

    def matrices(self, z: Array) -> Array:
        """K [S, N, N], with the noise."""
        half = self.kernel(z, self.pairs)
        half[:, self.place.diagonal()] += self.kernel.noise(z, self.points)[:, self.rows]
        return half.take(self.place, axis=1)

    def __call__(self, z: Array) -> Array:
        """log p(y | z), [S]. It is −∞ where rounding leaves K without a Cholesky factor."""
        starts = range(0, len(z), self.batch)
        return np.concatenate([self._of_batch(z[s : s + self.batch]) for s in starts])

    def _of_batch(self, z: Array) -> Array:
        # Bordering K with y puts L⁻¹y in the factor's last row; NumPy has no batched L⁻¹y.
        N = len(self.y)
        bordered = np.empty((len(z), N + 1, N + 1))
        bordered[:, :N, :N] = self.matrices(z)
        bordered[:, N] = bordered[:, :, N] = np.append(self.y, 1e300)
        L = _factors(bordered)
        misfit = (L[:, N, :N] ** 2).sum(axis=1) + 1
        half_log_determinant = np.log(L.diagonal(axis1=1, axis2=2)[:, :N]).sum(axis=1)
        values = -half_log_determinant - 0.5 * self.degrees * np.log(misfit)
        return np.where(np.isnan(values), -np.inf, values)

    def slope_and_curvature(self, z: Array) -> tuple[Array, Array]:
        """At one z [P]: the gradient [P], and the average information [P, P].

        The latter (Gilmour, Thompson and Cullis, 1995) stands in for minus the Hessian.
        """
        K = self.matrices(z[None])[0]
        inverse = invert_from_cholesky(cholesky(K))
        weights = inverse @ self.y
        nudged = z + NUDGE * np.eye(len(z))
        traces, pulls = np.empty(len(z)), np.empty((len(z), len(K)))
        for start in range(0, len(z), self.batch):
            some = slice(start, start + self.batch)
            dK = self.matrices(nudged[some]) - K
            traces[some] = dK.reshape(len(dK), -1) @ inverse.ravel() / NUDGE
            pulls[some] = dK @ weights / NUDGE
        misfit, gains = self.y @ weights + 1, pulls @ weights
        precision = self.degrees / misfit
        curvature = pulls @ inverse @ pulls.T - np.outer(gains, gains) / misfit
        return 0.5 * (precision * gains - traces), 0.5 * precision * curvature


def _factors(matrices: Array) -> Array:
    """Cholesky factors, with NaN in place of any that does not exist."""
    with suppress(np.linalg.LinAlgError):
        return np.linalg.cholesky(matrices)
    factors = np.full_like(matrices, np.nan)
    for s, matrix in enumerate(matrices):
        with suppress(np.linalg.LinAlgError):
            factors[s] = cholesky(matrix)
    return factors
