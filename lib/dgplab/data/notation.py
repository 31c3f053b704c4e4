"""Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 or 1.2345D+03."""

import math
import re
from collections.abc import Callable, Mapping

type Cell = str | float
type Column = Mapping[int, Cell]  # by line number

MARKS = (".", ",")
_PLAIN = str.maketrans("−–－＋．，’dD", "---+.,'ee")
_GROUPING = {".": ", '", ",": ". '"}
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:\d*|[1-9]\d{{0,2}}([{others}])\d{{3}}(?:\1\d{{3}})*)"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, others in _GROUPING.items()
}
_MISSING = re.compile(
    r"|[-–—?.]+|n/?a|n\.a\.|[+-]?nan|null|[+-]?inf(inity)?|#n/a|#nv|#[a-z/0]+[!?]", re.IGNORECASE
)


def reading(cell: Cell, mark: str) -> float | None:
    """The cell's value if `mark` is the decimal mark, or None if it is then no number."""
    if isinstance(cell, float):
        return cell
    match = _PATTERNS[mark].fullmatch(text := cell.translate(_PLAIN))
    if match is None or (match[1] and "e" in text.lower()):  # nobody groups a mantissa's digits
        return None
    return float((text.replace(match[1], "") if match[1] else text).replace(",", "."))


def is_number(cell: Cell) -> bool:
    return reading(cell, ".") is not None or reading(cell, ",") is not None


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and _MISSING.fullmatch(cell) is not None


def as_text(cell: object) -> str:
    """A cell as a name: 80.0 is "80"."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def parse_columns(
    columns: Mapping[str, Column],
    decimal: str | None,
    comma_separated: bool,
    report: Callable[[str], object],
) -> dict[str, list[Cell]]:
    """Numbers become floats, missing values NaN, and everything else stays text.

    A column's decimal mark is the one that its own cells show, or else the one that all the other
    columns show. If that leaves a cell such as 1,234 with two readings, we do not guess.
    """
    readings = {
        name: {mark: [reading(cell, mark) for cell in column.values()] for mark in MARKS}
        for name, column in columns.items()
    }
    own = {name: _mark_shown(*both.values()) for name, both in readings.items()}
    shown = {mark for mark in own.values() if mark}
    common = shown.pop() if len(shown) == 1 else None
    parsed = {}
    for name, column in columns.items():
        mark = decimal or own[name] or common
        points, commas = readings[name].values()
        for (line, cell), point, comma in zip(column.items(), points, commas, strict=True):
            if point is None or comma is None or point == comma:
                continue
            if mark is None and not (comma_separated and "." in str(cell)):
                raise ValueError(
                    f"{cell!r} in the column {name!r}, on line {line}, could be "
                    f"{as_text(point)} or {as_text(comma)}. "
                    'Say which is the decimal mark: decimal="." or decimal=",".'
                )
            if mark and not decimal and mark not in str(cell):
                value = as_text(reading(cell, mark))
                report(f"Read {cell!r} in {name!r} as {value}: the decimal mark is {mark!r}.")
                break
        parsed[name] = [
            value if value is not None else math.nan if is_missing(cell) else cell
            for cell, value in zip(column.values(), readings[name][mark or "."], strict=True)
        ]
    return parsed


def _mark_shown(points: list[float | None], commas: list[float | None]) -> str | None:
    """The mark under which more of a column's cells are numbers."""
    lead = commas.count(None) - points.count(None)
    return None if lead == 0 else "." if lead > 0 else ","
