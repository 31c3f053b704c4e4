"""Writing the grades, in which a learner's name stays as it is, even "007" or "=1+1"."""

import re
from collections.abc import Sequence
from pathlib import Path

from dgplab.data.spreadsheet import WRITERS

Row = Sequence[str | int]


def write(path: Path, rows: Sequence[Row]) -> None:
    """The first row holds the headings."""
    rows = [[legible(value) if isinstance(value, str) else value for value in row] for row in rows]
    suffix = path.suffix.lower()
    if suffix == ".csv":
        rows = [rows[0], *([_guarded(value) for value in row] for row in rows[1:])]
    path.write_bytes(WRITERS[suffix](rows))


def legible(text: str) -> str:
    """Without the control characters and undecodable bytes that a file's name may hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def _guarded(value: str | int) -> str | int:
    """An apostrophe stops a spreadsheet from reading a name as a number or a date."""
    risky = isinstance(value, str) and value and not value[0].isalpha()
    return f"'{value}" if risky else value
