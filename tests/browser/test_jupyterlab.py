"""The course as a learner meets it. Pictures of each stage go to screenshots/."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from dgpcourse.classroom import notebooks
from tests.browser.lab import ROOT

LESSON = "04_step_function_warping.ipynb"


@pytest.fixture(scope="module")
def lesson(lab):
    with lab.notebook(f"course/{LESSON}") as notebook:
        expect(notebook.page.locator(".jp-OutputArea img").first).to_be_visible()
        expect(notebook.page.get_by_text("model not found")).to_have_count(0)
        notebook.screenshot("opened")
        notebook.run_all()
        yield notebook


def test_a_slider_changes_the_picture(lesson):
    cell = lesson.cell("warp_by_hand")
    picture = cell.locator(".dgp-picture")
    before, pixels = picture.get_attribute("src"), picture.screenshot()
    cell.locator(".noUi-handle").first.press("PageUp")
    expect(picture).not_to_have_attribute("src", before)
    assert picture.screenshot() != pixels
    lesson.screenshot("slider")


def test_a_quiz_explains_its_answer_with_typeset_mathematics(lesson):
    cell = lesson.cell("lesson.quiz(")
    expect(cell.locator(".dgp-note")).to_have_count(0)
    cell.get_by_role("button", name="A", exact=True).click()
    cell.get_by_role("button", name="Answer").click()
    expect(cell.locator(".dgp-good").first).to_be_visible()
    expect(cell.locator(".dgp-card mjx-container").first).to_be_visible()
    expect(cell.locator(".dgp-card")).not_to_contain_text("\\(")
    lesson.screenshot("quiz")


def test_training_can_be_stopped(lesson):
    cell = lesson.cell("train_live")
    before = cell.locator(".dgp-picture").get_attribute("src")
    cell.get_by_role("button", name="Train").click()
    expect(cell.get_by_text(re.compile(r"^[1-9]\d?%$"))).to_be_visible()
    cell.get_by_role("button", name="Stop").click()
    expect(cell.get_by_text("stopped at")).to_be_visible()
    expect(cell.get_by_role("button", name="Train")).to_be_enabled()
    expect(cell.locator(".dgp-picture")).not_to_have_attribute("src", before)
    lesson.screenshot("stopped")


def test_an_exercise_fails_and_then_passes(lab):
    solution = notebooks.read(ROOT / "solutions" / LESSON)
    name, code = next(iter(notebooks.solutions_in(solution).items()))
    function = re.search(r"def (\w+)", code)[1]
    with lab.notebook(f"exercises/{LESSON}") as notebook:
        notebook.run("import ")
        for source, outcome in [
            (None, "Not attempted."),
            (f"def {function}(*arguments):\n    return 1.0", "Not yet."),
            (code, "Right."),
        ]:
            notebook.run(f"def {function}", source)
            verdict = notebook.run(f'check("{name}"')
            expect(verdict).to_contain_text(outcome)
            if outcome == "Not yet.":
                verdict.get_by_role("button", name="Hint 1").click()
                expect(verdict).to_contain_text("Hint 1.")
                notebook.screenshot("exercise-failed")
        expect(verdict.locator(".dgp-picture")).to_be_visible()
        notebook.screenshot("exercise-passed")


def test_stale_slider_moves_are_dropped_and_the_last_is_drawn(lab):
    code = """
import time
from dgpcourse.classroom import Explorer
frames = []
def draw(panel, n):
    frames.append(time.sleep(1))
    return f"at {n} after {len(frames)} frames"
Explorer(draw, n=(0, 20))
"""
    slow = new_notebook(cells=[new_code_cell(code)], metadata=notebooks.METADATA)
    nbformat.write(slow, lab.folder / "slow.ipynb")
    with lab.notebook("slow.ipynb") as notebook:
        cell = notebook.run("Explorer")
        cell.locator(".noUi-handle").evaluate(
            """handle => { for (let i = 0; i < 20; i++)
                 handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'})) }"""
        )
        caption = cell.get_by_text(re.compile(r"at 20 after \d+ frames")).inner_text()
        assert int(caption.split()[3]) <= 4
