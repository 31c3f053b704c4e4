"""From a table to what a model takes: inputs, a target and, if there are any, levels."""

import re
import unicodedata
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgplab.arrays import Array
from dgplab.data.notation import as_text
from dgplab.data.table import Report, counted, listed

MOST_LEVELS = 6


class Chosen(NamedTuple):
    """The complete rows of the chosen columns."""

    X: pd.DataFrame  # [N, D]
    y: pd.Series  # [N]
    level: Array | None  # [N], 0 for the lowest; None without a fidelity column


def choose_columns(
    table: pd.DataFrame,
    *,
    inputs: Sequence[str],
    target: str,
    fidelity: str | None = None,
    order: Sequence[object] | None = None,
    report: Report = print,
) -> Chosen:
    """The rows that have every chosen value. `report` is told of those that do not.

    `order` lists the values of the column `fidelity`, from the cheapest to the most accurate.
    It is never guessed, even for numbers: 80 cells is a finer mesh than 10, but 80 mm is not.
    """
    inputs = [inputs] if isinstance(inputs, str) else list(inputs)
    names = [*inputs, target, *([] if fidelity is None else [fidelity])]
    if not inputs:
        raise ValueError("Choose at least one input.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"The column {twice[0]!r} is chosen twice. Give each column one role.")
    if fidelity is None and order is not None:
        raise ValueError("order is given, but not fidelity, the column whose values it lists.")
    values_in_order = [] if order is None else list(order)
    values = numbers_in(table, [*inputs, target])
    if fidelity is not None:
        values[fidelity] = _levels(table, fidelity, values_in_order)
    complete = values.dropna()
    if len(complete) < len(values):
        gaps = values.isna()
        where = ", ".join(f"{count} in {name!r}" for name, count in gaps.sum().items() if count)
        if complete.empty:
            raise ValueError(f"Every row has a missing value: {where}.")
        report(
            f"Left out {len(values) - len(complete):,} of {counted(len(values), 'row')} for "
            f"missing values: {where} ({listed(list(values.index[gaps.any(axis=1)]))})."
        )
    if fidelity is None:
        return Chosen(complete[inputs], complete[target], None)
    level = complete[fidelity].to_numpy(int)
    for t, value in enumerate(values_in_order):
        if t not in level:
            raise ValueError(f"Every row at the fidelity {value!r} has a missing value.")
    return Chosen(complete[inputs], complete[target], level)


def numbers_in(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Those columns as floats, with NaN for whatever is missing or infinite."""
    for name in names:
        column = _column(table, name).dropna()
        if pd.api.types.is_numeric_dtype(column):
            continue
        for line, cell in column.items():
            if not isinstance(cell, Real):
                raise ValueError(
                    f"The column {name!r} holds {cell!r} on line {line}, which is not a number "
                    "written like the others. Mend or empty that cell, or leave the column out."
                )
    return table[list(names)].astype(float).replace([np.inf, -np.inf], np.nan)


def fidelities_in(table: pd.DataFrame, name: str) -> list[str]:
    """A fidelity column's values, as text, in the order in which they first appear."""
    firsts = _column(table, name).dropna().map(as_text).drop_duplicates()
    if not 2 <= len(firsts) <= MOST_LEVELS:
        raise ValueError(
            f"A fidelity column has from 2 to {MOST_LEVELS} different values, and {name!r} "
            f"has {len(firsts):,}."
        )
    spellings: dict[str, str] = {}
    for line, value in firsts.items():
        key = re.sub(r"\s|\.$", "", unicodedata.normalize("NFKC", value).casefold())
        if spellings.setdefault(key, value) != value:
            raise ValueError(
                f"The column {name!r} has both {spellings[key]!r} and, on line {line}, {value!r}. "
                "Spell each fidelity one way."
            )
    return list(firsts)


def _levels(table: pd.DataFrame, name: str, order: list[object]) -> pd.Series:
    found = fidelities_in(table, name)
    ranks = {as_text(value): t for t, value in enumerate(order)}
    if sorted(ranks) != sorted(found) or len(ranks) != len(order):
        raise ValueError(
            f"order must list each value of {name!r} once, from the cheapest to the most "
            f"accurate. They are {', '.join(map(repr, found))}."
        )
    return table[name].map(lambda cell: np.nan if pd.isna(cell) else ranks[as_text(cell)])


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    if name not in table.columns:
        known = ", ".join(map(repr, table.columns))
        raise ValueError(f"The table has no column {name!r}. It has {known}.")
    return table[name]
