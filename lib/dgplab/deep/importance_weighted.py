"""Importance-weighted variational inference (Salimbeni et al., 2019).

Each row has a latent input w ~ N(0, 1). An encoder proposes R values of it from q(w | x, y),
and all R pass through one draw of each hidden layer. With the last layer's E and V at each,

    λ_r = log N(y | E_r, σ²) − V_r / 2σ² + log p(w_r) − log q(w_r)
    bound = (N/B) Σ_batch 𝔼[log (1/R) Σ_r exp λ_r] − Σ_layers KL[q(u) ‖ p(u)]

Drawing the hidden layers afresh for each r would give a larger number that is not a bound.

A hidden layer's outputs share a kernel, but those for x are multiplied by a learned *reach*.
Without it, a layer that bends w sharply must also spend its KL on holding x still.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.doubly_stochastic import NOISE_FLOOR, DoublyStochastic, natural_step
from dgplab.deep.parameters import inverse_lengthscale


@dataclass(frozen=True)
class ImportanceWeighted(DoublyStochastic):
    """The objective of `LatentDeepGP`, in the form that `dgplab.deep.adam` climbs."""

    def __call__(self, params: Tree, state: Tree, batch: Tree) -> tuple[Tree, Tree]:
        X, Y = batch["X"], batch["Y"]  # [B, D], [B, P]
        B, R = tf.unstack(tf.shape(batch["latent"]), 2)

        @tf.custom_gradient
        def weighted_again(w: Tensor) -> Tensor:
            # DReG (Tucker et al., 2019). The bound's slope in w_r carries one factor of the
            # weight ω_r. A second one stands in for the noisy slope of log q in its parameters.
            return w, lambda slope: slope * weights

        centre, log_sd = encode(params["encoder"], X, Y)
        w = weighted_again(centre + tf.exp(log_sd) * batch["latent"])  # [B, R]
        centre, log_sd = tf.stop_gradient(centre), tf.stop_gradient(log_sd)
        log_ratio = 0.5 * (((w - centre) * tf.exp(-log_sd)) ** 2 - w * w) + log_sd  # log p/q

        *hidden, last = params["layers"]
        H, total_kl = tf.concat([tf.repeat(X, R, 0), tf.reshape(w, [-1, 1])], 1), 0.0
        for layer, skip, normals in zip(hidden, state["skips"], batch["hidden"], strict=True):
            reach = tf.cast(tf.exp(tf.pad(layer["log_reach"], [[0, 1]])), H.dtype)
            H = H @ tf.cast(skip, H.dtype) + reach * self.shared_draw(layer, H, normals)
            total_kl += sparse.kl(layer["m"], *sparse.learned_covariance(layer))

        noise = tf.exp(params["log_noise"]) + NOISE_FLOOR  # [P]
        A, Y = sparse.features(self.family, last, H, self.jitter), tf.repeat(Y, R, 0)

        def log_weights(m: Tensor, S: Tensor) -> Tensor:
            E, V = sparse.moments(A, last["log_variance"], m, S)
            variance = tf.cast(noise, Y.dtype)
            misfit = tf.math.log(2 * np.pi * variance) + ((Y - E) ** 2 + V) / variance
            return log_ratio - 0.5 * tf.reshape(tf.reduce_sum(misfit, 1), [B, R])

        # q(u) moves first, towards the best fit to the samples, each counted by its weight.
        shares = tf.nn.softmax(log_weights(state["m"], state["S"])) * tf.cast(R, Y.dtype)
        root = tf.reshape(tf.sqrt(shares), [-1, 1])
        state = natural_step(state, root * A, root * Y, noise, batch["natural_step"])
        m, S, log_determinant = sparse.from_natural(state["precision"], state["shift"])
        total_kl += sparse.kl(m, S, log_determinant)

        lambdas = log_weights(m, S)
        weights = tf.nn.softmax(lambdas)
        each_row = tf.reduce_logsumexp(lambdas, 1) - tf.math.log(tf.cast(R, Y.dtype))
        fit = state["rows"] * tf.cast(tf.reduce_mean(each_row), tf.float64)
        return {"elbo": fit - total_kl, "fit": fit, "kl": total_kl}, state | {"m": m, "S": S}

    def trained(self, params: Tree, state: Tree) -> dict[str, Any]:
        """Each hidden output is measured in units of its reach, which leaves ordinary layers."""
        fitted = super().trained(params, state)
        layers = fitted["layers_"]
        for index, hidden in enumerate(params["layers"][:-1]):
            unit = np.exp(np.r_[hidden["log_reach"], 0])
            below, above = layers[index], layers[index + 1]
            layers[index] = replace(below, skip=below.skip / unit)
            layers[index + 1] = replace(
                above,
                kernel=replace(above.kernel, lengthscale=above.kernel.lengthscale / unit),
                Z=above.Z / unit,
                skip=None if above.skip is None else unit[:, None] * above.skip,
            )
        return fitted

    def shared_draw(self, layer: Tree, H: Tensor, normals: Tree) -> Tensor:
        """For each row of the batch, one function at all its R inputs: [B·R, D] → [B·R, W].

        The function is aᵀv, where v is drawn from the whitened q(u), plus a remainder that
        the inducing outputs leave undecided.
        """
        B, R, _ = tf.unstack(tf.shape(normals["remainder"]), 3)
        A = sparse.features(self.family, layer, H, self.jitter)
        m, sd = tf.cast(layer["m"], H.dtype), tf.cast(layer["sd"], H.dtype)
        # Random signs turn one draw of v into a different one for each row (Wen et al., 2018).
        flipped = A * tf.repeat(tf.cast(normals["signs"], H.dtype), R, 0)
        decided = A @ m + flipped @ (sd * normals["inducing"])

        s = tf.cast(tf.exp(0.5 * layer["log_variance"]), H.dtype)
        scaled = tf.reshape(H * tf.cast(inverse_lengthscale(layer, tf), H.dtype), [B, R, -1])
        scaled -= tf.stop_gradient(scaled[:, :1])  # small numbers lose less to rounding
        A = tf.reshape(A, [B, R, -1])
        # The remainder is C C^(−½) ε, where s² C is its [R, R] covariance. Differentiating only
        # C's first argument gives the same expected slope, and sample r then depends on w_r
        # alone, as a function's value should. DReG is biased otherwise.
        C = sparse.correlations(self.family, scaled, tf.stop_gradient(scaled))
        C -= tf.matmul(A, tf.stop_gradient(A), transpose_b=True) / (s * tf.stop_gradient(s))
        values, vectors = tf.linalg.eigh(C)
        inverse_roots = tf.where(values > self.jitter, tf.math.rsqrt(values), 0)[:, :, None]
        whitened = vectors @ (inverse_roots * tf.matmul(vectors, normals["remainder"], True))
        return decided + s * tf.reshape(C @ tf.stop_gradient(whitened), tf.shape(decided))


def encode(encoder: Tree, X: Tensor, Y: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and log standard deviation of q(w | x, y), each [B, 1], from a tanh network."""
    *hidden, last = tf.nest.map_structure(lambda weights: tf.cast(weights, X.dtype), encoder)

    def per_input(H: Tensor) -> Tensor:  # so that Adam's step suits a layer of any size
        return H * tf.math.rsqrt(tf.cast(tf.shape(H)[1], H.dtype))

    H = tf.concat([per_input(X), Y], 1)
    for layer in hidden:
        H = per_input(tf.tanh(H @ layer["weights"] + layer["biases"]))
    output = tf.concat([H, Y], 1) @ last["weights"] + last["biases"]
    return output[:, :1], output[:, 1:]
