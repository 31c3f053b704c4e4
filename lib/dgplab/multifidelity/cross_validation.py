"""Cross-validation for a table of several levels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, KFold

from dgplab.arrays import Array, Seed, generator, require_counts
from dgplab.multifidelity.estimator import as_levels


class TopLevelKFold(BaseCrossValidator):
    """Holds out rows of the top level, which is what a model predicts; lower rows always train.

        cross_val_score(AR1(), X, y, cv=TopLevelKFold(level), params={"level": level},
                        scoring="neg_mean_squared_error")

    Args:
        level: an integer for each row, as passed to `fit`.
        n_splits: the number of folds. With fewer top rows than that, each row is a fold.
        random_state: shuffles the top rows.
    """

    def __init__(self, level: ArrayLike, n_splits: int = 5, *, random_state: Seed = 0) -> None:
        require_counts(minimum=2, n_splits=n_splits)
        self.level, self.n_splits, self.random_state = as_levels(level), n_splits, random_state
        if len(self._top_rows()) < 2:
            raise ValueError("level has one row at its top level; cross-validation needs two.")

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return min(self.n_splits, len(self._top_rows()))

    def _top_rows(self) -> Array:
        return np.flatnonzero(self.level == self.level.max())

    def _iter_test_indices(
        self, X: ArrayLike, y: object = None, groups: object = None
    ) -> Iterator[Array]:
        if (rows := np.shape(X)[0]) != len(self.level):
            raise ValueError(
                f"The numbers of rows differ: X has {rows}, level has {len(self.level)}."
            )
        top = generator(self.random_state).permutation(self._top_rows())
        return (top[fold] for _, fold in KFold(self.get_n_splits()).split(top))
