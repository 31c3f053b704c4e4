"""Deciding whether a learner's function is right, and putting what went wrong into words."""

import copy
import inspect
import linecache
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from dgpcourse.classroom.card import verbatim

Function = Callable[..., Any]


class Wrong(Exception):
    """The answer ran, and gave the wrong result. The message is Markdown."""


class Mistake(Wrong):
    """The answer is wrong in a way that we recognise, and the message names it."""


def compare(
    answer: Function,
    reference: Function,
    cases: Iterable[Sequence[Any]],
    mistakes: Mapping[str, Function] | None = None,
    tolerance: float = 1e-5,
) -> None:
    """Raise unless `answer` agrees with `reference` on every case, a tuple of arguments.

    `mistakes` maps a diagnosis to a function that makes that mistake. It is given only if the
    answer agrees with that function on every case. Put the easiest case to read first.
    """
    cases = list(cases)

    def results(function: Function) -> list[Any]:
        return [function(*copy.deepcopy(case)) for case in cases]

    got = results(answer)
    for case, mine, expected in zip(cases, got, results(reference), strict=True):
        if _difference(mine, expected, tolerance) is None:
            continue
        for diagnosis, mistake in (mistakes or {}).items():
            if _reproduces(got, lambda m=mistake: results(m), tolerance):
                raise Mistake(diagnosis)
        names = inspect.signature(reference).parameters
        inputs = "\n".join(
            _labelled(f"{n} = ", value) for n, value in zip(names, case, strict=False)
        )
        raise Wrong(
            f"{_difference(mine, expected, tolerance)}\n\nThe inputs were:\n\n{verbatim(inputs)}"
        )


def matches(
    reference: Function,
    cases: Callable[[], Iterable[Sequence[Any]]],
    mistakes: Mapping[str, Function] | None = None,
    tolerance: float = 1e-5,
) -> Callable[[Function], None]:
    """An exercise's `verify` that is just `compare`."""
    return lambda answer: compare(answer, reference, cases(), mistakes, tolerance)


def expect_close(got: Any, expected: Any, what: str, tolerance: float = 1e-5) -> None:
    """Raise unless the shapes are equal and the values agree, relative to their size."""
    if difference := _difference(got, expected, tolerance, what):
        raise Wrong(difference)


def describe_error(error: BaseException, function: object) -> str:
    """The error as Markdown, with the last line that ran in `function`'s own notebook or file."""
    home = getattr(inspect.unwrap(function), "__globals__", None) if callable(function) else None
    lines = [
        f"line {number}, in {frame.f_code.co_name}:\n    "
        + linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is home
    ]
    return verbatim("\n".join([*lines[-1:], f"{type(error).__name__}: {error}"]))


def _reproduces(got: list[Any], results: Callable[..., list[Any]], tolerance: float) -> bool:
    try:
        with np.errstate(all="ignore"):
            pairs = zip(got, results(), strict=True)
    except ValueError, ArithmeticError:  # the mistake cannot even run on these cases
        return False
    return all(_difference(mine, theirs, tolerance) is None for mine, theirs in pairs)


def _difference(got: Any, expected: Any, tolerance: float, what: str = "The result") -> str | None:
    if got is None:
        return f"{what} is `None`. Is a `return` missing?"
    if isinstance(expected, tuple):
        if not isinstance(got, tuple | list) or len(got) != len(expected):
            return f"{what} should be {len(expected)} values, returned as a tuple."
        found = (
            _difference(mine, theirs, tolerance, f"Returned value {place} of {len(expected)}")
            for place, (mine, theirs) in enumerate(zip(got, expected, strict=True), 1)
        )
        return next(filter(None, found), None)
    try:
        mine, theirs = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    except TypeError, ValueError:
        return (
            f"{what} should be a number or one array of numbers, but is a `{type(got).__name__}`."
        )
    if mine.shape != theirs.shape:
        wanted = f"have shape `{theirs.shape}`" if theirs.ndim else "be a single number"
        return f"{what} should {wanted}, but has shape `{mine.shape}`."
    size = np.abs(theirs[np.isfinite(theirs)]).max(initial=0) or 1.0
    close = np.isclose(mine, theirs, rtol=tolerance, atol=tolerance * size, equal_nan=True)
    if close.all():
        return None
    lines = [_labelled("expected ", theirs), _labelled("got      ", mine)]
    if theirs.size > 6:
        at = tuple(np.argwhere(~close)[0].tolist())
        lines.append(
            f"first difference at {list(at)}: expected {theirs[at]:.6g}, got {mine[at]:.6g}"
        )
    return f"{what} has the wrong value.\n\n" + verbatim("\n".join(lines))


def _labelled(label: str, value: Any) -> str:
    if isinstance(value, np.ndarray):
        return label + np.array2string(value, precision=5, threshold=12, edgeitems=2, prefix=label)
    if inspect.isroutine(value):
        return f"{label}a function"
    with np.printoptions(legacy="1.25"):  # 0.5, and not np.float64(0.5)
        text = repr(value)
    return label + (
        text if len(text) <= 100 and " at 0x" not in text else f"a {type(value).__name__}"
    )
