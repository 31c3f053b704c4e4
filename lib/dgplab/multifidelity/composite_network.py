"""The composite network of Meng and Karniadakis (2020).

    f_0(x) = NN_0(x)
    f_t(x) = affine_t(x, f_{t−1}(x)) + NN_t(x, f_{t−1}(x))
    loss   = Σ_t (mean squared error at level t) + penalty · ‖weights of NN_1, NN_2, …‖²

The affine branch goes unpunished, so it takes whatever part of the link it can.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from dgplab.arrays import Array, Seed, require_counts, require_positive
from dgplab.multifidelity.estimator import MultiFidelityEstimator
from dgplab.multifidelity.network_priors import DEAF, link_fits, lowest_fits
from dgplab.neural.least_squares import descend
from dgplab.neural.network import Network, as_hidden
from dgplab.neural.regression import best
from dgplab.neural.training import TrainedInStages
from dgplab.saving import storable

CHUNK = 5  # steps between chances to stop
AFFINE_DECAY = 1e-8  # only to settle ties, when a level has fewer rows than coefficients


class Branches(NamedTuple):
    """Two arrays [N] that add up to the prediction."""

    affine: Array
    nonlinear: Array


class AffineLink(NamedTuple):
    """The affine branch, rho·f_{t−1} + slopes·x + intercept, in the data's units."""

    rho: float
    slopes: Array  # [D]
    intercept: float


@storable
@dataclass(frozen=True, eq=False)
class Composite:
    """The networks NN_0, affine_1, NN_1, affine_2, NN_2, …, on standardised data."""

    networks: list[Network]

    @property
    def weights(self) -> Array:
        return np.concatenate([network.weights for network in self.networks])

    def with_weights(self, theta: Array) -> Self:
        """Takes as many entries of θ as it has weights."""
        pieces = np.split(theta, np.cumsum([len(net.weights) for net in self.networks]))
        return type(self)(list(map(Network.with_weights, self.networks, pieces[:-1], strict=True)))

    def link(self, level: int) -> list[Network]:
        return self.networks[2 * level - 1 : 2 * level + 1]

    def __call__(self, X: Array, level: int) -> Array:
        return self.networks[0](X) if level == 0 else np.add(*self.branches(X, level))

    def branches(self, X: Array, level: int) -> Branches:
        inputs = np.c_[X, self(X, level - 1)]
        return Branches(*(branch(inputs) for branch in self.link(level)))

    def linearise(self, X: Array, level: int, size: int) -> tuple[Array, Array]:
        """f_level [N] and its Jacobian, padded with zeros to [N, size]."""
        f, J, _ = self.networks[0].linearise(X)
        for t in range(1, level + 1):
            affine, nonlinear = (branch.linearise(np.c_[X, f]) for branch in self.link(t))
            f = affine.values + nonlinear.values
            by_lower = affine.by_inputs[:, -1:] + nonlinear.by_inputs[:, -1:]  # the chain rule
            J = np.hstack([by_lower * J, affine.by_weights, nonlinear.by_weights])
        return f, np.hstack([J, np.zeros((len(X), size - J.shape[1]))])


def require_one_positive(**settings: object) -> None:
    require_positive(**settings)
    for name, value in settings.items():
        if not np.isscalar(value):
            raise ValueError(f"{name} must be one number, not {value!r}.")


def starting_branches(
    inputs: Array, y: Array, hidden: tuple[int, ...], rng: np.random.Generator
) -> tuple[list[Network], bool]:
    """The affine and nonlinear branches to start from, and whether the level below is useless."""
    linear, curved, unlinked = link_fits(inputs, y, hidden, rng)
    linked = best([linear, *curved])
    deaf = best(unlinked).log_evidence > linked.log_evidence
    if deaf or linked is not linear:
        return [Network.zeros(inputs.shape[1]), best(unlinked if deaf else curved).network], deaf
    blank = Network.zeros(inputs.shape[1], hidden)  # whose gradient is zero too, so stir it
    return [linear.network, blank.with_weights(rng.normal(0, 0.1, len(blank.weights)))], deaf


