"""The multi-fidelity deep GP as an estimator. Its objective is in `mf_deep_objective.py`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.utils.validation import check_is_fitted

from dgplab.arrays import Array, Seed, generator, require_choice, require_counts, require_positive
from dgplab.deep.training import Plan, TrainedByAdam
from dgplab.estimator import Scaling
from dgplab.exact.inducing import choose_inducing
from dgplab.exact.kernels import FAMILIES
from dgplab.exact.layer import Layer
from dgplab.exact.priors import require_joint_size
from dgplab.mixture import Mixture
from dgplab.multifidelity.estimator import MultiFidelityRegressor
from dgplab.multifidelity.mf_deep_kernel import (
    ALOOF_PRIOR,
    ANCHORED_PRIOR,
    FREE_PRIOR,
    LOWEST_PRIOR,
    log_prior,
)
from dgplab.multifidelity.mf_deep_stack import (
    Drawn,
    LevelData,
    LevelPosterior,
    draw_stack,
    last_function,
    last_moments,
    spread_stacks,
)
from dgplab.runtime import one_blas_thread
from dgplab.saving import storable

MAX_INDUCING = 500  # prediction holds an M × M matrix for each level of each component
ROWS_TO_STAND_ALONE = 5  # for each input; with fewer, a smooth top level can win by chance
RACE = 0.5  # the share of the steps after which the best rival goes on alone
ALLOWANCE = 1.0  # nats for the anchored rival, whose hints take longer to settle
FURTHEST_UNITS = 30  # spreads or means that differ by more than this factor are in other units


@storable
class MFDeepGP(TrainedByAdam, MultiFidelityRegressor):
    """A deep GP with one layer for each level, all trained together. Takes up to 5,000 rows.

    Layer t is a function of x and of the level below: f_t(x) = g_t(x, f_{t−1}(x)).

    Args:
        inducing: the most inducing points in a layer, up to 500.
        kernel: the family of k_ρ, k_f and k_δ: "squared_exponential", "matern12", "matern32"
            or "matern52".
        steps, learning_rate: for Adam.
        components: Gaussians in the predictive mixture, each with its own hyperparameters.
        progress: show a bar when the fit takes over a second.

    Attributes:
        anchored_: for each level, whether its layer's mean is the level below.
    """

    max_rows = 5000
    past_the_limit = "Keep a random part of the lowest level, or use DeepGP on the top level alone."
    steps: int
    learning_rate: float
    data_: tuple[LevelData, ...]
    q_: tuple[LevelPosterior, ...]

    def __init__(
        self,
        *,
        inducing: int = 150,
        kernel: str = "squared_exponential",
        steps: int = 600,
        learning_rate: float = 0.05,
        components: int = 64,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.inducing = inducing
        self.kernel = kernel
        self.steps = steps
        self.learning_rate = learning_rate
        self.components = components
        self.progress = progress
        self.random_state = random_state

    @property
    def layers_(self) -> list[Layer]:
        """Each level's `Layer` at its median hyperparameters, on standardised rows (x, f)."""
        return [level.layer for level in self._median_stack()]

    @property
    def noise_variance_(self) -> Array:
        """Each level's median noise variance, in the units of its y squared."""
        pairs = zip(self._median_stack(), self.y_scalings_, strict=True)
        return np.array([level.noise * scaling.scale[0] ** 2 for level, scaling in pairs])

    @property
    def anchored_(self) -> list[bool]:
        return [bool(level.anchor) for level in self.data_]

    def layer_dists(self, X: ArrayLike) -> list[Mixture]:
        """Each layer's values at X, which are its level's: in that level's units, with no noise."""
        check_is_fitted(self)
        return [self.predict_dist(X, level, noise=False) for level in range(self.levels_)]

    def sample_functions(
        self, X: ArrayLike, count: int = 1, random_state: Seed = None, *, level: int | None = None
    ) -> Array:
        """Whole functions at `level`, by default the top, drawn jointly over rows: [count, N]."""
        inputs, rng = self._standardised(X), generator(random_state)
        chosen = self._chosen_level(level)
        require_counts(count=count)
        require_joint_size(inputs)
        with one_blas_thread():
            stacks = self._stacks()
            picks = rng.integers(len(stacks), size=count)
            draws = [last_function(stacks[pick][: chosen + 1], inputs, rng) for pick in picks]
        return self.y_scalings_[chosen].restore(np.stack(draws))[:, :, 0]

    def _components(self, X: Array, level: int, noise: bool) -> tuple[Array, Array]:
        stacks = self._stacks()
        means, variances = np.stack([last_moments(stack[: level + 1], X) for stack in stacks], 1)
        noises = np.array([stack[level].noise for stack in stacks])[:, None, None]
        return means, variances + (noises if noise else 0)

    def _stacks(self) -> list[list[Drawn]]:
        return spread_stacks(self.family_, self.data_, self.q_, self.components_, self.seed_)

    def _median_stack(self) -> list[Drawn]:
        check_is_fitted(self)
        zeros = [np.zeros(level.randomness + 1) for level in self.data_]
        return draw_stack(self.family_, self.data_, self.q_, zeros)

    def _prepare(
        self, X: ArrayLike, y: ArrayLike, level: ArrayLike | None = None
    ) -> tuple[list[Array], list[Array]]:
        """Two or three targets can be close by chance, so they borrow the spread from below."""
        Xs, ys = super()._prepare(X, y, level)
        for t in range(1, self.levels_):
            below, own = self.y_scalings_[t - 1 : t + 1]
            ratio = (below.scale / own.scale).item()
            if len(ys[t]) <= 3 and 1 < ratio < FURTHEST_UNITS**2:
                self.y_scalings_[t], ys[t] = replace(own, scale=below.scale), ys[t] / ratio
        return Xs, ys

    def _plan(self, Xs: list[Array], ys: list[Array], rng: np.random.Generator) -> Plan:
        require_counts(inducing=self.inducing, components=self.components, steps=self.steps)
        require_positive(learning_rate=self.learning_rate)
        require_choice(FAMILIES, kernel=self.kernel)
        if min(self.inducing, sum(map(len, Xs))) > MAX_INDUCING:
            raise ValueError(f"inducing must be at most {MAX_INDUCING}, not {self.inducing:,}.")
        data = level_data(Xs, ys, self.inducing, rng)
        self.family_, self.components_ = self.kernel, self.components
        self.seed_ = int(rng.integers(2**31))

        from dgplab.deep.adam import Adam  # TensorFlow loads here, once the settings are sound
        from dgplab.multifidelity.mf_deep_objective import JointBound

        def batches(steps: Array) -> list[Array]:
            # Every second step mirrors the one before, so that momentum cancels much of the noise.
            signs = (-1.0) ** steps[:, None]
            normals = (rng.standard_normal((len(steps), level.randomness)) for level in data)
            return [signs * normal[steps // 2 - steps[0] // 2] for normal in normals]

        starts = [
            Adam(JointBound(self.kernel), starting_point(rival), [vars(level) for level in rival])
            for rival in rivals(data, self.y_scalings_)
        ]
        return Plan(starts, batches, self.steps, self.learning_rate, ALLOWANCE, RACE)


def level_data(
    Xs: Sequence[Array], ys: Sequence[Array], inducing: int, rng: np.random.Generator
) -> tuple[LevelData, ...]:
    """A layer's inducing inputs are among the rows that pass through it."""
    data = []
    for t, y in enumerate(ys):
        X = np.vstack(Xs[t:])
        distinct = np.unique(X, axis=0, return_index=True)[1]
        rows = distinct[KDTree(X[distinct]).query(choose_inducing(X, inducing, rng))[1]]
        prior = log_prior(FREE_PRIOR if t else LOWEST_PRIOR, len(y), X.shape[1])
        data.append(LevelData(X, y, np.sort(rows), *prior))
    return tuple(data)


def rivals(data: Sequence[LevelData], scalings: Sequence[Scaling]) -> list[Sequence[LevelData]]:
    """The models that race. In the first, each layer's mean is the level below it.

    Levels often measure one quantity in the same units, which saves learning a slope and an
    offset from very few points. Whether they do is left to the bound. The second model is free
    to find any link, and in the third the top level hardly leans on the others.
    """
    anchored = list(data)
    for t in range(1, len(data)):
        below, own = scalings[t - 1], scalings[t]
        gain, offset = (below.scale / own.scale).item(), own.standardise(below.centre).item()
        if max(gain, 1 / gain, abs(offset)) < FURTHEST_UNITS:
            mean, sd = log_prior(ANCHORED_PRIOR, len(data[t].y), data[t].X.shape[1])
            anchored[t] = replace(
                data[t], prior_mean=mean, prior_sd=sd, gain=gain, offset=offset, anchor=1.0
            )
    top = data[-1]
    unanchored = [data]
    if len(top.y) >= ROWS_TO_STAND_ALONE * top.X.shape[1]:
        mean, sd = log_prior(ALOOF_PRIOR, len(top.y), top.X.shape[1])
        unanchored.append([*data[:-1], replace(top, prior_mean=mean, prior_sd=sd)])
    return [anchored, *unanchored] if any(level.anchor for level in anchored) else unanchored


def starting_point(data: Sequence[LevelData]) -> list[dict[str, Array]]:
    """A narrow q(ξ), and then hints that each level equals the ones above it."""
    params: list[dict[str, Array]] = []
    hint, hint_sd = np.empty(0), 1.0
    for level in reversed(data):
        P = len(level.prior_mean)
        log_sd = np.log(np.repeat([0.1, hint_sd], [P, len(hint)]))
        params.insert(0, {"mean": np.append(np.zeros(P), hint), "log_sd": log_sd})
        hint = (np.append(level.y, hint) - level.offset) / level.gain
        hint_sd = 0.1 if level.anchor else 1.0
    # Short lengthscales soon grow; with long ones, a wiggly function is written off as noise.
    params[0]["mean"][2 : len(data[0].prior_mean)] = -1
    return params
