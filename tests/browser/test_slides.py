"""The course at a projector of 1280 × 720. To check one lesson:

pytest tests/browser/test_slides.py --slow -k 05_
"""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from dgpcourse.classroom import notebooks
from tests.browser.slides import SHOWN, click_to, presenting, tour
from tests.course.lessons import LESSONS, each_lesson

DEMO = """
from dgpcourse.classroom import Choice, Explorer, Question, Quiz, right, wrong
names = Choice("name", [letter * 30 for letter in "ab"])
Explorer(lambda panel, n, name: panel.line([0, 1], [0, n]) or f"n is {n}", n=(0, 20), name=names)
"""
QUIZ = """
options = right("$2$", "It is even."), wrong("$3$", "It is odd.")
Quiz({"q": Question("Which is even?", *options)})("q")
"""


def write_deck(lab, name, *cells):
    for cell in cells:
        cell.metadata["slideshow"] = {"slide_type": "slide"}
    deck = new_notebook(cells=list(cells), metadata=notebooks.METADATA)
    nbformat.write(deck, lab.folder / "course" / f"{name}.ipynb")


def test_controls_work_on_a_slide_and_leave_the_clicker_working(lab):
    title, end = new_markdown_cell("# Title"), new_markdown_cell("The end")
    write_deck(lab, "demo", title, new_code_cell(DEMO), new_code_cell(QUIZ), end)
    with presenting(lab, "demo") as page:
        slide = page.locator(SHOWN)
        click_to(page, 1)
        before = slide.locator(".dgp-picture").get_attribute("src")
        slide.locator(".noUi-touch-area").hover()
        page.mouse.down()
        page.mouse.move(1000, 100, steps=3)
        page.mouse.up()
        expect(slide).to_contain_text("n is 20")
        expect(slide.locator(".dgp-picture")).not_to_have_attribute("src", before)
        click_to(page, 2)
        click_to(page, 1, "PageUp")
        expect(slide).to_contain_text("n is 20")
        slide.locator("select").focus()
        click_to(page, 2)

        expect(slide.locator(".dgp-note")).to_have_count(0)
        slide.get_by_role("button", name="Reveal").click()
        expect(slide.locator(".dgp-good")).to_contain_text("It is even.")
        click_to(page, 3)

        page.keyboard.press("Escape")
        expect(slide).to_have_count(0)
        page.locator('.jp-NotebookPanel-toolbar [data-command="deck:toggle"]').click()
        expect(slide).to_contain_text("The end")
        click_to(page, 0, "Home")


def test_a_slide_that_does_not_fit_is_named(lab):
    long = "A line.\n\n" * 30
    texts = (
        "# Fits",
        long,
        f"<details><summary>More</summary>\n\n{long}</details>",
        f"$${'x + ' * 60} x$$",
    )
    write_deck(lab, "crowded", *map(new_markdown_cell, texts))
    tall, opened, wide = tour(lab, "crowded")
    assert tall.startswith("crowded, slide 2 ")
    assert "px too tall" in tall
    assert "explanation open" in opened
    assert "px too wide" in wide


@each_lesson
def test_no_lesson_ends_on_a_skipped_cell(lesson):
    """Run All leaves the last cell active, and slide mode would then open on a blank screen."""
    assert (
        notebooks.read(lesson.notebook("course")).cells[-1].metadata.slideshow.slide_type != "skip"
    )


@pytest.mark.parametrize(
    "name",
    [pytest.param(x.name, marks=pytest.mark.slow if i else ()) for i, x in enumerate(LESSONS)],
)
def test_every_slide_fits_the_screen(lab, name):
    if faults := tour(lab, name):
        pytest.fail("\n".join(faults), pytrace=False)
