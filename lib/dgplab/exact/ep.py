"""Expectation propagation for one unknown θ, a site at a time (Minka, 2001), and its tied form.

The posterior p(θ) Π f_n(θ) is replaced by q(θ) ∝ p(θ) Π t_n(θ), where each site t_n is
exp(−½ λ θ² + η θ). Gaussians and sites are held as natural parameters [..., 2]: the precision λ
and the shift η. Multiplying two of them adds these, and dividing subtracts them.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from dgplab.arrays import Array, Seed, as_table, generator, require_counts, require_positive
from dgplab.gaussian import log_normal


def natural(mean: ArrayLike, variance: ArrayLike) -> Array:
    """The precision 1/v and the shift m/v: [..., 2]."""
    return np.stack(np.broadcast_arrays(np.divide(1, variance), np.divide(mean, variance)), -1)


def moments(gaussian: Array) -> tuple[Array, Array]:
    """The mean and the variance, from natural parameters."""
    return gaussian[..., 1] / gaussian[..., 0], 1 / gaussian[..., 0]


def log_normaliser(gaussian: Array) -> Array:
    """φ = ½ log v + m² / 2v, which is log ∫ exp(−½ λ θ² + η θ) dθ less ½ log 2π."""
    mean, variance = moments(gaussian)
    return 0.5 * np.log(variance) + 0.5 * mean**2 / variance


class Tilted(NamedTuple):
    """Of a cavity times one true factor: the log of its integral Z_n, and its moments."""

    log_z: Array
    mean: Array
    variance: Array


class Clutter:
    """Readings y_n of θ, a share w of which are clutter that has nothing to do with θ.

    f_n(θ) = (1 − w) N(y_n | θ, 1) + w N(y_n | 0, 10),    p(θ) = N(0, prior_variance)
    """

    CLUTTER_VARIANCE = 10.0

    def __init__(self, y: ArrayLike, share: float = 0.25, prior_variance: float = 25.0) -> None:
        require_positive(prior_variance=prior_variance)
        if not 0 <= share < 1:
            raise ValueError(f"share must be at least 0 and below 1, not {share!r}.")
        table = as_table(y, "y")
        if table.shape[1] > 1:
            raise ValueError(f"y must be one column of readings, but has {table.shape[1]}.")
        self.y, self.share, self.prior = table[:, 0], share, natural(0.0, prior_variance)
        log_share = np.log(share) if share else -np.inf
        self._log_clutter = log_share + log_normal(self.y, 0, self.CLUTTER_VARIANCE)

    @classmethod
    def simulate(
        cls, rows: int, theta: float = 2.0, share: float = 0.25, random_state: Seed = None
    ) -> Self:
        require_counts(rows=rows)
        rng = generator(random_state)
        clutter = rng.normal(0, np.sqrt(cls.CLUTTER_VARIANCE), rows)
        return cls(np.where(rng.random(rows) < share, clutter, rng.normal(theta, 1, rows)), share)

    def log_factors(self, theta: Array) -> Array:
        """log f_n at each θ: [N, len(theta)]."""
        signal = np.log1p(-self.share) + log_normal(self.y[:, None], theta, 1.0)
        return np.logaddexp(signal, self._log_clutter[:, None])

    def log_joint(self, theta: Array) -> Array:
        """log p(θ) Π f_n(θ). The integral of its exponential is the exact evidence."""
        return log_normal(theta, *moments(self.prior)) + self.log_factors(theta).sum(axis=0)

    def tilt(self, cavity: Array, n: int | slice = slice(None)) -> Tilted:
        """Factor n, or every factor, against the cavity: a mixture of two Gaussians."""
        (m, v), y = moments(cavity), self.y[n]
        log_signal = np.log1p(-self.share) + log_normal(y, m, v + 1)
        log_z = np.logaddexp(log_signal, self._log_clutter[n])
        r = np.exp(log_signal - log_z)  # the probability that y_n is no clutter
        gain = v / (v + 1)
        pull = gain * (y - m)
        return Tilted(log_z, m + r * pull, v - r * gain * v + r * (1 - r) * pull**2)

    def best_site(self, cavity: Array, n: int) -> Array:
        """The site that gives cavity × site the tilted mean and variance."""
        _, mean, variance = self.tilt(cavity, n)
        return natural(mean, variance) - cavity


@dataclass(frozen=True, eq=False)
class EP:
    """One site for each factor. An update returns a new state, so earlier ones can be kept."""

    problem: Clutter
    sites: Array  # [N, 2]; a site's precision may be negative
    skipped: int = 0  # updates that were left out, because the cavity was no distribution

    @classmethod
    def start(cls, problem: Clutter) -> Self:
        """Every site is flat, so q is the prior."""
        return cls(problem, np.zeros((len(problem.y), 2)))

    @property
    def q(self) -> Array:
        return self.problem.prior + self.sites.sum(axis=0)

    @property
    def cavities(self) -> Array:
        """q / t_n for each n: [N, 2]."""
        return self.q - self.sites

    def update(self, n: int, damping: float = 0.0) -> Self:
        """Refit site n. `damping` is the share of the old site that is kept."""
        if not 0 <= damping < 1:
            raise ValueError(f"damping must be at least 0 and below 1, not {damping!r}.")
        cavity = self.cavities[n]
        if cavity[0] <= 0:
            return replace(self, skipped=self.skipped + 1)
        sites = self.sites.copy()
        sites[n] = damping * sites[n] + (1 - damping) * self.problem.best_site(cavity, n)
        return replace(self, sites=sites)

    def sweep(self, count: int = 1, damping: float = 0.0) -> Self:
        """Update every site in turn, `count` times over."""
        state = self
        for n in list(range(len(self.sites))) * count:
            state = state.update(n, damping)
        return state

    def log_evidence(self) -> float:
        """φ(q) − φ(prior) + Σ_n [log Z_n + φ(cavity_n) − φ(q)]."""
        cavities, phi_q = self.cavities, log_normaliser(self.q)
        if (cavities[:, 0] <= 0).any():
            raise ValueError(
                "A cavity has a negative variance, so EP has no evidence here. "
                "Start again with more damping."
            )
        each: Array = self.problem.tilt(cavities).log_z + log_normaliser(cavities) - phi_q
        return float(phi_q - log_normaliser(self.problem.prior) + each.sum())


@dataclass(frozen=True, eq=False)
class TiedEP:
    """One site g that stands for every factor: q ∝ p gᴺ, and the one cavity is q / g."""

    problem: Clutter
    site: Array  # [2]

    @classmethod
    def start(cls, problem: Clutter) -> Self:
        return cls(problem, np.zeros(2))

    @classmethod
    def from_q(cls, problem: Clutter, q: Array) -> Self:
        """The site is the N-th root of q / p."""
        return cls(problem, (q - problem.prior) / len(problem.y))

    @property
    def q(self) -> Array:
        return self.problem.prior + len(self.problem.y) * self.site

    @property
    def cavity(self) -> Array:
        """A weighted average of q and the prior, and so always a distribution."""
        return self.q - self.site

    def update(self, n: int) -> Self:
        """Stochastic EP (Li et al., 2015): refit one of the N copies of g, and average them."""
        change = self.problem.best_site(self.cavity, n) - self.site
        return replace(self, site=self.site + change / len(self.problem.y))

    def energy(self) -> float:
        """EP's evidence with every site equal: (1 − N) φ(q) + N φ(cavity) − φ(p) + Σ log Z_n."""
        N = len(self.problem.y)
        phi_q, phi_cavity, phi_prior = log_normaliser(
            np.array([self.q, self.cavity, self.problem.prior])
        )
        log_z = self.problem.tilt(self.cavity).log_z
        return float((1 - N) * phi_q + N * phi_cavity - phi_prior + log_z.sum())

    def climb(self) -> Self:
        """The nearest peak of the energy, which is what `EPDeepGP` seeks (Bui et al., 2016)."""

        def at(point: Array) -> Any:
            return self.from_q(self.problem, natural(point[0], np.exp(point[1])))

        mean, variance = moments(self.q)
        start = np.array([mean, np.log(variance)])
        options: Any = {"initial_simplex": start + np.eye(3, 2), "xatol": 1e-6, "fatol": 1e-9}
        return at(
            minimize(lambda p: -at(p).energy(), start, method="Nelder-Mead", options=options).x
        )
