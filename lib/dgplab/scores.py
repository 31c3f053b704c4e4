"""Scores of a predictive distribution against held-out targets, in the targets' units."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf

from dgplab.arrays import Array
from dgplab.mixture import Mixture


def log_likelihood(dist: Mixture, y: ArrayLike) -> float:
    """The mean log predictive density, in nats. Higher is better."""
    return float(dist.logpdf(y).mean())


def rmse(dist: Mixture, y: ArrayLike) -> float:
    """The root mean squared error of the predictive mean. Lower is better."""
    return float(np.sqrt(np.mean((dist.aligned(y) - dist.mean) ** 2)))


def coverage(dist: Mixture, y: ArrayLike, level: float = 0.95) -> float:
    """The share of targets inside the central interval. It should be close to `level`."""
    lower, upper = dist.interval(level)
    targets = dist.aligned(y)
    return float(np.mean((lower <= targets) & (targets <= upper)))


def crps(dist: Mixture, y: ArrayLike) -> float:
    """The continuous ranked probability score, E|Y − y| − ½E|Y − Y'|. Lower is better."""
    means, variances = dist.means, dist.variances
    miss = _mean_absolute(means - dist.aligned(y), variances).mean()
    spread = [
        _mean_absolute(means - mean, variances + variance).mean()
        for mean, variance in zip(means, variances, strict=True)
    ]
    return float(miss - 0.5 * np.mean(spread))


def _mean_absolute(mean: Array, variance: Array) -> Array:
    """E|Z| for Z ~ N(mean, variance)."""
    z = mean / np.sqrt(2 * variance)
    return mean * erf(z) + np.sqrt(2 * variance / np.pi) * np.exp(-(z**2))
