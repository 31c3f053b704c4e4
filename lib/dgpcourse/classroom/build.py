"""Making everything that is generated: exercises, reveals, stored fits and stored outputs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

import nbformat

from dgpcourse.classroom import notebooks
from dgpcourse.classroom.stored import Stored

LESSONS_PACKAGE = "dgpcourse.lessons"


@dataclass(frozen=True)
class LessonFiles:
    root: Path
    name: str  # such as "02_sampling_deep_gps"

    def notebook(self, folder: str) -> Path:
        return self.root / folder / f"{self.name}.ipynb"

    def package(self) -> ModuleType:
        return import_module(f"{LESSONS_PACKAGE}.{self.name.split('_', 1)[1]}")

    def stored(self) -> list[Stored[object]]:
        return getattr(self.package(), "STORED", [])


def find_lessons(root: Path, prefixes: Sequence[str] = ()) -> list[LessonFiles]:
    """Every lesson in `root`, or those whose names start with one of `prefixes`."""
    names = sorted(path.stem for path in (root / "course").glob("[0-9][0-9]_*.ipynb"))
    if not names or not (root / "lib" / "dgpcourse").is_dir():
        raise ValueError("Run this at the top of a dgplab checkout, beside course/ and lib/.")
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in names):
            raise ValueError(f"No lesson starts with {prefix!r}. There are: {', '.join(names)}.")
    return [LessonFiles(root, name) for name in names if name.startswith(tuple(prefixes) or "")]


def build(lesson: LessonFiles, *, refit: bool = False, run: bool = True) -> Iterator[Path]:
    """Yields each file as it is written."""
    solution = notebooks.read(lesson.notebook("solutions"))
    exercise, reveals = notebooks.exercise_from(solution), notebooks.solutions_in(solution)
    _keep_worked_copy(lesson.notebook("exercises"))
    nbformat.write(exercise, lesson.notebook("exercises"))
    yield lesson.notebook("exercises")

    path = lesson.package().check.solutions_path
    path.write_text(json.dumps(reveals, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    yield path

    for stored in lesson.stored():
        if refit or not stored.path.exists():
            stored.rebuild()
            yield stored.path

    for path in map(lesson.notebook, ("course", "solutions") if run else ()):
        executed = notebooks.execute(notebooks.read(path), path.parent)
        nbformat.write(notebooks.for_storage(executed), path)
        yield path


def _keep_worked_copy(path: Path) -> None:
    """Generated exercises have never been run, so one that has holds somebody's work."""
    if path.exists() and any(cell.get("execution_count") for cell in notebooks.read(path).cells):
        raise ValueError(
            f"exercises/{path.name} has been worked in, and building would overwrite it. "
            "Move or delete it first."
        )
