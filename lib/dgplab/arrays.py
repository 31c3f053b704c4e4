"""The array type, and the checks that every user's table and setting passes through."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array

type Array = NDArray[Any]
type Seed = int | np.random.Generator | np.random.RandomState | None


def as_table(values: ArrayLike, name: str) -> Array:
    """Finite float64 of shape [rows, columns]. A flat sequence is one column."""
    if values is None:
        raise ValueError(f"The model requires {name} to be passed, but the target {name} is None.")
    try:
        if not issparse(values) and np.asarray(values).dtype.kind in "mM":
            raise ValueError("it holds dates or durations; convert them to numbers first")
        table = check_array(values, dtype=np.float64, ensure_2d=False, input_name=name)
    except ValueError as error:
        cause = str(error).split("\n")[0]
        raise ValueError(f"{name} must be a table of finite numbers: {cause}") from None
    return np.ascontiguousarray(table.reshape(len(table), -1))


def require_same_rows(**tables: Array) -> None:
    if len({len(table) for table in tables.values()}) > 1:
        counts = ", ".join(f"{name} has {len(table)}" for name, table in tables.items())
        raise ValueError(f"The numbers of rows differ: {counts}.")


def require_counts(minimum: int = 1, **settings: object) -> None:
    """Each setting is a whole number of at least `minimum`."""
    for name, value in settings.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
            raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def require_positive(**settings: object) -> None:
    """Each setting is a finite positive number, or a sequence of them."""
    for name, value in settings.items():
        entries = np.ravel(np.asarray(value, dtype=object))
        if not all(isinstance(entry, Real) and 0 < float(entry) < np.inf for entry in entries):
            raise ValueError(f"{name} must be a positive number, not {value!r}.")


def require_choice(choices: Collection[object], **settings: object) -> None:
    for name, value in settings.items():
        if value not in list(choices):
            listed = ", ".join(map(repr, choices))
            raise ValueError(f"{name} must be one of {listed}, not {value!r}.")


def given(**settings: object) -> dict[str, Any]:
    """The settings that are not left at None."""
    return {name: value for name, value in settings.items() if value is not None}


def generator(random_state: Seed) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    return np.random.default_rng(random_state)
