"""Stochastic gradient Langevin dynamics (Welling & Teh, 2011): noisy ascent that samples.

Each weight's step size is divided by its gradient's root mean square (Li et al., 2016). Adam
meanwhile moves the noise variance towards its most likely value.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.training import Plan
from dgplab.gaussian import log_normal
from dgplab.neural.bayesian import LEAST_NOISE, MinibatchNetwork, later_half, log_prior
from dgplab.neural.relu import Weights, first_fit, outputs
from dgplab.saving import storable

if TYPE_CHECKING:
    from dgplab.deep.adam import Adam

WARM_UP = 200  # steps, over which the step size rises from zero


@storable
class SGLDNetwork(MinibatchNetwork):
    """A Bayesian network sampled by Langevin dynamics. The chain's first half is dropped.

    Args:
        layers, width: the number of hidden layers, and of ReLU units in each.
        steps, batch_size: by default 20,000 moves, each following the gradient on 128 rows.
        learning_rate: the largest step size, by default 0.1. Draws are taken at a tenth of it.
        progress: show a bar when the fit takes over a second.

    Attributes:
        weights_: each layer's weights in up to 100 networks, for standardised data.
    """

    usual_steps, usual_rate = 20_000, 0.1

    def _plan(self, X: Array, Y: Array, rng: np.random.Generator) -> Plan:
        return self._chain(X, Y, *first_fit(X, Y, self._sizes(X, Y), rng), rng)

    def _chain(
        self, X: Array, Y: Array, weights: Weights, noises: Array, rng: np.random.Generator
    ) -> Plan:
        from dgplab.deep.adam import Adam

        total, rate = self._schedule()
        minibatches = self._minibatches(rng, X=X, Y=Y)

        def batches(steps: Array) -> dict[str, Any]:
            share = np.interp(steps / total, [0.2, 0.5], [1, 0.1])
            shapes = [(len(steps), *W.shape) for W in weights]
            return minibatches(steps) | {
                "normals": [rng.standard_normal(shape, np.float32) for shape in shapes],
                "step_size": np.float32(rate * np.minimum(share, (1 + steps) / WARM_UP)),
                "forgetting": np.float32(1 / (1 + steps / 10)),  # fades, so the scaling settles
            }

        state = {
            "weights": [W.astype(np.float32) for W in weights],
            "squares": [np.zeros_like(W, np.float32) for W in weights],
            "rows": np.float32(len(X)),
        }
        chain: Any = Chain(Adam(Langevin(), {"log_noise": np.log(noises)}, state))
        return Plan([chain], batches, total, learning_rate=0.01)


def langevin_step(theta: Any, gradient: Any, step_size: Any, normals: Any) -> Any:
    """θ + (ε/2) ∇ log p(θ) + N(0, ε)."""
    return theta + step_size / 2 * gradient + step_size**0.5 * normals


@dataclass(frozen=True)
class Langevin:
    """The log posterior, estimated from a batch. The next state holds the moved weights."""

    def __call__(self, params: Any, state: Any, batch: Any) -> tuple[Any, Any]:
        from dgplab.deep.backend import tf

        weights, noise = state["weights"], tf.exp(params["log_noise"]) + LEAST_NOISE
        errors = outputs(batch["X"], weights, tf) - batch["Y"]
        each = log_normal(errors, 0, tf.cast(noise, tf.float32), tf)
        total = state["rows"] * tf.reduce_sum(tf.reduce_mean(each, 0)) + log_prior(weights, tf)
        moved, squares = [], []
        for W, gradient, square, normals in zip(
            weights, tf.gradients(total, weights), state["squares"], batch["normals"], strict=True
        ):
            squares.append(square + batch["forgetting"] * (gradient * gradient - square))
            step_size = batch["step_size"] * tf.math.rsqrt(squares[-1] + 1e-2)
            moved.append(langevin_step(W, gradient, step_size, normals))
        state = state | {"weights": moved, "squares": squares}
        return {"log posterior": tf.cast(total, tf.float64)}, state

    def trained(self, params: Any, state: Any) -> dict[str, Any]:
        return {"weights_": state["weights"], "noise_": np.exp(params["log_noise"]) + LEAST_NOISE}


@dataclass
class Chain:
    """A run that remembers where each chunk of steps ended."""

    run: Adam
    visited: dict[int, tuple[Weights, Array]] = field(default_factory=dict)
    done: int = 0

    def advance(self, batches: Any, rates: Array) -> dict[str, Array] | None:
        terms = self.run.advance(batches, rates)
        now = self.run.trained()
        self.done += len(rates)
        self.visited[self.done] = now["weights_"], now["noise_"]
        return terms

    def trained(self) -> dict[str, Any]:
        return later_half(self.visited)
