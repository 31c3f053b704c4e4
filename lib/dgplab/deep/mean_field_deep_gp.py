"""The mean-field deep GP as an estimator. Its objective is in `mean_field.py`."""

from typing import TYPE_CHECKING

import numpy as np

from dgplab.arrays import Array, Seed, given, require_counts
from dgplab.deep import mean_field_start as start
from dgplab.deep.stack import LayerStack
from dgplab.deep.training import TrainedByLBFGS
from dgplab.exact.layer import Layer
from dgplab.exact.mean_field import Chain, Gaussians
from dgplab.exact.projection import require_closed_form
from dgplab.saving import storable

if TYPE_CHECKING:
    from dgplab.deep.lbfgs import LBFGS

TARGET_WEIGHT = 3.0  # against each input's 1, in the PCA that starts the hidden layers
SMALL_HIDDEN_NOISE = 3e-4


@storable
class MeanFieldDeepGP(TrainedByLBFGS, LayerStack):
    """A deep GP with noise after every layer, trained on the collapsed mean-field bound.

    Args:
        layers: the number of GP layers. One layer is the collapsed sparse GP.
        inducing: inducing points in each layer. With fewer distinct rows, it uses them all.
        width: outputs of each hidden layer; by default 2, or 1 if there is one input.
        hidden_noise: the variance of a hidden layer's noise, as a share of the layer's own, or
            "learn". The bound likes it large, which blurs jumps. By default it is 0.0003 if there
            is one input, and is learned otherwise.
        kernel: "squared_exponential", with ARD. No other has closed-form moments.
        steps: the most L-BFGS steps to take.
        components: Gaussians in the predictive mixture.
        progress: show a bar when the fit takes over a second.

    Attributes:
        history_: elbo = fit + hidden_fit + entropy − kl_inducing, on standardised data.
        chains_: one `Chain`, with the layers, their noises and q(h) at the training rows.
    """

    max_rows = 20_000
    past_the_limit = "Use DeepGP, which trains on minibatches."
    steps: int
    chains_: list[Chain]

    def __init__(
        self,
        *,
        layers: int = 2,
        inducing: int = 50,
        width: int | None = None,
        hidden_noise: float | str | None = None,
        kernel: str = "squared_exponential",
        steps: int = 500,
        components: int = 30,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.layers = layers
        self.inducing = inducing
        self.width = width
        self.hidden_noise = hidden_noise
        self.kernel = kernel
        self.steps = steps
        self.components = components
        self.progress = progress
        self.random_state = random_state

    @property
    def layers_(self) -> list[Layer]:  # type: ignore[override]
        """The trained layers, which work on standardised data."""
        return self.chains_[0].layers

    @property
    def noise_(self) -> Array:  # type: ignore[override]
        return np.full(len(self.y_scaling_.scale), self.chains_[0].noises[-1])

    def _propagate(self, X: Array) -> list[tuple[Array, Array]]:
        return self.chains_[0].propagate(Gaussians(X, None), self.epsilons_)

    def _hidden_noise(self) -> list[float]:
        return self.chains_[0].noises[:-1]

    def _search(self, X: Array, Y: Array, rng: np.random.Generator) -> LBFGS:
        require_counts(layers=self.layers, inducing=self.inducing, components=self.components)
        require_counts(steps=self.steps, **given(width=self.width))
        require_closed_form(self.kernel)
        start.require_affordable(len(X), self.inducing)
        D = X.shape[1]
        usual: float | str = SMALL_HIDDEN_NOISE if D == 1 else "learn"
        share = start.noise_share(usual if self.hidden_noise is None else self.hidden_noise)
        H = start.principal_components(np.c_[X, TARGET_WEIGHT * Y], self.width or min(D, 2))
        hidden = [start.gaussians(H, share or start.FIRST_NOISE)] * (self.layers - 1)
        chain = start.chain(X, hidden, np.sqrt(D), self.inducing, rng)
        self.epsilons_ = start.epsilons(chain, self.components, rng)
        data = {"X": X, "Y": [Y]} | given(hidden_noise=share)
        return start.search({"chains": [chain]}, data, self.steps)
