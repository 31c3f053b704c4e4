"""The sparse layer of `dgplab.exact.layer` again, in TensorFlow, so that it has gradients.

A layer is a dict from `parameters.py`, in float64. The large products are in the precision of
the layer's input.
"""

import numpy as np

from dgplab.arrays import Array
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.parameters import inverse_lengthscale
from dgplab.exact.kernels import Kernel, correlation
from dgplab.exact.layer import Layer


def correlations(family: str, A: Tensor, B: Tensor) -> Tensor:
    """g(r²) between rows that are already divided by the lengthscales."""
    # −2aᵀb + |a|² + |b|² as one product, because passes over the [N, M] result cost the most.
    a2, b2 = tf.reduce_sum(A * A, -1, keepdims=True), tf.reduce_sum(B * B, -1, keepdims=True)
    left = tf.concat([A, a2, tf.ones_like(a2)], -1)
    right = tf.concat([-2 * B, tf.ones_like(b2), b2], -1)
    return correlation(family, tf.matmul(left, right, transpose_b=True), tf)


@tf.custom_gradient
def whitening(K: Tensor) -> Tensor:
    """L⁻¹, where L Lᵀ = K. Its gradient takes three products and no solve."""
    identity = tf.eye(tf.shape(K)[-1], dtype=K.dtype)
    W = tf.linalg.triangular_solve(tf.linalg.cholesky(K), identity)

    def gradient(dW: Tensor) -> Tensor:
        lower = tf.linalg.band_part(tf.matmul(dW, W, transpose_b=True), -1, 0)
        symmetric = lower + tf.linalg.matrix_transpose(lower) - lower * identity
        return -0.5 * tf.matmul(W, symmetric @ W, transpose_a=True)

    return W, gradient


def features(family: str, layer: Tree, H: Tensor, jitter: float) -> Tensor:
    """a = L⁻¹ k(Z, h) for each row h of H: [N, M]."""
    scale = inverse_lengthscale(layer, tf)
    Z = layer["Z"] * scale
    Kzz = correlations(family, Z, Z) + jitter * tf.eye(tf.shape(Z)[0], dtype=Z.dtype)
    whiten = whitening(Kzz) * tf.exp(0.5 * layer["log_variance"])
    Khz = correlations(family, H * tf.cast(scale, H.dtype), tf.cast(Z, H.dtype))
    return tf.matmul(Khz, tf.cast(whiten, H.dtype), transpose_b=True)


def moments(A: Tensor, log_variance: Tensor, m: Tensor, S: Tensor) -> tuple[Tensor, Tensor]:
    """The mean aᵀm and variance s² − aᵀ(I − S)a, each [N, W]. S is [W, M, M] or diagonals."""
    if S.shape.rank == 2:
        change = (A * A) @ tf.cast(S - 1, A.dtype)
    else:
        shrink = tf.cast(S - tf.eye(tf.shape(S)[1], dtype=S.dtype), A.dtype)
        change = tf.transpose(tf.reduce_sum((A[None] @ shrink) * A[None], 2))
    variance = tf.cast(tf.exp(log_variance), A.dtype) + change
    return A @ tf.cast(m, A.dtype), tf.maximum(variance, 1e-12)


def learned_covariance(layer: Tree) -> tuple[Tensor, Tensor]:
    """S and Σ log|S|, from the root or the standard deviations that the optimiser moves."""
    if "sd" in layer:
        S = layer["sd"] ** 2
        return S, tf.reduce_sum(tf.math.log(S))
    root = tf.linalg.band_part(layer["root"], -1, 0)
    log_determinant = tf.reduce_sum(tf.math.log(tf.linalg.diag_part(root) ** 2))
    return tf.matmul(root, root, transpose_b=True), log_determinant


def kl(m: Tensor, S: Tensor, log_determinant: Tensor) -> Tensor:
    """KL[N(m, S) ‖ N(0, I)] = ½ [tr S + mᵀm − M − log|S|], summed over outputs."""
    trace = tf.reduce_sum(S if S.shape.rank == 2 else tf.linalg.diag_part(S))
    return 0.5 * (trace + tf.reduce_sum(m * m - 1) - log_determinant)


def from_natural(precision: Tensor, shift: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """m [M, W], S [W, M, M] and Σ log|S|, from S⁻¹ [W, M, M] and S⁻¹m [W, M, 1]."""
    W = whitening(precision)
    S = tf.matmul(W, W, transpose_a=True)
    log_determinant = 2 * tf.reduce_sum(tf.math.log(tf.linalg.diag_part(W)))
    return tf.transpose((S @ shift)[:, :, 0]), S, log_determinant


def to_numpy(family: str, layer: Tree, jitter: float, skip: Array | None = None) -> Layer:
    """The layer that predicts. Its q(u) is m with one of S, root and sd."""
    lengthscale = 1 / np.maximum(np.abs(inverse_lengthscale(layer)), 1e-12)
    kernel = Kernel(lengthscale, float(np.exp(layer["log_variance"])), family)
    S = layer["S"] if "S" in layer else learned_covariance(layer)[0]
    return Layer(kernel, layer["Z"], layer["m"], np.asarray(S), skip, jitter)
