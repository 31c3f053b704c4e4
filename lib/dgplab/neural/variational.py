"""Variational inference for a network's weights, with reparameterised gradients.

q is a Gaussian for each weight (Blundell et al., 2015). Each unit's input is then Gaussian, and
drawing that instead of the weights gives every row a network of its own (Kingma et al., 2015).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.training import Plan
from dgplab.gaussian import log_normal
from dgplab.neural.bayesian import DRAWS, LEAST_NOISE, MinibatchNetwork
from dgplab.neural.relu import Weights, affine, extended, fan_in, first_fit, relu
from dgplab.saving import storable

START_SD = 0.03
# At full weight from the first step, the KL switches units off before they have learned anything.
EASING_SHARE, EASING_STEPS = 0.6, 1200  # it is eased in over whichever is longer


@storable
class VariationalNetwork(MinibatchNetwork):
    """A Bayesian network with a diagonal Gaussian posterior, trained on the ELBO.

    Args:
        layers, width: the number of hidden layers, and of ReLU units in each.
        steps, batch_size, learning_rate: for Adam; by default 10,000, 128 and 0.05.
        progress: show a bar when the fit takes over a second.

    Attributes:
        means_, sds_: of each layer's weights, for standardised data.
    """

    usual_steps, usual_rate = 10_000, 0.05
    means_: Weights
    sds_: Weights

    def _draws(self) -> Weights:
        rng = np.random.default_rng(self.seed_)
        epsilons = [rng.standard_normal((DRAWS // 2, *M.shape)) for M in self.means_]
        return [  # opposite pairs, whose errors mostly cancel in the mean
            M + sd * np.concatenate([epsilon, -epsilon])
            for M, sd, epsilon in zip(self.means_, self.sds_, epsilons, strict=True)
        ]

    def _plan(self, X: Array, Y: Array, rng: np.random.Generator) -> Plan:
        from dgplab.deep.adam import Adam

        self.seed_ = int(rng.integers(2**32))
        means, noises = first_fit(X, Y, self._sizes(X, Y), rng)
        log_sds = [np.full_like(M, np.log(START_SD)) for M in means]
        params = {"means": means, "log_sds": log_sds, "log_noise": np.log(noises)}
        minibatches = self._minibatches(rng, X=X, Y=Y)

        total, rate = self._schedule()

        def batches(steps: Array) -> dict[str, Any]:
            batch = minibatches(steps)
            shape = (*batch["X"].shape[:2], self.width)
            return batch | {
                "epsilons": [rng.standard_normal(shape, np.float32) for _ in means[1:]],
                "kl_weight": np.minimum(steps / max(EASING_SHARE * total, EASING_STEPS), 1) ** 2,
            }

        return Plan([Adam(ELBO(), params, {"rows": float(len(X))})], batches, total, rate)


@dataclass(frozen=True)
class ELBO:
    """(N / batch size) Σ 𝔼 log N(y | f(x), σ²) − KL[q ‖ prior]."""

    def __call__(self, params: Any, state: Any, batch: Any) -> tuple[Any, Any]:
        from dgplab.deep.backend import tf

        params = tf.nest.map_structure(lambda leaf: tf.cast(leaf, tf.float32), params)
        h, kl = batch["X"], 0.0
        for depth, (M, log_sd) in enumerate(zip(params["means"], params["log_sds"], strict=True)):
            S = tf.exp(2 * log_sd)
            kl += divergence(M * M + S, log_sd, tf)
            E, V = affine(h, M, tf), extended(h * h, tf) @ S / fan_in(M, tf)
            if depth < len(batch["epsilons"]):
                h = relu(E + tf.sqrt(V) * batch["epsilons"][depth], tf)
        noise = tf.exp(params["log_noise"]) + LEAST_NOISE
        each = log_normal(batch["Y"], E, noise, tf) - V / (2 * noise)  # the last layer is exact
        fit = state["rows"] * tf.cast(tf.reduce_sum(tf.reduce_mean(each, 0)), tf.float64)
        kl = tf.cast(kl, tf.float64)
        eased = fit - batch["kl_weight"] * kl
        return {"eased elbo": eased, "elbo": fit - kl, "fit": fit, "kl": kl}, state

    def trained(self, params: Any, state: Any) -> dict[str, Any]:
        return {
            "means_": params["means"],
            "sds_": [np.exp(log_sd) for log_sd in params["log_sds"]],
            "noise_": np.exp(params["log_noise"]) + LEAST_NOISE,
        }


def divergence(mean_squares: Any, log_sd: Any, tf: Any) -> Any:
    """KL[q ‖ N(0, prior)] for one layer, whose prior variance is learned from its weights."""
    count, squares = tf.cast(tf.size(log_sd), log_sd.dtype), tf.reduce_sum(mean_squares)
    prior = tf.stop_gradient((2 + squares) / (2 + count))  # 1/𝔼[λ], if λ ~ Gamma(1, 1) a priori
    return (squares / prior + count * (tf.math.log(prior) - 1)) / 2 - tf.reduce_sum(log_sd)
