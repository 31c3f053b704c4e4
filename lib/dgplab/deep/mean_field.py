"""The collapsed mean-field bound (Titsias and Lawrence, 2010; Damianou and Lawrence, 2013).

Each layer is h_j = f_j(h_{j−1}) + N(0, σ_j²), and every hidden value of every row has a Gaussian
of its own, q(h) = N(μ, v). With E and V the moments of f_j under q(h_{j−1}),

    ELBO = Σ_layers Σ_rows [log N(μ | E, σ²) − (v + V) / 2σ²]     fit (v = 0 for y), hidden_fit
           + Σ_hidden ½ log(2πe v)                                entropy
           − Σ_layers KL[q(u) ‖ p(u)]                             kl_inducing
           − KL[q(h_0) ‖ N(0, I)]                                 kl_latent, if h_0 is not observed

The best q(u) has a closed form, so it is not a parameter. Each view of the data has its own chain
of layers, and the chains share h_0. `mean_field_start.py` lays the parameters out.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dgplab.deep import layer as sparse
from dgplab.deep.backend import Tensor, Tree, tf
from dgplab.deep.doubly_stochastic import NOISE_FLOOR
from dgplab.deep.projection import layer_statistics
from dgplab.exact.linalg import JITTER
from dgplab.exact.mean_field import Chain, Gaussians, entropy, kl_to_prior
from dgplab.exact.projection import FAMILY


@dataclass(frozen=True)
class MeanFieldBound:
    """In the form that `dgplab.deep.lbfgs` climbs.

    `data` holds each view's Y and, if it is observed, X. If it holds a `hidden_noise`, each hidden
    layer's σ² is not free, but is that share of the variance of the layer's means.
    """

    def __call__(self, params: Tree, data: Tree) -> tuple[Tree, Tree]:
        zero = tf.zeros((), tf.float64)
        terms = dict.fromkeys(["elbo", "fit", "hidden_fit", "entropy", "kl_inducing"], zero)
        if "latent" in params:
            top = _gaussians(params["latent"], tf)
            terms["kl_latent"] = tf.reduce_sum(kl_to_prior(top, tf))
            terms["elbo"] -= terms["kl_latent"]
        else:
            top = Gaussians(data["X"], None)

        posteriors: list[Tree] = []
        for chain, Y in zip(params["chains"], data["Y"], strict=True):
            values = [top, *(_gaussians(q, tf) for q in chain["hidden"]), Gaussians(Y, None)]
            posteriors.append([])
            for layer, inputs, outputs in zip(chain["layers"], values, values[1:], strict=False):
                noise = _noise(layer, outputs, data.get("hidden_noise"))
                best = collapse(layer, noise, inputs, outputs)
                posteriors[-1].append({"m": best.m, "S": best.S[None], "noise": noise})
                terms["elbo"] += best.bound
                terms["fit" if outputs.variance is None else "hidden_fit"] += best.bound + best.kl
                terms["kl_inducing"] += best.kl
            for hidden in values[1:-1]:
                terms["entropy"] += tf.reduce_sum(entropy(hidden, tf))
        terms["elbo"] += terms["entropy"]
        return terms, posteriors

    def trained(self, params: Tree, posteriors: Tree) -> dict[str, Any]:
        chains = [
            Chain(
                [
                    sparse.to_numpy(FAMILY, layer | q, JITTER)
                    for layer, q in zip(chain["layers"], qs, strict=True)
                ],
                [float(q["noise"]) for q in qs],
                [_gaussians(q, np) for q in chain["hidden"]],
            )
            for chain, qs in zip(params["chains"], posteriors, strict=True)
        ]
        latent = {"latent_": _gaussians(params["latent"], np)} if "latent" in params else {}
        return {"chains_": chains} | latent


class Collapsed(NamedTuple):
    bound: Tensor  # the layer's fit less its KL
    kl: Tensor
    m: Tensor  # [M, W], whitened
    S: Tensor  # [M, M], the same for every output


def collapse(layer: Tree, noise: Tensor, inputs: Gaussians, outputs: Gaussians) -> Collapsed:
    """One layer at its best q(u). With Ψ₁ and Ψ₂ whitened, S = (I + Ψ₂/σ²)⁻¹, m = SΨ₁ᵀμ/σ², and

    bound = −½ [NW log 2πσ² − W log|S| − mᵀS⁻¹m + (μᵀμ + Σv + W (Nψ₀ − tr Ψ₂)) / σ²].
    """
    N, W = tf.unstack(tf.cast(tf.shape(outputs.mean), tf.float64))
    s2 = tf.exp(layer["log_variance"])
    pull, Psi2 = _whitened_statistics(layer, inputs, outputs.mean)
    root = sparse.whitening(tf.eye(tf.shape(Psi2)[0], dtype=tf.float64) + Psi2 / noise)
    c = root @ pull / noise
    log_determinant = 2 * W * tf.reduce_sum(tf.math.log(tf.linalg.diag_part(root)))
    squares = tf.reduce_sum(outputs.mean**2) + W * (N * s2 - tf.linalg.trace(Psi2))
    if outputs.variance is not None:
        squares += tf.reduce_sum(outputs.variance)
    volume = N * W * tf.math.log(2 * np.pi * noise) - log_determinant
    m, S = tf.matmul(root, c, transpose_a=True), tf.matmul(root, root, transpose_a=True)
    kl = sparse.kl(m, W * S[None], log_determinant)
    return Collapsed(-0.5 * (volume + squares / noise - tf.reduce_sum(c * c)), kl, m, S)


def _whitened_statistics(layer: Tree, inputs: Gaussians, targets: Tensor) -> tuple[Tensor, Tensor]:
    """L⁻¹Ψ₁ᵀμ [M, W] and L⁻¹Ψ₂L⁻ᵀ [M, M], where L Lᵀ = k(Z, Z)."""
    if inputs.variance is None:  # a known input has ψ₂ = ψ₁ψ₁ᵀ
        A = sparse.features(FAMILY, layer, inputs.mean, JITTER)
        return tf.matmul(A, targets, transpose_a=True), tf.matmul(A, A, transpose_a=True)
    psi, whiten = layer_statistics(layer, inputs.mean, inputs.variance)
    pull = whiten @ tf.matmul(psi.first, targets, transpose_a=True)
    return pull, tf.matmul(whiten @ psi.second_summed(), whiten, transpose_b=True)


def _gaussians(q: Tree, xp: Any) -> Gaussians:
    return Gaussians(q["mean"], xp.exp(q["log_variance"]))


def _noise(layer: Tree, outputs: Gaussians, share: Tensor | None) -> Tensor:
    if share is None or outputs.variance is None:
        return tf.exp(layer["log_noise"]) + NOISE_FLOOR
    return share * (tf.reduce_mean(tf.math.reduce_variance(outputs.mean, 0)) + NOISE_FLOOR)
