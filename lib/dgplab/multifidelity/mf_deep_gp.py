"""The multi-fidelity deep GP as an estimator. Its objective is in `mf_deep_objective.py`."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from dgplab.arrays import Array, Seed, generator, require_choice, require_counts, require_positive
from dgplab.deep.training import Plan, TrainedByAdam
from dgplab.exact.kernels import FAMILIES
from dgplab.exact.layer import Layer
from dgplab.exact.priors import require_joint_size
from dgplab.mixture import Mixture
from dgplab.multifidelity.estimator import MultiFidelityRegressor
from dgplab.multifidelity.mf_deep_recipe import FURTHEST_UNITS, level_data, rivals, starting_point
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
RACE = 0.5  # the share of the steps after which the best rival goes on alone
ALLOWANCE = 1.0  # nats for the anchored rival, whose hints take longer to settle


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
