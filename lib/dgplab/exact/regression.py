"""Exact regression with a zero-mean GP: y = f(x) + N(0, σ²), f ~ GP(0, k)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve, solve_triangular

from dgplab.arrays import Array
from dgplab.exact.kernels import Kernel, KernelGradients, columns
from dgplab.exact.linalg import cholesky, invert_from_cholesky, log_determinant


class Posterior:
    """The GP given data. With C = k(X, X) + σ²I:

    mean(x) = k(x, X) C⁻¹y,    cov(x, x') = k(x, x') − k(x, X) C⁻¹ k(X, x').
    """

    def __init__(self, kernel: Kernel, X: ArrayLike, y: ArrayLike, noise: float) -> None:
        self.kernel, self.X, self.y, self.noise = kernel, columns(X), np.asarray(y, float), noise
        self.K = kernel(self.X)
        self.L = cholesky(self.K, noise)
        self.weights = cho_solve((self.L, True), self.y, check_finite=False)  # C⁻¹y

    def moments(self, X_new: ArrayLike) -> tuple[Array, Array]:
        """The mean and the variance [N] of f at each new input."""
        cross = self.kernel(X_new, self.X)
        variance = self.kernel.variance - (self._whiten(cross) ** 2).sum(axis=0)
        return cross @ self.weights, np.maximum(variance, 0)

    def covariance(self, X_new: ArrayLike) -> Array:
        explained = self._whiten(self.kernel(X_new, self.X))
        return self.kernel(X_new) - explained.T @ explained

    def log_evidence(self) -> float:
        """log p(y) = −½ yᵀC⁻¹y − ½ log|C| − (N/2) log 2π, summed over outputs."""
        outputs = self.y.size // len(self.y)
        fit, complexity = np.vdot(self.y, self.weights), outputs * log_determinant(self.L)
        return float(-0.5 * (fit + complexity + self.y.size * np.log(2 * np.pi)))

    def evidence_gradients(self) -> tuple[KernelGradients, float]:
        """In the kernel and in log σ², from ∂ log p(y) / ∂C = ½ (C⁻¹y yᵀC⁻¹ − C⁻¹)."""
        weights = columns(self.weights)
        dC = invert_from_cholesky(self.L)
        dC *= -0.5 * weights.shape[1]
        dC += 0.5 * weights @ weights.T
        return self.kernel.gradients(self.X, self.X, self.K, dC), self.noise * np.trace(dC)

    def _whiten(self, cross: Array) -> Array:
        return solve_triangular(self.L, cross.T, lower=True, check_finite=False)
