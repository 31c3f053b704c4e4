"""Draws from priors with a latent input: y = f(x, w), with w ~ N(0, 1). NumPy alone."""

from collections.abc import Callable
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
    require_same_rows,
)
from dgplab.exact.priors import DeepPrior
from dgplab.neural.network import Network

NETWORK_UNITS = (20, 20)
GP_LAYERS = {"gp": 1, "deep_gp": 3}


@dataclass(frozen=True, kw_only=True)
class LatentPrior:
    """A random function, and a way to give it w.

    Args:
        function: "network" (two tanh layers), "gp", or "deep_gp" (three layers of width two).
        join: "concatenate" makes w one more input column; "add" adds it to every column of x.
        latent_scale: w is multiplied by this first.
    """

    function: str = "deep_gp"
    join: str = "concatenate"
    latent_scale: float = 1.0
    lengthscale: float = 1.0

    def __post_init__(self) -> None:
        require_choice(("network", *GP_LAYERS), function=self.function)
        require_choice(("concatenate", "add"), join=self.join)
        require_positive(latent_scale=self.latent_scale, lengthscale=self.lengthscale)

    def draw(
        self, columns: int = 1, random_state: Seed = None, features: int = 256
    ) -> LatentFunction:
        """One whole function of `columns` inputs and w. `features` is as in `DeepPrior.draw`."""
        require_counts(columns=columns)
        inputs, rng = columns + (self.join == "concatenate"), generator(random_state)
        if self.function == "network":
            shape = Network.zeros(inputs, NETWORK_UNITS)
            network = shape.with_weights(rng.normal(0, shape.prior_std(1 / self.lengthscale)))
            return LatentFunction(self, columns, lambda H: network(H) / 2)  # about as tall as a GP
        prior = DeepPrior(layers=GP_LAYERS[self.function], width=2, lengthscale=self.lengthscale)
        layers = prior.draw(inputs, rng, features)
        return LatentFunction(self, columns, lambda H: layers(H)[-1, :, 0])


class LatentFunction(NamedTuple):
    """A draw from a `LatentPrior`."""

    prior: LatentPrior
    columns: int
    joined: Callable[[Array], Array]  # the function of x and w, once they are joined

    def __call__(self, X: ArrayLike, w: ArrayLike) -> Array:
        """f(x, w) [N], for inputs [N, D] or [N] and one w for each."""
        inputs, latents = as_table(X, "X"), self.prior.latent_scale * as_table(w, "w")
        require_same_rows(X=inputs, w=latents)
        if inputs.shape[1] != self.columns or latents.shape[1] != 1:
            raise ValueError(
                f"This draw takes {self.columns} columns of X and 1 of w, "
                f"not {inputs.shape[1]} and {latents.shape[1]}."
            )
        return self.joined(inputs + latents if self.prior.join == "add" else np.c_[inputs, latents])
