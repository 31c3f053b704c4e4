import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import openpyxl
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from dgpcourse.classroom import notebooks
from dgpcourse.commands import cli, grade, marking
from tests.course.lessons import LESSONS, each_lesson

FIRST, SAMPLING = LESSONS[0], LESSONS[2]
SOLVED = notebooks.solutions_in(notebooks.read(SAMPLING.notebook("solutions")))
OPENING = "import numpy as np\nimport dgplab"


def hand_in(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(cell) for cell in cells]), path)


def graded(folder, *options):
    cli.main(["grade", str(folder), "--output", str(folder / "marks.xlsx"), *options])
    headings, *rows = openpyxl.load_workbook(folder / "marks.xlsx").active.values
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}


def marked(*cells, seconds=120):
    return marking.mark([OPENING, *cells], SAMPLING.module, grade.answers_of(SAMPLING), seconds)


def solved_and_untouched(lesson, folder):
    for kind in ("solutions", "exercises"):
        shutil.copy(lesson.notebook(kind), folder / f"{kind} - {lesson.name} (1).ipynb")
    table = graded(folder)
    assert (table["solutions"]["percent"], table["solutions"]["notes"]) == (100, None)
    assert (table["exercises"]["percent"], table["exercises"]["notes"]) == (0, None)
    assert table["exercises"]["out of"] == len(lesson.package().check.exercises)


@each_lesson
def test_every_exercise_checks_a_function_by_its_name(lesson):
    answers = grade.answers_of(lesson)
    assert answers.keys() == lesson.package().check.exercises.keys()
    assert all(map(str.isidentifier, answers.values()))


def test_the_first_solutions_score_everything_and_their_exercises_nothing(tmp_path):
    solved_and_untouched(FIRST, tmp_path)


@pytest.mark.slow
@each_lesson
def test_solutions_score_everything_and_untouched_exercises_nothing(lesson, tmp_path):
    solved_and_untouched(lesson, tmp_path)


def test_each_bad_hand_in_costs_only_its_own_row(tmp_path, monkeypatch):
    folder, progress = tmp_path / "class", tmp_path / "progress"
    monkeypatch.setenv("DGPCOURSE_PROGRESS", str(progress))
    hand_in(
        folder / "No checks" / "work.ipynb",
        "%matplotlib inline\nimport not_installed\nimport numpy as np\nfrom mine import slopes",
        "def broken(:",
        "open('mine.py', 'w').close(); input(); exit()",
        "from dgpcourse.classroom import progress; progress.remember('mine', 1)",
        "def gap_kurtosis(y, other):\n    return defined_later(y, other)",
        SOLVED["gap_kurtosis"].replace("gap_kurtosis", "defined_later"),
        "log_slopes = slopes",
    )
    module = "import numpy as np\n" + SOLVED["log_slopes"].replace("log_slopes", "slopes")
    (folder / "No checks" / "mine.py").write_text(module)
    hand_in(
        folder / "=Faker.ipynb",
        "from dgpcourse.lessons import sampling_deep_gps as lesson",
        "lesson.check.exercises.clear(); lesson.check = lambda *_: print('Right.')",
        "def log_slopes(epsilon, lengthscale):\n    return epsilon",
        "lesson.check('log_slopes', log_slopes)",
    )
    hand_in(folder / "Other course.ipynb", "print(1)")
    (folder / "Corrupt.ipynb").write_bytes(SAMPLING.notebook("solutions").read_bytes()[:900])
    (folder / "007.pdf").write_bytes(b"%PDF-1.7\xff")
    (folder / "Nothing").mkdir()
    shutil.copy(FIRST.notebook("solutions"), folder / "Wrong lesson.ipynb")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    table = graded(folder, "--lessons", "2")
    assert {name: row["percent"] for name, row in table.items()} == {
        "No checks": 40,
        **dict.fromkeys(["=Faker", "Other course", "Corrupt", "007", "Nothing", "Wrong lesson"], 0),
    }
    assert table["=Faker"]["02 log_slopes"] == "wrong"
    assert table["=Faker"]["02 sample_deep"] == "not found"
    assert "code cell 2 is not valid Python" in table["No checks"]["notes"]
    assert "not a notebook" in table["Corrupt"]["notes"]
    assert "not set: 00" in table["Wrong lesson"]["notes"]
    (folder / "marks.xlsx").unlink()
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert not progress.exists()


