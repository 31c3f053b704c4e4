"""Which model predicts this table best, how sure is that, and are its intervals honest?"""

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import KFold

from dgplab.arrays import Array, Seed, as_table, generator, require_counts, require_same_rows
from dgplab.multifidelity.cross_validation import TopLevelKFold
from dgplab.multifidelity.estimator import MultiFidelityEstimator, as_levels
from dgplab.runtime import progress_bar

FEWEST_ROWS = 4
Models = Mapping[str, Any] | Sequence[Any]


class HeldOut(NamedTuple):
    """What a model said of each row while it could not see it. Each array is [N]."""

    mean: Array
    lower: Array  # of the 95% interval
    upper: Array
    log_density: Array
    cdf: Array  # the predicted probability of a value below the true one

    def coverage(self, levels: ArrayLike) -> Array:
        """For each level, the share of rows inside the central interval of that probability."""
        return (np.abs(2 * self.cdf - 1) <= np.asarray(levels)[..., None]).mean(axis=-1)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every model met the same folds, so their scores can be compared row by row."""

    y: Array  # [N], the held-out targets, in the table's order
    held_out: dict[str, HeldOut]
    failures: dict[str, str]  # why each of the other models has no score

    def __repr__(self) -> str:
        table = self.table().loc[self.ranking].drop(columns="failure")
        scored = [table.to_string(float_format="{:.3g}".format)] if self.held_out else []
        return "\n".join([*scored, *(f"{n} failed. {why}" for n, why in self.failures.items())])

    @property
    def ranking(self) -> list[str]:
        """The models that have a score, from the highest log-likelihood down."""
        return sorted(self.held_out, key=lambda name: -self.held_out[name].log_density.mean())

    def gap(self, first: str, second: str) -> tuple[float, float]:
        """How far `first` leads in log-likelihood, and the half-width of a 95% interval for that.

        A row that is hard for one model is hard for both, so that cancels in the differences.
        Rows are treated as independent, though their fits share data: the margin is optimistic.
        """
        differences = self.held_out[first].log_density - self.held_out[second].log_density
        margin = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
        return float(differences.mean()), float(margin)

    def table(self) -> pd.DataFrame:
        """A row for each model, the best first and those that failed last."""
        rows: dict[str, dict[str, Any]] = {}
        for name in self.ranking:
            own, (behind, margin) = self.held_out[name], self.gap(self.ranking[0], name)
            rows[name] = {
                "log-likelihood": own.log_density.mean(),
                "behind the best": behind,
                "margin": margin,
                "RMSE": np.sqrt(np.mean((self.y - own.mean) ** 2)),
                "coverage": float(own.coverage(0.95)),
                "failure": "",
            }
        rows |= {name: {"failure": why} for name, why in self.failures.items()}
        columns = ["log-likelihood", "behind the best", "margin", "RMSE", "coverage", "failure"]
        return pd.DataFrame(list(rows.values()), list(rows), columns)


def compare(
    models: Models,
    X: ArrayLike,
    y: ArrayLike,
    level: ArrayLike | None = None,
    *,
    folds: int = 5,
    random_state: Seed = 0,
    progress: bool = True,
) -> Comparison:
    """Cross-validate models, given as a list or by name. One that fails is reported, not dropped.

    With `level`, only rows of the top level are held out and scored. Multi-fidelity models
    train on all the other rows, and the rest on the other top rows alone.
    """
    with progress_bar("Comparing", 100, progress) as bar:
        for step in comparing(models, X, y, level, folds=folds, random_state=random_state):
            bar.update(round(100 * step[0]) - bar.n)
    return step[1]


def comparing(
    models: Models,
    X: ArrayLike,
    y: ArrayLike,
    level: ArrayLike | None = None,
    *,
    folds: int = 5,
    random_state: Seed = 0,
) -> Iterator[tuple[float, Comparison]]:
    """`compare` as a loop: yields the share done, and the models that have finished so far."""
    named = _named(models)
    inputs, targets = as_table(X, "X"), as_table(y, "y")
    require_same_rows(X=inputs, y=targets)
    if targets.shape[1] != 1:
        raise ValueError(f"y must have one column, not {targets.shape[1]}.")
    levels = None if level is None else as_levels(level)
    splits = _splits(inputs, levels, folds, random_state)
    scored = np.sort(np.concatenate([test for _, test in splits]))
    result = Comparison(targets[scored, 0], {}, {})
    yield 0.0, result
    for place, (name, model) in enumerate(named.items()):
        held_out = np.full((len(HeldOut._fields), len(inputs)), np.nan)
        try:
            for done in _hold_out(model, inputs, targets[:, 0], levels, splits, held_out):
                yield (place + done) / len(named), result
        except Exception as error:
            why = str(error) if isinstance(error, ValueError) else repr(error)
            result = replace(result, failures=result.failures | {name: why})
        else:
            own = HeldOut(*held_out[:, scored])
            result = replace(result, held_out=result.held_out | {name: own})
        yield (place + 1) / len(named), result


def fit(model: Any, X: ArrayLike, y: ArrayLike, level: ArrayLike | None = None) -> Any:
    """Fit as `compare` does: a model of one level sees only the top level's rows."""
    deque(fitting(model, X, y, level), maxlen=0)
    return model


