"""The nonlinear autoregressive GP of Perdikaris et al. (2017): f_t(x) = g_t(x, f_{t−1}(x)).

g_t is a GP. With k_f a squared exponential, and k_ρ a constant plus another, its kernel is one of

    "product"          k_ρ(x, x') k_f(f, f') + k_δ(x, x')
    "ar1"              k_ρ(x, x') f f' + k_δ(x, x'),  which is AR(1) with a ρ that may vary with x
    "product+linear"   k_ρ(x, x') [k_f(f, f') + A² f f'] + k_δ(x, x')
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from tqdm import tqdm

from dgplab.arrays import Array, Seed, as_table, require_choice, require_same_rows
from dgplab.estimator import in_blocks, join
from dgplab.mixture import Mixture
from dgplab.multifidelity import covariances
from dgplab.multifidelity.chain import Chain
from dgplab.multifidelity.covariances import Prior, Upper, lengthscales
from dgplab.multifidelity.ensemble import Ensemble
from dgplab.multifidelity.pairs import Pairs, Points
from dgplab.saving import storable

# Priors, in the forms that `covariances` describes.
STRAIGHT = {"straight": (0.0, 8.0, 3.0)}
TERMS = {
    "product": {"curved": (-1.0, 10.0, 3.0)},
    "ar1": STRAIGHT,
    "product+linear": {"curved": (-5.0, 12.0, 6.0)} | STRAIGHT,
}
DRIFT = (-6.0, 8.0, 6.0)  # of k_ρ's varying part, against its constant one
RHO_LENGTHSCALE = (1.3, 1.0)
SWITCH = -0.5  # about three settings in ten lie below it
F_LENGTHSCALE = (0.7, 0.8)


def expected_correlation(squared_mean: Array, variance: Array, lengthscale: Array) -> Array:
    """E exp(−(f − f')² / 2ℓ²), when f − f' is Gaussian with that squared mean and variance."""
    precision = 1 / (lengthscale**2 + variance)
    return lengthscale * np.sqrt(precision) * np.exp(-0.5 * squared_mean * precision)


@storable
@dataclass(frozen=True)
class Link(Upper):
    """g's kernel, averaged over f. z ends with a drift, a switch and D + 1 lengthscales."""

    form: str

    @property
    def priors(self) -> dict[str, Prior]:
        return covariances.DISCREPANCY | TERMS[self.form]

    @property
    def size(self) -> int:
        return super().size + self.D + 3

    def shares(self, z: Array) -> dict[str, Array]:
        """One switch fades every term in f at once, so that a useless level can be ignored."""
        share = super().shares(z)
        kept = expit(10 * (z[:, -2 - self.D, None] - SWITCH))
        share |= {term: kept * share[term] for term in TERMS[self.form]}
        total = sum(share.values())
        return {term: value / total for term, value in share.items()}

    def __call__(self, z: Array, pairs: Pairs) -> Array:
        share, doubt = self.shares(z), self.doubt(z)
        of_f: Array = np.zeros((len(z), 1))
        if "straight" in share:
            of_f = share["straight"] * (pairs.mean_product + doubt * pairs.f_covariance)
        if "curved" in share:
            squared_mean, variance = pairs.f_gap
            lengthscale = lengthscales(z[:, -1:], F_LENGTHSCALE)
            k_f = expected_correlation(squared_mean, doubt * variance, lengthscale)
            of_f = of_f + share["curved"] * k_f
        return self.k_rho(z, pairs) * of_f + self.of_x(z, share, pairs)

    def k_rho(self, z: Array, pairs: Pairs) -> Array:
        """Most draws of the drift are tiny, so a link that is the same everywhere costs little."""
        drift = covariances.variance(z[:, -3 - self.D, None], DRIFT)
        lengthscale = lengthscales(z[:, -1 - self.D : -1], RHO_LENGTHSCALE)
        varying = np.exp(np.dot(-0.5 * lengthscale**-2, pairs.squared_gaps))
        return (1 + drift * varying) / (1 + drift)


@storable
class NARGP(Chain):
    """Each level is a GP of the inputs and of the level below. For up to 2,000 rows in all.

    The paper plugs in the lower level's mean to fit, and samples it to predict. Here both steps
    use the kernel's expectation over the lower level, so designs need not be nested.

    Args:
        kernel: "product", "ar1" or "product+linear".
        average: average over the hyperparameters. False takes the single setting with the
            greatest evidence, as textbooks do; with few points its intervals are too narrow.
        progress: show a bar when the fit takes over a second.

    Attributes:
        noise_variance_: [levels], in the data's units.
    """

    def __init__(
        self,
        *,
        kernel: str = "product+linear",
        average: bool = True,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        super().__init__(average=average, progress=progress, random_state=random_state)
        self.kernel = kernel

    def surface(self, X: ArrayLike, f: ArrayLike, level: int | None = None) -> Mixture:
        """The learned g(x, f): `level` without noise, were the level below exactly f [N] at X."""
        inputs, below, chosen = self._standardised(X), as_table(f, "f"), self._chosen_level(level)
        require_same_rows(X=inputs, f=below)
        if below.shape[1] != 1:
            raise ValueError(f"f must have one column, not {below.shape[1]}.")
        if chosen == 0:
            raise ValueError("level must be at least 1: the lowest level has none below it.")
        ensemble = self.ensembles_[chosen]

        def components(block: Array) -> tuple[Array, Array]:
            points = Points.certain(block[:, :-1], block[:, -1], len(ensemble.known.X))
            means, variances = ensemble.components(points, noise=False)
            return means[:, :, None], variances[:, :, None]

        table = np.hstack([inputs, self.y_scalings_[chosen - 1].standardise(below)])
        return join(in_blocks(components, table, self.y_scalings_[chosen]))

    def _fit(self, Xs: list[Array], ys: list[Array]) -> None:
        require_choice(TERMS, kernel=self.kernel)
        super()._fit(Xs, ys)

    def _fit_link(
        self, known: Points, y: Array, noise: Prior, rng: np.random.Generator, bar: tqdm
    ) -> Ensemble:
        link = Link(known.X.shape[1], noise, self.kernel)
        return Ensemble.learn(link, known, y, self.average, rng, bar)
