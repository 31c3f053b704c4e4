"""Each notebook's time and peak memory on one core, kernel start included. Linux only.

usage: python -m benchmarks.notebooks [LESSON ...]
"""

import os
import sys
import time

from nbformat.v4 import new_code_cell

from dgpcourse.classroom import notebooks
from dgpcourse.classroom.build import find_lessons
from tests.browser.lab import ROOT

PEAK = "print(next(s.split()[1] for s in open('/proc/self/status') if s.startswith('VmHWM')))"


def measure(path):
    notebook = notebooks.read(path)
    notebook.cells.append(new_code_cell(PEAK))
    start = time.perf_counter()
    executed = notebooks.execute(notebook, path.parent)
    megabytes = int(executed.cells[-1].outputs[0].text) / 1024
    return f"{time.perf_counter() - start:.0f} s, {megabytes:.0f} MB"


def main():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| lesson | course | solutions |\n|---|---|---|")
    for lesson in find_lessons(ROOT, sys.argv[1:]):
        cells = [measure(lesson.notebook(folder)) for folder in ("course", "solutions")]
        print(f"| {lesson.name[:2]} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
