"""The deep GP trained by expectation propagation. Its objective is in `tied_energy.py`."""

from typing import Any

import numpy as np

from dgplab.arrays import Array, Seed, given, require_counts, require_positive
from dgplab.deep.ep_recipe import Recipe, starting_point
from dgplab.deep.stack import LayerStack
from dgplab.deep.training import Minibatches, Plan, TrainedByAdam
from dgplab.exact.inducing import choose_inducing
from dgplab.exact.projection import project, require_closed_form
from dgplab.saving import storable


@storable
class EPDeepGP(TrainedByAdam, LayerStack):
    """A deep GP, trained by approximate expectation propagation with tied sites.

    It passes one Gaussian through the layers in place of samples, so each prediction is a single
    Gaussian. A setting left at None is chosen from the size of the data.

    Args:
        layers: the number of GP layers.
        inducing: inducing points in each layer. With fewer distinct rows, it uses them all.
        width: outputs of each hidden layer; by default, the number of inputs, up to 5 (or up
            to 12, with fewer than 25 rows for each input).
        alpha: the power, in (0, 1]. 1 is EP, and near 0 is variational inference. By default it
            is 0.9, or (rows / 400)² if that is less.
        kernel: "squared_exponential", with ARD. No other has closed-form moments.
        steps, batch_size, learning_rate: for Adam.
        progress: show a bar when the fit takes over a second.

    Attributes:
        layers_: the trained `Layer`s, which work on standardised data.
        hidden_noise_: the variance [W] of the noise that each hidden layer adds.
        alpha_: the power that was used.
    """

    hidden_noise_: list[Array]

    def __init__(
        self,
        *,
        layers: int = 2,
        inducing: int = 50,
        width: int | None = None,
        alpha: float | None = None,
        kernel: str = "squared_exponential",
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.layers = layers
        self.inducing = inducing
        self.width = width
        self.alpha = alpha
        self.kernel = kernel
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.progress = progress
        self.random_state = random_state

    def _hidden_noise(self) -> list[Array]:
        return self.hidden_noise_

    def _propagate(self, X: Array) -> list[tuple[Array, Array]]:
        """Each layer's E and V [1, N, W], under the posterior."""
        (E, V), passed = self.layers_[0].moments(X), []
        for noise, layer in zip(self.hidden_noise_, self.layers_[1:], strict=True):
            passed.append((E, V + noise))
            E, V = project(layer, *passed[-1])
        return [(E[None], V[None]) for E, V in [*passed, (E, V)]]

    def _recipe(self, X: Array) -> Recipe:
        sizes = given(width=self.width, steps=self.steps, batch_size=self.batch_size)
        require_counts(layers=self.layers, inducing=self.inducing, **sizes)
        require_positive(**given(alpha=self.alpha))
        if self.alpha is not None and (np.ndim(self.alpha) or self.alpha > 1):
            raise ValueError(f"alpha must be one number in (0, 1], not {self.alpha!r}.")
        require_closed_form(self.kernel)
        rates = given(alpha=self.alpha, learning_rate=self.learning_rate)
        return Recipe.for_data(*X.shape)._replace(**sizes, **rates)

    def _plan(self, X: Array, Y: Array, rng: np.random.Generator) -> Plan:
        recipe = self._recipe(X)
        Z = choose_inducing(X, self.inducing, rng)

        from dgplab.deep.adam import Adam  # TensorFlow loads here, once the settings are sound
        from dgplab.deep.tied_energy import TiedEnergy

        self.alpha_ = recipe.alpha
        minibatches = Minibatches(len(X), recipe.batch_size, rng)

        def batches(steps: Array) -> dict[str, Any]:
            rows = minibatches.take(len(steps))
            return {"X": X[rows], "Y": Y[rows]}

        params, state = starting_point(X, Y, Z, self.layers, recipe.width, rng)
        start = Adam(TiedEnergy(), params, state | {"alpha": float(recipe.alpha)})
        return Plan([start], batches, recipe.steps, recipe.learning_rate)
