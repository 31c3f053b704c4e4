"""A regression table with its splits into training and test rows."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from dgplab.arrays import Array, as_table, given, require_counts, require_same_rows


class Split(NamedTuple):
    X: Array  # [N, D]
    y: Array  # [N]
    X_test: Array
    y_test: Array

    @property
    def repeated(self) -> float:
        """The share of test rows that are copies of a training row, inputs and target alike."""
        seen = {row.tobytes() for row in np.c_[self.X, self.y]}
        return float(np.mean([row.tobytes() in seen for row in np.c_[self.X_test, self.y_test]]))

    @property
    def tied(self) -> float:
        """The chance that a test row and a training row, drawn at random, have equal targets."""
        ordered = np.sort(self.y)
        first, past = (np.searchsorted(ordered, self.y_test, side) for side in ("left", "right"))
        return float(np.mean(past - first) / len(ordered))


@dataclass(frozen=True, eq=False)
class Dataset:
    """Inputs X [N, D] and targets y [N]. Each split is given by its test rows."""

    name: str
    X: Array = field(repr=False)
    y: Array = field(repr=False)
    tests: tuple[Array, ...] = field(repr=False)

    @classmethod
    def shuffled(
        cls, name: str, X: ArrayLike, y: ArrayLike, splits: int = 20, train_share: float = 0.9
    ) -> Self:
        """With random splits, drawn as Hernández-Lobato and Adams (2015) drew theirs."""
        inputs, targets = as_table(X, "X"), as_table(y, "y")
        require_same_rows(X=inputs, y=targets)
        require_counts(splits=splits)
        if targets.shape[1] > 1:
            raise ValueError(f"y must be one column, not {targets.shape[1]}.")
        rows, rng = len(inputs), np.random.RandomState(1)
        train = round(train_share * rows)
        if not 0 < train < rows:
            raise ValueError(f"train_share={train_share} leaves one side of {rows} rows empty.")
        tests = tuple(rng.permutation(rows)[train:] for _ in range(splits))
        return cls(name, inputs, targets[:, 0], tests)

    def split(
        self, index: int = 0, *, train_rows: int | None = None, test_rows: int | None = None
    ) -> Split:
        """X, y, X_test, y_test. A side with too many rows is thinned, always in the same way."""
        require_counts(minimum=0, index=index)
        require_counts(**given(train_rows=train_rows, test_rows=test_rows))
        if index >= len(self.tests):
            raise ValueError(f"index is {index}, but {self.name} has {len(self.tests)} splits.")
        rng = np.random.default_rng(index)
        test = rng.permutation(np.sort(self.tests[index]))[:test_rows]
        train = rng.permutation(np.delete(np.arange(len(self.y)), self.tests[index]))[:train_rows]
        return Split(self.X[train], self.y[train], self.X[test], self.y[test])
