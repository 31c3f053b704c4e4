"""Writing a table in which text stays text, even "007" or "=1+1"."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font

SUFFIXES = (".xlsx", ".csv")
Row = Sequence[str | int]


def write(path: Path, rows: Sequence[Row]) -> None:
    """The first row holds the headings."""
    rows = [[legible(value) if isinstance(value, str) else value for value in row] for row in rows]
    if path.suffix.lower() == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
            table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            table.writerows([rows[0], *(map(_defused, row) for row in rows[1:])])
    else:
        _workbook(rows).save(path)


def legible(text: str) -> str:
    """Without the control characters and undecodable bytes that a file's name may hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def _defused(value: str | int) -> str | int:
    """CSV has no types, so an apostrophe guards what could pass for a formula, number or date."""
    risky = isinstance(value, str) and value and not value[0].isalpha()
    return f"'{value}" if risky else value


def _workbook(rows: Sequence[Row]) -> Workbook:
    book = Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "grades", "B2"
    for row in rows:
        sheet.append(row)
    for column in sheet.columns:
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"
        column[0].font = Font(bold=True)
        widest = max(len(str(cell.value)) for cell in column)
        sheet.column_dimensions[column[0].column_letter].width = min(widest + 3, 60)
    return book
