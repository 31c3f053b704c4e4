"""Draws from deep GP priors: y = f_J(… f_2(f_1(x)))."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import (
    Array,
    Seed,
    as_table,
    generator,
    require_choice,
    require_counts,
    require_positive,
)
from dgplab.exact.kernels import FAMILIES, Kernel
from dgplab.exact.linalg import square_root

MAX_JOINT_ROWS = 3000
_DEGREES_OF_FREEDOM = {"matern12": 1, "matern32": 3, "matern52": 5}


def require_joint_size(X: Array) -> None:
    if len(X) > MAX_JOINT_ROWS:
        raise ValueError(f"A joint draw takes at most {MAX_JOINT_ROWS:,} rows; X has {len(X):,}.")


@dataclass(frozen=True, kw_only=True)
class DeepPrior:
    """A stack of independent GP layers, each with `width` outputs.

    Args:
        mean: "zero", or "identity" for layers that add their draw to their input.
        connected: feed x to every layer, beside the previous layer's output.
    """

    layers: int = 3
    width: int = 1
    kernel: str = "squared_exponential"
    lengthscale: float = 1.0
    variance: float = 1.0
    mean: str = "zero"
    connected: bool = False

    def __post_init__(self) -> None:
        require_counts(layers=self.layers, width=self.width)
        require_positive(lengthscale=self.lengthscale, variance=self.variance)
        require_choice(FAMILIES, kernel=self.kernel)
        require_choice(("zero", "identity"), mean=self.mean)

    def sample(self, X: ArrayLike, count: int = 1, random_state: Seed = None) -> Array:
        """Exact joint draws of every layer at the rows of X: [layers, count, N, width]."""
        inputs, rng = as_table(X, "X"), generator(random_state)
        require_counts(count=count)
        require_joint_size(inputs)
        kernel = Kernel(self.lengthscale, self.variance, self.kernel)
        H, values = np.broadcast_to(inputs, (count, *inputs.shape)), []
        for depth in range(self.layers):
            roots = square_root(np.stack([kernel(self.layer_input(h, inputs, depth)) for h in H]))
            H = self.layer_mean(H) + roots @ rng.standard_normal((count, len(inputs), self.width))
            values.append(H)
        return np.stack(values)

    def draw(
        self, columns: int = 1, random_state: Seed = None, features: int = 256
    ) -> DeepFunction:
        """One whole function of `columns` inputs, to evaluate anywhere in time linear in N.

        Each layer is a sum of `features` random cosines (Rahimi and Recht, 2007), which tends
        to a GP draw as their number grows. A seed fixes the random numbers, so the function
        deforms smoothly when the lengthscale changes, and keeps its layers when more are added.
        """
        require_counts(columns=columns, features=features)
        maps, size = [], columns
        for rng in generator(random_state).spawn(self.layers):
            phases = rng.uniform(0, 2 * np.pi, features)
            weights = rng.normal(0, np.sqrt(2 * self.variance / features), (features, self.width))
            frequencies = rng.standard_normal((size, features)) / self.lengthscale
            if nu := _DEGREES_OF_FREEDOM.get(self.kernel):  # a Matérn spectrum is Student's t
                frequencies /= np.sqrt(rng.chisquare(nu, features) / nu)
            maps.append(Cosines(frequencies, phases, weights))
            size = self.width + columns * self.connected
        return DeepFunction(self, maps)

    def layer_input(self, H: Array, X: Array, depth: int) -> Array:
        return np.hstack([H, X]) if self.connected and depth > 0 else H

    def layer_mean(self, H: Array) -> Array | float:
        return H @ np.eye(H.shape[-1], self.width) if self.mean == "identity" else 0.0


class Cosines(NamedTuple):
    frequencies: Array  # [D, features]
    phases: Array  # [features]
    weights: Array  # [features, width]

    def __call__(self, H: Array) -> Array:
        return np.cos(H @ self.frequencies + self.phases) @ self.weights


class DeepFunction(NamedTuple):
    """A draw from a `DeepPrior`. `maps` holds each layer's random part, without its mean."""

    prior: DeepPrior
    maps: list[Cosines]

    def __call__(self, X: ArrayLike) -> Array:
        """Every layer's values at the rows of X: [layers, N, width]."""
        H = inputs = as_table(X, "X")
        if inputs.shape[1] != (expected := len(self.maps[0].frequencies)):
            raise ValueError(f"X has {inputs.shape[1]} columns, but this draw takes {expected}.")
        values = []
        for depth, layer in enumerate(self.maps):
            H = self.prior.layer_mean(H) + layer(self.prior.layer_input(H, inputs, depth))
            values.append(H)
        return np.stack(values)
