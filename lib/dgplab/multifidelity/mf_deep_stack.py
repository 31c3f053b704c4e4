"""The layers of `MFDeepGP` in NumPy, for prediction. `mf_deep_objective.py` has the notation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.stack import spread_normals
from dgplab.exact.layer import Layer, whitening
from dgplab.exact.linalg import cholesky, invert_triangle
from dgplab.multifidelity.mf_deep_kernel import FURTHEST, JITTER, Hyperparameters
from dgplab.saving import storable


@storable
@dataclass(frozen=True, eq=False)
class LevelData:
    """What training leaves unchanged in one level."""

    X: Array  # [N, D]: the level's own rows, then those of every level above it
    y: Array  # [n], for its own rows
    inducing: Array  # [M], row numbers in X
    prior_mean: Array  # [P], of log θ
    prior_sd: Array  # [P]

    @property
    def randomness(self) -> int:
        """How many normals one draw takes: for θ, for u, and for each row that is passed up."""
        return len(self.prior_mean) + len(self.inducing) + len(self.X) - len(self.y)


@storable
@dataclass(frozen=True, eq=False)
class LevelPosterior:
    """One level's q(ξ, η): a diagonal Gaussian, [P + M]."""

    mean: Array
    sd: Array


class Drawn(NamedTuple):
    """One level, given its hyperparameters and one draw of the levels below it."""

    layer: Layer  # with q(u)
    pinned: Layer  # with u at the draw that the next level was given
    noise: float
    epsilon: float  # draws what u leaves open; shared by all new rows, so that curves are smooth


def draw_stack(
    family: str, data: Sequence[LevelData], q: Sequence[LevelPosterior], normals: Sequence[Array]
) -> list[Drawn]:
    """`normals` holds `randomness + 1` standard normals for each level."""
    stack: list[Drawn] = []
    H = data[0].X
    for level, posterior, normal in zip(data, q, normals, strict=True):
        P, M, n = len(level.prior_mean), len(level.inducing), len(level.y)
        xi, eta = np.split(posterior.mean + posterior.sd * normal[: P + M], [P])
        theta = np.exp(level.prior_mean + level.prior_sd * xi.clip(-FURTHEST, FURTHEST))
        hyper = Hyperparameters.unpack(theta, level.X.shape[1], linked=bool(stack))
        kernel, Z = hyper.kernel(family), H[level.inducing]

        A = kernel(H[:n], Z) @ whitening(kernel, Z, JITTER).T  # [n, M]
        R = invert_triangle(cholesky(A.T @ A / hyper.noise, 1.0)).T
        best = R @ (R.T @ (A.T @ level.y)) / hyper.noise
        m, root = best + R @ posterior.mean[P:], R * posterior.sd[P:]
        layer = Layer(kernel, Z, m[:, None], (root @ root.T)[None], jitter=JITTER)
        pinned = replace(layer, m=(best + R @ eta)[:, None], S=np.zeros((M, 1)))
        stack.append(Drawn(layer, pinned, hyper.noise, normal[-1]))
        H = np.hstack([level.X[n:], _sample(pinned, H[n:], normal[P + M : -1, None])])
    return stack


@lru_cache(maxsize=2)  # too large to keep in every snapshot and saved file, too slow to redo
def spread_stacks(
    family: str, data: tuple[LevelData, ...], q: tuple[LevelPosterior, ...], count: int, seed: int
) -> list[list[Drawn]]:
    """A stack for each component of the predictive mixture."""
    rng = np.random.default_rng(seed)
    normals = [spread_normals(count, level.randomness + 1, rng)[:, 0] for level in data]
    return [draw_stack(family, data, q, row) for row in zip(*normals, strict=True)]


def last_moments(stack: Sequence[Drawn], X: Array) -> tuple[Array, Array]:
    """The mean and variance [N, 1] of the stack's last level."""
    H = X
    for below in stack[:-1]:
        H = np.hstack([X, _sample(below.pinned, H, below.epsilon)])
    return stack[-1].layer.moments(H)


def last_function(stack: Sequence[Drawn], X: Array, rng: np.random.Generator) -> Array:
    """The stack's last level, drawn jointly over the rows of X: [N, 1]."""
    H = X
    for level in stack:
        H = np.hstack([X, level.pinned.draw(H, rng)])
    return H[:, -1:]


def _sample(layer: Layer, H: Array, epsilon: float | Array) -> Array:
    mean, variance = layer.moments(H)
    return mean + epsilon * np.sqrt(variance)
