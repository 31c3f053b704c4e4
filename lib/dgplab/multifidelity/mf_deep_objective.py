"""The bound that trains every level of a multi-fidelity deep GP at once (Cutajar et al., 2019).

    ELBO = Σ_t Σ_{n at level t} 𝔼 log N(y_n | f_t(x_n), σ_t²) − Σ_t KL(u_t) − Σ_t KL(θ_t)

Each step draws the hyperparameters θ, and one function from each level as the next one's input.
Given those, the whitened q(u) = N(m, RRᵀ) that suits a level's own rows is closed-form, and
makes the level's terms the collapsed bound of a sparse GP. The levels above know about it too,
so u is drawn as m + Rη, and Adam moves q(η) away from N(0, I) as far as they pay for. With
log θ = prior mean + prior sd · ξ, the bound is then

    ELBO = Σ_t 𝔼[collapsed bound of level t] − Σ_t KL[q(ξ_t, η_t) ‖ N(0, I)].
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.multifidelity.mf_deep_kernel import FURTHEST, JITTER, Hyperparameters
from dgplab.multifidelity.mf_deep_stack import LevelPosterior


@dataclass(frozen=True)
class JointBound:
    """The objective of `MFDeepGP`. Its state is the fields of each level's `LevelData`."""

    family: str

    def __call__(self, params: Tree, state: Tree, batch: Tree) -> tuple[Tree, Tree]:
        f, fit, kl = None, 0.0, 0.0
        for q, level, normal in zip(params, state, batch, strict=True):
            P, M, n = (tf.size(level[name]) for name in ("prior_mean", "inducing", "y"))
            sd = tf.exp(q["log_sd"])
            kl += sparse.kl(q["mean"], sd[:, None] ** 2, 2 * tf.reduce_sum(q["log_sd"]))
            xi, eta = tf.split(q["mean"] + sd * normal[: P + M], [P, M], num=2)
            xi = tf.clip_by_value(xi, -FURTHEST, FURTHEST)
            theta = tf.exp(level["prior_mean"] + level["prior_sd"] * xi)
            hyper = Hyperparameters.unpack(theta, tf.shape(level["X"])[1], linked=f is not None)

            A, left_open = features(self.family, hyper, level["X"], f, level["inducing"])
            bound, m, Rt = collapsed(A[:n], left_open[:n], level["y"][:, None], hyper.noise)
            fit += bound
            u = m + tf.matmul(Rt, eta[:, None], transpose_a=True)
            f = A[n:] @ u + (normal[P + M :] * tf.sqrt(left_open[n:]))[:, None]
        return {"elbo": fit - kl, "fit": fit, "kl": kl}, state

    def trained(self, params: Tree, state: Tree) -> dict[str, Any]:
        return {"q_": tuple(LevelPosterior(q["mean"], np.exp(q["log_sd"])) for q in params)}


def features(
    family: str, hyper: Hyperparameters, X: Tensor, f: Tensor | None, inducing: Tensor
) -> tuple[Tensor, Tensor]:
    """a = L⁻¹ k(Z, h) [N, M] and k(h, h) − aᵀa [N], for rows h = (x, f) of which Z are some."""

    def correlations(scaled: Tensor) -> Tensor:
        return sparse.correlations(family, scaled, tf.gather(scaled, inducing))

    K = hyper.delta_variance * correlations(X / hyper.delta_lengthscale)
    diagonal = typical = hyper.delta_variance
    if f is not None:
        link = tf.matmul(hyper.slope_variance * f, tf.gather(f, inducing), transpose_b=True)
        link += hyper.bend_variance * correlations(f / hyper.bend_lengthscale)
        K += correlations(X / hyper.rho_lengthscale) * link + 1
        steady = hyper.bend_variance + hyper.delta_variance + 1
        diagonal = hyper.slope_variance * f[:, 0] ** 2 + steady
        typical = hyper.slope_variance + steady
    Kzz = tf.gather(K, inducing) + JITTER * typical * tf.eye(tf.size(inducing), dtype=K.dtype)
    A = tf.matmul(K, sparse.whitening(Kzz), transpose_b=True)
    return A, tf.maximum(diagonal - tf.reduce_sum(A * A, 1), 1e-12)


def collapsed(A: Tensor, left_open: Tensor, y: Tensor, noise: Tensor) -> tuple[Tensor, ...]:
    """The bound of `dgplab.exact.collapsed`, and the m [M, 1] and Rᵀ [M, M] that attain it."""
    identity = tf.eye(tf.shape(A)[1], dtype=A.dtype)
    Rt = sparse.whitening(identity + tf.matmul(A, A, transpose_a=True) / noise)
    m = tf.matmul(Rt, Rt @ tf.matmul(A, y, transpose_a=True), transpose_a=True) / noise
    misfit = ((y - A @ m)[:, 0] ** 2 + left_open) / noise + tf.math.log(2 * np.pi * noise)
    complexity = tf.reduce_sum(m * m) - 2 * tf.reduce_sum(tf.math.log(tf.linalg.diag_part(Rt)))
    return -0.5 * (tf.reduce_sum(misfit) + complexity), m, Rt