@storable
class CompositeNetwork(TrainedInStages, MultiFidelityEstimator):
    """A network shaped like AR(1), with a nonlinear branch beside the linear one.

    It has no error bars, and so no `predict_dist`.

    Args:
        hidden: the units in each hidden layer of the lowest level's network.
        link_hidden: the same for each nonlinear branch.
        penalty: on the nonlinear branches' squared weights, for standardised data.
        steps: the most Levenberg–Marquardt steps that the joint training takes.
        progress: show a bar when the fit takes over a second.
    """

    composite_: Composite

    def __init__(
        self,
        *,
        hidden: tuple[int, ...] = (20, 20),
        link_hidden: tuple[int, ...] = (10, 10),
        penalty: float = 1e-5,
        steps: int = 200,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.link_hidden = link_hidden
        self.penalty = penalty
        self.steps = steps
        self.progress = progress
        self.random_state = random_state

    def predict(self, X: ArrayLike, *, level: int | None = None) -> Array:
        """The prediction at `level`, by default the top one."""
        inputs, t = self._standardised(X), self._chosen_level(level)
        return self.y_scalings_[t].restore(self.composite_(inputs, t))

    def branches(self, X: ArrayLike, level: int | None = None) -> Branches:
        """What each branch contributes at `level`, in the units of y."""
        inputs, t = self._standardised(X), self._linked_level(level)
        affine, nonlinear = self.composite_.branches(inputs, t)
        return Branches(self.y_scalings_[t].restore(affine), self.y_scalings_[t].scale * nonlinear)

    def affine_link(self, level: int | None = None) -> AffineLink:
        """The coefficients of the affine branch at `level`."""
        check_is_fitted(self)
        t = self._linked_level(level)
        lower, own = self.y_scalings_[t - 1 : t + 1]
        weights = self.composite_.link(t)[0].weights
        slopes = own.scale * weights[:-1] / np.r_[self.x_scaling_.scale, lower.scale]
        intercept = own.restore(weights[-1]) - slopes @ np.r_[self.x_scaling_.centre, lower.centre]
        return AffineLink(float(slopes[-1]), slopes[:-1], intercept.item())

    def _linked_level(self, level: int | None) -> int:
        if (chosen := self._chosen_level(level)) == 0:
            raise ValueError("level must be at least 1: level 0 is one network, with no branches.")
        return chosen

    def _stages(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator
    ) -> Iterator[float]:
        require_counts(steps=self.steps)
        require_one_positive(penalty=self.penalty)
        start, decay = self._start(Xs, ys, rng)

        def residuals(theta: Array) -> tuple[Array, Array]:
            r, J = zip(*self._residual_blocks(theta, Xs, ys), strict=True)
            return np.concatenate(r), np.vstack(J)

        for step, theta in enumerate(descend(residuals, start, decay, self.steps)):
            self._record(theta)
            if step % CHUNK == 0:
                yield step / self.steps
        yield 1.0

    def _start(
        self, Xs: list[Array], ys: list[Array], rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """θ to start from, and each entry's decay. The lowest level is first fitted alone."""
        hidden = as_hidden("hidden", self.hidden)
        link_hidden = as_hidden("link_hidden", self.link_hidden)
        low = best(lowest_fits(Xs[0], ys[0], hidden, rng))
        networks, decays = [low.network], [low.noise / len(ys[0]) / low.prior_std**2]
        for t in range(1, self.levels_):
            inputs = np.c_[Xs[t], Composite(networks)(Xs[t], t - 1)]
            branches, deaf = starting_branches(inputs, ys[t], link_hidden, rng)
            networks += branches
            for branch, decay in zip(branches, (AFFINE_DECAY, self.penalty), strict=True):
                each = branch.with_weights(np.full(len(branch.weights), decay, dtype=float))
                if deaf:
                    each.layers[0][-2] = 1 / DEAF  # holds the weights on f_{t−1} at zero
                decays.append(each.weights)
        self.composite_ = Composite(networks)
        return self.composite_.weights, np.concatenate(decays)

    def _residual_blocks(
        self, theta: Array, Xs: list[Array], ys: list[Array]
    ) -> Iterator[tuple[Array, Array]]:
        """For each term of the loss, residuals whose squares add up to it, and their Jacobian."""
        composite = self.composite_.with_weights(theta)
        for level, (X, y) in enumerate(zip(Xs, ys, strict=True)):
            f, J = composite.linearise(X, level, len(theta))
            yield (f - y) / np.sqrt(len(y)), J / np.sqrt(len(y))

    def _record(self, theta: Array) -> None:
        self.composite_ = self.composite_.with_weights(theta)