def fitting(
    model: Any, X: ArrayLike, y: ArrayLike, level: ArrayLike | None = None
) -> Generator[float]:
    """`fit` as a loop: yields the share done, whenever the model is ready to predict."""
    data = _what_it_sees(model, X, y, level)
    if not hasattr(model, "training"):
        model.fit(*data)
        yield 1.0
        return
    for _ in model.training(*data):
        planned = getattr(model, "planned_steps_", None)
        yield model.steps_ / planned if planned else getattr(model, "done_", 0.0)


def _what_it_sees(model: Any, X: Any, y: Any, level: ArrayLike | None) -> tuple[Any, ...]:
    if isinstance(model, MultiFidelityEstimator):
        return X, y, level
    if level is None:
        return X, y
    levels = as_levels(level)
    require_same_rows(X=X, y=y, level=levels)
    top = levels == levels.max()
    return (X if hasattr(X, "columns") else np.asarray(X))[top], np.asarray(y)[top]


def _hold_out(
    model: Any,
    X: Array,
    y: Array,
    level: Array | None,
    splits: list[tuple[Array, Array]],
    held_out: Array,
) -> Iterator[float]:
    """Fill `held_out` [fields, rows], a fold at a time."""
    if not hasattr(model, "predict_dist"):
        raise ValueError("It has no predictive distribution to score.")
    # A fold might just fit under a size limit that the whole table is past.
    clone(model)._prepare(*_what_it_sees(model, X, y, level))
    for fold, (train, test) in enumerate(splits):
        fresh = clone(model).set_params(progress=False)
        for done in fitting(fresh, X[train], y[train], None if level is None else level[train]):
            yield (fold + done) / len(splits)
        dist, truth = fresh.predict_dist(X[test]), y[test]
        held_out[:, test] = dist.mean, *dist.interval(0.95), dist.logpdf(truth), dist.cdf(truth)
        if not np.isfinite(held_out[:, test]).all():
            raise ValueError(f"Its predictions for fold {fold + 1} are not finite.")


def _splits(X: Array, level: Array | None, folds: int, seed: Seed) -> list[tuple[Array, Array]]:
    require_counts(minimum=2, folds=folds)
    rows = len(X) if level is None else int((level == level.max()).sum())
    if rows < FEWEST_ROWS:
        where = "" if level is None else " at the top level"
        raise ValueError(f"A comparison needs at least {FEWEST_ROWS} rows{where}, not {rows}.")
    if level is not None:
        return list(TopLevelKFold(level, folds, random_state=seed).split(X))
    state = int(generator(seed).integers(2**31))
    return list(KFold(min(folds, rows), shuffle=True, random_state=state).split(X))


def _named(models: Models) -> dict[str, Any]:
    named = dict(models) if isinstance(models, Mapping) else {type(m).__name__: m for m in models}
    if not named:
        raise ValueError("models is empty: choose at least one.")
    if len(named) < len(models):
        raise ValueError("models has two of one class. Name them, by passing a dict.")
    return named
