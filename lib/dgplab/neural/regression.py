"""One network on one table, with its weight decay chosen by the evidence (MacKay, 1992)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dgplab.arrays import Array
from dgplab.neural.least_squares import descend
from dgplab.neural.network import Network

NOISES = np.geomspace(1e-6, 1, 61)  # variances, on standardised data
USUAL_NOISE = 0.02  # the mean of its exponential prior. Without one, a few rows pass for noise
ROUNDS, STEPS = 3, 40


class Regression(NamedTuple):
    """The most probable network under the prior N(0, prior_std²) and this noise variance."""

    network: Network
    prior_std: Array
    noise: float
    log_evidence: float


def most_probable(
    start: Network, X: Array, y: Array, prior_std: Array, noise: float, centre: Array, steps: int
) -> Network:
    """Minimise ‖f(X) − y‖² / noise + ‖(weights − centre) / prior_std‖²."""

    def residuals(z: Array) -> tuple[Array, Array]:
        values, by_weights, _ = start.with_weights(centre + prior_std * z).linearise(X)
        return values - y, by_weights * prior_std

    z = (start.weights - centre) / prior_std
    *_, z = descend(residuals, z, np.full(len(z), noise), steps)
    return start.with_weights(centre + prior_std * z)


def regress(blank: Network, X: Array, y: Array, std: Array, rng: np.random.Generator) -> Regression:
    """Start from a draw of the prior, and alternate between the weights and the noise."""
    network, noise = blank.with_weights(rng.normal(0, std)), 1e-3
    for _ in range(ROUNDS):
        network = most_probable(network, X, y, std, noise, blank.weights, STEPS)
        values, by_weights, _ = network.linearise(X)
        targets = y - values + by_weights @ network.weights  # for the network made linear
        evidence = log_evidences(by_weights * std, targets, NOISES) - NOISES / USUAL_NOISE
        # A few rows cannot tell noise from signal. Of the levels that they allow, take the least.
        chosen = np.argmax(evidence >= evidence.max() - 1)
        noise = float(NOISES[chosen])
    return Regression(network, std, noise, float(evidence[chosen]))


def best(fits: Iterable[Regression]) -> Regression:
    return max(fits, key=lambda fit: fit.log_evidence)


def log_evidences(A: Array, y: Array, noises: Array) -> Array:
    """log N(y | 0, AAᵀ + noise·I), for each noise."""
    U, singular, _ = np.linalg.svd(A, full_matrices=False)
    inside, variances = U.T @ y, singular**2 + noises[:, None]
    outside, spare_rows = y - U @ inside, len(y) - len(inside)
    misfit = (inside**2 / variances).sum(axis=1) + outside @ outside / noises
    volume = np.log(2 * np.pi * variances).sum(axis=1) + spare_rows * np.log(2 * np.pi * noises)
    return -(misfit + volume) / 2
