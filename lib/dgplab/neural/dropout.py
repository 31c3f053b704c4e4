"""Monte Carlo dropout (Gal & Ghahramani, 2016): keep dropping hidden units when predicting.

Two networks are trained for each dropout rate, all side by side. One never sees the validation
rows, which choose the rate and the noise. Its twin sees every row, and makes the predictions.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from dgplab.arrays import Array
from dgplab.deep.training import Plan
from dgplab.gaussian import log_normal
from dgplab.neural.bayesian import DRAWS, LEAST_NOISE, MinibatchNetwork
from dgplab.neural.relu import Weights, affine, first_fit, outputs, relu
from dgplab.saving import storable

if TYPE_CHECKING:
    from dgplab.deep.adam import Adam

RATES = (0.005, 0.02, 0.1)
VALIDATION_SHARE, VALIDATION_ROWS = 0.2, 500  # whichever is fewer


@storable
class DropoutNetwork(MinibatchNetwork):
    """A network whose predictions are a mixture over dropout masks.

    Args:
        layers, width: the number of hidden layers, and of ReLU units in each.
        steps, batch_size, learning_rate: for Adam; by default 10,000, 128 and 0.03.
        progress: show a bar when the fit takes over a second.

    Attributes:
        weights_: each layer's weights, for standardised data.
        rate_: the chosen probability p of dropping a unit. `noise_variance_` is the chosen 1/τ.
    """

    usual_steps, usual_rate = 10_000, 0.03
    rate_: float

    def _draws(self) -> Weights:
        return thinned(self.weights_, self.rate_, self.seed_)

    def _plan(self, X: Array, Y: Array, rng: np.random.Generator) -> Plan:
        from dgplab.deep.adam import Adam

        self.seed_ = int(rng.integers(2**32))
        held = rng.permutation(len(X)) < min(VALIDATION_SHARE * len(X), VALIDATION_ROWS)
        every = np.ones_like(held)
        parts = [~held if len(X) > 1 else every, every]
        starts = [  # one seed, so that twins are alike
            first_fit(X[rows], Y[rows], self._sizes(X, Y), np.random.default_rng(self.seed_))[0]
            for rows in parts
        ]
        params = [np.repeat(twins, len(RATES), axis=0) for twins in zip(*starts, strict=True)]
        minibatches = self._minibatches(rng, X=X, Y=Y, seen=np.repeat(parts, len(RATES), axis=0).T)

        def batches(steps: Array) -> dict[str, Any]:
            batch = minibatches(steps)
            shape = (*batch["X"].shape[:2], self.width)
            return batch | {"uniforms": [rng.random(shape, np.float32) for _ in params[1:]]}

        steps, rate = self._schedule()
        run: Any = Validated(Adam(SquaredError(), params, {}), X[held], Y[held], steps, self.seed_)
        return Plan([run], batches, steps, rate)


@dataclass(frozen=True)
class SquaredError:
    """Averaged over the networks, which share no weights and so do not affect each other."""

    def __call__(self, params: Any, state: Any, batch: Any) -> tuple[Any, Any]:
        from dgplab.deep.backend import tf

        first, *later = (tf.cast(W, tf.float32) for W in params)
        rates = np.array(RATES * 2, np.float32)[:, None, None]
        h = affine(batch["X"], first, tf)  # [networks, batch size, width]
        for W, uniforms in zip(later, batch["uniforms"], strict=True):
            h = affine(relu(h, tf) * tf.cast(uniforms >= rates, tf.float32), W, tf)
        errors = tf.reduce_sum((h - batch["Y"]) ** 2, 2) * tf.transpose(batch["seen"])
        return {"minus squared error": -tf.cast(tf.reduce_mean(errors), tf.float64)}, state

    def trained(self, params: Any, state: Any) -> dict[str, Any]:
        return {"networks": [list(weights) for weights in zip(*params, strict=True)]}


@dataclass
class Validated:
    """A run of Adam, from whose networks the validation rows X and Y choose one."""

    run: Adam
    X: Array
    Y: Array
    steps: int
    seed: int
    done: int = 0
    due: int = 0  # choosing costs more than a chunk of steps, so it is done ever more rarely

    def advance(self, batches: Any, rates: Array) -> dict[str, Array] | None:
        self.done += len(rates)
        return self.run.advance(batches, rates)

    def trained(self) -> dict[str, Any]:
        networks = self.run.trained()["networks"]
        rivals, twins = networks[: len(RATES)], networks[len(RATES) :]
        if self.done >= self.due:
            fits = [
                best_noise(outputs(self.X, thinned(weights, rate, self.seed)) - self.Y)
                for weights, rate in zip(rivals, RATES, strict=True)
            ]
            self.best = int(np.argmax([score for score, _ in fits]))
            self.noise = fits[self.best][1]
            self.due = min(4 * self.done + 50, self.steps)
        return {"weights_": twins[self.best], "rate_": RATES[self.best], "noise_": self.noise}


def thinned(weights: Weights, rate: float, seed: int) -> Weights:
    """DRAWS copies of a network. To drop a unit is to zero its row of the next layer."""
    rng, draws = np.random.default_rng(seed), weights[:1]
    for W in weights[1:]:
        kept = rng.random((DRAWS, len(W), 1)) >= rate
        kept[:, -1] = True  # the biases
        draws.append(W * kept)
    return draws


def best_noise(errors: Array) -> tuple[float, Array]:
    """The mixture's highest log-likelihood for errors [R, N, P], and the 1/τ [P] that gives it."""

    def loss(log_noise: float, errors: Array) -> float:
        each = log_normal(errors, 0, np.exp(log_noise))
        return -logsumexp(each, axis=0, b=1 / len(errors)).mean()

    bounds = np.log([LEAST_NOISE, 10])
    found = [
        minimize_scalar(loss, bounds=bounds, args=(column,), options={"xatol": 0.05})
        for column in np.moveaxis(errors, 2, 0)
    ]
    return -sum(best.fun for best in found), np.exp([best.x for best in found])
