"""The lesson's formulas in NumPy, and a trained model taken apart into what the pictures show."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from dgplab import DeepGP, Kernel
from dgplab.arrays import Array
from dgplab.estimator import Regressor
from dgplab.exact.layer import Layer
from dgplab.exact.regression import Posterior

Moments = Callable[[Array], tuple[Array, Array]]  # known inputs → E and V, in the same shape
X = 0.4 * np.sinh(np.arcsinh(2.5) * np.linspace(-1, 1, 241))  # on [−1, 1], finest at the jump


def s_curve(x: Array, steepness: float, centre: float = 0.0) -> Array:
    """A tanh, rescaled so that it maps [−1, 1] to itself."""
    low, high = np.tanh(steepness * (np.array([-1, 1]) - centre))
    return 2 * (np.tanh(steepness * (x - centre)) - low) / (high - low) - 1


def best_on_grid(h: Array, y: Array) -> Posterior:
    """The GP of y − ½ with the best evidence on a grid, which is quick enough for a slider."""
    grid = product(np.geomspace(0.02, 1.2, 14), (0.01, 0.04, 0.15))
    fits = (Posterior(Kernel(scale, 0.25), h, y - 0.5, sd**2) for scale, sd in grid)
    return max(fits, key=Posterior.log_evidence)


def warped_kernel(a: Array, b: Array, warp: Callable[[Array], Array], lengthscale: float) -> Array:
    return Kernel(lengthscale)(warp(a), warp(b))


def layer_functions(model: DeepGP) -> list[Moments]:
    """The layers of a model of width one, as functions of an array of standardised inputs."""

    def moments(layer: Layer, h: Array) -> tuple[Array, Array]:
        E, V = layer.moments(np.ravel(h))
        return E.reshape(np.shape(h)), V.reshape(np.shape(h))

    return [partial(moments, layer) for layer in model.layers_]


def standardised(model: DeepGP, x: Array) -> Array:
    return model.x_scaling_.standardise(x)


def through_layers(layers: Sequence[Moments], x: Array, epsilons: Array) -> tuple[Array, Array]:
    """The last layer's E and V [R, N], given the hidden layers' `epsilons` [J − 1, R, N]."""
    h = x
    for layer, epsilon in zip(layers[:-1], epsilons, strict=True):
        E, V = layer(h)
        h = E + epsilon * np.sqrt(V)
    return layers[-1](h)


def elbo_estimate(y: Array, E: Array, V: Array, noise: float, kls: Array, N: int) -> float:
    expected = -0.5 * np.log(2 * np.pi * noise) - ((y - E) ** 2 + V) / (2 * noise)
    return float(N * expected.mean() - np.sum(kls))


def mixture_moments(E: Array, V: Array, noise: float) -> tuple[Array, Array]:
    return E.mean(axis=0), V.mean(axis=0) + E.var(axis=0) + noise


def elbo_history(model: DeepGP, rows: int) -> Array:
    """The ELBO at each step in the units of y, where it can be set beside a GP's log evidence."""
    return model.history_["elbo"] - rows * np.log(model.y_scaling_.scale[0])


class Fit(NamedTuple):
    """A prediction along x, worked out once so that it can be drawn many times."""

    x: Array
    mean: Array
    lower: Array
    upper: Array

    @classmethod
    def of(cls, model: Regressor, x: Array = X) -> Fit:
        dist = model.predict_dist(x)
        return cls(x, dist.mean, *dist.interval(0.95))


def mean_path(model: DeepGP, x: Array = X) -> Array:
    """Standardised x, and then each layer's mean at the mean before it: [J + 1, N]."""
    path = [standardised(model, x)]
    for layer in layer_functions(model):
        path.append(layer(path[-1])[0])
    return np.array(path)


def stretches(path: Array) -> Array:
    """Each layer's own slope [J], at the x where the whole stack is steepest."""
    changes = np.diff(path, axis=1)
    steepest = np.argmax(changes[-1] / changes[0])
    return changes[1:, steepest] / changes[:-1, steepest]
