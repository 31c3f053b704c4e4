"""Stationary kernels: k(x, x') = s² g(r²), where r² = Σ_d (x_d − x'_d)² / ℓ_d²."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from dgplab.arrays import Array, require_choice
from dgplab.saving import storable

# A Matérn kernel is p(a) exp(−a) with a = √(2ν) r. Each entry: 2ν, p, and p − p′.
_MATERN = {
    "matern12": (1.0, lambda a: 1.0, lambda a: 1.0),
    "matern32": (3.0, lambda a: 1 + a, lambda a: a),
    "matern52": (5.0, lambda a: 1 + a + a * a / 3, lambda a: a * (1 + a) / 3),
}
FAMILIES = ("squared_exponential", *_MATERN)


def correlation(family: str, r2: Any, xp: Any = np) -> Any:
    """g(r²). `xp` is NumPy or TensorFlow, so that both use this one definition."""
    if family == "squared_exponential":
        return xp.exp(-0.5 * r2)
    twice_nu, polynomial, _ = _MATERN[family]
    a = xp.sqrt(twice_nu * xp.maximum(r2, 1e-30))  # the root has no derivative at zero
    return polynomial(a) * xp.exp(-a)


def _log_slope(family: str, r2: Array) -> Array:
    """d log g / d r² of a Matérn kernel, taken as zero where two points coincide."""
    twice_nu, polynomial, descent = _MATERN[family]
    a = np.sqrt(twice_nu * r2)
    return np.divide(-twice_nu * descent(a), 2 * a * polynomial(a), np.zeros_like(a), where=a > 0)


class KernelGradients(NamedTuple):
    log_variance: float
    log_lengthscale: Array  # [D]
    first_input: Array  # [N, D]


@storable
@dataclass(frozen=True, eq=False)
class Kernel:
    """A kernel with one lengthscale, or with one for each input column (ARD)."""

    lengthscale: float | Array = 1.0
    variance: float = 1.0
    family: str = "squared_exponential"

    def __post_init__(self) -> None:
        require_choice(FAMILIES, kernel=self.family)

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Array:
        """The matrix k(A, B) for rows A [N, D] and B [N', D]. A flat array is one column."""
        K = correlation(self.family, self._r2(A, A if B is None else B))
        K *= self.variance
        return K

    def gradients(self, A: Array, B: Array, K: Array, dK: Array) -> KernelGradients:
        """Carry dK, some objective's gradient in K = k(A, B), back to what K was made from."""
        G: Any = dK * K
        log_variance = G.sum()
        G *= (
            -0.5
            if self.family == "squared_exponential"
            else _log_slope(self.family, self._r2(A, B))
        )
        A, B = A / self.lengthscale, B / self.lengthscale
        pull = G.sum(axis=1)[:, None] * A - G @ B  # Σ_j G_ij (a_i − b_j)
        weighted_r2 = (A * (pull - G @ B)).sum(axis=0) + G.sum(axis=0) @ B**2
        return KernelGradients(log_variance, -2 * weighted_r2, 2 * pull / self.lengthscale)

    def _r2(self, A: ArrayLike, B: ArrayLike) -> Array:
        return cdist(columns(A) / self.lengthscale, columns(B) / self.lengthscale, "sqeuclidean")


def columns(values: ArrayLike) -> Array:
    """[N, D], reading a flat array as one column."""
    table = np.asarray(values, dtype=float)
    return table.reshape(-1, 1) if table.ndim < 2 else table
