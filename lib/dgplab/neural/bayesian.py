"""What the five Bayesian networks share as estimators. The network itself is in `relu.py`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, Seed, require_counts
from dgplab.deep.training import Minibatches, Trained, TrainedByAdam, record_steps
from dgplab.estimator import Regressor
from dgplab.neural.relu import Weights, outputs

DRAWS = 100  # networks in a predictive mixture
LEAST_NOISE = 1e-6  # added to a learned variance, which noise-free data would drive to zero


class BayesianNetwork(Trained, Regressor):
    """A model supplies a way to train, and `weights_`, or else its own `_draws` or `_moments`."""

    weights_: Weights
    varies_: Array  # [P], false for a constant target

    def __init__(
        self,
        *,
        layers: int = 1,
        width: int = 50,
        steps: int | None = None,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.layers = layers
        self.width = width
        self.steps = steps
        self.progress = progress
        self.random_state = random_state

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        require_counts(layers=self.layers, width=self.width)
        inputs, targets = super()._prepare(X, y)
        self.varies_ = np.ptp(targets, axis=0) > 0
        return inputs, targets

    def _sizes(self, X: Array, Y: Array) -> list[int]:
        return [X.shape[1], *[self.width] * self.layers, Y.shape[1]]

    def _draws(self) -> Weights:
        """Networks from the posterior, the same at every call: each W is [R, fan in + 1, out]."""
        return self.weights_

    def _moments(self, X: Array) -> tuple[Array, Array]:
        means = outputs(X, self._draws())
        return means, np.zeros_like(means)

    def _components(self, X: Array) -> tuple[Array, Array]:
        means, variances = self._moments(X)
        return means * self.varies_, variances  # random weights only ever come near a constant


class MinibatchNetwork(TrainedByAdam, BayesianNetwork):
    """A network whose step follows the gradient on `batch_size` rows."""

    usual_steps: ClassVar[int]
    usual_rate: ClassVar[float]

    def __init__(
        self,
        *,
        layers: int = 1,
        width: int = 50,
        steps: int | None = None,
        batch_size: int = 128,
        learning_rate: float | None = None,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            layers=layers, width=width, steps=steps, progress=progress, random_state=random_state
        )
        self.batch_size = batch_size
        self.learning_rate = learning_rate

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        require_counts(batch_size=self.batch_size)
        return super()._prepare(X, y)

    def _schedule(self) -> tuple[int, float]:
        return self.steps or self.usual_steps, self.learning_rate or self.usual_rate

    def _minibatches(
        self, rng: np.random.Generator, **tables: Array
    ) -> Callable[[Array], dict[str, Array]]:
        """Step numbers → each table's rows at those steps, [steps, batch size, columns]."""
        order = Minibatches(len(tables["X"]), self.batch_size, rng)
        tables = {name: table.astype(np.float32) for name, table in tables.items()}

        def take(steps: Array) -> dict[str, Array]:
            rows = order.take(len(steps))
            return {name: table[rows] for name, table in tables.items()}

        return take


@dataclass
class Stepwise:
    """A run with no optimiser: it yields each step's named terms and fitted attributes."""

    steps: int
    results: Iterator[tuple[dict[str, Any], dict[str, Any]]]

    def __iter__(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        return self.results

    def recorded(self) -> tuple[int, Iterator[dict[str, Any]]]:
        return self.steps, record_steps(self)


def log_integrated(values: Any, rate: float, xp: Any, axis: int | None = None) -> Any:
    """log ∫ Π N(value | 0, 1/λ) Gamma(λ | 1, rate) dλ, up to a constant, with TensorFlow.

    There is one λ for all the values or, with `axis=0`, one for each column.
    """
    count = xp.cast(xp.size(values) if axis is None else xp.shape(values)[axis], values.dtype)
    squares = xp.reduce_sum(values * values, axis)
    return -(1 + count / 2) * xp.reduce_sum(xp.math.log(rate + squares / 2))


def log_prior(weights: Weights, xp: Any) -> Any:
    """The samplers' prior: each layer's weights are Gaussian, with a scale that is not known."""
    return sum(log_integrated(W, 1.0, xp) for W in weights)


def later_half(chain: dict[int, tuple[Weights, Array]]) -> dict[str, Any]:
    """A sampler's fitted attributes, from its weights and noise variances at each step number."""
    last = max(chain)
    later = [draw for step, draw in chain.items() if step > last / 2]
    picks = np.unique(np.linspace(0, len(later) - 1, DRAWS).round().astype(int))
    networks, noises = zip(*(later[pick] for pick in picks), strict=True)
    weights = [np.stack(layer) for layer in zip(*networks, strict=True)]
    return {"weights_": weights, "noise_": np.mean(noises, axis=0, dtype=float)}
