"""The true densities that the projection is held against, by sums over fine grids."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from scipy.special import ndtri, xlogy

from dgplab import Kernel
from dgplab.arrays import Array
from dgplab.exact.layer import Layer
from dgplab.exact.projection import project

INPUTS, OUTPUTS = (-4.5, 4.5), (-2.2, 2.2)
F = np.linspace(-4.4, 4.4, 441)  # wider than any picture, so that no probability is lost
HIDDEN = np.linspace(-9, 9, 361)
DEPTH = 6


def normal(x: Array, mean: Array | float, variance: Array | float) -> Array:
    return np.exp(-0.5 * (x - mean) ** 2 / variance) / np.sqrt(2 * np.pi * variance)


def observed_layer(kernel: Kernel, Z: Array, values: Array, noise: float) -> Layer:
    """The layer that has seen `values` at Z, with noise of that variance."""
    K = kernel(Z)
    gain = np.linalg.solve(K + noise * np.eye(len(Z)), K).T
    return Layer.from_q(kernel, Z, gain @ values, K - gain @ K)


@cache
def landscape() -> Layer:
    """A ramp, a plateau, a cliff and a second plateau, beyond which it has seen nothing."""
    Z = np.arange(-5.1, 3.4, 0.3)
    ramp = 1.1 - 0.2 * np.logaddexp(0, -4 * (Z + 1.2))
    values = ramp - 1.1 * (1 + np.tanh(2.6 * (Z - 1.2)))
    return observed_layer(Kernel(0.7, 1.0), Z, values, 0.02)


def pushed_slices(layer: Layer, mean: float, sd: float, slices: int = 1) -> Array:
    """[slices, len(F)]: the part of the output's density that each equal slice of input makes."""
    count = 360
    E, V = layer.moments(mean + sd * ndtri((np.arange(count) + 0.5) / count))
    return normal(F, E, V).reshape(slices, -1, len(F)).sum(axis=1) / count


def projection(layer: Layer, mean: float, variance: float) -> tuple[float, float]:
    E, V = project(layer, mean, variance)
    return E.item(), V.item()


def divergence(x: Array, p: Array, mean: float, variance: float) -> float:
    """KL[p ‖ N(mean, variance)], for a density p on the even grid x."""
    log_q = -0.5 * (np.log(2 * np.pi * variance) + (x - mean) ** 2 / variance)
    return max(float((xlogy(p, p) - p * log_q).sum() * (x[1] - x[0])), 0.0)


def moments_of(x: Array, p: Array) -> tuple[float, float]:
    mean = np.average(x, weights=p)
    return float(mean), float(np.average((x - mean) ** 2, weights=p))


@lru_cache(8)
def _wiggles(seed: int) -> list[Layer]:
    kernel, Z, rng = Kernel(1.0, 1.0), np.arange(-9.8, 10, 0.7), np.random.default_rng(seed)
    root = np.linalg.cholesky(kernel(Z) + 1e-6 * np.eye(len(Z)))
    draws = rng.standard_normal((DEPTH, len(Z))) @ root.T
    return [observed_layer(kernel, Z, draw, 0.015) for draw in draws]


@lru_cache(4)
def bent_layers(bend: float, seed: int) -> list[tuple[Layer, Array]]:
    """Layers h ↦ h + f(h) whose means are `bend` times a GP draw, with p(output | h) on HIDDEN."""
    layers = [replace(layer, m=bend * layer.m, skip=np.eye(1)) for layer in _wiggles(seed)]
    return [(layer, normal(HIDDEN, *layer.moments(HIDDEN))) for layer in layers]


def through_layers(bend: float, sd: float, seed: int) -> list[tuple[Array, float, float]]:
    """Before and after each layer: the true density on HIDDEN, and the message's two moments."""
    stages = [(normal(HIDDEN, 0, sd**2), 0.0, sd**2)]
    for layer, transition in bent_layers(bend, seed):
        truth, mean, variance = stages[-1]
        truth = truth @ transition * (HIDDEN[1] - HIDDEN[0])
        stages.append((truth, *projection(layer, mean, variance)))
    return stages


def two_peaks(x: Array, apart: float) -> Array:
    """The log of a density with peaks of weights 0.6 and 0.4, each of standard deviation ½."""
    left, right = (-2 * (x - centre) ** 2 for centre in (-apart / 2, apart / 2))
    return np.logaddexp(np.log(0.6) + left, np.log(0.4) + right) - 0.5 * np.log(np.pi / 2)


def both_divergences(apart: float, mean: Array, sd: Array) -> tuple[Array, Array]:
    """KL(p‖q) and KL(q‖p), for p = `two_peaks` and each q = N(mean, sd²)."""
    p = np.exp(two_peaks(F, apart))
    centre, spread = moments_of(F, p)
    further = 0.5 * (np.log(sd**2 / spread) + (spread + (mean - centre) ** 2) / sd**2 - 1)
    nodes = np.linspace(-4, 4, 81)
    weights = normal(nodes, 0, 1)
    log_p = two_peaks(mean[..., None] + sd[..., None] * nodes, apart) @ weights / weights.sum()
    entropy = 0.5 * np.log(2 * np.pi * np.e * sd**2)
    return divergence(F, p, centre, spread) + further, -entropy - log_p


def two_point_likelihood(h: Array, other: Array, gap: float, noise: float = 0.01) -> Array:
    """p(y, y′ | h, h′) for y = gap/2 and y′ = −gap/2, under a last layer with s = ℓ = 1."""
    c = np.exp(-0.5 * (h - other) ** 2)
    along, across = 1 + noise + c, 1 + noise - c  # the kernel matrix's eigenvalues
    return np.exp(-0.25 * gap**2 / across) / (2 * np.pi * np.sqrt(along * across))
