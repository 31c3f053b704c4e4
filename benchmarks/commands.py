"""The wall-clock time of each `dgpcourse` command, from a new process.

usage: python -m benchmarks.commands

`build` is timed by `benchmarks.notebooks`, since its time is that of the notebooks that it runs.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.course.lessons import ROOT


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "dgpcourse", *map(str, arguments)]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def hand_ins(folder: Path, pattern: str, learners: int) -> Path:
    for learner in range(learners):
        (own := folder / f"learner {learner}").mkdir(parents=True)
        for notebook in (ROOT / "solutions").glob(pattern):
            shutil.copy(notebook, own)
    return folder


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        output = ("--output", scratch / "grades.xlsx")
        runs = {
            "`--help`": ("--help",),
            "`start --no-launch`, into a new folder": ("start", scratch / "mine", "--no-launch"),
            "the same again": ("start", scratch / "mine", "--no-launch"),
            "`doctor`": ("doctor",),
            "`site`": ("site", scratch / "site"),
            "`grade`, lesson 02 from one learner": ("grade", hand_ins(scratch / "a", "02*", 1)),
            "… from twelve learners": ("grade", hand_ins(scratch / "b", "02*", 12)),
            "… every lesson from one learner": ("grade", hand_ins(scratch / "c", "*.ipynb", 1)),
        }
        print("| command | seconds |\n|---|---|")
        for label, arguments in runs.items():
            taken = seconds(*arguments, *(output if arguments[0] == "grade" else ()))
            print(f"| {label} | {taken:.1f} |", flush=True)


if __name__ == "__main__":
    main()
