"""What AR1 and NARGP share: each level is a GP that is told the posterior of the one below."""

import numpy as np
from tqdm import tqdm

from dgplab.arrays import Array, Seed, generator, require_choice
from dgplab.multifidelity import covariances
from dgplab.multifidelity.covariances import Covariance, Prior
from dgplab.multifidelity.ensemble import Ensemble
from dgplab.multifidelity.estimator import MultiFidelityRegressor
from dgplab.multifidelity.pairs import Points
from dgplab.runtime import progress_bar

MAX_GAPS = 400_000_000  # rows² × columns: every pair's gap in every column is held, in 1.6 GB


class ExactMultiFidelity(MultiFidelityRegressor):
    """The settings and the size limit of the models that are made of exact GPs."""

    max_rows = 2000
    past_the_limit = "Use MFDeepGP, up to 5,000 rows, or keep a random part of the lowest level."

    def __init__(
        self, *, average: bool = True, progress: bool = True, random_state: Seed = None
    ) -> None:
        self.average = average
        self.progress = progress
        self.random_state = random_state

    def _fit(self, Xs: list[Array], ys: list[Array]) -> None:
        require_choice((True, False), average=self.average)
        rows, columns = sum(map(len, Xs)), Xs[0].shape[1]
        if rows**2 * columns > MAX_GAPS:
            raise ValueError(
                f"X has {rows:,} rows and {columns:,} columns, and {type(self).__name__} takes "
                f"rows² × columns of at most {MAX_GAPS:,}. {self.past_the_limit}"
            )
        with progress_bar(type(self).__name__, None, self.progress) as bar:
            self._fit_levels(Xs, ys, generator(self.random_state), bar)

    def _fit_levels(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator, bar: tqdm
    ) -> None:
        raise NotImplementedError

    def _y_units(self) -> Array:
        """[levels]: what one standardised unit is worth at each level."""
        return np.concatenate([scaling.scale for scaling in self.y_scalings_])


class Chain(ExactMultiFidelity):
    """Fits from the lowest level upwards. A subclass says how a level uses the one below."""

    def _fit_link(
        self, known: Points, y: Array, noise: Prior, rng: np.random.Generator, bar: tqdm
    ) -> Ensemble:
        raise NotImplementedError

    def _fit_levels(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator, bar: tqdm
    ) -> None:
        X = np.concatenate(Xs)
        lowest, known = Covariance(X.shape[1], covariances.NOISE), Points.certain(X, 0.0, len(X))
        self.ensembles_ = [Ensemble.learn(lowest, known, ys[0], self.average, rng, bar)]
        for t in range(1, len(ys)):
            known = self._told(np.concatenate(Xs[t:]), t)
            below = self.ensembles_[-1]
            self.ensembles_.append(
                self._fit_link(known, ys[t], below.kernel.noise_prior_above(below.z), rng, bar)
            )

    @property
    def noise_variance_(self) -> Array:
        """[levels]: the posterior median of each level's noise variance, in its units squared."""
        noises = [ensemble.noise_variances() for ensemble in self.ensembles_]
        return np.concatenate(noises) * self._y_units() ** 2

    def _told(self, X: Array, level: int) -> Points:
        """X, with what the levels below `level` say about it."""
        points = Points.certain(X, 0.0, len(self.ensembles_[0].known.X))
        for ensemble in self.ensembles_[:level]:
            points = ensemble.pass_up(points)
        return points

    def _components(self, X: Array, level: int, noise: bool) -> tuple[Array, Array]:
        means, variances = self.ensembles_[level].components(self._told(X, level), noise)
        return means[:, :, None], variances[:, :, None]
