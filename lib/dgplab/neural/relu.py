"""The network that the five Bayesian baselines share. `xp` is NumPy or TensorFlow.

Each layer is a matrix W [fan in + 1, fan out], whose last row is the biases. It computes
[h, 1] W / √(fan in + 1), so that weights of about 1 suit every width, and a ReLU follows every
layer but the last. A leading axis on each W holds several networks side by side.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import erfc

from dgplab.arrays import Array
from dgplab.neural.least_squares import ridge
from dgplab.neural.regression import NOISES, log_evidences

Weights = list[Any]  # each layer's W
START_ROWS = 2000
START_STD = 5.0  # of the prior on the last layer, when it is first fitted


def extended(h: Any, xp: Any = np) -> Any:
    """[h, 1], along the last axis."""
    return xp.pad(h, [(0, 0)] * (len(h.shape) - 1) + [(0, 1)], constant_values=1)


def fan_in(W: Any, xp: Any = np) -> Any:
    """The number of a layer's inputs, counting the bias."""
    return W.shape[-2] if xp is np else xp.cast(xp.shape(W)[-2], W.dtype)


def affine(h: Any, W: Any, xp: Any = np) -> Any:
    return extended(h, xp) @ (W * fan_in(W, xp) ** -0.5)


def relu(a: Any, xp: Any = np) -> Any:
    return np.maximum(a, 0) if xp is np else xp.nn.relu(a)


def outputs(X: Any, weights: Weights, xp: Any = np) -> Any:
    """X [N, D] → [N, P], or [R, N, P] for R networks."""
    for W in weights[:-1]:
        X = relu(affine(X, W, xp), xp)
    return affine(X, weights[-1], xp)


def relu_moments(mean: Any, variance: Any, xp: Any = np) -> tuple[Any, Any]:
    """The mean and variance of max(a, 0), for a ~ N(mean, variance)."""
    sd = xp.sqrt(variance)
    r = mean / sd
    cdf = (erfc if xp is np else xp.math.erfc)(-r * 0.5**0.5) / 2
    pdf = xp.exp(-r * r / 2) * (2 * np.pi) ** -0.5
    first = mean * cdf + sd * pdf
    return first, mean * first + variance * cdf - first * first


def moments(X: Any, means: Weights, variances: Weights, xp: Any = np) -> tuple[Any, Any]:
    """The outputs' means and variances [N, P], for independent Gaussian weights.

    They are exact for one hidden layer. Deeper, each unit's input is taken to be Gaussian.
    """
    mean, variance = X, xp.zeros_like(X)
    for depth, (M, V) in enumerate(zip(means, variances, strict=True)):
        if depth > 0:
            mean, variance = relu_moments(mean, variance, xp)
        spread = extended(mean * mean + variance, xp) @ V + variance @ (M * M)[:-1]
        mean, variance = affine(mean, M, xp), spread / fan_in(M, xp)
    return mean, variance


def random_weights(sizes: list[int], rng: np.random.Generator) -> Weights:
    """`sizes` counts the inputs, each hidden layer's units and the outputs."""
    return [rng.standard_normal((before + 1, after)) for before, after in pairwise(sizes)]


def first_fit(
    X: Array, Y: Array, sizes: list[int], rng: np.random.Generator
) -> tuple[Weights, Array]:
    """Weights and noise variances [P] to start from, so that even a short run ends sensibly.

    The hidden layers are random, and the last is Bayesian linear regression on their units.
    """
    hidden = [np.sqrt(2) * W for W in random_weights(sizes[:-1], rng)]
    rows = rng.permutation(len(X))[:START_ROWS]
    units = extended(relu(outputs(X[rows], hidden)))
    A = START_STD * units / np.sqrt(units.shape[1])
    noises = np.array([NOISES[log_evidences(A, y, NOISES).argmax()] for y in Y[rows].T])
    noises = np.maximum(noises, 1e-2)  # any less, and the weights grow large enough to be brittle
    last = [ridge(A, y, np.full(A.shape[1], n)) for y, n in zip(Y[rows].T, noises, strict=True)]
    return [*hidden, START_STD * np.column_stack(last)], noises
