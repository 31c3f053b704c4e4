"""Predicting with a stack of trained sparse layers, in NumPy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from dgplab.arrays import Array, Seed, generator, require_counts
from dgplab.estimator import Regressor, as_mixture, drop_single_output
from dgplab.exact.layer import Layer
from dgplab.exact.priors import require_joint_size
from dgplab.mixture import Mixture
from dgplab.runtime import one_blas_thread


class LayerStack(Regressor):
    """A model whose `layers_` feed one another, on standardised data."""

    layers_: list[Layer]

    def layer_dists(self, X: ArrayLike) -> list[Mixture]:
        """The distribution of each layer's values at X, with no observation noise.

        Hidden layers are in units of their own, and the last is in the units of y.
        """
        inputs = self._standardised(X)
        with one_blas_thread():
            *hidden, last = self._propagate(inputs)
        inner = [Mixture(*map(drop_single_output, moments)) for moments in hidden]
        return [*inner, as_mixture(*last, self.y_scaling_)]

    def sample_functions(self, X: ArrayLike, count: int = 1, random_state: Seed = None) -> Array:
        """Whole functions from the posterior, drawn jointly over the rows: [count, N]."""
        inputs, rng = self._standardised(X), generator(random_state)
        require_counts(count=count)
        require_joint_size(inputs)
        with one_blas_thread():
            draws = [self._draw_function(inputs, rng) for _ in range(count)]
        return drop_single_output(self.y_scaling_.restore(np.stack(draws)))

    def _propagate(self, X: Array) -> list[tuple[Array, Array]]:
        """Each layer's means and variances, [R, N, W]."""
        raise NotImplementedError

    def _components(self, X: Array) -> tuple[Array, Array]:
        return self._propagate(X)[-1]

    def _hidden_noise(self) -> Sequence[float | Array]:
        """The variance of the noise that each hidden layer adds to its output."""
        return [0.0] * (len(self.layers_) - 1)

    def _draw_function(self, H: Array, rng: np.random.Generator) -> Array:
        for layer, noise in zip(self.layers_, [*self._hidden_noise(), 0.0], strict=True):
            H = layer.draw(H, rng)
            if np.any(noise):
                H += np.sqrt(noise) * rng.standard_normal(H.shape)
        return H


def spread_normals(count: int, width: int, rng: np.random.Generator) -> Array:
    """[count, 1, width] standard normals, one from each of `count` equally likely slices."""
    quantiles = ndtri((np.arange(count) + 0.5) / count)
    return rng.permuted(np.tile(quantiles[:, None, None], width), axis=0)


def propagate(
    layers: Sequence[Layer], X: Array, epsilons: Sequence[Array]
) -> list[tuple[Array, Array]]:
    """Each layer's mean and variance [R, N, W], given draws through the layers before it.

    `epsilons` holds each hidden layer's standard normals, [R, 1, W] or [R, N, W]. Shared by all
    rows, they make curves smooth, and a row's answer independent of the other rows.
    """
    H, moments = X[None], []
    for layer, epsilon in zip(layers, [*epsilons, None], strict=True):
        flat = layer.moments(H.reshape(-1, H.shape[2]))
        mean, variance = (moment.reshape(*H.shape[:2], -1) for moment in flat)
        moments.append((mean, variance))
        if epsilon is not None:
            H = mean + epsilon * np.sqrt(variance)
    return moments


def skip_connection(H: Array, width: int) -> Array:
    """A hidden layer's fixed mean [D, width]: the identity, cut down by PCA or padded."""
    if width >= H.shape[1]:
        return np.eye(H.shape[1], width)
    directions = np.linalg.eigh(H.T @ H)[1][:, ::-1][:, :width]
    largest = np.abs(directions).round(6).argmax(axis=0)
    return directions * np.sign(directions[largest, np.arange(width)])
