"""Making everything that is generated: exercises, reveals, stored fits and stored outputs."""

import json
import re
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

    @property
    def number(self) -> str:
        return self.name[:2]

    @property
    def module(self) -> str:
        return f"{LESSONS_PACKAGE}.{self.name[3:]}"

    def notebook(self, folder: str) -> Path:
        return self.root / folder / f"{self.name}.ipynb"

    def package(self) -> ModuleType:
        return import_module(self.module)

    def stored(self) -> list[Stored[object]]:
        return getattr(self.package(), "STORED", [])


def find_lessons(root: Path, prefixes: Sequence[str] = ()) -> list[LessonFiles]:
    """The lessons of a checkout, as opposed to a learner's copy."""
    if not lessons_in(root) or not (root / "lib" / "dgpcourse").is_dir():
        raise ValueError("Run this at the top of a dgplab checkout, beside course/ and lib/.")
    return lessons_in(root, prefixes)


def lessons_in(root: Path, prefixes: Sequence[str] = ()) -> list[LessonFiles]:
    """Every lesson in `root`, or those whose names start with one of `prefixes`."""
    stems = (path.stem for path in (root / "course").glob("*.ipynb"))
    names = sorted(stem for stem in stems if re.fullmatch(r"\d\d_\w+", stem))  # no "-Copy1"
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
