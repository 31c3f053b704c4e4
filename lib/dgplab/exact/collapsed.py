"""The collapsed variational bound of Titsias (2009), and the q(u) that attains it."""

import numpy as np
from numpy.typing import ArrayLike

from dgplab.exact.kernels import Kernel, KernelGradients, columns
from dgplab.exact.layer import Layer
from dgplab.exact.linalg import (
    JITTER,
    cholesky,
    invert_from_cholesky,
    invert_triangle,
    log_determinant,
)


class CollapsedBound:
    """The ELBO at its best q(u). With A = L⁻¹ k(Z, X), where L Lᵀ = k(Z, Z):

    bound = log N(y | 0, AᵀA + σ²I) − tr(k(X, X) − AᵀA) / 2σ²,
    and the whitened optimum is S = (I + AAᵀ/σ²)⁻¹, m = S A y / σ².
    """

    def __init__(
        self, kernel: Kernel, Z: ArrayLike, X: ArrayLike, y: ArrayLike, noise: float
    ) -> None:
        self.kernel, self.noise = kernel, noise
        self.Z, self.X, self.Y = columns(Z), columns(X), columns(y)
        self.Kzz = kernel(self.Z) + JITTER * kernel.variance * np.eye(len(self.Z))
        self.Kzx = kernel(self.Z, self.X)
        self.whiten = invert_triangle(cholesky(self.Kzz))
        self.A = self.whiten @ self.Kzx
        self.AAt = self.A @ self.A.T
        self.precision_root = cholesky(self.AAt / noise, 1.0)
        self.S = invert_from_cholesky(self.precision_root)
        self.m = self.S @ (self.A @ self.Y) / noise
        self.residual = self.Y - self.A.T @ self.m
        self.unexplained = len(self.X) * kernel.variance - np.trace(self.AAt)

    def layer(self) -> Layer:
        return Layer(self.kernel, self.Z, self.m, self.S[None])

    def value(self) -> float:
        N, P = self.Y.shape
        fit = (self.residual**2).sum() / self.noise + (self.m**2).sum()
        complexity = N * np.log(2 * np.pi * self.noise) + log_determinant(self.precision_root)
        return float(-0.5 * (fit + P * (complexity + self.unexplained / self.noise)))

    def gradients(self) -> tuple[KernelGradients, float]:
        """In the kernel and Z, and in log σ². q(u) is optimal, so it can be held still."""
        (N, P), noise, whiten = self.Y.shape, self.noise, self.whiten
        shrink = P * (np.eye(len(self.Z)) - self.S)
        dKzx = (whiten.T @ shrink / noise) @ self.A
        dKzx += (whiten.T @ self.m / noise) @ self.residual.T
        dKzz = 0.5 * whiten.T @ (shrink - P * self.AAt / noise - self.m @ self.m.T) @ whiten
        cross = self.kernel.gradients(self.Z, self.X, self.Kzx, dKzx)
        own = self.kernel.gradients(self.Z, self.Z, self.Kzz, dKzz)
        misfit = (self.residual**2).sum() + P * (self.unexplained + np.vdot(self.S, self.AAt))
        return KernelGradients(
            cross.log_variance + own.log_variance - 0.5 * N * P * self.kernel.variance / noise,
            cross.log_lengthscale + own.log_lengthscale,
            cross.first_input + 2 * own.first_input,
        ), 0.5 * (misfit / noise - N * P)
