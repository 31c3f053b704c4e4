"""The deep GP with a latent input. Its objective is in `importance_weighted.py`."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm
from sklearn.utils.validation import check_is_fitted

from dgplab.arrays import Array, Seed, as_table, generator, require_counts
from dgplab.deep.latent_recipe import Recipe, starting_point
from dgplab.deep.recipe import checked_settings, natural_steps
from dgplab.deep.stack import LayerStack, propagate, spread_normals
from dgplab.deep.training import Minibatches, Plan, TrainedByAdam
from dgplab.exact.inducing import choose_inducing
from dgplab.mixture import Mixture
from dgplab.saving import storable

ALL_LAYERS = slice(None)
INPUTS_AT_ONCE = 8192  # (x, w), in prediction
MAX_IMPORTANCE_SAMPLES = 200  # each row's hidden draw costs their number cubed


@storable
class LatentDeepGP(TrainedByAdam, LayerStack):
    """y = f(x, w) + noise, where f is a deep GP and each row has its own unseen w ~ N(0, 1).

    So y, given x, can be skewed, unevenly spread or split into branches. It is trained by
    importance-weighted variational inference. A setting left at None is chosen from the data.

    Args:
        layers: the number of GP layers. One layer is the latent-variable GP.
        inducing: inducing points in each layer; at most, the number of distinct rows.
        importance_samples: values of w tried for each row. One is ordinary variational inference.
        width: outputs of each hidden layer, besides one for w; by default, as for `DeepGP`.
        kernel: "squared_exponential", "matern12", "matern32" or "matern52", always with ARD.
        steps, batch_size, learning_rate: for Adam.
        natural_step: the last layer's natural-gradient step, at most 1.
        components: Gaussians in the predictive mixture, one for each slice of w's prior.
        progress: show a bar when the fit takes over a second.

    Attributes:
        layers_: the trained `Layer`s. The first takes the standardised x, and then w.
    """

    def __init__(
        self,
        *,
        layers: int = 2,
        inducing: int = 100,
        importance_samples: int = 5,
        width: int | None = None,
        kernel: str = "squared_exponential",
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        natural_step: float | None = None,
        components: int = 200,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.layers = layers
        self.inducing = inducing
        self.importance_samples = importance_samples
        self.width = width
        self.kernel = kernel
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.natural_step = natural_step
        self.components = components
        self.progress = progress
        self.random_state = random_state

    def density(self, X: ArrayLike, y: ArrayLike, components: int = 24) -> Array:
        """p(y | x) on a grid, for a picture: [len(y), N], at every y for each row of X.

        It is quick because its mixture is coarse. To score the model, use `predict_dist`.
        """
        check_is_fitted(self)
        require_counts(components=components)
        coarse, rng = copy.copy(self), generator(0)
        coarse.latents_ = prior_slices(components)
        coarse.epsilons_ = [spread_normals(components, e.shape[2], rng) for e in self.epsilons_]
        return density_grid(coarse.predict_dist(X), y)

    def _components(self, X: Array) -> tuple[Array, Array]:
        return self._propagate(X, slice(-1, None))[0]

    def _propagate(self, X: Array, kept: slice = ALL_LAYERS) -> list[tuple[Array, Array]]:
        """The kept layers' means and variances [R, N, W], over each of R slices of w's prior.

        Two values of w stand for a slice. How far apart they land adds to its variance, which
        closes the gaps between components where the noise is small.
        """
        R, pieces = self.latents_.shape[1], []
        for rows in np.array_split(X, min(len(X), 1 + 2 * R * len(X) // INPUTS_AT_ONCE)):
            inputs = np.c_[np.tile(rows, (2 * R, 1)), self.latents_.repeat(len(rows))]
            epsilons = [np.tile(e[:, 0].repeat(len(rows), 0), (1, 2, 1)) for e in self.epsilons_]
            layers = propagate(self.layers_, inputs, epsilons)[kept]
            pairs = [np.reshape(moments, (2, 2, R, len(rows), -1)) for moments in layers]
            pieces.append([(E.mean(0), V.mean(0) + E.var(0)) for E, V in pairs])
        return [tuple(np.concatenate(layer, axis=2)) for layer in zip(*pieces, strict=True)]

    def _draw_function(self, H: Array, rng: np.random.Generator) -> Array:
        """x ↦ f(x, w), at one w from the prior."""
        return super()._draw_function(np.c_[H, np.full(len(H), rng.standard_normal())], rng)

    def _recipe(self, X: Array) -> Recipe:
        chosen = checked_settings(self)
        require_counts(importance_samples=self.importance_samples)
        if self.importance_samples > MAX_IMPORTANCE_SAMPLES:
            raise ValueError(
                f"importance_samples must be at most {MAX_IMPORTANCE_SAMPLES}, "
                f"not {self.importance_samples:,}."
            )
        return Recipe.for_data(*X.shape)._replace(**chosen)

    def _plan(self, X: Array, Y: Array, rng: np.random.Generator) -> Plan:
        recipe = self._recipe(X)
        count = min(self.inducing, len(np.unique(np.c_[X, Y], axis=0)))
        Z = choose_inducing(np.c_[X, rng.standard_normal(len(X))], count, rng)

        from dgplab.deep.adam import Adam  # TensorFlow loads here, once the settings are sound
        from dgplab.deep.importance_weighted import ImportanceWeighted

        hidden, M, W = range(self.layers - 1), len(Z), recipe.width + 1
        self.latents_ = prior_slices(self.components)
        self.epsilons_ = [spread_normals(self.components, W, rng) for _ in hidden]
        minibatches = Minibatches(len(X), recipe.batch_size, rng)
        inputs, targets = X.astype(recipe.dtype), Y.astype(recipe.dtype)
        B, R = minibatches.size, self.importance_samples

        def batches(steps: Array) -> dict[str, Any]:
            def normals(*shape: int) -> Array:
                return rng.standard_normal((len(steps), *shape), recipe.dtype)

            def signs() -> Array:
                return 2 * rng.integers(2, size=(len(steps), B, M), dtype=np.int8) - 1

            rows = minibatches.take(len(steps))
            return {
                "X": inputs[rows],
                "Y": targets[rows],
                "latent": normals(B, R),
                "hidden": [
                    {"inducing": normals(M, W), "signs": signs(), "remainder": normals(B, R, W)}
                    for _ in hidden
                ],
                "natural_step": natural_steps(steps, recipe.natural_step, recipe.steps),
            }

        objective = ImportanceWeighted(self.kernel, recipe.jitter)
        starts = [
            Adam(objective, *starting_point(X, Y, Z, self.layers, recipe.width, start, rng))
            for start in recipe.starts
        ]
        allowance = recipe.allowance * Y.size
        return Plan(starts, batches, recipe.steps, recipe.learning_rate, allowance, recipe.race)


def prior_slices(count: int) -> Array:
    """[2, count]: mean ± standard deviation in each of `count` equally likely slices of N(0, 1)."""
    edges = norm.ppf(np.linspace(0, 1, count + 1)).clip(-40, 40)
    means = -count * np.diff(norm.pdf(edges))
    sds = np.sqrt(1 - count * np.diff(edges * norm.pdf(edges)) - means**2)
    return np.stack([means - sds, means + sds])


def density_grid(dist: Mixture, y: ArrayLike) -> Array:
    """Any model's density at every value of y for every row: [len(y), N], or [len(y), N, P]."""
    values = as_table(y, "y")
    if values.shape[1] > 1:
        raise ValueError(f"y must be one list of values to try, not {values.shape[1]} columns.")
    values = values.reshape(-1, *[1] * dist.means[0].ndim)
    total = sum(
        np.exp(-0.5 * np.minimum((values - mean) ** 2 / variance, 1000)) / np.sqrt(variance)
        for mean, variance in zip(dist.means, dist.variances, strict=True)
    )
    return total / (len(dist.means) * np.sqrt(2 * np.pi))
