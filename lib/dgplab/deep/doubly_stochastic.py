"""Doubly stochastic variational inference (Salimbeni and Deisenroth, 2017).

    ELBO = (N/B) Σ_batch 𝔼[log N(y | E, σ²) − V / 2σ²] − Σ_layers KL[q(u) ‖ p(u)]

One source of randomness is the minibatch of B rows. The other is a draw through the hidden
layers, which leaves the last layer a known input, where its mean E and variance V are exact.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf

NOISE_FLOOR = 1e-6
SINGLE_PRECISION_TRACE = 2e5  # of S⁻¹; above it, rounding in AᵀA would disturb the prior's I


@dataclass(frozen=True)
class DoublyStochastic:
    """The objective of `DeepGP`, in the form that `dgplab.deep.adam` climbs."""

    family: str
    jitter: float

    def __call__(self, params: Tree, state: Tree, batch: Tree) -> tuple[Tree, Tree]:
        *hidden, last = params["layers"]
        H, total_kl = batch["X"], 0.0
        for layer, skip, epsilon in zip(hidden, state["skips"], batch["epsilons"], strict=True):
            S, log_determinant = sparse.learned_covariance(layer)
            A = sparse.features(self.family, layer, H, self.jitter)
            mean, variance = sparse.moments(A, layer["log_variance"], layer["m"], S)
            H = H @ tf.cast(skip, H.dtype) + mean + epsilon * tf.sqrt(variance)
            total_kl += sparse.kl(layer["m"], S, log_determinant)

        noise = tf.exp(params["log_noise"]) + NOISE_FLOOR  # [P]
        A = sparse.features(self.family, last, H, self.jitter)
        # q(u) moves first, so that Adam sees the slope with q(u) kept near its best.
        state = natural_step(state, A, batch["Y"], noise, batch["natural_step"])
        m, S, log_determinant = sparse.from_natural(state["precision"], state["shift"])
        E, V = sparse.moments(A, last["log_variance"], m, S)
        total_kl += sparse.kl(m, S, log_determinant)

        misfit = tf.cast(tf.reduce_mean((batch["Y"] - E) ** 2 + V, 0), tf.float64)
        fit = -0.5 * state["rows"] * tf.reduce_sum(tf.math.log(2 * np.pi * noise) + misfit / noise)
        terms = {"elbo": fit - total_kl, "fit": fit, "kl": total_kl}
        return terms, state

    def trained(self, params: Tree, state: Tree) -> dict[str, Any]:
        *hidden, last = params["layers"]
        S = np.linalg.inv(state["precision"])
        last = last | {"m": (S @ state["shift"])[:, :, 0].T, "S": S}
        layers = [
            sparse.to_numpy(self.family, layer, self.jitter, skip)
            for layer, skip in zip([*hidden, last], [*state["skips"], None], strict=True)
        ]
        return {"layers_": layers, "noise_": np.exp(params["log_noise"]) + NOISE_FLOOR}


def natural_step(state: Tree, A: Tensor, Y: Tensor, noise: Tensor, size: Tensor) -> Tree:
    """Move the last layer's q(u) towards the best one for this batch, which is closed-form:

    S⁻¹ = I + (N/B) AᵀA / σ²,    S⁻¹m = (N/B) Aᵀy / σ².

    Mixing natural parameters in this way is a natural-gradient step of length `size`.
    """
    A, Y, noise = map(tf.stop_gradient, (A, Y, noise))
    weight = (state["rows"] / tf.cast(tf.shape(A)[0], tf.float64) / noise)[:, None, None]

    def best(dtype: Any) -> Tree:
        features, targets = tf.cast(A, dtype), tf.cast(Y, dtype)
        gram, cross = (
            tf.cast(tf.matmul(left, features, transpose_a=True), tf.float64)
            for left in (features, targets)
        )
        identity = tf.eye(tf.shape(A)[1], dtype=tf.float64)
        return {"precision": identity + weight * gram, "shift": weight * cross[:, :, None]}

    target = quick = best(A.dtype)
    if A.dtype != tf.float64:
        safe = tf.reduce_max(tf.linalg.trace(quick["precision"])) < SINGLE_PRECISION_TRACE
        target = tf.cond(safe, lambda: quick, lambda: best(tf.float64))
    return state | {name: state[name] + size * (target[name] - state[name]) for name in target}
