"""The settings that `EPDeepGP` chooses for itself, and where its parameters start."""

from typing import Any, NamedTuple, Self

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.parameters import kernel_parameters
from dgplab.deep.stack import skip_connection
from dgplab.exact.kernels import Kernel
from dgplab.exact.layer import whitening
from dgplab.exact.linalg import cholesky, invert_triangle

ROWS_A_WEIGHT = 5  # with fewer rows for each of its weights, a learned linear mean would overfit
ROWS_TO_START = 5000
HIDDEN_LENGTHSCALE, LAST_LENGTHSCALE = 0.6, 1.0  # both are multiplied by √(number of inputs)
HIDDEN_VARIANCE, HIDDEN_SD, HIDDEN_NOISE, NOISE = 0.1, 0.1, 1e-3, 0.1


class Recipe(NamedTuple):
    alpha: float
    width: int
    steps: int
    batch_size: int
    learning_rate: float

    @classmethod
    def for_data(cls, rows: int, columns: int) -> Self:
        # Few columns can show a jump, and long steps throw a sharp fit out of its narrow valley.
        long_steps = rows <= 200 and columns > 3
        return cls(
            # A high power lets a few awkward rows pass as noise, which a small table cannot afford.
            alpha=min(0.9, (rows / 400) ** 2),
            width=min(columns, 5 if rows >= ROWS_A_WEIGHT * 5 * columns else 12),
            steps=1500 if rows <= 200 else 1200 if rows <= 20_000 else 2000,
            batch_size=100 if rows <= 2000 else 200,
            learning_rate=0.01 if columns > 100 else 0.03 if long_steps else 0.02,
        )


def starting_point(
    X: Array, Y: Array, Z: Array, depth: int, width: int, rng: np.random.Generator
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The objective's parameters and state. Each hidden layer starts as its linear mean."""
    N, M, layers, skips = len(X), len(Z), [], []
    rows = rng.permutation(N)[:ROWS_TO_START]
    H = X[rows]
    for _ in range(depth - 1):
        skip = skip_connection(H, width)
        layer = kernel_parameters(Z, HIDDEN_LENGTHSCALE * np.sqrt(Z.shape[1]), HIDDEN_VARIANCE)
        layer |= site_parameters(np.zeros((M, width)), HIDDEN_SD * np.eye(M), HIDDEN_NOISE)
        if width < Z.shape[1] and ROWS_A_WEIGHT * skip.size <= N:
            # The principal directions may say nothing about y, so these ones are learned.
            skip = np.c_[steepest_directions(H, Y[rows]), skip][:, :width]
            layer["turn"] = np.zeros_like(skip)
        layers.append(layer)
        skips.append(skip)
        H, Z = H @ skip, Z @ skip

    # The last layer starts as the sparse GP regression of Y on the hidden values.
    kernel = Kernel(LAST_LENGTHSCALE * np.sqrt(Z.shape[1]))
    A = kernel(H, Z) @ whitening(kernel, Z).T
    root = invert_triangle(cholesky(A.T @ A / NOISE, 1.0)).T
    m = root @ root.T @ A.T @ Y[rows] / NOISE
    last = kernel_parameters(Z, kernel.lengthscale, kernel.variance)
    layers.append(last | site_parameters(m, root, NOISE))
    return {"layers": layers}, {"skips": skips, "rows": float(N)}


def steepest_directions(H: Array, Y: Array) -> Array:
    """Ridge regression's weights [D, P], scaled so that H times them has unit spread."""
    weights = np.linalg.solve(H.T @ H + H.shape[1] * np.eye(H.shape[1]), H.T @ Y)
    return weights / np.maximum((H @ weights).std(axis=0), 1e-6)


def site_parameters(m: Array, root: Array, noise: float) -> dict[str, Any]:
    """Whitened q(u) = N(m, root rootᵀ), from m [M, W] and one upper triangular root [M, M]."""
    W, sd = m.shape[1], np.diagonal(root)
    return {
        "m": m,
        "log_sd": np.tile(np.log(sd), (W, 1)),
        "coupling": np.tile(root / sd[:, None], (W, 1, 1)),
        "log_noise": np.full(W, np.log(noise)),
    }
