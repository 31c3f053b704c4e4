"""The kernel that links one level of `MFDeepGP` to the next, and its hyperparameters."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array
from dgplab.exact.kernels import Kernel, columns

JITTER = 1e-8
NOISE_FLOOR = 1e-6
FURTHEST = 5.0  # prior standard deviations; past them a covariance may not factorise


@dataclass(frozen=True, eq=False)
class LinkKernel:
    """k = k_ρ(x, x') [A² f f' + k_f(f, f')] + k_δ(x, x') + 1, on rows (x, f).

    The constant is there because the mean of a few targets is a poor guess at their level's mean.
    """

    rho: Kernel
    slope_variance: float  # A²
    bend: Kernel  # k_f
    delta: Kernel

    @property
    def variance(self) -> float:
        """k(h, h) where f = 1."""
        return float(self.diagonal(np.ones((1, 1)))[0])

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Array:
        A, B = columns(A), columns(A if B is None else B)
        x, f, x2, f2 = A[:, :-1], A[:, -1], B[:, :-1], B[:, -1]
        link = self.slope_variance * np.outer(f, f2) + self.bend(f, f2)
        return self.rho(x, x2) * link + self.delta(x, x2) + 1

    def diagonal(self, H: Array) -> Array:
        link = self.slope_variance * H[:, -1] ** 2 + self.bend.variance
        return self.rho.variance * link + self.delta.variance + 1


class Hyperparameters(NamedTuple):
    """One level's, as arrays or as tensors. The lowest level has the first three alone."""

    noise: Any
    delta_variance: Any
    delta_lengthscale: Any  # [D]
    slope_variance: Any = None
    bend_variance: Any = None
    bend_lengthscale: Any = None
    rho_lengthscale: Any = None  # [D]

    @classmethod
    def unpack(cls, theta: Any, D: Any, linked: bool) -> "Hyperparameters":
        """From one positive vector, which holds them in the order above."""
        link = (theta[D + 2], theta[D + 3], theta[D + 4], theta[D + 5 :]) if linked else ()
        return cls(theta[0] + NOISE_FLOOR, theta[1], theta[2 : D + 2], *link)

    def kernel(self, family: str) -> Kernel | LinkKernel:
        delta = Kernel(self.delta_lengthscale, self.delta_variance, family)
        if self.slope_variance is None:
            return delta
        rho = Kernel(self.rho_lengthscale, 1.0, family)
        bend = Kernel(self.bend_lengthscale, self.bend_variance, family)
        return LinkKernel(rho, self.slope_variance, bend, delta)


# Log-normal priors on standardised data: the median, and the standard deviation of the logarithm.
LOWEST_PRIOR = Hyperparameters((3e-4, 3.0), (1.0, 1.5), (1.5, 1.0))
LINKED_PRIOR = Hyperparameters(
    noise=(3e-4, 3.0),
    delta_variance=(0.1, 3.0),
    delta_lengthscale=(1.5, 1.0),
    slope_variance=(1.0, 2.0),
    bend_variance=(0.1, 3.0),
    bend_lengthscale=(2.0, 1.0),
    rho_lengthscale=(5.0, 1.0),
)


def pack(values: Hyperparameters, D: int, linked: bool) -> Array:
    """One row for each entry of θ: a lengthscale over x is repeated for each column."""
    repeats = [1, 1, D, 1, 1, 1, D] if linked else [1, 1, D]
    return np.repeat(values[: len(repeats)], repeats, axis=0)


def log_prior(D: int, linked: bool) -> tuple[Array, Array]:
    """The mean and standard deviation of log θ. Distances, and so lengthscales, grow as √D."""
    median, sd = pack(LINKED_PRIOR if linked else LOWEST_PRIOR, D, linked).T
    growth = pack(Hyperparameters(1, 1, np.sqrt(D), 1, 1, 1, np.sqrt(D)), D, linked)
    return np.log(median * growth), sd
