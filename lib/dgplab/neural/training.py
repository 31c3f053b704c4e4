"""What the network estimators share: a fit that can be watched, and stopped."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, Self

from numpy.typing import ArrayLike

from dgplab.arrays import Seed, generator
from dgplab.estimator import Estimator
from dgplab.runtime import one_blas_thread, progress_bar


class TrainedInStages(Estimator):
    """A model supplies `_stages`. If its fit is interrupted, it keeps what it has learned.

    Attributes:
        done_: the share of the fit that is done, from 0 to 1.
    """

    max_rows = 5000
    past_the_limit = "Keep a random part of the lowest level, or use DeepGP on the top level alone."
    progress: bool
    random_state: Seed
    done_: float
    # Takes what _prepare returns and a random generator. Yields done_ whenever it can predict.
    _stages: Callable[..., Iterator[float]]

    def training(self, X: ArrayLike, y: ArrayLike, *more: Any, **named: Any) -> Iterator[Self]:
        """`fit` as a loop: yields the model, ready to predict, after every few steps."""
        draft = copy.copy(self)
        stages = draft._stages(*draft._prepare(X, y, *more, **named), generator(self.random_state))
        shares = iter(lambda: _advance(stages), None)
        return self._follow(draft, ({"done_": done} for done in shares))

    def _learn(self, *data: Any) -> Self:
        with progress_bar(type(self).__name__, 100, self.progress) as bar:
            for _ in self.training(*data):
                bar.update(round(100 * self.done_) - bar.n)
        return self


def _advance(stages: Iterator[float]) -> float | None:
    with one_blas_thread():
        return next(stages, None)
