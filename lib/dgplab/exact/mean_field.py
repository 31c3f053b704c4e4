"""The terms of the mean-field bound, row by row, and the fitted layers that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dgplab.arrays import Array
from dgplab.exact.kernels import Kernel
from dgplab.exact.layer import Layer
from dgplab.exact.projection import project
from dgplab.gaussian import log, log_normal
from dgplab.saving import storable


@storable
@dataclass(frozen=True, eq=False)
class Gaussians:
    """q(h): an independent Gaussian for every entry of a table [N, W]."""

    mean: Any
    variance: Any  # None, if the values are observed


def entropy(q: Gaussians, xp: Any = np) -> Any:
    """½ log(2πe v), for each entry. `xp` is NumPy or TensorFlow."""
    return 0.5 * log(2 * np.pi * np.e * q.variance, xp)


def kl_to_prior(q: Gaussians, xp: Any = np) -> Any:
    """KL[N(μ, v) ‖ N(0, 1)] = ½ (μ² + v − log v − 1), for each entry."""
    return 0.5 * (q.mean**2 + q.variance - log(q.variance, xp) - 1)


def expected_fit(outputs: Gaussians, E: Array, V: Array, noise: float) -> Array:
    """𝔼 log N(h | f, σ²) = log N(μ | E, σ²) − (v + V) / 2σ², for each entry."""
    doubt = V if outputs.variance is None else V + outputs.variance
    return log_normal(outputs.mean, E, noise) - doubt / (2 * noise)


@storable
@dataclass(frozen=True, eq=False)
class Chain:
    """Layers that each add noise to their output, from h_0 to one view of the data."""

    layers: list[Layer[Kernel]]
    noises: list[float]  # σ², for each layer
    hidden: list[Gaussians]  # q(h_j) at the training rows, for each layer but the last

    def propagate(self, top: Gaussians, epsilons: Sequence[Array]) -> list[tuple[Array, Array]]:
        """Each layer's noise-free values as mixtures: means and variances [R, N, W].

        `epsilons` holds standard normals [R, 1, D] for each layer's input. Half of an input's
        variance is drawn, so the mixture can be any shape, and half is projected, so that it is
        smooth, and has tails, however little noise the last layer adds.
        """
        mean, variance, moments = top.mean[None], top.variance, []
        for layer, noise, epsilon in zip(self.layers, self.noises, epsilons, strict=True):
            D = mean.shape[2]
            if variance is None:
                flat = layer.moments(mean[0])
            else:
                mean = mean + epsilon * np.sqrt(variance / 2)
                rest = np.broadcast_to(variance / 2, mean.shape)
                flat = project(layer, mean.reshape(-1, D), rest.reshape(-1, D))
            E, V = (moment.reshape(*mean.shape[:2], -1) for moment in flat)
            moments.append((E, V))
            mean, variance = E, V + noise
        return moments

    def draw(self, H: Array, rng: np.random.Generator) -> Array:
        """One function from h_0 to the view, drawn jointly at all the rows of H: [N, W]."""
        for layer, noise in zip(self.layers[:-1], self.noises, strict=False):
            H = rng.normal(layer.draw(H, rng), np.sqrt(noise))
        return self.layers[-1].draw(H, rng)
