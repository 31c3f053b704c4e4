"""Presenting a notebook as an instructor does, and measuring what the room would see."""

import io
from contextlib import contextmanager

from PIL import Image
from playwright.sync_api import expect

from dgpcourse.classroom import notebooks
from tests.browser.lab import ROOT

SHOWN = ".jp-Cell.jp-deck-mod-onscreen"
ACTIVE = "jupyterapp.shell.currentWidget.content.activeCellIndex"
HEIGHTS = "cells => cells.map(cell => Math.round(cell.getBoundingClientRect().height))"

# Pixels by which the slide is too tall, and by which any part of it is too wide.
OVERFLOW = """async cells => {
  await Promise.all(cells.flatMap(c => [...c.querySelectorAll('img')]).map(i => i.decode()));
  await document.fonts.ready;
  const height = cells.reduce((sum, cell) => sum + cell.getBoundingClientRect().height, 0);
  const parts = cells.flatMap(cell => [...cell.querySelectorAll(
    '.jp-RenderedMarkdown, .cm-scroller, .jp-OutputArea-output, .widget-box, table')]);
  const formulas = cells.flatMap(cell => [...cell.querySelectorAll('mjx-math')].map(
    math => math.getBoundingClientRect().right - cell.getBoundingClientRect().right));
  const wide = Math.max(0, ...formulas, ...parts.map(p => p.scrollWidth - p.clientWidth));
  return {tall: Math.ceil(height - innerHeight), wide: Math.floor(wide)};
}"""
UNTYPESET = r"""cells => cells.some(cell => cell.querySelector('mjx-merror') ||
  [...cell.querySelectorAll('.jp-RenderedMarkdown, .widget-htmlmath')].some(
    text => /\$[^$]+\$|\\\(|\\\[/.test(text.innerText)))"""


@contextmanager
def presenting(lab, name):
    """The page, at the first slide, after the Present button has run every cell."""
    with lab.notebook(f"course/{name}.ipynb") as notebook:
        notebook.page.locator(".jp-NotebookPanel-toolbar").get_by_text("Present").click()
        try:
            expect(notebook.page.locator(f"{SHOWN} h1")).to_be_visible()
            assert not notebook.page.locator(".jp-OutputArea [data-mime-type$=stderr]").count()
            yield notebook.page
        finally:  # JupyterLab remembers slide mode, and the next notebook would open in it
            with notebook.page.expect_response("**/settings/jupyterlab-slideshow*"):
                notebook.command("deck:stop")


def slides_of(cells):
    """The indices of each slide's cells."""
    slides = []
    for index, cell in enumerate(cells):
        kind = cell.metadata.slideshow.slide_type
        if kind in ("slide", "subslide") or not slides:
            slides.append([])
        if kind not in ("skip", "notes"):
            slides[-1].append(index)
    return slides


def click_to(page, index, key="PageDown"):
    page.keyboard.press(key)
    page.wait_for_function(f"{ACTIVE} === {index}", timeout=30_000)


def states(page):
    """Puts the slide into each state that a presenter can, and names it."""
    slide = page.locator(SHOWN)
    yield "as it opens"
    for summary in slide.locator("summary").all():
        summary.click()
        yield "with its explanation open"
        summary.click()
    for quiz in slide.locator(".dgp-card:has(> .dgp-prompt)").all():
        quiz.get_by_role("button", name="A", exact=True).click()
        quiz.get_by_role("button", name="Reveal").click()
        expect(quiz.get_by_role("button", name="Reset")).to_be_visible()
        if quiz.get_by_role("button", name="Show the").count():
            turn = quiz.get_by_role("button", name="Show the answers")
            expect(quiz.locator(".dgp-evidence .dgp-picture")).to_be_visible()
            yield "with its experiment"
            turn.click()
            expect(turn).to_be_hidden()
        yield "with its answers"


def faults(page):
    slide = page.locator(SHOWN)
    for _ in range(50):
        if not (untypeset := slide.evaluate_all(UNTYPESET)):
            break
        page.wait_for_timeout(100)
    overflow = slide.evaluate_all(OVERFLOW)
    found = [f"{pixels} px too {way}" for way, pixels in overflow.items() if pixels > 1]
    if found:
        found[-1] += f" (its cells are {slide.evaluate_all(HEIGHTS)} px tall)"
    return found + ["has mathematics that is not typeset"] * untypeset


def tour(lab, name):
    """Click through a lesson. Returns its faults, and leaves contact sheets in screenshots/."""
    cells, found, pictures = notebooks.read(lab.folder / "course" / f"{name}.ipynb").cells, [], []
    with presenting(lab, name) as page:
        for number, slide in enumerate(slides_of(cells), 1):
            for index in filter(None, slide):
                click_to(page, index)
            where = f"{name}, slide {number} (cells {slide}, {cells[slide[0]].source[:40]!r})"
            for state in states(page):
                found += [f"{where}, {state}: {fault}" for fault in faults(page)]
                pictures.append(page.screenshot(type="jpeg", animations="disabled"))
    save_contact_sheets(name, pictures)
    return found


def save_contact_sheets(name, pictures, across=4, down=6):
    (ROOT / "screenshots").mkdir(exist_ok=True)
    for first in range(0, len(pictures), across * down):
        sheet = Image.new("RGB", (644 * across, 364 * down), "grey")
        for place, picture in enumerate(pictures[first : first + across * down]):
            corner = (2 + 644 * (place % across), 2 + 364 * (place // across))
            sheet.paste(Image.open(io.BytesIO(picture)).reduce(2), corner)
        sheet.save(ROOT / "screenshots" / f"slides-{name}-{first + 1:02}.png")
