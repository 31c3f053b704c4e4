"""The energy of expectation propagation with tied sites (Bui et al., 2016).

All N likelihood factors share one Gaussian site g, so q ∝ p gᴺ and the cavity is q / g^α.

    F = Σ_GPs [(1 − N/α) φ(q) + (N/α) φ(cavity) − φ(p)] + (N/B) Σ_batch (1/α) log Z_n

Z_n is the average of N(y_n | f, σ²)^α under the cavity. A Gaussian is passed through the layers
to find it, so that the minibatch of B rows is the only source of randomness.

The site is the N-th root of q / p, so holding q = N(m, S) holds the site too. That way the huge
φ terms cancel on paper, and not in floating point.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.doubly_stochastic import NOISE_FLOOR
from dgplab.deep.projection import layer_statistics
from dgplab.exact.linalg import JITTER
from dgplab.exact.projection import FAMILY

TURN_RATE = 0.3  # a learned linear mean moves more gently than the other parameters
LEAST_SHARE = 1e-9  # a smaller α/N changes the energy by less than its rounding error


@dataclass(frozen=True)
class TiedEnergy:
    """The objective of `EPDeepGP`, in the form that `dgplab.deep.adam` climbs."""

    def __call__(self, params: Tree, state: Tree, batch: Tree) -> tuple[Tree, Tree]:
        alpha, N = state["alpha"], state["rows"]
        share = tf.maximum(alpha / N, LEAST_SHARE)
        E, V, penalty = batch["X"], None, 0.0
        for layer, skip in zip(params["layers"], linear_means(params, state), strict=True):
            m, S, divergence = cavity(layer, share)
            penalty += divergence
            E, V = pass_through(layer, m, S, skip, E, V)
            if skip is not None:
                V += noise_variance(layer, tf)
        noise = noise_variance(params["layers"][-1], tf)
        fit = N * tf.reduce_sum(tf.reduce_mean(scaled_log_z(batch["Y"], E, V, noise, alpha), 0))
        return {"energy": fit - penalty, "fit": fit, "penalty": penalty}, state

    def trained(self, params: Tree, state: Tree) -> dict[str, Any]:
        layers = [
            sparse.to_numpy(FAMILY, layer | {"S": covariance(layer)}, JITTER, skip)
            for layer, skip in zip(params["layers"], linear_means(params, state), strict=True)
        ]
        *hidden, last = (noise_variance(layer, np) for layer in params["layers"])
        return {"layers_": layers, "hidden_noise_": hidden, "noise_": last}


def cavity(layer: Tree, share: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The cavity's mean [M, W] and covariance [W, M, M], and minus the layer's φ terms.

    The cavity lacks a `share` δ = α/N of what the data have added to the whitened prior N(0, I):
    its precision is (1 − δ) S⁻¹ + δ I, and its shift (1 − δ) S⁻¹m. With G = I + δ (S − I),

        S_c = G⁻¹S,    m_c = (1 − δ) G⁻¹m,    −(φ terms) = ½ [log|G| / δ + mᵀm_c − log|S|].

    As δ → 0, the cavity is q and the last of these is KL[q ‖ p].
    """
    m, S = layer["m"], covariance(layer)
    identity = tf.eye(tf.shape(m)[0], dtype=m.dtype)
    root = sparse.whitening(identity + share * (S - identity))
    inverse = tf.matmul(root, root, transpose_a=True)
    log_G = -2 * tf.reduce_sum(tf.math.log(tf.linalg.diag_part(root)))
    m_c = (1 - share) * tf.transpose(tf.linalg.matvec(inverse, tf.transpose(m)))
    divergence = 0.5 * (log_G / share + tf.reduce_sum(m * m_c)) - tf.reduce_sum(layer["log_sd"])
    return m_c, inverse @ S, divergence


def pass_through(
    layer: Tree, m: Tensor, S: Tensor, skip: Tensor | None, mean: Tensor, variance: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The output's E and V [B, W]. An input with no `variance` is known, which is far cheaper."""
    if variance is None:
        A = sparse.features(FAMILY, layer, mean, JITTER)
        E, V = sparse.moments(A, layer["log_variance"], m, S)
        return (E if skip is None else E + mean @ skip), V
    psi, whiten = layer_statistics(layer, mean, variance)
    identity = tf.eye(tf.shape(m)[0], dtype=m.dtype)
    beta = tf.matmul(whiten, m, transpose_a=True)
    outer = tf.transpose(beta)[:, :, None] * tf.transpose(beta)[:, None]
    C = tf.matmul(whiten, (S - identity) @ whiten, transpose_a=True) + outer
    E, V = psi.moments(beta, C, skip)
    return E, tf.maximum(V, 0.0)


def scaled_log_z(Y: Tensor, E: Tensor, V: Tensor, noise: Tensor, alpha: Tensor) -> Tensor:
    """(1/α) log Z_n, written so that it tends smoothly to 𝔼 log N(y | f, σ²) as α → 0."""
    spread = tf.math.log1p(alpha * V / noise) / alpha
    return -0.5 * (tf.math.log(2 * np.pi * noise) + spread + (Y - E) ** 2 / (noise + alpha * V))


def covariance(layer: Tree) -> Tensor:
    """S [W, M, M]. Each row of its root has a scale of its own, so that Adam moves it by ratios."""
    identity = tf.eye(tf.shape(layer["m"])[0], dtype=tf.float64)
    unit = tf.linalg.band_part(layer["coupling"], 0, -1) * (1 - identity) + identity
    root = tf.exp(layer["log_sd"])[:, :, None] * unit
    return tf.matmul(root, root, transpose_b=True)


def linear_means(params: Tree, state: Tree) -> list[Any]:
    """Each hidden layer's skip [D, W], with its learned part if it has one; None for the last."""
    hidden = zip(params["layers"][:-1], state["skips"], strict=True)
    return [*(skip + TURN_RATE * layer.get("turn", 0.0) for layer, skip in hidden), None]


def noise_variance(layer: Tree, xp: Any) -> Any:
    """σ² [W] of the noise on a layer's outputs. `xp` is NumPy or TensorFlow."""
    return xp.exp(layer["log_noise"]) + NOISE_FLOOR
