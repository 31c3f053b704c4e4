import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from dgpcourse.classroom import notebooks
from dgpcourse.commands import cli
from tests.course.lessons import LESSONS, ROOT

SOLVED = "def f(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the first lesson, whose reveals go to a scratch file."""
    (tmp_path / "lib" / "dgpcourse").mkdir(parents=True)
    for folder in ("course", "exercises", "solutions"):
        (tmp_path / folder).mkdir()
        shutil.copy(LESSONS[0].notebook(folder), tmp_path / folder)
    monkeypatch.setattr(LESSONS[0].package().check, "solutions_path", tmp_path / "solutions.json")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_solutions_are_blanked_and_extracted():
    hidden = new_code_cell("secret", metadata={"tags": ["solution"]})
    solution = new_notebook(cells=[new_code_cell(SOLVED), new_code_cell("check('f', f)"), hidden])
    blanked, _ = notebooks.exercise_from(solution).cells
    assert blanked.source == "def f(x):\n    # Your code here.\n    raise NotImplementedError"
    assert notebooks.solutions_in(solution) == {"f": "def f(x):\n    return x"}


def test_an_unclosed_solution_is_refused_rather_than_leaked():
    with pytest.raises(ValueError, match="do not pair up"):
        notebooks.exercise_from(new_notebook(cells=[new_code_cell(SOLVED.rsplit("\n", 1)[0])]))


def test_stderr_is_not_stored():
    cell = new_code_cell("warn()", outputs=[new_output("stream", name="stderr", text="careful")])
    with pytest.raises(ValueError, match="careful"):
        notebooks.for_storage(new_notebook(cells=[cell]))


def test_build_makes_the_stored_exercise_and_runs_the_notebooks(checkout):
    name = f"{LESSONS[0].name}.ipynb"
    (checkout / "exercises" / name).unlink()
    nbformat.write(
        notebooks.exercise_from(notebooks.read(ROOT / "course" / name)), f"course/{name}"
    )
    cli.main(["build"])
    assert notebooks.read(checkout / "exercises" / name) == notebooks.read(
        ROOT / "exercises" / name
    )
    assert "image/png" in (checkout / "course" / name).read_text(encoding="utf-8")


def test_build_spares_a_learners_work(checkout):
    [path] = (checkout / "exercises").iterdir()
    worked = notebooks.read(path)
    worked.cells.append(new_code_cell("mine = 1", execution_count=1))
    nbformat.write(worked, path)
    with pytest.raises(SystemExit, match="has been worked in"):
        cli.main(["build", "--no-run"])
    assert notebooks.read(path) == worked


def test_an_unknown_lesson_or_folder_is_named(checkout, monkeypatch):
    with pytest.raises(SystemExit, match="No lesson starts with '77'"):
        cli.main(["build", "77"])
    monkeypatch.chdir("course")
    with pytest.raises(SystemExit, match="top of a dgplab checkout"):
        cli.main(["build"])
