"""A Gaussian pushed through a GP: the psi statistics, and the output's exact mean and variance.

For an input h ~ N(μ, diag v) and the squared-exponential kernel,

    ψ₀ = 𝔼 k(h, h) = s²,    ψ₁[i] = 𝔼 k(h, zᵢ),    ψ₂[i, j] = 𝔼 k(h, zᵢ) k(h, zⱼ)

are closed-form. With β = K⁻¹m and C = K⁻¹(S + mmᵀ)K⁻¹ − K⁻¹, the output f(h) has

    E = ψ₁ᵀβ,    V = ψ₀ + tr(Cψ₂) − E².

The Gaussian N(E, V) is the output's projection: of all Gaussians q, it minimises KL(p‖q).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array
from dgplab.exact.kernels import Kernel, columns
from dgplab.exact.layer import Layer, whitening

FAMILY = "squared_exponential"  # the one kernel here with closed-form moments
BLOCK_ENTRIES = 2**16  # of ψ₂ held at once: few enough to stay in the processor's cache
LEAST_BLOCK_ROWS = 16


def require_closed_form(family: str) -> None:
    if family != FAMILY:
        raise ValueError(
            f'kernel must be "squared_exponential", not {family!r}: no other kernel here has '
            "closed-form moments under a Gaussian input. DeepGP samples, and takes any kernel."
        )


class NumPyOperations:
    """What `Psi` needs beyond arithmetic. `dgplab.deep.projection` has the same in TensorFlow."""

    exp, log, sum, concatenate = np.exp, np.log, np.sum, np.concatenate
    transpose, einsum = np.transpose, np.einsum

    @staticmethod
    def take(values: Array, rows: Array) -> Array:
        return values[rows]

    @staticmethod
    def pairs(Z: Array) -> tuple[Array, Array]:
        """The row numbers i ≤ j."""
        i, j = np.triu_indices(len(Z))
        return i, j

    @staticmethod
    def exp_product(A: Array, B: Array, weights: Array) -> Array:
        """exp(A Bᵀ) @ weights, a few rows of A at a time."""
        size = max(BLOCK_ENTRIES // len(B), LEAST_BLOCK_ROWS)
        blocks = np.split(A, range(size, len(A), size))
        return np.concatenate([np.exp(block @ B.T) @ weights for block in blocks])

    @staticmethod
    def scatter(values: Array, i: Array, j: Array, Z: Array) -> Array:
        """The [M, M] matrix with `values` at (i, j), and zero elsewhere."""
        matrix = np.zeros((len(Z), len(Z)))
        matrix[i, j] = values
        return matrix

    @staticmethod
    def entries(C: Array, i: Array, j: Array) -> Array:
        """C[:, i, j], as [pairs, W]."""
        return C[:, i, j].T

    @staticmethod
    def halve_diagonal(i: Array, j: Array) -> Array:
        return np.where(i == j, 0.5, 1.0)


@dataclass(frozen=True, eq=False)
class Psi:
    """The psi statistics of N Gaussian inputs. ψ₂ is [N, M, M], so only its sums are offered.

    Each log ψ is a quadratic in z, and so an inner product of a short row for the input with a
    short row for the inducing point, or pair of them. That makes the work a matrix product.
    """

    s2: Any  # the kernel's variance, which is ψ₀
    relevance: Any  # [D], 1/ℓ²
    Z: Any  # [M, D]
    mean: Any  # [N, D]
    variance: Any  # [N, D]

    xp: ClassVar[Any] = NumPyOperations

    @cached_property
    def first(self) -> Any:
        """ψ₁ [N, M] = s² Π (1 + v/ℓ²)^−½ exp(−(μ − z)² / 2(ℓ² + v))."""
        xp = self.xp
        return xp.exp(self._inputs(1) @ xp.transpose(self._centres(self.Z, 0 * self.Z[:, :1])))

    def second_summed(self) -> Any:
        """Ψ₂ [M, M]: ψ₂ summed over the inputs."""
        xp, (i, j, pairs) = self.xp, self._pairs
        totals = xp.exp_product(pairs, self._inputs(2), 1 + 0 * self.mean[:, :1])[:, 0]
        upper = xp.scatter(totals * xp.halve_diagonal(i, j), i, j, self.Z)
        return upper + xp.transpose(upper)

    def second_traces(self, C: Any) -> Any:
        """tr(Cψ₂) [N, W], for each input and each of the symmetric matrices C [W, M, M]."""
        xp, (i, j, pairs) = self.xp, self._pairs
        weights = 2 * xp.halve_diagonal(i, j)[:, None] * xp.entries(C, i, j)
        return xp.exp_product(self._inputs(2), pairs, weights)

    def moments(self, beta: Any, C: Any, skip: Any = None) -> tuple[Any, Any]:
        """E and V [N, W] of f(h) + h·skip, from β [M, W], C [W, M, M] and skip [D, W]."""
        E = self.first @ beta
        V = self.s2 + self.second_traces(C) - E * E
        if skip is None:
            return E, V
        # cov(h, f) = Σᵢ βᵢ ψ₁[i] (zᵢ − μ) v / (ℓ² + v), which is [N, D, W].
        pulls = self.xp.einsum("nm,mdw->ndw", self.first, self.Z[:, :, None] * beta[:, None])
        share = self.variance * self.relevance / (1 + self.variance * self.relevance)
        covariance = share[:, :, None] * (pulls - self.mean[:, :, None] * E[:, None])
        V += self.variance @ (skip * skip) + 2 * self.xp.sum(covariance * skip, 1)
        return E + self.mean @ skip, V

    @cached_property
    def _pairs(self) -> tuple[Any, Any, Any]:
        """k(h, zᵢ) k(h, zⱼ) is a narrower bump at their midpoint, lower if they are far apart."""
        xp = self.xp
        i, j = xp.pairs(self.Z)
        zi, zj = xp.take(self.Z, i), xp.take(self.Z, j)
        log_height = -0.25 * xp.sum(self.relevance * (zi - zj) ** 2, 1)[:, None]
        return i, j, self._centres((zi + zj) / 2, log_height)

    def _inputs(self, power: int) -> Any:
        """The inputs' side of log 𝔼 k(h, z)^power."""
        xp, widening = self.xp, 1 + power * self.variance * self.relevance
        g = 0.5 * power * self.relevance / widening
        lost = xp.sum(0.5 * xp.log(widening) + g * self.mean**2, 1)[:, None]
        constant = power * xp.log(self.s2) - lost
        return xp.concatenate([constant, 2 * g * self.mean, -g, 1 + 0 * lost], 1)

    def _centres(self, Z: Any, log_height: Any) -> Any:
        return self.xp.concatenate([1 + 0 * log_height, Z, Z * Z, log_height], 1)


