"""The notebooks as they are stored: up to date, readable without a kernel, and to standard."""

import json
import re

import pytest

from dgpcourse.classroom import notebooks
from dgpcourse.classroom.card import WIDGET_VIEW
from tests.course.lessons import LESSONS, ROOT, SHORT, each_lesson, sources

REBUILD = "Run `dgpcourse build`."


@pytest.mark.parametrize("folder", ["exercises", "solutions"])
def test_every_lesson_has_three_notebooks(folder):
    found = sorted(path.stem for path in (ROOT / folder).glob("*.ipynb"))
    assert found == [lesson.name for lesson in LESSONS]


@each_lesson
def test_exercises_and_reveals_are_up_to_date(lesson):
    solution = notebooks.read(lesson.notebook("solutions"))
    assert notebooks.read(lesson.notebook("exercises")) == notebooks.exercise_from(solution), (
        REBUILD
    )
    check = lesson.package().check
    assert json.loads(check.solutions_path.read_bytes()) == notebooks.solutions_in(solution), (
        REBUILD
    )
    assert list(notebooks.solutions_in(solution)) == list(check.exercises)


@each_lesson
@pytest.mark.parametrize("folder", ["course", "solutions"])
def test_it_is_stored_executed_small_and_without_widgets(lesson, folder):
    path = lesson.notebook(folder)
    notebook, text = notebooks.read(path), path.read_text(encoding="utf-8")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1)), REBUILD
    assert notebook == notebooks.for_storage(notebook), REBUILD
    assert path.stat().st_size < 1_000_000
    assert "image/png" in text
    assert WIDGET_VIEW not in text
    assert str(ROOT) not in text
    assert not re.search(r"\s/(tmp|home|root|Users)/", text), "An output shows a local path."
    assert not re.search(r"np\.(float|int)\d+\(", text), "An output shows a number's type."


@each_lesson
@pytest.mark.parametrize("folder", ["course", "solutions"])
def test_links_lead_somewhere(lesson, folder):
    path = lesson.notebook(folder)
    prose = "\n".join(sources(notebooks.read(path), "markdown"))
    links = re.findall(r"\]\((?!http|#)([^)#\s]+\.\w+)[^)]*\)", prose)
    assert links
    assert [link for link in links if not (path.parent / link).exists()] == []


@each_lesson
def test_every_question_is_asked_and_none_is_given_away(lesson):
    notebook = notebooks.read(lesson.notebook("course"))
    questions = lesson.package().quiz.questions
    asked = re.findall(r"""quiz\(["'](\w+)""", "\n".join(sources(notebook, "code")))
    assert sorted(asked) == sorted(questions)
    shown = "\n".join(
        output.get("data", {}).get("text/markdown", "")
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    )
    for question in questions.values():
        assert question.prompt in shown, REBUILD
        assert {option.correct for option in question.options} == {True, False}
        assert len({option.why for option in question.options}) == len(question.options) >= 3
        for option in question.options:
            assert option.text in shown, REBUILD
            assert option.why not in shown


@each_lesson
def test_it_meets_the_standard(lesson):
    course, package = notebooks.read(lesson.notebook("course")), lesson.package()
    assert all("slideshow" in cell.metadata for cell in course.cells)
    assert all(len(exercise.hints) >= 2 for exercise in package.check.exercises.values())
    assert all(stored.path.exists() for stored in lesson.stored())
    if lesson.name.startswith(SHORT):
        return
    prose = "\n".join(sources(course, "markdown"))
    words = re.findall(
        r"[A-Za-z']{2,}|\ba\b", re.sub(r"\$\$.*?\$\$|\$.*?\$", "", prose, flags=re.S)
    )
    assert 1500 <= len(words) <= 3100
    for part in ("(core)", "(optional)", "**Try this**", "<details>", "Summary", "References"):
        assert part in prose
    assert len(package.quiz.questions) >= 4
    assert len(package.check.exercises) >= 4
    practical = "\n".join(sources(notebooks.read(lesson.notebook("exercises")), "markdown"))
    assert "## Stretch" in practical
    assert "A worked answer" in practical
