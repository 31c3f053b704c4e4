"""A learner alone on Binder: one core, and every lesson opened, run and closed in turn.

usage: python -m benchmarks.binder ENVIRONMENT [LESSON ...]

ENVIRONMENT is the folder of an environment that was made as Binder makes it:
    micromamba create --prefix ENVIRONMENT --file environment.yml
    micromamba run --prefix ENVIRONMENT bash postBuild

The server and its kernels share one core; Chromium, which is not on Binder's bill, has the others.
Memory is the sum of their resident sets, which counts shared pages more than once. Linux only.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect

from benchmarks.sliders import wait_until_idle
from dgpcourse.classroom.build import find_lessons
from tests.browser.lab import ROOT, jupyterlab

OPEN = "path => { jupyterapp.commands.execute('docmanager:open', {path}) }"
READY = """path => {
  const panel = jupyterapp.shell.currentWidget;
  return panel?.context?.path === path && panel.context.isReady
    && panel.sessionContext.kernelDisplayStatus === 'idle';
}"""
ERRORS = """() => jupyterapp.shell.currentWidget.model.toJSON().cells
  .flatMap(cell => cell.outputs ?? []).filter(output => output.output_type === 'error')
  .map(output => `${output.ename}: ${output.evalue}`)"""
# Only the tab is closed. Ending its kernel is left to the settings that the course ships.
CLOSE = """() => {
  const panel = jupyterapp.shell.currentWidget;
  panel.model.dirty = false;
  panel.close();
}"""


class Memory:
    """The most that a process and its descendants have held at once, in MB."""

    def __init__(self, server):
        self.server, self.peak = server, 0
        threading.Thread(target=self._sample, daemon=True).start()

    def now(self):
        total = 0
        for process in [self.server, *self.server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6

    def _sample(self):
        with suppress(psutil.NoSuchProcess):
            while True:
                now = self.now()
                self.peak = max(self.peak, now)
                time.sleep(0.1)

    def take_peak(self):
        peak, self.peak = self.peak, 0
        return peak


def server_on(core):
    [server] = [child for child in psutil.Process().children() if "jupyterlab" in child.cmdline()]
    for thread in server.threads():
        os.sched_setaffinity(thread.id, [core])
    return server


def seconds_until_the_explorer_moves(notebook):
    start = time.perf_counter()
    notebook.run_all()
    cell = notebook.cell("first_look")
    picture, handle = cell.locator(".dgp-picture"), cell.locator(".noUi-handle")
    handle.wait_for()
    before = picture.get_attribute("src")
    handle.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)
    return time.perf_counter() - start


def open_tab(notebook, path):
    notebook.page.evaluate(OPEN, path)
    notebook.page.wait_for_function(READY, arg=path)


def finish_and_close(notebook, server):
    wait_until_idle(notebook)
    if errors := notebook.page.evaluate(ERRORS):
        raise RuntimeError(f"The notebook raised {errors}")
    kernels = server.children()
    notebook.page.evaluate(CLOSE)
    if psutil.wait_procs(kernels, timeout=60)[1]:
        raise RuntimeError("Closing a notebook did not end its kernel.")
    notebook.page.wait_for_function(
        "() => jupyterapp.serviceManager.sessions.running().next().done"
    )


def cpu_seconds(server):
    """Those of kernels count once the kernels have ended."""
    return sum(server.cpu_times()[:4])


def measure(lessons):
    first, *others = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, others or [first])
    with jupyterlab() as lab:
        server = server_on(first)
        memory = Memory(server)
        print(f"The server alone: {memory.now():.0f} MB")
        with lab.notebook("course/00_start_here.ipynb") as notebook:
            seconds = seconds_until_the_explorer_moves(notebook)
            print(f"From Run All until lesson 00's explorer moves: {seconds:.1f} s\n")
            finish_and_close(notebook, server)
            peaks = [memory.take_peak()]
            print("| lesson | course (MB) | solutions (MB) |\n|---|---|---|", flush=True)
            for lesson in lessons:
                for folder in ("course", "solutions"):
                    open_tab(notebook, f"{folder}/{lesson.name}.ipynb")
                    notebook.run_all()
                    finish_and_close(notebook, server)
                    peaks.append(memory.take_peak())
                print(f"| {lesson.number} | {peaks[-2]:.0f} | {peaks[-1]:.0f} |", flush=True)
            print(f"\nPeak of the server and its kernels: {max(peaks):.0f} MB")
            print(f"Afterwards: {memory.now():.0f} MB")
            print(f"CPU time of the server and its kernels: {cpu_seconds(server):.0f} s")
            open_tab(notebook, "course/00_start_here.ipynb")  # `lab.notebook` ends by closing one


def main():
    if len(sys.argv) < 2 or not Path(sys.argv[1], "bin", "python").exists():
        sys.exit(__doc__)
    environment = Path(sys.argv[1]).resolve()
    if Path(sys.prefix).resolve() != environment:
        python = environment / "bin" / "python"
        os.environ["PATH"] = f"{python.parent}:{os.environ['PATH']}"
        os.execv(python, [python, "-m", "benchmarks.binder", *sys.argv[1:]])
    measure(find_lessons(ROOT, sys.argv[2:]))


if __name__ == "__main__":
    main()
