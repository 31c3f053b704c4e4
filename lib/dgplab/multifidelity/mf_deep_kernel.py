"""The kernel that links one level of `MFDeepGP` to the next, and its hyperparameters."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, given
from dgplab.exact.kernels import Kernel, columns

JITTER = 1e-8
NOISE_FLOOR = 1e-6
FURTHEST = 5.0  # prior standard deviations; past them a covariance may not factorise


@dataclass(frozen=True, eq=False)
class LinkKernel:
    """k = k_ρ(x, x') [A² f f' + k_f(f, f')] + k_δ(x, x') + B² xᵀx' + C², on rows (x, f).

    The last two terms give δ a linear trend, which k_δ cannot learn from a handful of points.
    """

    rho: Kernel
    slope_variance: float  # A²
    bend: Kernel  # k_f
    delta: Kernel
    trend_variance: float  # B²
    offset_variance: float  # C²

    @property
    def variance(self) -> float:
        """k(h, h) where x = 0 and f = 1."""
        return float(self.diagonal(np.ones((1, 1)))[0])

    def __call__(self, A: ArrayLike, B: ArrayLike | None = None) -> Array:
        A, B = columns(A), columns(A if B is None else B)
        x, f, x2, f2 = A[:, :-1], A[:, -1], B[:, :-1], B[:, -1]
        link = self.slope_variance * np.outer(f, f2) + self.bend(f, f2)
        trend = self.trend_variance * x @ x2.T + self.offset_variance
        return self.rho(x, x2) * link + self.delta(x, x2) + trend

    def diagonal(self, H: Array) -> Array:
        link = self.slope_variance * H[:, -1] ** 2 + self.bend.variance
        trend = self.trend_variance * (H[:, :-1] ** 2).sum(axis=1) + self.offset_variance
        return self.rho.variance * link + self.delta.variance + trend


class Hyperparameters(NamedTuple):
    """One level's, as arrays or as tensors. The lowest level has the first three alone."""

    noise: Any
    delta_variance: Any
    delta_lengthscale: Any  # [D]
    trend_variance: Any = None
    offset_variance: Any = None
    slope_variance: Any = None
    bend_variance: Any = None
    bend_lengthscale: Any = None
    rho_lengthscale: Any = None  # [D]

    @classmethod
    def unpack(cls, theta: Any, D: Any, linked: bool) -> Hyperparameters:
        """From one positive vector, which holds them in the order above."""
        link = (*(theta[D + i] for i in range(2, 7)), theta[D + 7 :]) if linked else ()
        return cls(theta[0] + NOISE_FLOOR, theta[1], theta[2 : D + 2], *link)

    def kernel(self, family: str) -> Kernel | LinkKernel:
        delta = Kernel(self.delta_lengthscale, self.delta_variance, family)
        if self.slope_variance is None:
            return delta
        rho = Kernel(self.rho_lengthscale, 1.0, family)
        bend = Kernel(self.bend_lengthscale, self.bend_variance, family)
        return LinkKernel(
            rho, self.slope_variance, bend, delta, self.trend_variance, self.offset_variance
        )


# Log-normal priors on standardised data: the median, and the standard deviation of the logarithm.
LOWEST_PRIOR = Hyperparameters((3e-4, 3.0), (1.0, 1.5), (1.5, 1.0))
# For a layer that may be any function of the level below.
FREE_PRIOR = Hyperparameters(
    noise=(3e-4, 3.0),
    delta_variance=(0.05, 3.0),
    delta_lengthscale=(1.5, 1.2),
    trend_variance=(0.1, 3.0),
    offset_variance=(0.5, 1.0),
    slope_variance=(1.0, 2.0),
    bend_variance=(0.05, 3.0),
    bend_lengthscale=(2.0, 1.0),
    rho_lengthscale=(6.0, 1.3),
)
# For a layer whose mean is the level below, and which has only to correct it.
ANCHORED_PRIOR = FREE_PRIOR._replace(
    delta_variance=(0.005, 3.0),
    trend_variance=(0.005, 3.0),
    offset_variance=(0.01, 3.0),
    slope_variance=(0.02, 3.0),
    bend_variance=(0.005, 3.0),
)
# For a top level that is smoother in x than in the level below, and nearly stands alone.
ALOOF_PRIOR = FREE_PRIOR._replace(
    noise=(3e-5, 3.0),
    delta_variance=(10.0, 2.0),
    delta_lengthscale=(3.0, 0.8),
    slope_variance=(0.02, 3.0),
    bend_variance=(0.005, 3.0),
)
# k_δ's variance, by the number of targets. So few fit any link, so they cannot vouch for one.
UNTESTED_DELTA = {1: (10.0, 0.7), 2: (10.0, 0.7), 3: (1.0, 1.5)}


def log_prior(prior: Hyperparameters, rows: int, D: int) -> tuple[Array, Array]:
    """The mean and standard deviation of log θ, for a level with `rows` targets and D inputs."""
    prior = prior._replace(delta_variance=UNTESTED_DELTA.get(rows, prior.delta_variance))
    entries = []
    for name, (median, sd) in given(**prior._asdict()).items():
        if name in ("delta_lengthscale", "rho_lengthscale"):
            entries += [(median * np.sqrt(D), sd)] * D  # distances grow as √D
        else:
            entries.append((median, sd))
    medians, sds = np.transpose(entries)
    return np.log(medians), sds
