"""Whose work a file is, and what code it holds. Nothing here runs any of it."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 100_000_000
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
_COPY_MARK = re.compile(r"^Copy of |\s*\(\d+\)$|-Copy\d+$|( -)? copy( \d+)?$|\.new\d*$", re.I)
_GAP = r"[\s_.-]"


@dataclass(frozen=True)
class HandIn:
    learner: str
    path: Path
    companions: tuple[Path, ...] = ()  # the learner's files beside it, such as a table of data


def find_hand_ins(folder: Path, lessons: Sequence[str]) -> list[HandIn]:
    """Each entry of `folder` is one learner's folder, or a file that is named after them."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Put the hand-ins in one, unzipped.")
    found = []
    for entry in _entries(folder):
        if not entry.is_dir():
            found.append(HandIn(_readable(_learner(entry, lessons)), entry))
            continue
        files = _files(entry)
        notebooks = [path for path in files if ".ipynb" in path.name.lower()]
        for path in notebooks or [entry]:
            beside = [p for p in files if p.parent == path.parent and p not in notebooks]
            found.append(HandIn(_readable(entry.name), path, tuple(beside)))
    return found


def code_cells(path: Path) -> list[str]:
    if not path.is_file():
        raise ValueError("it holds no notebook")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is not a notebook, or is damaged") from error


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not _CLUTTER.fullmatch(path.name))


def _files(folder: Path) -> list[Path]:
    try:
        entries = _entries(folder)
    except PermissionError:
        return []
    if folder / "exercises" in entries:  # their whole copy of the course, with our answers in it
        entries = [path for path in entries if path.name not in ("course", "solutions")]
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    return [*filter(Path.is_file, entries), *(path for each in inner for path in _files(each))]


def _learner(file: Path, lessons: Sequence[str]) -> str:
    """The file's name, less the lesson's and any mark of a second download."""
    stem = re.sub(r"\.ipynb$", "", file.stem, flags=re.I)
    if stem in lessons:
        return file.parent.name
    titles = "|".join(map(_title_pattern, lessons))
    lesson = rf"{_GAP}*(?<![^\W_])(?:{titles}|lesson{_GAP}*\d\d?)(?![^\W_]){_GAP}*"
    # Two downloads that bear no name may well be two people's, so each keeps a row of its own.
    return re.sub(lesson, " ", _COPY_MARK.sub("", stem), flags=re.I).strip() or stem


def _title_pattern(lesson: str) -> str:
    """Matches "02_sampling", "02 sampling deep" and so on. A bare "02" could be part of a name."""
    number, first, *rest = lesson.split("_")
    return f"{number}{_GAP}*{first}" + "".join(f"(?:{_GAP}+{word})?" for word in rest)


def _readable(name: str) -> str:
    return unicodedata.normalize("NFC", name)  # a Mac spells an accent as two characters
