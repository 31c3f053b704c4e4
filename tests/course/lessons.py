"""Finds the lessons, so that a new one is tested without being listed."""

from pathlib import Path

import pytest

from dgpcourse.classroom.build import find_lessons

ROOT = Path(__file__).resolve().parents[2]
LESSONS = find_lessons(ROOT)
SHORT = ("00", "14")  # the syllabus's counts do not apply to these

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]
