"""From a file's bytes to rows of cells, whichever program saved it."""

import csv
import io
import itertools
import os
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dgplab.data.notation import Cell, is_number, reading

MOST_BYTES = 10_000_000
MOST_UNPACKED_BYTES = 50_000_000  # of an Excel workbook, which is a zip archive
MOST_CELLS = 2_000_000
MOST_COLUMNS = 500

Source = str | os.PathLike[str] | bytes | bytearray | memoryview
Rows = dict[int, list[Cell]]  # by line number, with the empty lines left out

_LARGER = "Keep fewer rows or columns, or read it with pandas and pass that to choose_columns."
_HOW_TO_SAVE = 'In your spreadsheet, choose Save As, and then "CSV UTF-8" or "Excel Workbook".'
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\u200b\u2060\ufeff]")


class Grid(NamedTuple):
    rows: Rows
    separator: str | None  # None for a workbook
    note: str = ""


def read_grid(source: Source, sheet: str | None) -> Grid:
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source[: MOST_BYTES + 1])
    else:
        with open(os.path.expanduser(source), "rb") as file:
            content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise ValueError(f"The file is over the limit of {MOST_BYTES / 1e6:g} MB. {_LARGER}")
    return _from_workbook(content, sheet) if content.startswith(b"PK\3\4") else _from_text(content)


def _from_text(content: bytes) -> Grid:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"The file is not UTF-8 text or an .xlsx file. {_HOW_TO_SAVE}") from None
    if "\0" in text:
        raise ValueError(f"The file holds NUL bytes, so it is not plain text. {_HOW_TO_SAVE}")
    separator = _separator(list(itertools.islice(filter(str.strip, _lines(text)), 200)))
    return Grid(_tidy(_records(text, separator)), separator)


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)


def _separator(lines: list[str]) -> str:
    """The one that sets most numbers free. `csv.Sniffer` is misled by titles and by "1,5;2,5"."""

    def numbers(separator: str) -> int:
        cells = (cell for line in lines for cell in line.split(separator) if separator in line)
        return sum(is_number(cell.strip().strip('"')) for cell in cells)

    counts = {separator: numbers(separator) for separator in "\t;|,"}
    if not any(counts.values()):
        return ","
    if "," not in lines[0] and all(reading(line.strip(), ",") is not None for line in lines[1:]):
        return ";"  # one column, with decimal commas
    return max(counts, key=counts.__getitem__)


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for record in reader:
            # A stray quote swallows the rows below it into one cell.
            if any(cell.count(separator) > 2 * len(record) for cell in record if "\n" in cell):
                raise csv.Error
            yield line, record
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f'A cell on line {line} runs on and on. Look there for a quote (") that is not closed.'
        ) from None


def _from_workbook(content: bytes, sheet: str | None) -> Grid:
    sheets = _sheets(content)
    names = ", ".join(map(repr, sheets))
    if sheet is None:
        sheet = max(sheets, key=lambda name: _count_numbers(sheets[name]))
        if sum(map(bool, sheets.values())) > 1:
            note = f"Read the sheet {sheet!r}, which has the most numbers of {names}."
            return Grid(sheets[sheet], None, note)
    if sheet not in sheets:
        raise ValueError(f"The workbook has no sheet {sheet!r}. It has {names}.")
    return Grid(sheets[sheet], None)


def _count_numbers(rows: Rows) -> int:
    return sum(is_number(cell) for row in rows.values() for cell in row)


def _sheets(content: bytes) -> dict[str, Rows]:
    import openpyxl  # slow to import, and few tables need it

    damage = (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError, TypeError, EOFError)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MOST_UNPACKED_BYTES:
            raise ValueError(
                f"The workbook unpacks to {unpacked / 1e6:,.0f} MB, over the limit of "
                f"{MOST_UNPACKED_BYTES / 1e6:g} MB. {_LARGER}"
            )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for page in book.worksheets:
                page.reset_dimensions()  # some programs record the wrong size
            return {page.title: _tidy(enumerate(page.values, 1)) for page in book.worksheets}
    except damage:
        raise ValueError(f"The file is damaged, or is not .xlsx. {_HOW_TO_SAVE}") from None


def _tidy(records: Iterable[tuple[int, Iterable[object]]]) -> Rows:
    rows: Rows = {}
    cells = widest = 0
    for line, record in records:
        row = [_cell(value) for value in record]
        cells += len(row)
        if row.count("") < len(row):
            rows[line] = row
            if any(cell != "" for cell in row[MOST_COLUMNS:]):
                raise ValueError(f"Line {line} is over the limit of {MOST_COLUMNS} columns.")
            del row[MOST_COLUMNS:]
            widest = max(widest, len(row))
        if max(cells, widest * len(rows)) > MOST_CELLS:
            raise ValueError(f"The table is over the limit of {MOST_CELLS:,} cells. {_LARGER}")
    return rows


def _cell(value: object) -> Cell:
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", str(value))).split())
