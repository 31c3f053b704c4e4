"""The lesson's two data sets, each with its kernel and noise held fixed, and the bound on them."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.stats import zscore

from dgplab import Kernel, data
from dgplab.arrays import Array
from dgplab.exact.collapsed import CollapsedBound
from dgplab.exact.layer import Layer
from dgplab.exact.regression import Posterior

GRID = np.linspace(-1.9, 2.65, 160)  # a little wider than the helmet's times
RIVER_Z = np.array([-1.25, 0.0, 1.25])


class Costs(NamedTuple):
    """What the ELBO subtracts from the constant −(N/2) log 2πσ²."""

    misfit: float
    spread: float
    kl: float


@dataclass(frozen=True, eq=False)
class Setting:
    x: Array  # [N], standardised
    y: Array  # [N], standardised
    kernel: Kernel
    noise: float

    def exact(self) -> Posterior:
        return Posterior(self.kernel, self.x, self.y, self.noise)

    def bound(self, Z: Array) -> CollapsedBound:
        return CollapsedBound(self.kernel, Z, self.x, self.y, self.noise)

    def evenly(self, M: int, last: float | None = None) -> Array:
        """M inducing inputs, from the first row's x to `last` or to the last row's."""
        return np.linspace(self.x.min(), self.x.max() if last is None else last, M)

    def moments(self, layer: Layer) -> tuple[Array, Array]:
        """E and V [N] at the rows."""
        E, V = layer.moments(self.x)
        return E[:, 0], V[:, 0]

    def row_terms(self, layer: Layer) -> Array:
        return expected_log_likelihood(self.y, *self.moments(layer), self.noise)

    def elbo(self, layer: Layer) -> float:
        return float(self.row_terms(layer).sum() - layer.kl())

    def costs(self, layer: Layer) -> Costs:
        E, V = self.moments(layer)
        misfit, spread = np.sum([(self.y - E) ** 2, V], axis=1) / (2 * self.noise)
        return Costs(misfit, spread, layer.kl())


def expected_log_likelihood(y: Array | float, E: Array, V: Array | float, noise: float) -> Array:
    return -0.5 * np.log(2 * np.pi * noise) - ((y - E) ** 2 + V) / (2 * noise)


@cache
def crash() -> Setting:
    """The helmet. The kernel and noise are, to two figures, those of the greatest evidence."""
    x, y = map(zscore, data.motorcycle())
    return Setting(x, y, Kernel(lengthscale=0.4, variance=0.89), noise=0.22)


@cache
def river() -> Setting:
    """The Nile, with a lengthscale long enough for three inducing points to follow its trend."""
    x, y = map(zscore, data.nile())
    return Setting(x, y, Kernel(lengthscale=1.5), noise=0.7)


@cache
def optimised_inputs(M: int) -> Array:
    """The Z that climbing the helmet's bound leads to, from an even start inside the data."""

    def loss(Z: Array) -> tuple[float, Array]:
        bound = crash().bound(Z)
        return -bound.value(), -bound.gradients()[0].first_input[:, 0]

    start = crash().evenly(M + 2)[1:-1]
    return np.sort(minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-6).x)


def river_guess(m: Array, sd: float) -> Layer:
    """q(u) = N(m, sd² I) at the Nile's three inducing inputs."""
    return Layer.from_q(river().kernel, RIVER_Z, m, sd**2 * np.eye(len(RIVER_Z)))


def unscaled_optimum(setting: Setting, Z: Array, B: int) -> Layer:
    """The best q(u) if N/B is left out. Weighting the rows by B/N multiplies σ² by N/B."""
    noise = setting.noise * len(setting.x) / B
    return CollapsedBound(setting.kernel, Z, setting.x, setting.y, noise).layer()


def batches(N: int, B: int, count: int, seed: int = 0) -> Array:
    """Row numbers [count, B], drawn with replacement."""
    return np.random.default_rng(seed).integers(N, size=(count, B))


def gaussian_kl(m: Array, S: Array, K: Array) -> float:
    """KL[N(m, S) ‖ N(0, K)]."""
    log_ratio = np.linalg.slogdet(K)[1] - np.linalg.slogdet(S)[1]
    return 0.5 * (np.trace(np.linalg.solve(K, S + np.outer(m, m))) - len(m) + log_ratio)
