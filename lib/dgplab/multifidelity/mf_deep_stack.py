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
    gain: float = 1.0  # the layer's input is gain · (the level below) + offset
    offset: float = 0.0
    anchor: float = 0.0  # and its prior mean is that input times this: 0 or 1

    @property
    def randomness(self) -> int:
        """How many normals one draw takes: for θ, for u, and for each row that is passed up."""
        return len(self.prior_mean) + len(self.inducing) + len(self.X) - len(self.y)

    def inputs(self, X: Array, below: Array | None) -> Array:
        """The layer's rows (x, f), or x alone at the lowest level."""
        return X if below is None else np.hstack([X, self.gain * below + self.offset])


@storable
@dataclass(frozen=True, eq=False)
class LevelPosterior:
    """What Adam learns of one level: a diagonal Gaussian q(ξ), and a hint at each higher row."""

    mean: Array  # [P]
    sd: Array  # [P]
    hint: Array  # [N − n]
    hint_sd: Array  # [N − n]


class Drawn(NamedTuple):
    """One level, given its hyperparameters and one draw of the levels below it."""

    data: LevelData
    layer: Layer  # with q(u)
    pinned: Layer  # with u at the draw that the next level was given
    noise: float
    epsilon: float  # draws what u leaves open; shared by all new rows, so that curves are smooth


def draw_stack(
    family: str, data: Sequence[LevelData], q: Sequence[LevelPosterior], normals: Sequence[Array]
) -> list[Drawn]:
    """`normals` holds `randomness + 1` standard normals for each level."""
    stack: list[Drawn] = []
    f = None
    for level, posterior, normal in zip(data, q, normals, strict=True):
        P, M, n = len(level.prior_mean), len(level.inducing), len(level.y)
        xi = posterior.mean + posterior.sd * normal[:P]
        theta = np.exp(level.prior_mean + level.prior_sd * xi.clip(-FURTHEST, FURTHEST))
        hyper = Hyperparameters.unpack(theta, level.X.shape[1], linked=bool(stack))
        H = level.inputs(level.X, f)
        kernel, Z = hyper.kernel(family), H[level.inducing]
        skip = level.anchor * np.eye(H.shape[1])[:, -1:]

        weight = np.append(np.full(n, 1 / hyper.noise), posterior.hint_sd**-2)[:, None]
        residual = np.append(level.y, posterior.hint)[:, None] - H @ skip
        A = kernel(H, Z) @ whitening(kernel, Z, JITTER).T  # [N, M]
        R = invert_triangle(cholesky(A.T @ (weight * A), 1.0)).T
        m = R @ (R.T @ (A.T @ (weight * residual)))
        layer = Layer(kernel, Z, m, (R @ R.T)[None], skip, JITTER)
        pinned = replace(layer, m=m + R @ normal[P : P + M, None], S=np.zeros((M, 1)))
        stack.append(Drawn(level, layer, pinned, hyper.noise, normal[-1]))
        f = _sample(pinned, H[n:], normal[P + M : -1, None])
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
    f = None
    for level in stack[:-1]:
        f = _sample(level.pinned, level.data.inputs(X, f), level.epsilon)
    return stack[-1].layer.moments(stack[-1].data.inputs(X, f))


def last_function(stack: Sequence[Drawn], X: Array, rng: np.random.Generator) -> Array:
    """The stack's last level, drawn jointly over the rows of X: [N, 1]."""
    f = stack[0].pinned.draw(X, rng)
    for level in stack[1:]:
        f = level.pinned.draw(level.data.inputs(X, f), rng)
    return f


def _sample(layer: Layer, H: Array, epsilon: float | Array) -> Array:
    mean, variance = layer.moments(H)
    return mean + epsilon * np.sqrt(variance)
