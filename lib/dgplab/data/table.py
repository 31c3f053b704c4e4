"""The user's own table, read as it was really saved."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import pandas as pd

from dgplab.arrays import given, require_choice, require_counts
from dgplab.data.cells import Rows, Source, read_grid
from dgplab.data.notation import MARKS, Cell, as_text, is_missing, is_number, parse_columns

Report = Callable[[str], object]

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum(me)?|gesamt|mean|average):?", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\)|\[.*\]")


def read_table(
    source: Source,
    *,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    report: Report = print,
) -> pd.DataFrame:
    """A CSV, TSV or Excel table of up to 10 MB, indexed by the file's line numbers.

    Numbers are floats, missing values are NaN, and any other cell is text.

    Args:
        source: a path, or the file's bytes.
        decimal: "." or ",", for a file that does not show which is its decimal mark.
        header: the line of the column names, counting from 1, if that is not clear.
        sheet: of a workbook; by default, the one with the most numbers.
        report: is told of each line that was passed over, and of each choice that was made.
    """
    require_choice(MARKS, **given(decimal=decimal))
    require_counts(**given(header=header))
    rows, separator, note = read_grid(source, sheet)
    if note:
        report(note)
    numeric = {line: row for line, row in rows.items() if any(map(is_number, row))}
    if not numeric:
        raise ValueError(
            "The file has no row of numbers. Columns must be separated by commas, semicolons or "
            "tabs, and a number must be alone in its cell, with no unit."
            if rows
            else "The file is empty."
        )
    header = header or _find_header(rows, numeric)
    body = _without_summaries({line: row for line, row in numeric.items() if line > header})
    if header not in rows or not body:
        raise ValueError(f"Line {header} must hold the column names, with numbers below them.")
    for reason, lines in (
        ("above the column names", [n for n in rows if n < header]),
        ("with no numbers", [n for n in rows if n > header and n not in numeric]),
        ("of totals or averages", [n for n in numeric if n > header and n not in body]),
    ):
        if lines:
            report(f"Passed over {counted(len(lines), 'line')} {reason} ({listed(lines)}).")
    if separator:
        _check_lengths(body, len(rows[header]), separator, report)
    columns = _columns(rows[header], body)
    parsed = parse_columns(columns, decimal, separator == ",", report)
    return pd.DataFrame(parsed, index=pd.Index(list(body), name="line"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(lines: Sequence[object]) -> str:
    more = ", …" if len(lines) > 6 else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:6]))}{more}"


def _filled(row: list[Cell]) -> set[int]:
    return {place for place, cell in enumerate(row) if cell != ""}


def _find_header(rows: Rows, numeric: Rows) -> int:
    """The line with no numbers that names every well-filled column."""
    uses = Counter(place for row in numeric.values() for place in _filled(row))
    busy = sorted(place for place, count in uses.items() if count > len(numeric) / 2)
    needed = set(busy[1:] or busy)  # pandas and R leave the first column unnamed
    wordy = [n for n, row in rows.items() if n not in numeric and needed <= _filled(row)]
    start = next((line for line in numeric if wordy and line > wordy[0]), None)
    if start is None or any(
        sum(map(is_number, numeric[n])) >= max(2, len(busy) - 1) for n in numeric if n < wordy[0]
    ):
        raise ValueError(
            f"No line above the numbers names all {len(busy)} columns. Add a line of names or, if "
            "the names are numbers, say which line they are on, as in header=1."
        )
    above = [line for line in wordy if line < start]
    rivals = above[:1] + [line for line in above[1:] if not _is_units(rows[line])]
    while len(rivals) > 1 and _is_title(rows, rivals[0], rivals[1]):
        del rivals[0]
    rivals += [  # a second table, after a gap
        line
        for line in wordy
        if line > start and line - 1 not in rows and line + 1 in numeric
        if rows[line] != rows[rivals[0]] and not _is_units(rows[line])
    ]
    if len(rivals) > 1:
        raise ValueError(
            f"Lines {rivals[0]} and {rivals[1]} could both hold the column names. Keep one table "
            f"with one line of names, or say which line it is, as in header={rivals[0]}."
        )
    return rivals[0]


def _is_units(row: list[Cell]) -> bool:
    cells = [str(cell) for cell in row if cell != ""]
    return any(map(is_missing, cells)) or all(map(_UNIT.fullmatch, cells))


def _is_title(rows: Rows, line: int, next_rival: int) -> bool:
    first = str(rows[line][0])
    set_apart = any(between not in rows for between in range(line, next_rival))
    return set_apart or first.startswith(("#", "```", "sep=")) or first.endswith(":")


def _without_summaries(body: Rows) -> Rows:
    """A closing row that starts "Total" is no observation, unless other rows use that word too."""
    words = Counter(cell for row in body.values() for cell in row if isinstance(cell, str))
    for line, row in reversed(list(body.items())):
        label = str(row[min(_filled(row))])
        if not _SUMMARY.fullmatch(label) or words[label] > 1:
            break
        del body[line]
    return body


def _check_lengths(body: Rows, width: int, separator: str, report: Report) -> None:
    """One separator too many or too few moves the rest of a row into the wrong columns."""
    for line, row in body.items():
        if len(row) > width and max(_filled(row)) >= width:
            raise ValueError(
                f"Line {line} has {max(_filled(row)) + 1} cells, but there are {width} column "
                f"names. Put quotes round any cell that holds a {separator!r}."
            )
    usual = min(width, max(map(len, body.values())))
    if short := [line for line, row in body.items() if len(row) < usual]:
        report(f"Cells are missing from {counted(len(short), 'short row')} ({listed(short)}).")


def _columns(names: list[Cell], body: Rows) -> dict[str, dict[int, Cell]]:
    columns: dict[str, dict[int, Cell]] = {}
    for place in range(max(map(len, (names, *body.values())))):
        name = as_text(names[place]) if place < len(names) else ""
        cells = {line: row[place] if place < len(row) else "" for line, row in body.items()}
        if name or any(cell != "" for cell in cells.values()):
            while not name or name in columns:
                name = f"{name} (column {place + 1})".lstrip()
            columns[name] = cells
    return columns
