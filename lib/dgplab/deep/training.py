"""What the deep models share: a fit that can be watched and stopped, by Adam or by L-BFGS."""

import copy
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from dgplab.arrays import Array, Seed, generator, given, require_counts, require_positive
from dgplab.estimator import Estimator
from dgplab.runtime import one_blas_thread, progress_bar

if TYPE_CHECKING:
    from dgplab.deep.adam import Adam
    from dgplab.deep.lbfgs import LBFGS

CHUNK = 50  # steps between chances to stop
SNAPSHOTS = 16


class Plan(NamedTuple):
    """A training run. The starts race for the first `race` of it; then the best goes on alone."""

    starts: list[Adam]
    batches: Callable[[Array], Any]  # step numbers → the objective's random inputs at those steps
    steps: int
    learning_rate: float
    allowance: float = 0.0  # added to the first start's score
    race: float = 0.3


class Trained(Estimator):
    """An optimiser supplies `_run`. If a fit is interrupted, the model keeps what it has learned.

    Attributes:
        history_: each term of the objective at each step, on standardised data.
        steps_: the number of steps taken.
        snapshot_steps_: the steps at which `snapshot` can show the model.
    """

    steps: int | None
    progress: bool
    random_state: Seed
    history_: dict[str, Array]
    snapshots_: list[dict[str, Any]]
    planned_steps_: int
    steps_: int

    def _run(self, *arguments: Any) -> tuple[int, Iterator[dict[str, Any]]]:
        """The most steps that it will take, and the fitted attributes as they improve.

        It is given what `_prepare` returns, and then a random generator.
        """
        raise NotImplementedError

    def training(self, X: ArrayLike, y: ArrayLike, *more: Any, **named: Any) -> Iterator[Self]:
        """`fit` as a loop: yields the model, ready to predict, after every few steps."""
        require_counts(**given(steps=self.steps))
        draft = copy.copy(self)
        with one_blas_thread():
            data = draft._prepare(X, y, *more, **named)
            draft.planned_steps_, run = draft._run(*data, generator(self.random_state))
        return self._follow(draft, run)

    @property
    def snapshot_steps_(self) -> list[int]:
        return [snapshot["steps_"] for snapshot in self.snapshots_]

    def snapshot(self, step: int) -> Self:
        """A copy of the model as it was at the recorded step nearest to `step`."""
        check_is_fitted(self)
        nearest = int(np.argmin(np.abs(np.array(self.snapshot_steps_) - step)))
        past = copy.copy(self)
        past.__dict__.update(self.snapshots_[nearest], snapshots_=self.snapshots_[: nearest + 1])
        past.history_ = {name: values[: past.steps_] for name, values in self.history_.items()}
        return past

    def _learn(self, *data: Any) -> Self:
        with progress_bar(type(self).__name__, None, self.progress) as bar:
            for _ in self.training(*data):
                bar.total = self.planned_steps_
                bar.update(self.steps_ - bar.n)
        return self


class TrainedByAdam(Trained):
    """For an objective that is estimated from minibatches or draws. A model supplies `_plan`."""

    learning_rate: float | None
    _plan: Callable[..., Plan]  # takes the arguments of _run

    def _run(self, *arguments: Any) -> tuple[int, Iterator[dict[str, Any]]]:
        require_positive(**given(learning_rate=self.learning_rate))
        plan = self._plan(*arguments)
        return plan.steps, _race(plan)


class TrainedByLBFGS(Trained):
    """For an objective that is computed exactly. A model supplies `_search`."""

    _search: Callable[..., LBFGS]  # takes the arguments of _run

    def _run(self, *arguments: Any) -> tuple[int, Iterator[dict[str, Any]]]:
        search = self._search(*arguments)
        return search.steps, record_steps(search)


def _snapshot_steps(steps: int) -> set[int]:
    return set(np.geomspace(1, steps, SNAPSHOTS).round().astype(int).tolist())


class Search(Protocol):
    """At most `steps` steps, each giving its named terms and the fitted attributes."""

    @property
    def steps(self) -> int: ...

    def __iter__(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]: ...


def record_steps(search: Search) -> Iterator[dict[str, Any]]:
    """The fitted attributes after each step. Any step may be the last, so it is a snapshot too."""
    marks = _snapshot_steps(search.steps)
    history: dict[str, Array] = {}
    earlier: list[dict[str, Any]] = []
    for done, (terms, attributes) in enumerate(search, 1):
        history = _extended(history, terms)
        latest = attributes | {"steps_": done}
        yield latest | {"history_": history, "snapshots_": [*earlier, latest]}
        if done in marks:
            earlier.append(latest)


def _extended(history: dict[str, Array], terms: dict[str, Any]) -> dict[str, Array]:
    return {name: np.append(history.get(name, []), values) for name, values in terms.items()}


def _race(plan: Plan) -> Iterator[dict[str, Any]]:
    """The leading start's fitted attributes, after each chunk."""
    records = [_Record(run) for run in plan.starts]
    records[0].allowance = plan.allowance
    marks = _snapshot_steps(plan.steps)
    done = 0
    for end in sorted(marks | set(range(CHUNK, plan.steps, CHUNK))):
        steps = np.arange(done, end)
        batches = plan.batches(steps)  # shared, so that the race is a paired comparison
        rates = plan.learning_rate * cooling(steps / plan.steps)
        with ThreadPoolExecutor(len(records)) as pool:  # TensorFlow releases the GIL
            alive = [pool.submit(record.advance, batches, rates) for record in records]
        records = [r for r, lives in zip(records, alive, strict=True) if lives.result()]
        if not records:
            raise FloatingPointError(
                f"Training diverged by step {end}. Use a smaller learning_rate "
                f"than {plan.learning_rate:g}."
            )
        done, leader = end, max(records, key=_Record.recent_score)
        if done >= plan.race * plan.steps:
            records = [leader]
        if done in marks:
            for record in records:
                record.snapshots.append(record.run.trained() | {"steps_": done})
        yield leader.run.trained() | {
            "steps_": done,
            "history_": leader.history,
            "snapshots_": list(leader.snapshots),
        }


class _Record:
    """One start's run, and what has been noted of it."""

    def __init__(self, run: Adam) -> None:
        self.run, self.allowance = run, 0.0
        self.history: dict[str, Array] = {}
        self.snapshots: list[dict[str, Any]] = []

    def advance(self, batches: Any, rates: Array) -> bool:
        """Whether the run is still alive."""
        terms = self.run.advance(batches, rates)
        if terms is not None:
            self.history = _extended(self.history, terms)
        return terms is not None

    def recent_score(self) -> float:
        return next(iter(self.history.values()))[-2 * CHUNK :].mean() + self.allowance


def cooling(progress: Array) -> Array:
    """1 for most of a run, then falling to 0.03, which lets the noisy steps settle."""
    return np.interp(progress, [0, 0.6, 1], [1, 1, 0.03])


class Minibatches:
    """Row numbers, drawn without replacement until all have been used."""

    def __init__(self, rows: int, size: int, rng: np.random.Generator) -> None:
        self.rows, self.size, self.rng = rows, min(size, rows), rng
        self.queue = np.empty(0, dtype=int)

    def take(self, count: int) -> Array:
        """[count, size]."""
        needed = count * self.size
        epochs = -((len(self.queue) - needed) // self.rows)
        shuffles = [self.rng.permutation(self.rows) for _ in range(epochs)]
        queue = np.concatenate([self.queue, *shuffles]) if shuffles else self.queue
        self.queue = queue[needed:]
        return queue[:needed].reshape(count, self.size)