def psi_statistics(kernel: Kernel, Z: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> Psi:
    """For inputs N(mean, diag variance), each [N, D]. A flat array is one column."""
    require_closed_form(kernel.family)
    Z, mean = columns(Z), columns(mean)
    variance = np.broadcast_to(columns(variance), mean.shape)
    if (variance < 0).any():
        raise ValueError("variance must not be negative.")
    # The squares are expanded, so keep the numbers small.
    centre, relevance = Z.mean(axis=0), np.ones(Z.shape[1]) / np.square(kernel.lengthscale)
    return Psi(kernel.variance, relevance, Z - centre, mean - centre, variance)


def project(layer: Layer[Kernel], mean: ArrayLike, variance: ArrayLike) -> tuple[Array, Array]:
    """The mean and variance [N, W] of a layer's output, for inputs N(mean, diag variance)."""
    psi = psi_statistics(layer.kernel, layer.Z, mean, variance)
    whiten = whitening(layer.kernel, layer.Z, layer.jitter)
    second_moments = layer.covariances() + layer.m.T[:, :, None] * layer.m.T[:, None]
    C = whiten.T @ (second_moments - np.eye(len(layer.Z))) @ whiten
    E, V = psi.moments(whiten.T @ layer.m, C, layer.skip)
    if layer.skip is not None:
        E += layer.Z.mean(axis=0) @ layer.skip
    return E, np.maximum(V, 0)
