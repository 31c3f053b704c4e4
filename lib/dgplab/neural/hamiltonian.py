"""Hamiltonian Monte Carlo over a network's weights (Neal, 1996), by TensorFlow Probability.

The precisions of the noise and of each layer's weights are integrated out, so the chain has
only the weights to move.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgplab.arrays import Array
from dgplab.neural.bayesian import BayesianNetwork, Stepwise, later_half, log_integrated, log_prior
from dgplab.neural.relu import Weights, first_fit, outputs
from dgplab.saving import storable

USUAL_STEPS = 400
LEAPFROGS = 50
ACCEPTANCE = 0.7
NOISE_RATE = 1e-3  # of the Gamma prior on the noise precision: small, so that the data decide


@storable
class HMCNetwork(BayesianNetwork):
    """A Bayesian network sampled by Hamiltonian Monte Carlo. The chain's first half is dropped.

    Args:
        layers, width: the number of hidden layers, and of ReLU units in each.
        steps: proposals, each of 50 leapfrog moves on all the rows. The default is 400.
        progress: show a bar when the fit takes over a second.

    Attributes:
        weights_: each layer's weights in up to 100 networks, for standardised data.
        history_: each step's "log posterior", "step size" and whether it was "accepted".
    """

    max_rows = 50_000
    past_the_limit = "Use SGLDNetwork, whose cost does not grow with the rows."

    def _run(self, *arguments: Any) -> tuple[int, Iterator[dict[str, Any]]]:
        X, Y, rng = arguments
        weights, noises = first_fit(X, Y, self._sizes(X, Y), rng)
        step_size = 0.3 * np.sqrt(noises.min() / len(X))  # within the posterior's narrowest width
        steps = self.steps or USUAL_STEPS
        return Stepwise(steps, sample(X, Y, weights, step_size, steps, rng)).recorded()


def sample(
    X: Array, Y: Array, weights: Weights, step_size: Any, steps: int, rng: np.random.Generator
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each step's terms, and the fitted attributes so far."""
    from dgplab.deep.graphs import traced

    X, Y, step_size, *weights = (np.asarray(a, np.float32) for a in (X, Y, step_size, *weights))
    chain = {}
    for step in range(1, steps + 1):
        # The adaptation fades but never stops: as the noise shrinks, a frozen step grows too long.
        adaptation, seed = np.float32(3 / (10 + step)), rng.integers(2**31, size=2, dtype=np.int32)
        arguments = (X, Y, weights, step_size, adaptation, seed)
        weights, step_size, terms = traced(_transition, LEAPFROGS, *arguments)(*arguments)
        squares = np.sum((outputs(X, weights) - Y) ** 2, axis=0)
        chain[step] = weights, (2 * NOISE_RATE + squares) / len(X)  # 𝔼[1/τ], given the weights
        yield terms, later_half(chain)


def kernel(X: Any, Y: Any, step_size: Any, leapfrogs: int) -> Any:
    """Leapfrog moves with a Metropolis correction, whose target is the posterior."""
    from dgplab.deep.backend import tf  # isort: skip (first, to keep TensorFlow quiet)
    from tensorflow_probability import mcmc

    def log_posterior(*weights: Any) -> Any:
        errors = outputs(X, list(weights), tf) - Y
        return log_integrated(errors, NOISE_RATE, tf, axis=0) + log_prior(list(weights), tf)

    return mcmc.HamiltonianMonteCarlo(log_posterior, step_size, leapfrogs)


def _transition(
    leapfrogs: int, X: Any, Y: Any, weights: Weights, step_size: Any, adaptation: Any, seed: Any
) -> Any:
    from tensorflow_probability import mcmc

    adapting = mcmc.SimpleStepSizeAdaptation(
        kernel(X, Y, step_size, leapfrogs),
        num_adaptation_steps=1,
        target_accept_prob=ACCEPTANCE,
        adaptation_rate=adaptation,
    )
    seed.set_shape([2])
    weights, results = adapting.one_step(weights, adapting.bootstrap_results(weights), seed)
    terms = {
        "log posterior": results.inner_results.accepted_results.target_log_prob,
        "accepted": results.inner_results.is_accepted,
        "step size": step_size,
    }
    return weights, results.new_step_size, terms
