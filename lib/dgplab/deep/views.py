"""Views: groups of a table's columns, which describe the same rows in different ways."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from dgplab.arrays import Array
from dgplab.estimator import Scaling


def column_numbers(views: Iterable[Any] | None, count: int, names: Sequence[str]) -> list[Array]:
    """Each view's columns, from their numbers or `names`. Every column must be in just one."""
    if views is None:
        return [np.arange(count)]
    if isinstance(views, Mapping) or not _is_group(views) or not all(map(_is_group, views)):
        raise ValueError(f"views must be lists of columns, such as [[0, 1], [2]], not {views!r}.")
    numbers: dict[Any, int] = {name: number for number, name in enumerate(names)}
    numbers |= {number: number for number in range(count)}
    uses = Counter(dict.fromkeys(range(count), 0))
    for column in (column for view in views for column in view):
        if (
            isinstance(column, bool)
            or not isinstance(column, Integral | str)
            or column not in numbers
        ):
            raise ValueError(f"views must list columns of X, which has no column {column!r}.")
        uses[numbers[column]] += 1
    for column, times in uses.items():
        if times != 1:
            raise ValueError(
                f"views must list each column of X once, but column {column} is in {times} places."
            )
    return [np.array([numbers[column] for column in view]) for view in views]


def view_numbers(chosen: int | Sequence[int] | None, count: int, name: str) -> list[int]:
    """From one view's number, or several, or None for all."""
    numbers = list(range(count)) if chosen is None else np.ravel(chosen).tolist()
    if not numbers or any(type(number) is not int or not 0 <= number < count for number in numbers):
        raise ValueError(f"{name} must choose from the views 0 to {count - 1}, not {chosen!r}.")
    return sorted(set(numbers))


def scaled_by_view(table: Array, views: Sequence[Array]) -> Scaling:
    """Centres each column, and gives each view one scale, at which its mean variance is 1."""
    own = Scaling.of(table)
    spread, scale = own.scale * own.standardise(table).std(axis=0), np.empty_like(own.scale)
    for columns in views:
        scale[columns] = np.hypot.reduce(spread[columns]) / np.sqrt(len(columns)) or 1.0
    return Scaling(own.centre, scale)


def _is_group(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str) and len(value) > 0
