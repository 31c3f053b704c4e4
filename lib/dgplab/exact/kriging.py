"""Universal kriging: a GP about a trend h(x)ᵀb, whose coefficients b are unknown."""

import operator

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve, null_space

from dgplab.arrays import Array, require_choice
from dgplab.exact.kernels import Kernel, KernelGradients, columns
from dgplab.exact.linalg import log_determinant
from dgplab.exact.regression import Posterior

TRENDS = ("constant", "linear", "quadratic")


def trend_basis(trend: str, X: ArrayLike) -> Array:
    """h(x), [N, Q]: a one, then each x_d, then each x_d x_e, as far as `trend` goes."""
    require_choice(TRENDS, trend=trend)
    X = columns(X)
    terms = [np.ones((len(X), 1))]
    if trend != "constant":
        terms.append(X)
    if trend == "quadratic":
        d, e = np.triu_indices(X.shape[1])
        terms.append(X[:, d] * X[:, e])
    return np.hstack(terms)


class KrigingPosterior(Posterior):
    """The GP given data, with a flat prior on b. With H = h(X) and G = (HᵀC⁻¹H)⁻¹:

    b̂ = G HᵀC⁻¹y,    mean(x) = h(x)ᵀb̂ + k(x, X) C⁻¹(y − Hb̂),
    cov(x, x') = the zero-mean GP's + r(x)ᵀG r(x'),    r(x) = h(x) − HᵀC⁻¹k(X, x).
    """

    def __init__(
        self, kernel: Kernel, X: ArrayLike, y: ArrayLike, noise: float, trend: str
    ) -> None:
        super().__init__(kernel, X, y, noise)
        self.trend, H = trend, trend_basis(trend, self.X)
        # Combinations of terms that vanish on the data, as a constant column's do, are held at 0.
        unseen = null_space(np.linalg.qr(H, mode="r"), rcond=1e-7)
        seen = null_space(unseen.T) if unseen.size else np.eye(H.shape[1])
        self.terms = seen.shape[1]
        if self.terms >= len(H):
            raise ValueError(
                f"trend={trend!r} fits all {len(H)} sample(s) of X exactly, which leaves nothing "
                "to learn the kernel from. Choose a simpler trend, or add rows."
            )
        self.solved_basis = cho_solve((self.L, True), H, check_finite=False)  # C⁻¹H
        self.triangle = np.linalg.qr(self._whiten((H @ seen).T), mode="r")
        self.root = seen @ np.linalg.inv(self.triangle)  # G = root rootᵀ
        self.coefficients = self.root @ (self.root.T @ (H.T @ self.weights))  # b̂
        self.weights = self.weights - self.solved_basis @ self.coefficients  # C⁻¹(y − Hb̂)

    def trend_at(self, X_new: ArrayLike) -> Array:
        return trend_basis(self.trend, X_new) @ self.coefficients

    def moments(self, X_new: ArrayLike) -> tuple[Array, Array]:
        mean, variance = super().moments(X_new)
        return self.trend_at(X_new) + mean, variance + (self._doubt(X_new) ** 2).sum(axis=1)

    def covariance(self, X_new: ArrayLike) -> Array:
        doubt = self._doubt(X_new)
        return super().covariance(X_new) + doubt @ doubt.T

    def log_evidence(self) -> float:
        """With b integrated out, which adds ½ log|2πG|: the restricted likelihood."""
        volume = self.terms * np.log(2 * np.pi) - log_determinant(np.abs(self.triangle))
        return super().log_evidence() + 0.5 * volume * columns(self.y).shape[1]

    def evidence_gradients(self) -> tuple[KernelGradients, float]:
        """The term ½ log|G| adds ½ C⁻¹H G HᵀC⁻¹ to ∂ log p(y) / ∂C."""
        own, log_noise = super().evidence_gradients()
        explained = self.solved_basis @ self.root
        dC = 0.5 * columns(self.y).shape[1] * explained @ explained.T
        added = self.kernel.gradients(self.X, self.X, self.K, dC)
        total = KernelGradients(*map(operator.add, own, added, strict=True))
        return total, log_noise + self.noise * np.trace(dC)

    def _doubt(self, X_new: ArrayLike) -> Array:
        """Rows whose inner products are r(x)ᵀG r(x'), the price of not knowing b."""
        r = trend_basis(self.trend, X_new) - self.kernel(X_new, self.X) @ self.solved_basis
        return r @ self.root
