"""Draws from the posterior over hyperparameters, p(z | y) ∝ p(y | z) N(z | 0, I).

A few rows leave it wide, often with several peaks, so a population is led to it from the prior
(sequential Monte Carlo). Many rows leave one narrow peak, which is climbed and then explored.
"""

import numpy as np
from tqdm import tqdm

from dgplab.arrays import Array
from dgplab.multifidelity.evidence import Evidence

KEPT = 0.4  # the effective share of the population that survives each rise
LARGEST_POPULATION = 256
STARTS = 2
FAINT_PRIOR = 0.05  # keeps the best guess finite in directions that the evidence ignores


def posterior_draws(evidence: Evidence, count: int, rng: np.random.Generator, bar: tqdm) -> Array:
    """[count, P]."""
    N, P = len(evidence.y), evidence.kernel.size
    if evidence.kernel.has_few_rows(evidence.points, N):
        z = anneal(evidence, min(16 * P, LARGEST_POPULATION), rng, bar)
        return z[np.linspace(0, len(z) - 1, count).astype(int)]
    peak, covariance = highest_peak(evidence, 1.0, STARTS * evidence.kernel.outputs, rng, bar)
    z = np.tile(peak, (count, 1))
    values = np.repeat(evidence(peak[None]), count)
    for _ in range(2 * _moves(evidence) * evidence.kernel.outputs):
        z, values = move(evidence, z, values, 1.0, peak, covariance, rng)
        bar.update()
    return z


def best_guess(evidence: Evidence, rng: np.random.Generator, bar: tqdm) -> Array:
    """[1, P]: the setting with the greatest evidence."""
    return highest_peak(evidence, FAINT_PRIOR, 3 * STARTS, rng, bar)[0][None]


def anneal(evidence: Evidence, size: int, rng: np.random.Generator, bar: tqdm) -> Array:
    """A population [size, P] that follows prior × evidence^power as the power goes from 0 to 1."""
    z = rng.standard_normal((size, evidence.kernel.size))
    values, power = evidence(z), 0.0
    while power < 1:
        # The largest rise that leaves enough of the population with some weight.
        powers = 1 - (1 - power) * (1 - np.geomspace(1, 1e-3, 24))
        weights = np.exp(np.outer(powers - power, values - values.max()))
        weights /= weights.sum(axis=1, keepdims=True)
        enough = 1 / (weights**2).sum(axis=1) >= KEPT * size
        choice = enough.argmax() if enough.any() else -1
        power, weight = powers[choice], weights[choice]

        centre = weight @ z
        covariance = (weight * (z - centre).T) @ (z - centre)
        covariance += 0.1 * np.diag(covariance.diagonal()) + 1e-9 * np.eye(len(centre))
        survivors = np.searchsorted(weight.cumsum(), (np.arange(size) + rng.random()) / size)
        z, values = z[survivors], values[survivors]
        for _ in range(_moves(evidence) * (1 if power < 1 else 2)):
            z, values = move(evidence, z, values, power, centre, covariance, rng)
        bar.update()
    return z


def move(
    evidence: Evidence,
    z: Array,
    values: Array,
    power: float,
    centre: Array,
    covariance: Array,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """One Metropolis step for each row of z, whose log evidence is `values`.

    A proposal turns part of the way towards a fresh draw from N(centre, covariance), so it is
    refused only as far as the target differs from that Gaussian.
    """
    root = np.linalg.cholesky(covariance)
    white = (z - centre) @ np.linalg.inv(root).T
    angle = rng.uniform(0.1, 1.2, (len(z), 1))
    turned = np.cos(angle) * white + np.sin(angle) * rng.standard_normal(z.shape)
    proposed = centre + turned @ root.T
    proposed_values = evidence(proposed)
    log_ratio = power * (proposed_values - values)
    log_ratio += 0.5 * (z**2 - proposed**2 + turned**2 - white**2).sum(axis=1)
    accept = log_ratio > -rng.exponential(size=len(z))
    return np.where(accept[:, None], proposed, z), np.where(accept, proposed_values, values)


def highest_peak(
    evidence: Evidence, prior: float, starts: int, rng: np.random.Generator, bar: tqdm
) -> tuple[Array, Array]:
    """The best of several climbs, each from the best of a few draws from the prior."""
    P, peaks = evidence.kernel.size, []
    for start in range(starts):
        z = rng.standard_normal((3 * P, P))
        if start % 3 == 2:  # near the prior's median, where the levels are unrelated
            z *= 0.2
        if start % 2:  # a climb can lower the noise, but feels no pull to raise a negligible one
            z[:, : evidence.kernel.outputs] = 1.5
        peaks.append(climb(evidence, z[_height(evidence, z, prior).argmax()], prior, bar))
    return max(peaks, key=lambda peak: peak[0])[1:]


def climb(evidence: Evidence, z: Array, prior: float, bar: tqdm) -> tuple[float, Array, Array]:
    """Newton's method: a peak's height, its place [P], and the covariance of its Gaussian."""
    height = _height(evidence, z[None], prior)[0]
    for _ in range(40):
        slope, curvature = evidence.slope_and_curvature(z)
        stiffness, axes = np.linalg.eigh(curvature)
        stiffness = np.maximum(stiffness, 0) + prior
        # Each damping gives a shorter step, turned further towards the gradient.
        damping = np.array([[0.0], [1.0], [8.0], [64.0]])
        steps = ((slope - prior * z) @ axes / (stiffness + damping)) @ axes.T
        trials = z + steps / np.maximum(1, np.abs(steps).max(axis=1, keepdims=True))
        heights = _height(evidence, trials, prior)
        gain = heights.max() - height
        if gain > 0:
            z, height = trials[heights.argmax()], heights.max()
        bar.update()
        if gain < 0.05 * prior:
            break
    return height, z, (axes / stiffness) @ axes.T


def _moves(evidence: Evidence) -> int:
    """Metropolis steps at a time. More inputs mean more lengthscales to mix."""
    return min(1 + evidence.kernel.D, 5)


def _height(evidence: Evidence, z: Array, prior: float) -> Array:
    """The log posterior, with the prior raised to the power `prior`."""
    return evidence(z) - 0.5 * prior * (z**2).sum(axis=1)
