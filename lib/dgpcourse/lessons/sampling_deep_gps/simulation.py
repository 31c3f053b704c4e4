"""Exact draws of the few numbers that the lesson studies, many thousands at a time."""

import numpy as np

from dgplab import DeepPrior
from dgplab.arrays import Array

LOG_ABS_NORMAL = -(np.euler_gamma + np.log(2)) / 2  # the mean of log|ε|, for ε ~ N(0, 1)


def output_pairs(
    distance: float, depth: int, width: int = 1, count: int = 4000, seed: int = 0
) -> tuple[Array, Array]:
    """y(x) and y(x′) for inputs `distance` apart, with unit variances and lengthscales.

    A stationary layer sees only the gap between its two inputs, so the gap is all that we track.
    Hidden layers have `width` outputs, and the next layer divides the squared gap by `width`.
    """
    last, *hidden = np.random.default_rng(seed).spawn(depth)
    squared_gap = np.full(count, distance**2)
    for rng in hidden:
        squared_gap = -2 * np.expm1(-squared_gap / 2) * rng.chisquare(width, count) / width
    gap_variance = -2 * np.expm1(-squared_gap / 2)
    gap, total = last.standard_normal((2, count)) * np.sqrt([gap_variance, 4 - gap_variance])
    return (total + gap) / 2, (total - gap) / 2


def excess_kurtosis(values: Array) -> float:
    centred = values - values.mean()
    return float(np.mean(centred**4) / np.mean(centred**2) ** 2 - 3)


def slopes(prior: DeepPrior, count: int = 2000, seed: int = 0) -> Array:
    """dh_j/dx at one point, for each layer of a squared-exponential prior of width one: [J, R].

    Each partial derivative of a layer is N(0, s²/ℓ²), wherever it is taken.
    """
    rng = np.random.default_rng(seed)
    size = np.sqrt(prior.variance) / prior.lengthscale
    slope, result = np.ones(count), []
    for depth in range(prior.layers):
        along_h, along_x = size * rng.standard_normal((2, count))
        slope = slope * (along_h + (prior.mean == "identity"))
        if prior.connected and depth > 0:
            slope = slope + along_x
        result.append(slope)
    return np.array(result)


def level_crossings(x: Array, h: Array, level: float) -> Array:
    """Every x at which the curve h(x) passes through `level`."""
    excess = h - level
    before = np.flatnonzero(np.signbit(excess[:-1]) != np.signbit(excess[1:]))
    share = excess[before] / (excess[before] - excess[before + 1])
    return x[before] + share * (x[before + 1] - x[before])
