"""Predicting with a stack of trained sparse layers, in NumPy."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from dgplab.arrays import Array
from dgplab.exact.layer import Layer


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


def draw_functions(layers: Sequence[Layer], X: Array, rng: np.random.Generator) -> list[Array]:
    """One function from each layer, drawn jointly over the rows of X: a list of [N, W]."""
    values = [X]
    for layer in layers:
        values.append(layer.draw(values[-1], rng))
    return values[1:]


def skip_connection(H: Array, width: int) -> Array:
    """A hidden layer's fixed mean [D, width]: the identity, cut down by PCA or padded."""
    if width >= H.shape[1]:
        return np.eye(H.shape[1], width)
    directions = np.linalg.eigh(H.T @ H)[1][:, ::-1][:, :width]
    largest = np.abs(directions).round(6).argmax(axis=0)
    return directions * np.sign(directions[largest, np.arange(width)])
