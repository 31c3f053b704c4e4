"""Rows as a spreadsheet file, in which no text can run as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

Rows = Iterable[Sequence[object]]


def as_csv(rows: Rows) -> bytes:
    """CSV has no types, so an apostrophe guards text that starts like a formula."""

    def inert(cell: object) -> object:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def as_workbook(rows: Rows) -> bytes:
    """The first row holds the headings, and the first column the names; both stay in view."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book, file = Workbook(), io.BytesIO()
    sheet: Any = book.active
    sheet.freeze_panes = "B2"
    for row in rows:
        sheet.append(row)
    for cell in chain.from_iterable(sheet.rows):
        if isinstance(cell.value, str):
            cell.data_type, cell.number_format = "s", "@"
    for column in sheet.columns:
        column[0].font = Font(bold=True)
        widest = max(len(str(cell.value)) for cell in column)
        sheet.column_dimensions[column[0].column_letter].width = min(widest + 3, 60)
    book.save(file)
    return file.getvalue()


WRITERS = {".xlsx": as_workbook, ".csv": as_csv}
