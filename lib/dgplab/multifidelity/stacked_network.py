"""The stacked network of Li, Wang, Kirby and Zhe (2022), whose last layers are Bayesian.

    φ_t = NN_t(x, f_{t−1}),    f_t = w_tᵀφ_t,    y_t = f_t + noise,    w_t ~ N(0, s²I)

What passes up is the noise-free f, never an observation. A Bayesian last layer knows nothing
of the doubt in its features, and with a few rows that is most of the doubt. So several stacks
are trained, each on perturbed targets and pulled towards its own draw from the prior, and the
prediction is their mixture.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from dgplab.arrays import Array, Seed, require_counts
from dgplab.exact.linalg import cholesky, invert_triangle
from dgplab.multifidelity.estimator import MultiFidelityRegressor
from dgplab.multifidelity.network_priors import link_fits, lowest_fits
from dgplab.neural.network import Network, as_hidden
from dgplab.neural.regression import Regression, best, most_probable
from dgplab.neural.training import TrainedInStages
from dgplab.saving import storable

STEPS = 120  # for each network of each stack
FEW_ROWS, MAX_AMPLITUDE = 3, 100.0


@storable
@dataclass(frozen=True, eq=False)
class BayesianLastLayer:
    """Bayesian linear regression on a network's features: w ~ N(mean, rootᵀroot)."""

    network: Network
    mean: Array  # [F]
    root: Array  # [F, F]
    noise: float

    @classmethod
    def given(cls, network: Network, X: Array, y: Array, s: Array, noise: float) -> Self:
        """The covariance is S = (I/s² + ΦᵀΦ/noise)⁻¹, and the mean is SΦᵀy/noise."""
        Phi = network.features(X)  # [N, F]
        root = invert_triangle(cholesky(Phi.T @ Phi / noise, s**-2))
        return cls(network, root.T @ (root @ (Phi.T @ y)) / noise, root, noise)

    def moments(self, X: Array) -> tuple[Array, Array]:
        """The mean and variance of f, each [N]."""
        Phi = self.network.features(X)
        return Phi @ self.mean, np.sum((Phi @ self.root.T) ** 2, axis=1)


def inputs_above(networks: list[Network], X: Array) -> Array:
    """What the level above `networks` sees: x, and their version of the f below."""
    inputs = X
    for network in networks:
        inputs = np.c_[X, network(inputs)]
    return inputs


@storable
class StackedNetwork(TrainedInStages, MultiFidelityRegressor):
    """One network for each level, each fed by the level below, with error bars.

    Args:
        hidden: the units in each hidden layer of every level's network.
        members: how many stacks are trained; each is one Gaussian of the predictive mixture.
        progress: show a bar when the fit takes over a second.

    Attributes:
        stacks_: for each member, a `BayesianLastLayer` for each level.
    """

    stacks_: list[list[BayesianLastLayer]]

    def __init__(
        self,
        *,
        hidden: tuple[int, ...] = (20, 20),
        members: int = 16,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.members = members
        self.progress = progress
        self.random_state = random_state

    def _stages(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator
    ) -> Iterator[float]:
        require_counts(members=self.members)
        hidden = as_hidden("hidden", self.hidden)
        candidates = [lowest_fits(Xs[0], ys[0], hidden, rng)]  # for each level, rival fits
        for X, y in zip(Xs[1:], ys[1:], strict=True):
            inputs = inputs_above([best(fits).network for fits in candidates], X)
            linear, curved, unlinked = link_fits(inputs, y, hidden, rng)
            testable = len(y) > len(linear.network.weights)  # or else it would fit any rows at all
            candidates.append([linear] * testable + curved + unlinked)

        self.stacks_ = []
        for _ in range(self.members):
            stack: list[BayesianLastLayer] = []
            for t, (X, y, fits) in enumerate(zip(Xs, ys, candidates, strict=True)):
                inputs = inputs_above([layer.network for layer in stack], X)
                stack.append(_perturbed_fit(fits, inputs, y, self._spread(t, len(y)), rng))
            self.stacks_ = [*self.stacks_, stack]
            yield len(self.stacks_) / self.members

    def _spread(self, level: int, rows: int) -> float:
        """The level's likely standard deviation, standardised.

        Two or three rows may agree by chance, so they take the level below's, if that is larger.
        """
        if level == 0 or rows > FEW_ROWS:
            return 1.0
        lower, own = self.y_scalings_[level - 1 : level + 1]
        return max(1.0, (lower.scale / own.scale).item())

    def _components(self, X: Array, level: int, noise: bool) -> tuple[Array, Array]:
        means, variances = np.empty((2, len(self.stacks_), len(X), 1))
        for s, stack in enumerate(self.stacks_):
            inputs = inputs_above([layer.network for layer in stack[:level]], X)
            means[s, :, 0], variances[s, :, 0] = stack[level].moments(inputs)
            variances[s] += stack[level].noise if noise else 0
        # A few narrow Gaussians would leave holes between them, so each is widened by their spread.
        return means, variances + means.var(axis=0)


def _perturbed_fit(
    fits: list[Regression], X: Array, y: Array, spread: float, rng: np.random.Generator
) -> BayesianLastLayer:
    """Were the network linear in its weights, this would draw them exactly from the posterior."""
    # Each evidence comes from one random start, and is rough. Halving keeps more priors in play.
    chosen = rng.choice(len(fits), p=softmax([fit.log_evidence / 2 for fit in fits]))
    network, prior_std, noise, _ = fits[chosen]
    # The spread is only an estimate, so each stack draws its own.
    amplitude = min(spread * np.sqrt(len(y) / rng.chisquare(max(len(y) - 1, 1))), MAX_AMPLITUDE)
    last = network.layers[-1].size
    prior_std = np.r_[prior_std[:-last], amplitude * prior_std[-last:]]
    centre = rng.normal(0, prior_std, len(prior_std))
    targets = rng.normal(y, np.sqrt(noise))
    drawn = most_probable(network.with_weights(centre), X, targets, prior_std, noise, centre, STEPS)
    return BayesianLastLayer.given(drawn, X, y, prior_std[-last:], noise)
