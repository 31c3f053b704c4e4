"""The settings that `LatentDeepGP` chooses for itself, and where its parameters start."""

from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag

from dgplab.arrays import Array
from dgplab.deep.parameters import kernel_parameters, posterior_parameters, prior_naturals
from dgplab.deep.stack import skip_connection

ENCODER_UNITS = (32, 32)


class Start(NamedTuple):
    hidden_variance: float
    hidden_lengthscales: tuple[float, float]  # along x, to be multiplied by √D, and along w
    last_lengthscales: tuple[float, float]
    noise: float
    follows_y: float  # q(w | x, y) starts as N(a·y, 1 − a²), with this a
    encoder_gain: float = 2.0  # the size of its first weights
    reach: float = 1.0  # how far a hidden layer moves x, for each unit that it moves w


# None suits all data, so they race. The hidden layers of the first two warp x, as DeepGP's do.
BOLD = Start(0.1, (0.8, 5.0), (1.2, 5.0), noise=0.01, follows_y=0.0)
GENTLE = Start(1e-5, (0.7, 10.0), (0.7, 5.0), noise=0.01, follows_y=0.0)
# The other two cut w into pieces: at much the same places for every x, or at places that wander.
BRANCHING = Start(0.3, (0.6, 0.15), (1.2, 2.0), 0.03, follows_y=0.9, encoder_gain=4.0, reach=0.1)
INTRICATE = Start(0.15, (0.22, 0.45), (0.35, 1.0), 0.03, follows_y=0.9, encoder_gain=4.0, reach=0.1)


class Recipe(NamedTuple):
    width: int
    steps: int
    dtype: Any  # of the large matrix products
    jitter: float
    starts: tuple[Start, ...]
    race: float  # the share of the run for which they all train
    allowance: float  # nats a row for the first start, which has more left to gain
    learning_rate: float
    natural_step: float
    batch_size: int = 200

    @classmethod
    def for_data(cls, rows: int, columns: int) -> Self:
        # Only in few dimensions can the inducing points resolve fine detail along w.
        narrow, small, large = columns <= 3, rows <= 200, rows > 1000
        starts = (GENTLE if small else INTRICATE, BRANCHING, BOLD) if narrow else (BOLD, GENTLE)
        detailed = INTRICATE in starts
        return cls(
            width=min(columns, 30),
            steps=(1600 if large else 1000) if narrow or small else (2200 if large else 1500),
            dtype=np.float64 if small else np.float32,
            jitter=1e-6 if small else 1e-5,
            starts=starts,
            race=0.2 if detailed else 0.3,
            allowance=0.02 if detailed else 0.04,
            learning_rate=0.03 if large and not narrow else 0.02,
            natural_step=0.1 if detailed else 0.3,
        )


def starting_point(
    X: Array, Y: Array, Z: Array, depth: int, width: int, start: Start, rng: np.random.Generator
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The objective's parameters and state. Every layer's last input is w, or w warped."""
    M, P = len(Z), Y.shape[1]
    encoder = starting_encoder(X.shape[1], P, start, rng)

    def kernel(Z: Array, along_x: float, along_w: float, variance: float) -> dict[str, Any]:
        D = Z.shape[1] - 1
        return kernel_parameters(Z, np.r_[np.full(D, along_x * np.sqrt(D)), along_w], variance)

    layers, skips = [], []
    for _ in range(depth - 1):
        hidden = kernel(Z, *start.hidden_lengthscales, start.hidden_variance)
        reach = {"log_reach": np.full(width, np.log(start.reach))}
        layers.append(hidden | reach | posterior_parameters(M, width + 1))
        skip = skip_connection(X, width)
        skips.append(block_diag(skip, 1.0))
        X, Z = X @ skip, Z @ skips[-1]
    layers.append(kernel(Z, *start.last_lengthscales, 1.0))
    params = {"layers": layers, "log_noise": np.full(P, np.log(start.noise)), "encoder": encoder}
    moments = {"m": np.zeros((M, P)), "S": np.tile(np.eye(M), (P, 1, 1))}
    return params, {"skips": skips, "rows": float(len(X))} | prior_naturals(M, P) | moments


def starting_encoder(
    D: int, P: int, start: Start, rng: np.random.Generator
) -> list[dict[str, Array]]:
    """Random tanh layers, under a last layer that as yet reads only the first column of y."""
    layers = [
        {
            "weights": rng.normal(0, start.encoder_gain, (inputs, units)),
            "biases": rng.normal(0, 0.3 if depth else start.encoder_gain, units),
        }
        for depth, (inputs, units) in enumerate(pairwise((D + P, *ENCODER_UNITS)))
    ]
    weights = np.zeros((ENCODER_UNITS[-1] + P, 2))
    weights[-P, 0] = start.follows_y
    biases = np.array([0, 0.5 * np.log(1 - start.follows_y**2)])
    return [*layers, {"weights": weights, "biases": biases}]
