"""What every regression model shares: checking and scaling data, predicting, saving."""

import copy
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from dgplab import saving
from dgplab.arrays import Array, as_table, require_same_rows
from dgplab.mixture import Mixture
from dgplab.runtime import one_blas_thread, side_by_side

ROWS_AT_ONCE = 512  # in prediction, which keeps working memory flat however many rows come


@saving.storable
@dataclass(frozen=True, eq=False)
class Scaling:
    """Maps each column to mean 0 and standard deviation 1, and back."""

    centre: Array
    scale: Array

    @classmethod
    def of(cls, table: Array) -> Self:
        size = np.abs(table).max(axis=0)
        unit = np.where(size > 0, size, 1.0)
        spread = ((table - table[0]) / unit).std(axis=0)  # dividing first cannot overflow
        constant = spread < 1e-15
        centre = np.where(constant, table[0], table.mean(axis=0))
        return cls(centre, unit * np.where(constant, 1.0, spread))

    def standardise(self, table: Array) -> Array:
        return (table - self.centre) / self.scale

    def restore(self, table: Array) -> Array:
        return table * self.scale + self.centre


class Estimator(RegressorMixin, BaseEstimator):
    """Checks and scales the user's data, so that `_fit` sees standardised float64 alone."""

    max_rows: ClassVar[int | None] = None
    past_the_limit: ClassVar[str] = "Use SparseGP, or DeepGP for the largest tables."
    _prepare: Callable[..., tuple[Any, ...]]  # the user's data → the arguments of _fit
    _fit: Callable[..., None]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to one file, which `dgplab.load` reads."""
        check_is_fitted(self)
        saving.save(self, path)

    def _learn(self, *data: ArrayLike | None) -> Self:
        draft = copy.copy(self)  # a fit that fails leaves the model as it was
        with one_blas_thread():
            draft._fit(*draft._prepare(*data))
        self._adopt(draft)
        return self

    def _follow(self, draft: Self, run: Iterator[dict[str, Any]]) -> Iterator[Self]:
        """Become the draft each time that `run` updates it. An error undoes all of that."""
        before = copy.copy(self)
        try:
            for attributes in run:
                draft.__dict__.update(attributes)
                self._adopt(draft)
                yield self
        except Exception:
            self._adopt(before)
            raise

    def _adopt(self, draft: Self) -> None:
        self.__dict__ = dict(vars(draft))

    def _accept(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """Standardised inputs [N, D], and targets [N, P] still in their own units."""
        inputs, targets = as_table(X, "X"), as_table(y, "y")
        require_same_rows(X=inputs, y=targets)
        if self.max_rows is not None and len(inputs) > self.max_rows:
            raise ValueError(
                f"X has {len(inputs):,} rows, and {type(self).__name__} takes at most "
                f"{self.max_rows:,}. {self.past_the_limit}"
            )
        self._check_columns(X, inputs, reset=True)
        self.x_scaling_ = Scaling.of(inputs)
        return self.x_scaling_.standardise(inputs), targets

    def _check_columns(self, X: ArrayLike, table: Array, reset: bool) -> None:
        named = X if hasattr(X, "columns") else table
        validate_data(self, named, reset=reset, skip_check_array=True)

    def _standardised(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        inputs = as_table(X, "X")
        self._check_columns(X, inputs, reset=False)
        return self.x_scaling_.standardise(inputs)


class Regressor(Estimator):
    """A model with a predictive distribution. It supplies `_fit` and `_components`."""

    noise_: Array  # [P], the standardised variance of the observation noise

    def _components(self, X: Array) -> tuple[Array, Array]:
        """The means and variances of the noise-free function, each [R, N, P]."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from inputs [N, D] or [N], and targets [N] or [N, P]."""
        return self._learn(X, y)

    def predict_dist(self, X: ArrayLike, *, noise: bool = True) -> Mixture:
        """The distribution of a new observation or, with `noise=False`, of the function."""
        return join(self._predict_blocks(X, noise))

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The predictive mean, and on request the standard deviation of a new observation."""
        return summarise(self._predict_blocks(X, noise=True), return_std)

    @property
    def noise_variance_(self) -> Any:
        """The learned variance of the observation noise, in the units of y squared."""
        return drop_single_output(self.noise_ * self.y_scaling_.scale**2)[()]

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        inputs, targets = self._accept(X, y)
        self.y_scaling_ = Scaling.of(targets)
        return inputs, self.y_scaling_.standardise(targets)

    def _predict_blocks(self, X: ArrayLike, noise: bool) -> Iterator[Mixture]:
        def components(block: Array) -> tuple[Array, Array]:
            means, variances = self._components(block)
            return means, variances + (self.noise_ if noise else 0)

        return in_blocks(components, self._standardised(X), self.y_scaling_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def in_blocks(
    components: Callable[[Array], tuple[Array, Array]], X: Array, y_scaling: Scaling
) -> Iterator[Mixture]:
    """Predictions in the user's units, for a few rows of X at a time."""
    blocks = np.split(X, range(ROWS_AT_ONCE, len(X), ROWS_AT_ONCE))
    return side_by_side(lambda block: as_mixture(*components(block), y_scaling), blocks)


def as_mixture(means: Array, variances: Array, y_scaling: Scaling) -> Mixture:
    """From standardised components [R, N, P]."""
    variances = np.maximum(variances, 1e-14) * y_scaling.scale**2
    return Mixture(drop_single_output(y_scaling.restore(means)), drop_single_output(variances))


def drop_single_output(values: Array) -> Array:
    return values[..., 0] if values.shape[-1] == 1 else values


def join(blocks: Iterator[Mixture]) -> Mixture:
    means, variances = zip(*((block.means, block.variances) for block in blocks), strict=True)
    return Mixture(np.concatenate(means, axis=1), np.concatenate(variances, axis=1))


def summarise(blocks: Iterator[Mixture], return_std: bool) -> Any:
    """Reduce each block as it comes, so that the components of all rows are never held."""
    means, stds = zip(*((block.mean, block.std) for block in blocks), strict=True)
    mean = np.concatenate(means)
    return (mean, np.concatenate(stds)) if return_std else mean
