"""A deep GP whose input is not observed. Its objective is in `mean_field.py`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dgplab.arrays import Array, Seed, as_table, generator, given, require_choice, require_counts
from dgplab.deep import mean_field_start as start
from dgplab.deep.training import TrainedByLBFGS
from dgplab.deep.views import column_numbers, scaled_by_view, view_numbers
from dgplab.estimator import ROWS_AT_ONCE, Scaling, as_mixture, drop_single_output, join
from dgplab.exact.layer import Layer
from dgplab.exact.mean_field import Chain, Gaussians
from dgplab.exact.placement import place
from dgplab.exact.priors import require_joint_size
from dgplab.exact.projection import require_closed_form
from dgplab.mixture import Mixture
from dgplab.runtime import one_blas_thread, side_by_side
from dgplab.saving import storable

if TYPE_CHECKING:
    from dgplab.deep.lbfgs import LBFGS

FIRST_VARIANCE, FIRST_LENGTHSCALE = 0.1, 2.0
MAX_LATENT = 100
IN_USE = 0.1  # the least relevance, as a share of the view's greatest, that counts as use
Views = int | Sequence[int] | None


@storable
class DeepGPLVM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TrainedByLBFGS):
    """Explains the rows of a table as smooth functions of a few latent numbers.

    One layer is the Bayesian GP-LVM, and with several views, manifold relevance determination.

    Args:
        latent: Q, the most latent dimensions that it may use. It switches spare ones off.
        layers: GP layers between the latent space and each view.
        views: lists of column numbers or names, with each column in one. Each view has its own
            layers, relevances and noise. By default the whole table is one view.
        inducing: inducing points in each layer. With fewer distinct rows, it uses them all.
        width: outputs of each hidden layer; by default Q, or the view's columns if they are fewer.
        hidden_noise: the variance of a hidden layer's noise, as a share of the layer's own, or
            "learn". Learned, it may swallow the layer's input, and leave the latent space empty.
        scale: "columns" standardises each column. "views" gives a view's columns one scale, which
            suits columns in the same units, such as pixels.
        kernel: "squared_exponential", with ARD. No other has closed-form moments.
        steps: the most L-BFGS steps to take.
        components: Gaussians in a predictive mixture.
        progress: show a bar when the fit takes over a second.

    Attributes:
        latent_: q(h_0) at the training rows, with `mean` and `variance` [N, Q].
        history_: elbo = fit + hidden_fit + entropy − kl_inducing − kl_latent, on scaled data.
        chains_: for each view, its layers, their noises and its hidden q(h).
    """

    max_rows = 20_000
    past_the_limit = "Fit it to a random subset, and place the other rows with transform."
    steps: int
    chains_: list[Chain]
    latent_: Gaussians

    def __init__(
        self,
        *,
        latent: int = 10,
        layers: int = 1,
        views: Sequence[Sequence[int | str]] | None = None,
        inducing: int = 50,
        width: int | None = None,
        hidden_noise: float | str = 0.01,
        scale: str = "columns",
        kernel: str = "squared_exponential",
        steps: int = 500,
        components: int = 30,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.latent = latent
        self.layers = layers
        self.views = views
        self.inducing = inducing
        self.width = width
        self.hidden_noise = hidden_noise
        self.scale = scale
        self.kernel = kernel
        self.steps = steps
        self.components = components
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from a table [N, P]. `y` is ignored."""
        return self._learn(X, y)

    def training(self, X: ArrayLike, y: Any = None) -> Iterator[Self]:
        """`fit` as a loop: yields the model, ready to use, after every step."""
        return super().training(X, y)

    @property
    def layers_(self) -> list[list[Layer]]:
        """Each view's trained layers, which work on scaled data."""
        return [chain.layers for chain in self.chains_]

    @property
    def noise_(self) -> Array:
        """[views]: the share of each view's variance that is put down to noise."""
        return np.array([chain.noises[-1] for chain in self.chains_])

    @property
    def relevance_(self) -> Array:
        """[views, Q]: the standard deviation of the latent means, in each view's lengthscales."""
        spread = self.latent_.mean.std(axis=0)
        return np.array([spread / layers[0].kernel.lengthscale for layers in self.layers_])

    @property
    def ranking_(self) -> Array:
        """[Q]: the latent dimensions, from the most relevant to any view to the least."""
        return np.argsort(-self.relevance_.max(axis=0), kind="stable")

    @property
    def uses_(self) -> Array:
        """[views, Q]: whether a view leans on a dimension. If several do, it is shared."""
        relevance = self.relevance_
        informed = self.latent_.variance.mean(axis=0) < 0.9  # the prior's is 1
        explained = self.noise_[:, None] < 0.9
        return (relevance > IN_USE * relevance.max(axis=1, keepdims=True)) & informed & explained

    def transform(self, X: ArrayLike, views: Views = None) -> Array:
        """The latent means [N, Q] of new rows. With `views`, X has those views' columns alone."""
        return self._place(X, views, "views")[0].mean

    def transform_dist(self, X: ArrayLike, views: Views = None) -> Mixture:
        """`transform`, with each row's uncertainty."""
        q = self._place(X, views, "views")[0]
        return Mixture(q.mean[None], q.variance[None])

    def score(self, X: ArrayLike, y: object = None) -> float:
        """A lower bound on the mean log-density of new rows, in their own units."""
        return float(self._place(X, None, "views")[1].mean() - np.log(self.x_scaling_.scale).sum())

    def predict_view(self, X: ArrayLike, *, given: Views, view: int) -> Mixture:
        """The distribution of one view's columns, from an X with the `given` views' alone."""
        view = self._view(view)
        return self._observed(self._place(X, given, "given")[0], view, noise=True)

    def decode(self, H: ArrayLike, view: int | None = None, *, noise: bool = True) -> Mixture:
        """The distribution of a view's columns at latent points H [N, Q]."""
        return self._observed(self._points(H), self._view(view), noise)

    def inverse_transform(self, H: ArrayLike) -> Array:
        """The mean of the whole table [N, P] at latent points H [N, Q]."""
        points = self._points(H)
        table = np.empty((len(points.mean), self.n_features_in_))
        for view, columns in enumerate(self.views_):
            table[:, columns] = self._observed(points, view, False).mean.reshape(len(table), -1)
        return table

    def layer_dists(self, H: ArrayLike, view: int | None = None) -> list[Mixture]:
        """The noise-free values of each of a view's layers, at latent points H [N, Q]."""
        points, view = self._points(H), self._view(view)
        with one_blas_thread():
            *hidden, last = self.chains_[view].propagate(points, self.epsilons_[view])
        inner = [Mixture(*map(drop_single_output, moments)) for moments in hidden]
        return [*inner, as_mixture(*last, self._scaling(self.views_[view]))]

    def sample_functions(
        self, H: ArrayLike, count: int = 1, random_state: Seed = None, view: int | None = None
    ) -> Array:
        """Whole mappings to a view, drawn jointly over latent points H: [count, N, columns]."""
        points, view, rng = self._points(H).mean, self._view(view), generator(random_state)
        require_counts(count=count)
        require_joint_size(points)
        with one_blas_thread():
            draws = np.stack([self.chains_[view].draw(points, rng) for _ in range(count)])
        return drop_single_output(self._scaling(self.views_[view]).restore(draws))

    def _prepare(self, X: ArrayLike, y: object) -> tuple[Array]:
        require_choice(("columns", "views"), scale=self.scale)
        table = self._accept(X, X)[1]
        names = getattr(self, "feature_names_in_", [])
        self.views_ = column_numbers(self.views, table.shape[1], names)
        if self.scale == "views":
            self.x_scaling_ = scaled_by_view(table, self.views_)
        return (self.x_scaling_.standardise(table),)

    def _search(self, table: Array, rng: np.random.Generator) -> LBFGS:
        require_counts(latent=self.latent, layers=self.layers, inducing=self.inducing)
        require_counts(steps=self.steps, components=self.components, **given(width=self.width))
        if self.latent > MAX_LATENT:
            raise ValueError(f"latent must be at most {MAX_LATENT}, not {self.latent:,}.")
        require_closed_form(self.kernel)
        start.require_affordable(len(table), self.inducing)
        Ys = [table[:, columns] for columns in self.views_]
        share = start.noise_share(self.hidden_noise)
        top, chains = start.latent_means(Ys, self.latent), []
        for Y in Ys:
            H = start.principal_components(Y, self.width or min(self.latent, Y.shape[1]))
            hidden = [start.gaussians(H, share or start.FIRST_NOISE)] * (self.layers - 1)
            chains.append(start.chain(top, hidden, FIRST_LENGTHSCALE, self.inducing, rng))
        self.epsilons_ = [start.epsilons(chain, self.components, rng) for chain in chains]
        params = {"chains": chains, "latent": start.gaussians(top, FIRST_VARIANCE)}
        return start.search(params, {"Y": Ys} | given(hidden_noise=share), self.steps)

    def _place(self, X: ArrayLike, views: Views, name: str) -> tuple[Gaussians, Array]:
        check_is_fitted(self)
        chosen = view_numbers(views, len(self.views_), name)
        columns = np.sort(np.concatenate([self.views_[view] for view in chosen]))
        whole = len(columns) == self.n_features_in_
        table = self._standardised(X) if whole else self._standardised_part(X, columns)
        Ys = [table[:, np.searchsorted(columns, self.views_[view])] for view in chosen]
        with one_blas_thread():
            return place([self.chains_[view] for view in chosen], Ys, self.latent_)

    def _standardised_part(self, X: ArrayLike, columns: Array) -> Array:
        table = as_table(X, "X")
        if table.shape[1] != len(columns):
            raise ValueError(
                f"X has {table.shape[1]} columns, but the chosen views have {len(columns)}. "
                "Pass their columns alone, in the order of the training table."
            )
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            names = list(self.feature_names_in_[columns])
            if list(X.columns) != names:
                raise ValueError(f"X must have the columns {names}, not {list(X.columns)}.")
        return self._scaling(columns).standardise(table)

    def _observed(self, q: Gaussians, view: int, noise: bool) -> Mixture:
        chain, scaling = self.chains_[view], self._scaling(self.views_[view])

        def block(first: int) -> Mixture:
            rows = slice(first, first + ROWS_AT_ONCE)
            part = Gaussians(q.mean[rows], None if q.variance is None else q.variance[rows])
            E, V = chain.propagate(part, self.epsilons_[view])[-1]
            return as_mixture(E, V + noise * chain.noises[-1], scaling)

        return join(side_by_side(block, range(0, len(q.mean), ROWS_AT_ONCE)))

    def _points(self, H: ArrayLike) -> Gaussians:
        check_is_fitted(self)
        points, Q = as_table(H, "H"), self._n_features_out
        if points.shape[1] != Q:
            raise ValueError(
                f"H has {points.shape[1]} columns, but there are {Q} latent dimensions."
            )
        return Gaussians(points, None)

    def _view(self, view: int | None) -> int:
        check_is_fitted(self)
        chosen = view_numbers(view, len(self.views_), "view")
        if len(chosen) > 1:
            raise ValueError(f"view must say which one of the {len(self.views_)} views to show.")
        return chosen[0]

    def _scaling(self, columns: Array) -> Scaling:
        return Scaling(self.x_scaling_.centre[columns], self.x_scaling_.scale[columns])

    @property
    def _n_features_out(self) -> int:
        return self.latent_.mean.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = tags.regressor_tags = None
        tags.target_tags.required = False
        return tags
