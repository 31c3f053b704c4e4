"""Each notebook in a new kernel, with every control worked afterwards."""

import json

import nbformat
import pytest

from dgpcourse.classroom import notebooks
from tests.course.lessons import ROOT, SHORT, each_lesson

WITHOUT_TENSORFLOW = ("00", "02", "09", "12")
NO_NETWORK = """
import sys
def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "urllib.Request"):
        raise RuntimeError(f"a notebook must run offline: {arguments}")
sys.addaudithook(refuse)
"""


def run_and_drive(lesson, folder, to_the_end=False):
    notebook = notebooks.read(lesson.notebook(folder))
    driving = (
        f"import json, sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from tests.course.driver import drive_everything\n"
        f"print(json.dumps(drive_everything({to_the_end})))"
    )
    first, last = map(nbformat.v4.new_code_cell, (NO_NETWORK, driving))
    notebook.cells = [first, *notebook.cells, last]
    executed = notebooks.execute(notebook, lesson.notebook(folder).parent)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert [output for output in outputs if output.output_type == "error"] == []
    printed = "".join(output.get("text", "") for output in executed.cells[-1].outputs)
    report = json.loads(printed.splitlines()[-1])
    assert report["megabytes_after_driving"] < 1200
    assert not (report["tensorflow"] and lesson.name.startswith(WITHOUT_TENSORFLOW))
    return report


class TestCourse:
    @each_lesson
    def test_every_control_works(self, lesson):
        enough = 1 if lesson.name.startswith(SHORT) else 3
        assert run_and_drive(lesson, "course")["explorers"] >= enough

    @pytest.mark.slow
    @each_lesson
    def test_every_task_runs_to_its_end(self, lesson):
        assert run_and_drive(lesson, "course", to_the_end=True)["explorers"]


class TestSolutions:
    @each_lesson
    def test_every_answer_is_right_and_drives_its_picture(self, lesson):
        expected = dict.fromkeys(lesson.package().check.exercises, "right")
        assert run_and_drive(lesson, "solutions")["verdicts"] == expected


class TestExercises:
    @each_lesson
    def test_untouched_they_run_to_the_end_and_are_not_attempted(self, lesson):
        expected = dict.fromkeys(lesson.package().check.exercises, "not attempted")
        assert run_and_drive(lesson, "exercises")["verdicts"] == expected
