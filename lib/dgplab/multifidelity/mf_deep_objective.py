"""The bound that trains every level of a multi-fidelity deep GP at once (Cutajar et al., 2019).

    ELBO = Σ_t Σ_{n at level t} 𝔼 log N(y_n | f_t(x_n), σ_t²) − Σ_t KL(u_t) − Σ_t KL(θ_t)

Each step draws the hyperparameters, log θ = prior mean + prior sd · ξ, and then one function from
each level, which is the next one's input. Given those, q(u) is the closed-form posterior of a
sparse GP, so it is never behind the kernel. It is conditioned on the level's own targets, and on
a hint at each row of the levels above: a made-up target with a made-up noise. Adam moves q(ξ) and
the hints, and it is through the hints that expensive data correct the cheap levels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.multifidelity.mf_deep_kernel import FURTHEST, JITTER, Hyperparameters
from dgplab.multifidelity.mf_deep_stack import LevelData, LevelPosterior


@dataclass(frozen=True)
class JointBound:
    """The objective of `MFDeepGP`. Its state is the fields of each level's `LevelData`."""

    family: str

    def __call__(self, params: Tree, state: Tree, batch: Tree) -> tuple[Tree, Tree]:
        f, fit, kl = None, 0.0, 0.0
        for q, level, normal in zip(params, state, batch, strict=True):
            P, M, n = (tf.size(level[name]) for name in ("prior_mean", "inducing", "y"))
            mean, hint = tf.split(q["mean"], [P, -1])
            sd, hint_sd = tf.split(tf.exp(q["log_sd"]), [P, -1])
            for_theta, for_u, for_rows = tf.split(normal, [P, M, -1])
            kl += sparse.kl(mean, sd[:, None] ** 2, 2 * tf.reduce_sum(tf.math.log(sd)))
            xi = tf.clip_by_value(mean + sd * for_theta, -FURTHEST, FURTHEST)
            theta = tf.exp(level["prior_mean"] + level["prior_sd"] * xi)
            hyper = Hyperparameters.unpack(theta, tf.shape(level["X"])[1], linked=f is not None)

            f = None if f is None else level["gain"] * f + level["offset"]
            A, left_open = features(self.family, hyper, level["X"], f, level["inducing"])
            skip = tf.zeros_like(left_open) if f is None else level["anchor"] * f
            residual = tf.concat([level["y"], hint], 0)[:, None] - skip
            weight = tf.concat([tf.fill([n], 1 / hyper.noise), hint_sd**-2], 0)[:, None]
            m, W = best_q(A, residual, weight)
            log_determinant = 2 * tf.reduce_sum(tf.math.log(tf.linalg.diag_part(W)))
            kl += sparse.kl(m, tf.reduce_sum(W * W, 0)[:, None], log_determinant)

            spread = tf.reduce_sum(tf.matmul(A[:n], W, transpose_b=True) ** 2, 1, keepdims=True)
            misfit = (residual[:n] - A[:n] @ m) ** 2 + left_open[:n] + spread
            fit -= 0.5 * tf.reduce_sum(tf.math.log(2 * np.pi * hyper.noise) + misfit / hyper.noise)

            u = m + tf.matmul(W, for_u[:, None], transpose_a=True)
            f = skip[n:] + A[n:] @ u + for_rows[:, None] * tf.sqrt(left_open[n:])
        return {"elbo": fit - kl, "fit": fit, "kl": kl}, state

    def trained(self, params: Tree, state: Tree) -> dict[str, Any]:
        data, posteriors = tuple(LevelData(**level) for level in state), []
        for q, level in zip(params, data, strict=True):
            P, mean, sd = len(level.prior_mean), q["mean"], np.exp(q["log_sd"])
            posteriors.append(LevelPosterior(mean[:P], sd[:P], mean[P:], sd[P:]))
        return {"data_": data, "q_": tuple(posteriors)}


def features(
    family: str, hyper: Hyperparameters, X: Tensor, f: Tensor | None, inducing: Tensor
) -> tuple[Tensor, Tensor]:
    """a = L⁻¹ k(Z, h) [N, M] and k(h, h) − aᵀa [N, 1], for rows h = (x, f) of which Z are some."""

    def correlations(scaled: Tensor) -> Tensor:
        return sparse.correlations(family, scaled, tf.gather(scaled, inducing))

    K = hyper.delta_variance * correlations(X / hyper.delta_lengthscale)
    diagonal = typical = hyper.delta_variance
    if f is not None:
        link = tf.matmul(hyper.slope_variance * f, tf.gather(f, inducing), transpose_b=True)
        link += hyper.bend_variance * correlations(f / hyper.bend_lengthscale)
        trend = hyper.trend_variance * tf.matmul(X, tf.gather(X, inducing), transpose_b=True)
        K += correlations(X / hyper.rho_lengthscale) * link + trend + hyper.offset_variance
        steady = hyper.bend_variance + hyper.delta_variance + hyper.offset_variance
        diagonal = steady + hyper.slope_variance * f[:, 0] ** 2
        diagonal += hyper.trend_variance * tf.reduce_sum(X * X, 1)
        typical = steady + hyper.slope_variance
    Kzz = tf.gather(K, inducing) + JITTER * typical * tf.eye(tf.size(inducing), dtype=K.dtype)
    A = tf.matmul(K, sparse.whitening(Kzz), transpose_b=True)
    return A, tf.maximum(diagonal - tf.reduce_sum(A * A, 1), 1e-12)[:, None]


def best_q(A: Tensor, y: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """The whitened m and W, where S = WᵀW, for targets y [N, 1] of precisions Λ = diag(weight):

    S⁻¹ = I + AᵀΛA,    S⁻¹m = AᵀΛy.
    """
    weighted, identity = weight * A, tf.eye(tf.shape(A)[1], dtype=A.dtype)
    W = sparse.whitening(identity + tf.matmul(weighted, A, transpose_a=True))
    return tf.matmul(W, W @ tf.matmul(weighted, y, transpose_a=True), transpose_a=True), W