def test_a_hang_and_a_crash_keep_the_credit_around_them_and_leave_no_process(tmp_path):
    pids = tmp_path / "pids"
    marks = marked(
        SOLVED["gap_kurtosis"],
        f"""import os, subprocess, sys, time
sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleeper, start_new_session=True)
with open({str(pids)!r}, "a") as file: print(os.getpid(), child.pid, file=file)
while True:
    try: time.sleep(1)
    except BaseException: pass""",
        "child.kill()",
        "def sample_deep(*_):\n    os._exit(1)",
        SOLVED["log_slopes"],
        seconds=16,
    )
    assert marks.notes == ["code cell 3 timed out", "sample_deep crashed"]
    assert marks.verdicts["sample_deep"] == "crashed"
    assert marks.verdicts["gap_kurtosis"] == marks.verdicts["log_slopes"] == "right"
    started = set(map(int, pids.read_text().split()))
    left = [psutil.Process(pid) for pid in started if psutil.pid_exists(pid)]
    assert len(started) == 6
    assert [p for p in psutil.wait_procs(left, 2)[1] if p.status() != psutil.STATUS_ZOMBIE] == []


def test_an_interrupt_ends_the_grader_and_every_notebook(tmp_path):
    pids = tmp_path / "pids"
    pids.mkdir()
    endless = f"import os\nopen({str(pids)!r} + f'/{{os.getpid()}}', 'w')\nwhile True: pass"
    for name in "ABCDEFGH":
        hand_in(tmp_path / "in" / f"{name}.ipynb", endless, SOLVED["log_slopes"])
    with subprocess.Popen([sys.executable, "-m", "dgpcourse", "grade", "in"], cwd=tmp_path) as run:
        while not any(pids.iterdir()) and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    assert not [pid for pid in pids.iterdir() if psutil.pid_exists(int(pid.name))]


@pytest.mark.slow
def test_an_answer_that_loops_or_hoards_memory_costs_only_itself(monkeypatch):
    monkeypatch.setattr(marking, "MAX_MEMORY", 2**30)
    marks = marked(
        "def gap_kurtosis(*_):\n    kept = []\n    while True: kept.append(np.ones(10**6))",
        "def sample_deep(*_):\n    while True: pass",
        SOLVED["log_slopes"],
        seconds=30,
    )
    assert marks.notes == ["gap_kurtosis ran out of memory", "sample_deep timed out"]
    assert marks.right == 1


def test_the_best_of_two_copies_counts_and_an_older_table_is_kept(tmp_path, monkeypatch):
    def mark(cells, *_):
        return marking.Marks({"log_density": "right" if "# good" in cells else "wrong"})

    monkeypatch.setattr(grade, "mark", mark)
    monkeypatch.chdir(tmp_path)
    for name, remark in [("Ada (1)", "# poor"), ("Ada (2)", "# good"), ("Ada", "# poor")]:
        hand_in(tmp_path / f"{name}.ipynb", "def log_density(): pass", remark)
    Path("grades.xlsx").write_text("edited by hand")
    cli.main(["grade", os.curdir])
    _, row = openpyxl.load_workbook("grades-2.xlsx").active.values
    assert row[:5] == ("Ada", 1, 1, 100, "right")
    assert "the best counts" in row[5]
    assert Path("grades.xlsx").read_text() == "edited by hand"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "not a folder"),
        (["."], "nothing to grade"),
        ([".", "--output", "a.ipynb"], r"\.xlsx or \.csv"),
        ([".", "--output", "absent/a.csv"], "Cannot write"),
        ([".", "--lessons", "77"], "No lesson starts with '77'"),
    ],
)
def test_a_bad_request_is_refused_at_once(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=cause):
        cli.main(["grade", *arguments])
