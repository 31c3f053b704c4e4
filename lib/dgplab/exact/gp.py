"""The ordinary Gaussian process, with hyperparameters that maximise the evidence."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, Seed, require_choice, require_counts
from dgplab.estimator import drop_single_output
from dgplab.exact.hyperparameters import OneKernelRegressor
from dgplab.exact.kernels import Kernel
from dgplab.exact.kriging import TRENDS, KrigingPosterior
from dgplab.exact.regression import Posterior
from dgplab.runtime import progress_bar
from dgplab.saving import storable

# A fit's N × N factor is kept beside its kernel, so that saved files stay small.
_POSTERIORS: WeakKeyDictionary[object, Posterior] = WeakKeyDictionary()


@storable
class GP(OneKernelRegressor):
    """Exact GP regression, for up to 5,000 rows.

    Args:
        kernel: "squared_exponential", "matern12", "matern32" or "matern52".
        trend: None takes the mean of y as the prior mean. "constant", "linear" or "quadratic"
            gives universal kriging: a trend whose coefficients are integrated out.
        ard: learn a lengthscale for each column, rather than one for all standardised columns.
        lengthscale, variance, noise: a value in the data's units (`noise` is a variance) is
            held fixed; None is learned.
        starts: how many starting points the search tries.
        progress: show a bar when the fit takes over a second.

    Attributes:
        lengthscale_, variance_, noise_variance_, log_evidence_: in the data's units.
    """

    max_rows = 5000

    def __init__(
        self,
        *,
        kernel: str = "squared_exponential",
        trend: str | None = None,
        ard: bool = True,
        lengthscale: ArrayLike | None = None,
        variance: float | None = None,
        noise: float | None = None,
        starts: int = 3,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.kernel = kernel
        self.trend = trend
        self.ard = ard
        self.lengthscale = lengthscale
        self.variance = variance
        self.noise = noise
        self.starts = starts
        self.progress = progress
        self.random_state = random_state

    def predict_trend(self, X: ArrayLike) -> Array:
        """The fitted prior mean alone, to which predictions return far from the data."""
        inputs, posterior = self._standardised(X), self._posterior()
        trend = np.zeros((len(inputs), self.Y_.shape[1]))
        if isinstance(posterior, KrigingPosterior):
            trend = posterior.trend_at(inputs)
        return drop_single_output(self.y_scaling_.restore(trend))

    def _fit(self, X: Array, Y: Array) -> None:
        require_counts(starts=self.starts)
        require_choice((None, *TRENDS), trend=self.trend)
        self.trend_ = self.trend
        bounds = self._bounds()
        with progress_bar("GP", None, self.progress) as bar:
            # Each step costs N³, so the starts compete on a subset and only the winner sees all.
            subset, starts = self._few_rows(len(X)), self._starting_points(bounds, X.shape[1])
            found = [self._climb_evidence(theta, X[subset], Y[subset], bar) for theta in starts]
            theta = max(found, key=lambda peak: round(peak.fun, 6)).x
            if len(subset) < len(X):
                # An input that the subset switched off feels no pull to come back from afar.
                theta[2:] = np.clip(np.minimum(theta[2:], np.log(30)), *bounds[2:].T)
                theta = self._climb_evidence(theta, X, Y, bar).x

        self.kernel_, noise = self._unpack(theta)
        self.X_, self.Y_, self.noise_ = X, Y, np.full(Y.shape[1], noise)
        self.log_evidence_ = self._in_user_units(self._posterior().log_evidence(), len(X))

    def _starting_points(self, bounds: Array, D: int) -> list[Array]:
        """From smooth and noisy to wiggly and exact: the evidence often has a peak for each."""
        lengthscales = np.sqrt(D) * np.geomspace(1, 0.1, self.starts)
        noises = np.geomspace(0.1, 0.01, self.starts)
        return [self._start(bounds, *start) for start in zip(noises, lengthscales, strict=True)]

    def _condition(self, kernel: Kernel, X: Array, Y: Array, noise: float) -> Posterior:
        if self.trend_ is None:
            return super()._condition(kernel, X, Y, noise)
        return KrigingPosterior(kernel, X, Y, noise, self.trend_)

    def _posterior(self) -> Posterior:
        key = self.x_scaling_  # made anew by each fit, and dropped with it
        if key not in _POSTERIORS:
            _POSTERIORS[key] = self._condition(self.kernel_, self.X_, self.Y_, self.noise_[0])
        return _POSTERIORS[key]

    def _components(self, X: Array) -> tuple[Array, Array]:
        mean, variance = self._posterior().moments(X)
        return mean[None], np.broadcast_to(variance[:, None], mean.shape)[None]
