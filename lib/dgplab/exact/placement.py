"""Placing new rows in a latent space: the best q(h) for each, with the layers held still.

With q(u) fixed, the mean-field bound is a sum over rows, so each row has a small problem of its
own. All are solved side by side, and no row's answer depends on another's.
"""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from dgplab.arrays import Array
from dgplab.exact.kernels import Kernel
from dgplab.exact.layer import Layer, whitening
from dgplab.exact.mean_field import Chain, Gaussians, entropy, expected_fit, kl_to_prior
from dgplab.exact.projection import psi_statistics
from dgplab.runtime import side_by_side

MAX_STEPS, LONGEST_STEP = 300, 5.0  # the latter in standard deviations of the starting q(h)
SETTLED = 1e-6  # nats: a row stops when its next step promises less
ROWS_AT_ONCE = 512


def place(chains: Sequence[Chain], Ys: Sequence[Array], seen: Gaussians) -> tuple[Gaussians, Array]:
    """q(h_0) for rows with views Ys, and each row's lower bound on its log-density [N].

    A row starts at the training row, of those `seen`, whose reconstruction is nearest to it.
    """
    last_inputs = [[seen, *chain.hidden][-1].mean for chain in chains]
    pairs = zip(chains, last_inputs, strict=True)
    recalled = np.hstack([chain.layers[-1].moments(H)[0] for chain, H in pairs])
    weights = np.concatenate(
        [np.full(c.layers[-1].m.shape[1], c.noises[-1] ** -0.5) for c in chains]
    )
    nearest = pairwise_distances_argmin(np.hstack(Ys) * weights, recalled * weights)
    known = [seen, *(q for chain in chains for q in chain.hidden)]
    means = np.hstack([q.mean[nearest] for q in known])
    variances = np.hstack([q.variance[nearest] for q in known])
    origin = np.stack([means, np.log(variances)], axis=1)  # [N, 2, widths]
    unit = np.stack([np.sqrt(variances), np.full_like(means, np.sqrt(2))], axis=1)

    def objective(rows: Array, theta: Array) -> tuple[Array, Array]:
        point = origin[rows] + unit[rows] * theta.reshape(len(rows), 2, -1)
        value, slopes = row_bounds(chains, [Y[rows] for Y in Ys], point)
        return value, (unit[rows] * slopes).reshape(len(rows), -1)

    blocks = np.split(np.arange(len(means)), range(ROWS_AT_ONCE, len(means), ROWS_AT_ONCE))
    peaks = side_by_side(lambda rows: _climb(objective, rows, origin[0].size), blocks)
    thetas, bounds = zip(*peaks, strict=True)
    best = (origin + unit * np.vstack(thetas).reshape(origin.shape))[:, :, : seen.mean.shape[1]]
    return Gaussians(best[:, 0], np.exp(best[:, 1])), np.concatenate(bounds)


def row_bounds(chains: Sequence[Chain], Ys: Sequence[Array], point: Array) -> tuple[Array, Array]:
    """Each row's share of the bound [N], and its gradient in `point`.

    `point` [N, 2, widths] holds μ and log v: those of h_0, and then of each chain's hidden layers.
    """
    widths = [layer.Z.shape[1] for chain in chains for layer in chain.layers[1:]]
    cuts, slopes = np.cumsum([chains[0].layers[0].Z.shape[1], *widths])[:-1], np.zeros_like(point)
    top, *hidden = (Gaussians(p[:, 0], np.exp(p[:, 1])) for p in np.split(point, cuts, axis=2))
    top_slopes, *hidden_slopes = np.split(slopes, cuts, axis=2)  # views, filled in below
    value = -kl_to_prior(top).sum(axis=1)
    top_slopes -= np.stack([top.mean, (top.variance - 1) / 2], axis=1)

    remaining = zip(hidden, hidden_slopes, strict=True)
    for chain, Y in zip(chains, Ys, strict=True):
        inputs, input_slopes = top, top_slopes
        for layer, noise in zip(chain.layers[:-1], chain.noises, strict=False):
            outputs, output_slopes = next(remaining)
            fit, E, pull = _fit(layer, noise, inputs, outputs)
            value += fit + entropy(outputs).sum(axis=1)
            input_slopes += pull
            output_slopes += np.stack([E - outputs.mean, (noise - outputs.variance) / 2], 1) / noise
            inputs, input_slopes = outputs, output_slopes
        fit, _, pull = _fit(chain.layers[-1], chain.noises[-1], inputs, Gaussians(Y, None))
        value += fit
        input_slopes += pull
    return value, slopes


