"""A fully connected tanh network with one output."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, require_counts
from dgplab.saving import storable

MAX_WEIGHTS = 5000  # training solves a linear system with up to this many unknowns


class Linearisation(NamedTuple):
    """A network's output at each row, and its derivatives there."""

    values: Array  # [N]
    by_weights: Array  # [N, weights]
    by_inputs: Array  # [N, D]


@storable
@dataclass(frozen=True, eq=False)
class Network:
    """f(x) = [h, 1] W, where h is x after each hidden layer has done h ← tanh([h, 1] W).

    With no hidden layers it is an affine function.
    """

    sizes: tuple[int, ...]  # inputs, each hidden layer's units, and 1
    weights: Array  # every W, flattened and joined

    @classmethod
    def zeros(cls, inputs: int, hidden: tuple[int, ...] = ()) -> Self:
        sizes = (inputs, *hidden, 1)
        count = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes))
        if count > MAX_WEIGHTS:
            raise ValueError(
                f"{inputs:,} inputs and hidden layers of {hidden} make {count:,} weights, and the "
                f"limit is {MAX_WEIGHTS:,}. Use fewer columns of X, or fewer hidden units."
            )
        return cls(sizes, np.zeros(count))

    def with_weights(self, weights: Array) -> Self:
        return replace(self, weights=weights)

    @property
    def layers(self) -> list[Array]:
        """Each W [fan in + 1, fan out], whose last row is the biases."""
        layers, start = [], 0
        for fan_in, fan_out in pairwise(self.sizes):
            end = start + (fan_in + 1) * fan_out
            layers.append(self.weights[start:end].reshape(fan_in + 1, fan_out))
            start = end
        return layers

    def prior_std(self, gains: ArrayLike = 1.0) -> Array:
        """A prior for standardised data. The larger an input's gain, the wigglier f is along it."""
        gains = np.broadcast_to(gains, self.sizes[0])
        stds = [np.full(W.shape, 1.5 / np.sqrt(len(W) - 1)) for W in self.layers]
        for std in stds:
            std[-1] = 1.0  # the biases
        stds[0][:] = np.append(gains, gains.max())[:, None] / np.sqrt(len(gains))
        stds[-1] *= 2
        return np.concatenate(stds, axis=None)

    def __call__(self, X: Array) -> Array:
        return self.features(X) @ self.layers[-1][:, 0]

    def features(self, X: Array) -> Array:
        """What the last layer sees: [N, units + 1]."""
        return self._activations(X)[-1]

    def linearise(self, X: Array) -> Linearisation:
        """Backpropagation, with the rows kept apart."""
        layers, activations = self.layers, self._activations(X)
        slope, blocks = np.ones((len(X), 1)), list[Array]()  # of f, by a layer's outputs
        for depth in reversed(range(len(layers))):
            h = activations[depth]
            blocks.insert(0, (h[:, :, None] * slope[:, None, :]).reshape(len(X), -1))
            slope = slope @ layers[depth][:-1].T
            if depth > 0:
                slope *= 1 - h[:, :-1] ** 2
        return Linearisation(activations[-1] @ layers[-1][:, 0], np.hstack(blocks), slope)

    def _activations(self, X: Array) -> list[Array]:
        ones = np.ones((len(X), 1))
        activations = [np.hstack([X, ones])]
        for W in self.layers[:-1]:
            activations.append(np.hstack([np.tanh(activations[-1] @ W), ones]))
        return activations


def as_hidden(name: str, widths: object) -> tuple[int, ...]:
    """The setting `name`, checked: the number of units in each hidden layer."""
    if not isinstance(widths, tuple | list) or not widths:
        raise ValueError(f"{name} must list each layer's units, such as (20, 20), not {widths!r}.")
    for width in widths:
        require_counts(**{f"each entry of {name}": width})
    return tuple(map(int, widths))
