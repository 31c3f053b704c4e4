"""The deep GP as an estimator. Its objective is in `doubly_stochastic.py`."""

from typing import Any

import numpy as np

from dgplab.arrays import Array, Seed
from dgplab.deep.recipe import (
    BOLD_ALLOWANCE,
    Recipe,
    checked_settings,
    natural_steps,
    starting_point,
)
from dgplab.deep.stack import LayerStack, propagate, spread_normals
from dgplab.deep.training import Minibatches, Plan, TrainedByAdam
from dgplab.exact.inducing import choose_inducing
from dgplab.saving import storable


@storable
class DeepGP(TrainedByAdam, LayerStack):
    """A deep GP, trained by doubly stochastic variational inference.

    A setting left at None is chosen from the size of the data.

    Args:
        layers: the number of GP layers. One layer is the minibatch sparse GP (SVGP).
        inducing: inducing points in each layer. With fewer distinct rows, it uses them all.
        width: outputs of each hidden layer; by default, the number of inputs, up to 30.
        kernel: "squared_exponential", "matern12", "matern32" or "matern52", always with ARD.
        steps, batch_size, learning_rate: for Adam.
        natural_step: the last layer's natural-gradient step, at most 1.
        components: Gaussians in the predictive mixture.
        progress: show a bar when the fit takes over a second.

    Attributes:
        layers_: the trained `Layer`s, which work on standardised data.
    """

    def __init__(
        self,
        *,
        layers: int = 2,
        inducing: int = 100,
        width: int | None = None,
        kernel: str = "squared_exponential",
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        natural_step: float | None = None,
        components: int = 100,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.layers = layers
        self.inducing = inducing
        self.width = width
        self.kernel = kernel
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.natural_step = natural_step
        self.components = components
        self.progress = progress
        self.random_state = random_state

    def _propagate(self, X: Array) -> list[tuple[Array, Array]]:
        return propagate(self.layers_, X, self.epsilons_)

    def _plan(self, X: Array, Y: Array, rng: np.random.Generator) -> Plan:
        chosen = checked_settings(self)
        recipe = Recipe.for_data(len(X), X.shape[1], self.layers)._replace(**chosen)
        Z = choose_inducing(X, self.inducing, rng)

        from dgplab.deep.adam import Adam  # TensorFlow loads here, once the settings are sound
        from dgplab.deep.doubly_stochastic import DoublyStochastic

        hidden = range(self.layers - 1)
        self.epsilons_ = [spread_normals(self.components, recipe.width, rng) for _ in hidden]
        minibatches = Minibatches(len(X), recipe.batch_size, rng)
        inputs, targets = X.astype(recipe.dtype), Y.astype(recipe.dtype)

        def batches(steps: Array) -> dict[str, Any]:
            rows = np.tile(minibatches.take(len(steps)), recipe.samples if hidden else 1)
            shape = (*rows.shape, recipe.width)
            return {
                "X": inputs[rows],
                "Y": targets[rows],
                "epsilons": [rng.standard_normal(shape, recipe.dtype) for _ in hidden],
                "natural_step": natural_steps(steps, recipe.natural_step, recipe.steps),
            }

        objective = DoublyStochastic(self.kernel, recipe.jitter)
        starts = [
            Adam(objective, *starting_point(X, Y, Z, self.layers, recipe.width, start))
            for start in recipe.starts
        ]
        allowance = BOLD_ALLOWANCE * Y.size
        return Plan(starts, batches, recipe.steps, recipe.learning_rate, allowance, recipe.race)
