"""The sparse variational GP, trained on its collapsed bound."""

import copy
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from dgplab.arrays import Array, Seed, generator, require_counts
from dgplab.exact.collapsed import CollapsedBound
from dgplab.exact.hyperparameters import OneKernelRegressor, maximise
from dgplab.exact.inducing import choose_inducing
from dgplab.runtime import one_blas_thread, progress_bar
from dgplab.saving import storable

MAX_ENTRIES = 50_000_000  # of k(Z, X); a step holds about five such arrays
NEARLY_ALL = 0.8  # of y's variance: a fit that leaves more as noise gets a second start


@storable
class SparseGP(OneKernelRegressor):
    """GP regression through M inducing points, at a cost of N·M² a step.

    Args:
        inducing: M. With fewer distinct rows than that, it uses them all.
        steps: the most L-BFGS steps to take.
        kernel, ard, lengthscale, variance, noise, progress: as for `GP`.

    Attributes:
        inducing_inputs_, elbo_, lengthscale_, variance_, noise_variance_: in the data's units.
        steps_: the number of steps taken.
    """

    def __init__(
        self,
        *,
        inducing: int = 100,
        kernel: str = "squared_exponential",
        ard: bool = True,
        lengthscale: ArrayLike | None = None,
        variance: float | None = None,
        noise: float | None = None,
        steps: int = 300,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.inducing = inducing
        self.kernel = kernel
        self.ard = ard
        self.lengthscale = lengthscale
        self.variance = variance
        self.noise = noise
        self.steps = steps
        self.progress = progress
        self.random_state = random_state

    @property
    def inducing_inputs_(self) -> Array:
        return self.x_scaling_.restore(self.layer_.Z)

    def fit_until(self, X: ArrayLike, y: ArrayLike, stop: Callable[[], bool]) -> Self:
        """`fit`, but ending early if `stop()`, which is called after each step, returns True."""
        draft = copy.copy(self)
        with one_blas_thread():
            draft._fit(*draft._prepare(X, y), stop)
        self._adopt(draft)
        return self

    def _fit(self, X: Array, Y: Array, stop: Callable[[], bool] | None = None) -> None:
        require_counts(inducing=self.inducing, steps=self.steps)
        if len(X) * min(self.inducing, len(X)) > MAX_ENTRIES:
            raise ValueError(
                f"SparseGP takes at most {MAX_ENTRIES:,} for rows × inducing, and X has "
                f"{len(X):,} rows. Use DeepGP(layers=1), which trains on minibatches."
            )
        Z = choose_inducing(X, self.inducing, generator(self.random_state))
        bounds = self._bounds()

        def bound_at(theta: Array) -> CollapsedBound:
            kernel, noise = self._unpack(theta[: len(bounds)])
            return CollapsedBound(kernel, theta[len(bounds) :].reshape(Z.shape), X, Y, noise)

        def objective(theta: Array) -> tuple[float, Array]:
            bound = bound_at(theta)
            gradients, log_noise = bound.gradients()
            packed = self._pack_gradients(bound.kernel, gradients, log_noise)
            return bound.value() / Y.size, np.append(packed, gradients.first_input) / Y.size

        limits = np.vstack([bounds, np.tile([-np.inf, np.inf], (Z.size, 1))])

        def search(theta: Array) -> OptimizeResult:
            start = np.append(theta, Z)
            return maximise(objective, start, bar, bounds=limits, steps=self.steps, stop=stop)

        # One poor start can end by calling everything noise, so begin from the best of a few.
        starts = [
            self._start(bounds, noise, share * np.sqrt(X.shape[1]))
            for share in (1, 0.3, 0.1)
            for noise in (0.3, 0.03)
        ]
        with progress_bar("SparseGP", self.steps, self.progress) as bar:
            result = search(max(starts, key=lambda theta: bound_at(np.append(theta, Z)).value()))
            if self._unpack(result.x[: len(bounds)])[1] > NEARLY_ALL and not (stop and stop()):
                # Among many idle inputs, M points see no signal. An exact GP can find which matter.
                subset = self._few_rows(len(X))
                theta = self._start(bounds, 0.1, np.sqrt(X.shape[1]))
                theta[2:] = self._climb_evidence(theta, X[subset], Y[subset], bar).x[2:]
                result = max(result, search(theta), key=lambda peak: peak.fun)
            best = bound_at(result.x)

        self.layer_, self.kernel_, self.steps_ = best.layer(), best.kernel, int(result.nit)
        self.noise_ = np.full(Y.shape[1], best.noise)
        self.elbo_ = self._in_user_units(best.value(), len(X))

    def _components(self, X: Array) -> tuple[Array, Array]:
        mean, variance = self.layer_.moments(X)
        return mean[None], variance[None]
