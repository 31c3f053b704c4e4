"""The lesson's small problems, whose answers are known."""

from typing import NamedTuple

import numpy as np
from scipy.integrate import trapezoid
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from dgplab.arrays import Array
from dgplab.gaussian import log_normal

SAMPLE_COUNTS: Array = 2 ** np.arange(8)
W = np.linspace(-4, 4, 801)


def iw_bound(log_weights: Array) -> Array:
    """log mean exp, along the last axis."""
    return logsumexp(log_weights, axis=-1) - np.log(log_weights.shape[-1])


class OneRow(NamedTuple):
    """One observation of y = w² + noise, which w and −w explain equally well."""

    y: float = 1.5
    noise: float = 0.09

    def log_joint(self, w: Array) -> Array:
        return log_normal(self.y, w**2, self.noise) + log_normal(w, 0, 1)

    def log_evidence(self) -> float:
        return float(np.log(trapezoid(np.exp(self.log_joint(W)), W)))

    def log_weights(self, w: Array, mean: float, sd: float) -> Array:
        return self.log_joint(w) - log_normal(w, mean, sd**2)

    def bounds(self, mean: float, sd: float, seed: int = 0) -> Array:
        """The bound at each of SAMPLE_COUNTS, from the same draws grouped in different ways."""
        w = np.random.default_rng(seed).normal(mean, sd, 2**14)
        lambdas = self.log_weights(w, mean, sd)
        return np.array([iw_bound(lambdas.reshape(-1, R)).mean() for R in SAMPLE_COUNTS])


def shared_and_fresh(seed: int = 0) -> tuple[float, Array, Array]:
    """Ten rows at one x, with y = g + noise and g ~ N(0, 1), which ignores w. Every q is a prior.

    Returns the log evidence, and the objective at each of SAMPLE_COUNTS with g drawn once for all
    of a row's samples, and afresh for each.
    """
    y, noise = np.linspace(-1.5, 1.5, 10), 0.05
    evidence = multivariate_normal(cov=1 + noise * np.eye(10)).logpdf(y)
    g = np.random.default_rng(seed).standard_normal((1000, 10, SAMPLE_COUNTS[-1]))
    lambdas = log_normal(y[:, None], g, noise)
    fresh = [iw_bound(lambdas[:, :, :R]).sum(axis=1).mean() for R in SAMPLE_COUNTS]
    # A shared g makes a row's weights equal, and the log of their mean is then any one λ.
    return evidence, np.full(len(fresh), lambdas.sum(axis=1).mean()), np.array(fresh)


def encoder_slopes(R: int, seed: int = 0, repeats: int = 4000) -> tuple[Array, Array]:
    """Plain and DReG estimates of the bound's slope in the mean of q(w) = N(0.3, 0.8²).

    The row is y = w + noise, with y = 1 and σ² = 0.5.
    """
    mean, variance, y, noise = 0.3, 0.64, 1.0, 0.5
    w = np.random.default_rng(seed).normal(mean, np.sqrt(variance), (repeats, R))
    lambdas: Array = log_normal(y, w, noise) + log_normal(w, 0, 1) - log_normal(w, mean, variance)
    shares, joint_slope = softmax(lambdas, axis=1), (y - w) / noise - w
    doubly = shares**2 * (joint_slope + (w - mean) / variance)
    return (shares * joint_slope).sum(axis=1), doubly.sum(axis=1)


def signal_to_noise(seed: int = 0) -> Array:
    """[2, counts]: mean over standard deviation, for the plain estimate and for DReG."""
    slopes = [encoder_slopes(R, seed) for R in SAMPLE_COUNTS]
    # They share a mean, and DReG measures it far better.
    return np.array([dreg.mean() / np.std([plain, dreg], axis=1) for plain, dreg in slopes]).T
