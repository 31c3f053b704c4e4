"""Every model on every split of every data set, with each result on disk as soon as it exists."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd
from sklearn.base import clone

from dgplab import saving
from dgplab.arrays import given, require_counts, require_positive
from dgplab.data.dataset import Dataset, Split
from dgplab.runtime import progress_bar
from dgplab.study.fingerprint import fingerprint
from dgplab.study.record import MEASURES, describe, measure
from dgplab.study.time_cap import require_stoppable


@dataclass(frozen=True, kw_only=True)
class Caps:
    """The most that any one fit may have. None is no limit."""

    train_rows: int | None = None
    test_rows: int | None = None
    seconds: float | None = None  # of CPU time

    def __post_init__(self) -> None:
        require_counts(**given(train_rows=self.train_rows, test_rows=self.test_rows))
        require_positive(**given(seconds=self.seconds))


class _Fit(NamedTuple):
    labels: dict[str, Any]
    model: Any
    split: Split
    file: Path


@dataclass(frozen=True, eq=False)
class Study:
    """Models, by the names that the table will give them, against data sets.

    A fit's file in `folder` is named by a hash of the model's settings, the rows and the time cap.
    So a run that was killed resumes, and a result made under other conditions is never picked up.

    Args:
        splits: how many of each data set's splits to use; by default, all.
    """

    models: Mapping[str, Any]
    data: Sequence[Dataset]
    folder: str | os.PathLike[str]
    _: KW_ONLY
    splits: int | None = None
    caps: Caps = Caps()

    def __post_init__(self) -> None:
        require_counts(**given(splits=self.splits))
        if not isinstance(self.models, Mapping) or not self.models:
            raise ValueError("models must be a dict of at least one model, by name.")
        if not self.data or len({dataset.name for dataset in self.data}) < len(self.data):
            raise ValueError("data must hold at least one Dataset, and no two of one name.")
        for name, model in self.models.items():
            if not hasattr(model, "predict_dist"):
                raise ValueError(f"models[{name!r}] has no predict_dist, so it cannot be scored.")
            if self.caps.seconds is not None:
                require_stoppable(model)

    def run(self, jobs: int = 1, *, progress: bool = True, retry: bool = False) -> pd.DataFrame:
        """Make the missing fits, and with `retry` the failed ones, in `jobs` processes."""
        Path(self.folder).mkdir(parents=True, exist_ok=True)
        wanted = ("pending", "failed") if retry else ("pending",)
        statuses = {fit.file: _read(fit.file)["status"] for fit in self._fits()}
        due = {file for file, status in statuses.items() if status in wanted}
        tasks = (
            joblib.delayed(_make)(fit.model, fit.split, self.caps.seconds, fit.file)
            for fit in self._fits()
            if fit.file in due
        )
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
        with progress_bar("Fits", len(due), progress) as bar:
            for _ in parallel(tasks):
                bar.update()
        return self.results()

    def results(self) -> pd.DataFrame:
        """One row for each fit, whose `status` is "done", "failed" or "pending"."""
        blank = dict.fromkeys(MEASURES, float("nan"))
        return pd.DataFrame([fit.labels | blank | _read(fit.file) for fit in self._fits()])

    def _fits(self) -> Iterator[_Fit]:
        """The first split of every data set comes first, so that early results are balanced."""
        caps, most = self.caps, max(len(dataset.tests) for dataset in self.data)
        cap = None if caps.seconds is None else float(caps.seconds)
        for index in range(most)[: self.splits]:
            for dataset in (dataset for dataset in self.data if index < len(dataset.tests)):
                split = dataset.split(index, train_rows=caps.train_rows, test_rows=caps.test_rows)
                rows, about = fingerprint(tuple(split)), describe(split) | {"seconds_cap": cap}
                for name, template in self.models.items():
                    model = _seeded(template, index)
                    key = fingerprint((type(model).__name__, model.get_params(), rows, cap))
                    labels = {"model": name, "data": dataset.name, "split": index} | about
                    yield _Fit(labels, model, split, Path(self.folder).absolute() / f"{key}.npz")


def _seeded(model: Any, seed: int) -> Any:
    """A quiet copy, with the split's number as its seed unless it has its own."""
    own = model.get_params()
    changes = {"progress": False} | (
        {"random_state": seed} if own.get("random_state") is None else {}
    )
    return clone(model).set_params(**{name: changes[name] for name in changes.keys() & own})


def _make(model: Any, split: Split, seconds: float | None, file: Path) -> None:
    saving.save(measure(model, split, seconds), file)  # whole or not at all


def _read(file: Path) -> dict[str, Any]:
    try:
        return saving.load(file)
    except FileNotFoundError, ValueError:  # a damaged file is made again
        return {"status": "pending"}