def _fit(
    layer: Layer[Kernel], noise: float, inputs: Gaussians, outputs: Gaussians
) -> tuple[Array, Array, Array]:
    """A layer's expected fit [N], its mean E [N, W], and the fit's gradient in the input's q.

    The input enters through Σ_w (2μ_w ψ₁ᵀβ_w − tr C_wψ₂) / 2σ². Each ψ is a Gaussian bump in the
    input's mean, so its slopes are those same sums, weighted by the bump's centre z and by z².
    """
    psi = psi_statistics(layer.kernel, layer.Z, inputs.mean, inputs.variance)
    whiten, (M, W) = whitening(layer.kernel, layer.Z, layer.jitter), layer.m.shape
    beta = whiten.T @ layer.m
    C = beta @ beta.T + W * whiten.T @ (layer.S[0] - np.eye(M)) @ whiten  # summed over outputs

    def powers(z: Array) -> Array:
        return np.concatenate([np.ones_like(z[..., :1]), z, z * z], axis=-1)

    def slopes(sums: Array, power: int) -> Array:
        total, (first, second) = sums[:, :1], np.split(sums[:, 1:], 2, axis=1)
        c = power * psi.relevance / (1 + power * psi.variance * psi.relevance)
        squares = second - 2 * psi.mean * first + psi.mean**2 * total
        in_variance = c * (c * squares - total) / 2
        return np.stack([c * (first - psi.mean * total), psi.variance * in_variance], axis=1)

    midpoints = (psi.Z[:, None] + psi.Z) / 2
    first = (psi.first * (outputs.mean @ beta.T)) @ powers(psi.Z)
    second = psi.second_traces(C * np.moveaxis(powers(midpoints), 2, 0))
    E = psi.first @ beta
    V = psi.s2 + (second[:, :1] - (E * E).sum(axis=1, keepdims=True)) / W  # the outputs' average
    fit = expected_fit(outputs, E, V, noise).sum(axis=1)
    return fit, E, (slopes(first, 1) - slopes(second, 2) / 2) / noise


def _climb(
    objective: Callable[[Array, Array], tuple[Array, Array]], rows: Array, size: int
) -> tuple[Array, Array]:
    """BFGS from θ = 0, for each row on its own: the best θ [N, size], and the values there."""
    theta, reach = np.zeros((len(rows), size)), np.ones(len(rows))
    value, slope = objective(rows, theta)
    inverse = np.tile(np.eye(size), (len(rows), 1, 1))  # of the curvature
    for _ in range(MAX_STEPS):
        step = np.einsum("nij,nj->ni", inverse, slope)
        step *= (reach / np.maximum(np.abs(step).max(axis=1) / LONGEST_STEP, 1))[:, None]
        [moving] = np.nonzero((step * slope).sum(axis=1) > SETTLED)
        if not len(moving):
            break
        step = step[moving]
        new_value, new_slope = objective(rows[moving], theta[moving] + step)
        better = new_value > value[moving]
        reach[moving] = np.where(better, 1.0, reach[moving] / 4)
        taken, step, new_slope = moving[better], step[better], new_slope[better]
        inverse[taken] = _updated(inverse[taken], step, slope[taken] - new_slope)
        theta[taken] += step
        value[taken], slope[taken] = new_value[better], new_slope
    return theta, value


def _updated(inverse: Array, step: Array, change: Array) -> Array:
    """The BFGS update, skipped where the step found no downward curvature."""
    curvature = (step * change).sum(axis=1, keepdims=True)
    scaled = np.divide(step, curvature, out=np.zeros_like(step), where=curvature > 1e-12)
    shear = np.eye(step.shape[1]) - scaled[:, :, None] * change[:, None]
    return shear @ inverse @ shear.swapaxes(1, 2) + scaled[:, :, None] * step[:, None]
