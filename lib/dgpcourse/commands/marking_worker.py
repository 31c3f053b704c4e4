"""The process in which a learner's code runs. It logs each step before taking it."""

import faulthandler
import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from dgpcourse.classroom.check import Checker


class Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen, but `%matplotlib inline` should pass."""

    def showtraceback(self, *_: object, **__: object) -> None:
        """Nobody would read it, and it is slow to format."""


def run(job: dict[str, Any], tell: Callable[..., None]) -> None:
    """Judge each answer as soon as it is defined and, unless it was right, again at the end."""
    judges = {name: e.judge for name, e in import_module(job["package"]).check.exercises.items()}
    Checker.__call__ = lambda *_, **__: None  # type: ignore  # the notebook's own checks
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    sys.path.append("")  # for the learner's own modules
    waiting, hanging = dict(job["answers"]), set()
    latest: dict[str, object] = {}

    def judge(name: str, when: str) -> None:
        step = f"{name}:{when}"
        if step in job["skipped"]:
            hanging.add(name)
            return
        hanging.discard(name)
        tell("step", step)
        try:
            verdict = judges[name](latest[name])[0]
        except BaseException:  # such as the SystemExit of `exit()`
            verdict = "raised"
        tell("verdict", name, "wrong" if verdict == "mistake" else verdict)
        if verdict == "right":
            del waiting[name]

    for label, code in job["statements"]:
        if label in job["skipped"]:
            continue
        tell("step", label)
        shell.run_cell(code, silent=True)
        for name, function in list(waiting.items()):
            answer = shell.user_ns.get(function)
            if callable(answer) and answer is not latest.get(name):
                latest[name] = answer
                judge(name, label)
    for name in list(waiting):
        if name not in latest:
            tell("verdict", name, "not found")
        elif name not in hanging:
            judge(name, "end")  # it may call something that was defined after it


def main(job_file: str, log_file: str) -> None:
    job = json.loads(Path(job_file).read_bytes())
    faulthandler.dump_traceback_later(job["seconds"], exit=True)  # should the grader be killed
    with open(log_file, "a") as log:

        def tell(*message: str) -> None:
            print(json.dumps(message), file=log, flush=True)

        run(job, tell)
        tell("end")
    time.sleep(job["seconds"])  # the grader finds our children through us, and then ends us all


if __name__ == "__main__":
    main(*sys.argv[1:])
