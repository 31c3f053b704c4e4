"""One sparse GP layer: a GP summarised by a Gaussian over its values u at M inputs Z."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array
from dgplab.exact.kernels import Kernel, columns
from dgplab.exact.linalg import JITTER, cholesky, invert_triangle, square_root
from dgplab.saving import storable

ROWS_IN_CACHE = 512


class CompositeKernel(Protocol):
    """A kernel whose variance k(h, h) depends on h. Its typical `variance` scales the jitter."""

    @property
    def variance(self) -> float: ...

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Array: ...

    def diagonal(self, H: Array) -> Array: ...


@storable
@dataclass(frozen=True, eq=False)
class Layer[AnyKernel: Kernel | CompositeKernel]:
    """h ↦ h·skip + f(h), where f has W outputs that share one kernel.

    q(u) is stored whitened: u = L v with L Lᵀ = k(Z, Z), and q(v) = N(m, S), whose prior is
    N(0, I). With a = L⁻¹ k(Z, h), f(h) has mean aᵀm and variance k(h, h) − aᵀ(I − S)a.
    """

    kernel: AnyKernel
    Z: Array  # [M, D]
    m: Array  # [M, W]
    S: Array  # [W, M, M]; or [1, M, M], shared by the outputs; or [M, W], the diagonals alone
    skip: Array | None = None  # [D, W], the fixed linear mean
    jitter: float = JITTER

    @classmethod
    def from_q(cls, kernel: AnyKernel, Z: ArrayLike, m: ArrayLike, S: ArrayLike) -> Self:
        """The one-output layer with q(u) = N(m, S), in the unwhitened terms of the lessons."""
        whiten = whitening(kernel, columns(Z))
        return cls(
            kernel, columns(Z), whiten @ columns(m), (whiten @ np.asarray(S) @ whiten.T)[None]
        )

    def q(self) -> tuple[Array, Array]:
        """The unwhitened q(u): means [M, W] and covariances [W, M, M]."""
        L = cholesky(self.kernel(self.Z), self.jitter * self.kernel.variance)
        return L @ self.m, L @ self.covariances() @ L.T

    def moments(self, H: ArrayLike) -> tuple[Array, Array]:
        """The mean and variance [N, W] of the layer's output at known inputs H [N, D]."""
        H, whiten = columns(H), whitening(self.kernel, self.Z, self.jitter)
        shrink = self.S - (1 if self.S.ndim == 2 else np.eye(len(self.Z)))
        mean, change = np.empty((2, len(H), self.m.shape[1]))
        for start in range(0, len(H), ROWS_IN_CACHE):
            rows = slice(start, start + ROWS_IN_CACHE)
            A = self.kernel(H[rows], self.Z) @ whiten.T
            mean[rows] = self._mean(H[rows], A)
            change[rows] = (
                A**2 @ shrink if shrink.ndim == 2 else np.einsum("wnm,nm->nw", A @ shrink, A)
            )
        return mean, np.maximum(self._prior_variance(H) + change, 0)

    def draw(self, H: Array, rng: np.random.Generator) -> Array:
        """One function, drawn jointly at all the rows of H: [N, W]."""
        A = self.kernel(H, self.Z) @ whitening(self.kernel, self.Z, self.jitter).T
        covariances = self.kernel(H) + A @ (self.covariances() - np.eye(len(self.Z))) @ A.T
        noise = rng.standard_normal((len(covariances), len(H), 1))
        return self._mean(H, A) + (square_root(covariances) @ noise)[..., 0].T

    def kl(self) -> float:
        """KL[q(u) ‖ p(u)] = ½ [tr S + mᵀm − M − log|S|], summed over outputs."""
        S = self.covariances()
        traces, log_determinants = np.trace(S, axis1=1, axis2=2), np.linalg.slogdet(S)[1]
        return 0.5 * float(traces.sum() + (self.m**2).sum() - self.m.size - log_determinants.sum())

    def covariances(self) -> Array:
        """S in full: [W, M, M]."""
        M, W = self.m.shape
        if self.S.ndim == 2:
            return self.S.T[:, :, None] * np.eye(M)
        return np.broadcast_to(self.S, (W, M, M))

    def _prior_variance(self, H: Array) -> float | Array:
        kernel: Kernel | CompositeKernel = self.kernel
        return kernel.variance if isinstance(kernel, Kernel) else kernel.diagonal(H)[:, None]

    def _mean(self, H: Array, A: Array) -> Array:
        return A @ self.m + (0 if self.skip is None else H @ self.skip)


def whitening(kernel: Kernel | CompositeKernel, Z: Array, jitter: float = JITTER) -> Array:
    """L⁻¹, where L Lᵀ = k(Z, Z)."""
    return invert_triangle(cholesky(kernel(Z), jitter * kernel.variance))
