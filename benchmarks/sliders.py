"""Time from a slider's move to the new picture, in Chromium against a real JupyterLab.

usage: python -m benchmarks.sliders [LESSON ...]

First lesson 02's main explorer is timed beside the same figure under `ipywidgets.interact`.
Then every slider of every explorer is timed; an explorer's figure is its slowest slider's median.
So is each menu option, tick box and button, once, but for those that start a task.
"""

import statistics
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from dgpcourse.classroom import notebooks
from dgpcourse.classroom.build import find_lessons
from tests.browser.lab import ROOT, jupyterlab

OURS = """
from dgpcourse.lessons import sampling_deep_gps as lesson
ours = lesson.layer_by_layer()
ours
"""
INTERACT = """
import ipywidgets, matplotlib.pyplot as plt
from dgpcourse.classroom.canvas import lay_out
from dgpcourse.classroom.style import FIGURE_STYLE

@ipywidgets.interact(j=ipywidgets.IntSlider(2, 1, 8), lengthscale=(0.3, 3.0, 0.02))
def same_figure(j, lengthscale=0.7):
    with plt.rc_context(FIGURE_STYLE):
        like = ours.canvas.figure
        figure = plt.figure(figsize=like.get_size_inches(), dpi=like.dpi)
        ours.draw(*lay_out(figure, ours.frames), j=j, lengthscale=lengthscale, mean="zero", seed=0)
        plt.show()
"""
# Walks a slider one way and then the other. The clock stops when the new picture is decoded.
MOVES = """async (handle, count) => {
  const cell = handle.closest('.jp-Cell'), times = [];
  const source = () => [...cell.querySelectorAll('.jp-OutputArea img')].at(-1);
  const at = name => Number(handle.getAttribute(name));
  let up = at('aria-valuenow') < (at('aria-valuemin') + at('aria-valuemax')) / 2;
  for (let move = 0; move < count; move++) {
    if (at('aria-valuenow') >= at('aria-valuemax')) up = false;
    if (at('aria-valuenow') <= at('aria-valuemin')) up = true;
    const before = source()?.src, start = performance.now();
    handle.dispatchEvent(new KeyboardEvent('keydown', {key: up ? 'ArrowRight' : 'ArrowLeft'}));
    const changed = () => source() && source().src !== before;
    while (!changed() && performance.now() - start < 1500) await new Promise(r => setTimeout(r, 1));
    if (!changed()) {
      if (times.length || move > 0) break;  // a setting that only a button's work reads
      continue;
    }
    await source().decode();
    times.push(performance.now() - start);
    await new Promise(resolve => setTimeout(resolve, 60));
  }
  return times;
}"""
CLICKS = """async cell => {
  const source = () => [...cell.querySelectorAll('.jp-OutputArea img')].at(-1), times = [];
  const all = selector => [...cell.querySelectorAll(`.dgp-card:has(> .dgp-picture) ${selector}`)];
  const choose = option => () => {
    option.selected = true;
    option.parentElement.dispatchEvent(new Event('change', {bubbles: true}));
  };
  const task = '.widget-box:has(> .widget-hprogress) > *';
  const pressed = all(`:is(button:not(.mod-active, ${task}), input[type=checkbox])`);
  const chosen = all('option:not(:checked)').map(choose);
  for (const act of [...chosen, ...pressed.map(control => () => control.click())]) {
    const before = source().src, start = performance.now();
    act();
    const changed = () => source().src !== before;
    while (!changed() && performance.now() - start < 3000) await new Promise(r => setTimeout(r, 1));
    if (!changed()) continue;  // it leaves the picture as it was
    await source().decode();
    times.push(performance.now() - start);
    await new Promise(resolve => setTimeout(resolve, 60));
  }
  return times;
}"""


def slider_medians(cell, moves):
    times = [handle.evaluate(MOVES, moves) for handle in cell.locator(".noUi-handle").all()]
    return [statistics.median(each) for each in times if each]


def wait_until_idle(notebook):
    notebook.page.wait_for_function(
        """() => jupyterapp.shell.currentWidget.content.widgets.every(
             cell => cell.model.type !== 'code' || cell.model.executionState === 'idle')"""
    )


def against_interact(lab):
    cells = [new_code_cell(OURS), new_code_cell(INTERACT)]
    nbformat.write(
        new_notebook(cells=cells, metadata=notebooks.METADATA), lab.folder / "both.ipynb"
    )
    with lab.notebook("both.ipynb") as notebook:
        notebook.run_all()
        medians = []
        for index in (0, 1):
            cell = notebook.cell(index)
            cell.locator(".jp-OutputArea img").wait_for()
            medians.append(statistics.mean(slider_medians(cell, 21)))
    ours, theirs = medians
    print(f"Lesson 02's main explorer: {ours:.0f} ms; under interact: {theirs:.0f} ms; ", end="")
    print(f"ratio {ours / theirs:.2f}\n", flush=True)


def explorer_times(lab, lesson, folder):
    """Each explorer's slowest slider, and the time of every click."""
    slides, clicks = [], []
    cells = notebooks.read(lesson.notebook(folder)).cells
    pictured = [i for i, cell in enumerate(cells) if "image/png" in str(cell.get("outputs"))]
    with lab.notebook(f"{folder}/{lesson.name}.ipynb") as notebook:
        notebook.run_all()
        wait_until_idle(notebook)
        for index in pictured:
            cell = notebook.cell(index)
            cell.locator(".jp-OutputArea img").first.wait_for()
            notebook.page.wait_for_timeout(200)
            notebook.screenshot(f"{lesson.name[:2]}-{folder}-{index:02}")
            if medians := slider_medians(cell, 5):
                slides.append(max(medians))
            clicks += cell.evaluate(CLICKS)
    return slides, clicks


def main():
    with jupyterlab() as lab:
        against_interact(lab)
        print("| lesson | sliders in the lesson | in its solutions | clicks: median, slowest |")
        print("|---|---|---|---|")
        for lesson in find_lessons(ROOT, sys.argv[1:]):
            found = [explorer_times(lab, lesson, folder) for folder in ("course", "solutions")]
            slides, clicks = zip(*found, strict=True)
            clicks = [time for times in clicks for time in times]
            summary = [statistics.median(clicks), max(clicks)] if clicks else []
            cells = [", ".join(f"{t:.0f}" for t in times) or "none" for times in (*slides, summary)]
            print(f"| {lesson.name[:2]} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
