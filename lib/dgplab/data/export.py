"""Predictions as a file that a spreadsheet opens safely, written over nothing."""

import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dgplab.data.columns import numbers_in
from dgplab.data.spreadsheet import WRITERS
from dgplab.data.table import Report, counted, listed
from dgplab.estimator import ROWS_AT_ONCE

PREDICTED = ["predicted mean", "predicted sd", "lower 95%", "upper 95%"]


def unused_path(path: str | os.PathLike[str]) -> Path:
    """`path` or, if that is taken, the first free one of name-2.ext, name-3.ext, …"""
    first = Path(path).expanduser()
    later = (first.with_stem(f"{first.stem}-{n}") for n in itertools.count(2))
    return next(name for name in itertools.chain([first], later) if not os.path.lexists(name))


def predictions(model: Any, table: pd.DataFrame, report: Report = print) -> pd.DataFrame:
    """Each row's inputs, and a new observation's mean, standard deviation and 95% interval.

    The model must have been fitted to named columns, which are found in `table` by name.
    A row with a missing input keeps its place, with no prediction.
    """
    if not hasattr(model, "feature_names_in_"):
        raise ValueError("model must be fitted to named columns, such as choose_columns gives.")
    inputs = numbers_in(table, list(model.feature_names_in_))
    missing = inputs.isna().any(axis=1).to_numpy()
    if missing.any():
        lines, count = listed(list(inputs.index[missing])), counted(missing.sum(), "row")
        report(f"No prediction for {count} with a missing input ({lines}).")
    results, complete = np.full((len(inputs), len(PREDICTED)), np.nan), np.flatnonzero(~missing)
    for start in range(0, len(complete), ROWS_AT_ONCE):
        rows = complete[start : start + ROWS_AT_ONCE]
        dist = model.predict_dist(inputs.iloc[rows])
        results[rows] = np.column_stack([dist.mean, dist.std, *dist.interval(0.95)])
    return pd.concat([inputs, pd.DataFrame(results, inputs.index, PREDICTED)], axis=1)


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> Path:
    """Write a table of numbers, with its index, as .csv or .xlsx. Returns the path that it used.

    An existing file is kept, and the new one gets the next unused name.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise ValueError(f"The file's name must end in .csv or .xlsx, unlike {os.fspath(path)!r}.")
    names = [str(name) for name in (table.index.name or "row", *table.columns)]
    rows = table.astype(object).where(table.notna(), None).itertuples(name=None)
    content, target = WRITERS[suffix]([names, *rows]), unused_path(path)
    with target.open("xb") as file:
        file.write(content)
    return target
