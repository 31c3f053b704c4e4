"""Learning a kernel and a noise level, for the models that have one of each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult, minimize
from tqdm import tqdm

from dgplab.arrays import Array, Seed, generator, given, require_positive
from dgplab.estimator import Regressor, drop_single_output
from dgplab.exact.kernels import Kernel, KernelGradients
from dgplab.exact.regression import Posterior

# On standardised data. The noise floor keeps repeated, noise-free rows solvable.
LIMITS = {"variance": (1e-6, 1e4), "noise": (1e-8, 10.0), "lengthscale": (1e-3, 1e4)}
ROWS_FOR_STARTS = 400


def maximise(
    objective: Callable[[Array], tuple[float, Array]],
    start: Array,
    bar: tqdm,
    *,
    bounds: Array | None = None,
    steps: int = 200,
    tolerance: float = 1e-9,
    stop: Callable[[], bool] | None = None,
) -> OptimizeResult:
    """L-BFGS on a function that returns its value and gradient. The result's `fun` is the value."""

    def after_step(_: Array) -> None:
        bar.update()
        if stop is not None and stop():
            raise StopIteration  # SciPy returns the point that it has reached

    def loss(theta: Array) -> tuple[float, Array]:
        try:
            value, gradient = objective(theta)
        except np.linalg.LinAlgError:  # a wall, which the line search backs away from
            return 1e10, np.zeros_like(theta)
        return -value, -gradient

    result = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=after_step,
        options={"maxiter": steps, "ftol": tolerance},
    )
    result.fun = -result.fun
    return result


class OneKernelRegressor(Regressor):
    """Searches over θ = log(s², σ², ℓ…), holding fixed whatever the user has set."""

    kernel: str
    ard: bool
    lengthscale: ArrayLike | None
    variance: float | None
    noise: float | None
    random_state: Seed
    kernel_: Kernel  # on standardised data

    @property
    def lengthscale_(self) -> Array:
        """The lengthscale of each input column, in that column's units."""
        return self.kernel_.lengthscale * self.x_scaling_.scale

    @property
    def variance_(self) -> Any:
        """The kernel's variance, in the units of y squared."""
        return drop_single_output(self.kernel_.variance * self.y_scaling_.scale**2)[()]

    def _bounds(self) -> Array:
        """[len(θ), 2]. A setting that is given has its lower bound equal to its upper."""
        fixed = given(variance=self.variance, noise=self.noise, lengthscale=self.lengthscale)
        require_positive(**fixed)
        D, y_unit = self.n_features_in_, self.y_scaling_.scale**2
        if np.size(fixed.get("lengthscale", 1)) not in (1, D):
            raise ValueError(f"lengthscale must be one number, or one for each of {D} columns.")
        if len(y_unit) > 1 and fixed.keys() & {"variance", "noise"}:
            raise ValueError("variance and noise can be fixed only when y has one column.")
        rows = []
        for name, limits in LIMITS.items():
            if name in fixed:
                unit = self.x_scaling_.scale if name == "lengthscale" else y_unit
                value = np.ravel(fixed[name]) / unit
                rows += [
                    (v, v) for v in (np.maximum(value, limits[0]) if name == "noise" else value)
                ]
            else:
                rows += [limits] * (D if name == "lengthscale" and self.ard else 1)
        return np.log(rows)

    @staticmethod
    def _start(bounds: Array, noise: float, lengthscale: float) -> Array:
        theta = np.log([1.0, noise, *[lengthscale] * (len(bounds) - 2)])
        return np.clip(theta, *bounds.T)

    def _few_rows(self, rows: int) -> Array:
        """A subset on which the exact evidence is cheap."""
        return np.sort(generator(self.random_state).permutation(rows)[:ROWS_FOR_STARTS])

    def _climb_evidence(self, theta: Array, X: Array, Y: Array, bar: tqdm) -> OptimizeResult:
        """From θ to a peak of the exact GP's log evidence for each target."""

        def evidence(theta: Array) -> tuple[float, Array]:
            kernel, noise = self._unpack(theta)
            posterior = self._condition(kernel, X, Y, noise)
            gradient = self._pack_gradients(kernel, *posterior.evidence_gradients())
            return posterior.log_evidence() / Y.size, gradient / Y.size

        return maximise(evidence, theta, bar, bounds=self._bounds(), tolerance=1e-7)

    def _condition(self, kernel: Kernel, X: Array, Y: Array, noise: float) -> Posterior:
        return Posterior(kernel, X, Y, noise)

    def _unpack(self, theta: Array) -> tuple[Kernel, float]:
        variance, noise, *lengthscale = np.exp(theta)
        return Kernel(np.array(lengthscale), float(variance), self.kernel), float(noise)

    @staticmethod
    def _pack_gradients(kernel: Kernel, gradients: KernelGradients, log_noise: float) -> Array:
        each = gradients.log_lengthscale
        lengthscale = each if np.size(kernel.lengthscale) > 1 else [each.sum()]
        return np.array([gradients.log_variance, log_noise, *lengthscale])

    def _in_user_units(self, log_density: float, rows: int) -> float:
        return float(log_density - rows * np.log(self.y_scaling_.scale).sum())
