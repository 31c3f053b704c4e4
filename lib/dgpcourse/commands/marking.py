"""Marking one notebook, from outside the process that runs it.

A step that hangs or crashes ends that process. Another then runs the notebook without the step.
"""

import ast
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import joblib
import psutil
from IPython.core.inputtransformer2 import TransformerManager

from dgpcourse.classroom.notebooks import fresh_start
from dgpcourse.commands.hand_ins import MAX_BYTES

MAX_MEMORY = 4 * 2**30
MAX_RUNS = 8
START_UP = 120  # seconds for our own imports, which do not count against the notebook


@dataclass
class Marks:
    verdicts: dict[str, str]  # by exercise
    notes: list[str] = field(default_factory=list)

    @property
    def right(self) -> int:
        return list(self.verdicts.values()).count("right")


def markers() -> int:
    """How many notebooks can run at once, each with a core and its share of memory."""
    cores = joblib.cpu_count(only_physical_cores=True)  # which heeds a container's quota
    return max(1, min(cores, psutil.virtual_memory().available // MAX_MEMORY))


def mark(
    cells: Sequence[str],
    package: str,
    answers: Mapping[str, str],
    seconds: float,
    companions: Sequence[Path] = (),
    stop: threading.Event | None = None,
) -> Marks:
    """Judge the function that `answers` names for each exercise of the lesson `package`."""
    marks = Marks(dict.fromkeys(answers, "not reached"))
    stop = stop or threading.Event()
    statements = list(_statements(cells, marks.notes))
    skipped: list[str] = []
    for _ in range(MAX_RUNS):
        waiting = {name: answers[name] for name in answers if marks.verdicts[name] != "right"}
        job = {"package": package, "answers": waiting, "statements": statements, "skipped": skipped}
        with _worker(job | {"seconds": seconds + START_UP}, companions) as (process, log):
            step, failure, seconds = _watch(process, log, seconds, marks.verdicts, stop)
        if failure is None:
            break
        marks.notes.append(f"{step.partition(':')[0]} {failure}")
        skipped.append(step)
        if judged := [name for name in answers if step.startswith(f"{name}:")]:
            marks.verdicts[judged[0]] = failure
    else:
        marks.notes.append(f"stopped after {MAX_RUNS} attempts")
    return marks


def _statements(cells: Sequence[str], notes: list[str]) -> Iterator[tuple[str, str]]:
    """A label and the code of each top-level statement, so that one can be left out alone."""
    for number, cell in enumerate(cells, 1):
        try:
            body = ast.parse(TransformerManager().transform_cell(cell)).body
            yield from [(f"code cell {number}:{i}", ast.unparse(s)) for i, s in enumerate(body)]
        except SyntaxError, ValueError, RecursionError, MemoryError:
            notes.append(f"code cell {number} is not valid Python")


@contextmanager
def _worker(
    job: dict[str, object], companions: Sequence[Path]
) -> Iterator[tuple[psutil.Popen, Path]]:
    with tempfile.TemporaryDirectory(prefix="dgpcourse-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        work, log, job_file = scratch / "work", scratch / "log", scratch / "job"
        work.mkdir()
        for path in companions:
            with suppress(OSError):  # the notebook may well do without it
                if path.stat().st_size <= MAX_BYTES:
                    shutil.copyfile(path, work / path.name)
        log.touch()
        job_file.write_text(json.dumps(job))
        private = dict.fromkeys(("IPYTHONDIR", "TMPDIR"), str(work))
        private |= {"OMP_NUM_THREADS": "1"}  # the other cores are other notebooks'
        private |= {"MPLBACKEND": "Agg", "PIP_NO_INDEX": "1"}  # a stray `%pip install` does nothing
        process = psutil.Popen(
            [sys.executable, "-P", "-m", "dgpcourse.commands.marking_worker", job_file, log],
            cwd=work,
            env=os.environ | fresh_start(str(scratch / "progress")) | private,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield process, log
        finally:
            _end(process)


def _watch(
    process: psutil.Popen,
    log: Path,
    seconds: float,
    verdicts: dict[str, str],
    stop: threading.Event,
) -> tuple[str, str | None, float]:
    """Collect verdicts. Returns the last step, how it failed if it did, and the seconds left.

    A step may take half of the time that is left, which leaves some for those after a hang.
    """
    step, began, heard = "", time.monotonic(), 0
    while True:
        alive, now = process.poll() is None, time.monotonic()
        lines = log.read_text().split("\n")[heard:-1]
        heard += len(lines)
        for kind, *message in map(json.loads, lines):
            if kind == "end":
                return step, None, seconds
            if kind == "verdict":
                verdicts[message[0]] = message[1]
            else:
                seconds -= now - began if step else 0
                step, began = message[0], now
        if not step:
            if not alive or now - began > START_UP:
                raise OSError("our checks could not be loaded; run dgpcourse doctor")
        elif failure := _failure(process, alive, late=now - began > seconds / 2):
            return step, failure, seconds - (now - began)
        if stop.wait(0.05):
            raise InterruptedError("grading was stopped")


def _failure(process: psutil.Popen, alive: bool, late: bool) -> str | None:
    if not alive:
        return "crashed"
    with suppress(psutil.Error):
        if process.memory_info().rss > MAX_MEMORY:
            return "ran out of memory"
    return "timed out" if late else None


def _end(process: psutil.Popen) -> None:
    """Its children may have left its process group, and its orphans have left its family."""
    family = []
    with suppress(psutil.Error):
        family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
