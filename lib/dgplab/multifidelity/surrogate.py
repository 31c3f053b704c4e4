"""What each round of a sequential design needs: a GP for one level, and a search of the box.

Inputs here lie in the unit cube.
"""

from collections.abc import Callable

import numpy as np

from dgplab.arrays import Array
from dgplab.exact.hyperparameters import maximise
from dgplab.exact.kernels import Kernel
from dgplab.exact.regression import Posterior
from dgplab.runtime import progress_bar

FAMILY = "matern52"
NUGGET = 1e-7  # as a share of the kernel's variance: runs pile up near the maximum


def posterior(kernel: Kernel, X: Array, y: Array, noise: float) -> Posterior:
    """Of y minus its mean."""
    return Posterior(kernel, X, y - y.mean(), noise + NUGGET * kernel.variance)


def fit_kernel(X: Array, y: Array, noise: float, below: Kernel | None) -> Kernel:
    """Maximise the evidence times a log-normal prior on (s², ℓ…).

    Two or three runs say little about a kernel, so the prior is centred on the level below's.
    """
    D = X.shape[1]
    guess = below or Kernel(np.full(D, 0.25 * np.sqrt(D)), 0.0)
    variance = max(guess.variance, y.var()) or y[0] ** 2 or 1.0
    centre = np.log(np.r_[variance, guess.lengthscale])

    def kernel_at(step: Array) -> Kernel:
        values = np.exp(centre + step)
        return Kernel(values[1:], float(values[0]), FAMILY)

    def log_posterior(step: Array) -> tuple[float, Array]:
        gp = posterior(kernel_at(step), X, y, noise)
        slopes, noise_slope = gp.evidence_gradients()
        through_nugget = noise_slope * (1 - noise / gp.noise)
        gradient = np.r_[slopes.log_variance + through_nugget, slopes.log_lengthscale]
        unitless = gp.log_evidence() + len(y) * centre[0] / 2
        return unitless - step @ step / 2, gradient - step

    with progress_bar("", None, show=False) as bar:
        limits = np.tile([-6.0, 6.0], (D + 1, 1))
        found = maximise(log_posterior, np.zeros(D + 1), bar, bounds=limits, tolerance=1e-4)
    return kernel_at(found.x)


def highest(score: Callable[[Array], Array], known: Array, rng: np.random.Generator) -> Array:
    """The point [D] with the highest score: scatter widely, then ever closer to the leaders.

    A minimum of bounds has creases, which is where its peaks tend to be and gradients fail.
    """
    D = known.shape[1]
    points = np.r_[known, rng.random((min(300 * D, 3000), D))]
    for radius in (0.2, 0.07, 0.02, 0.005):
        leaders = points[np.argsort(-score(points), kind="stable")[:5]]
        scattered = leaders + radius * rng.standard_normal((min(10 * D, 100), *leaders.shape))
        points = np.r_[leaders, scattered.reshape(-1, D).clip(0, 1)]
    return points[score(points).argmax()]
