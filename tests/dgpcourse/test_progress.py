import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgpcourse.classroom import Quiz, progress
from dgpcourse.lessons import start_here
from dgpcourse.lessons.start_here import ProgressCard
from dgpcourse.lessons.start_here.exercises import log_density
from dgpcourse.lessons.start_here.syllabus import LESSONS as SYLLABUS
from tests.course.lessons import LESSONS

RELEASED = Path(__file__).parent / "saved" / "format1"  # written by dgplab 0.1.0
PASSED = {"exercise.start_here.log_density": {"right": True}}


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv(progress.FOLDER_VARIABLE, str(tmp_path / "progress"))
    return tmp_path / "progress"


def answer(quiz, rightly):
    card = quiz("variance")
    card.toggles[[o.correct for o in card.question.options].index(rightly)].value = True
    card.answer_button.click()
    return card


def test_the_map_has_every_lesson_at_its_number():
    for lesson in LESSONS:
        assert SYLLABUS[int(lesson.name[:2])].package == lesson.name[3:]
        assert SYLLABUS[int(lesson.name[:2])].exercises()


def test_an_answer_outlives_its_kernel_but_is_shown_only_on_request(monkeypatch):
    chosen = answer(start_here.quiz, False).chosen
    monkeypatch.setattr(start_here, "quiz", Quiz(start_here.quiz.questions))
    assert start_here.quiz.answers == {"variance": ([chosen[0].text], False)}
    assert "0 of 1" in ProgressCard().text
    card = start_here.quiz("variance")
    assert not card.revealed
    assert not card.chosen
    card.earlier_button.click()
    assert card.revealed
    assert card.chosen == chosen


def test_a_learners_own_quiz_is_not_recorded():
    answer(Quiz(start_here.quiz.questions), True)
    assert progress.records() == ({}, [])


def test_a_pass_is_recorded_unless_the_worked_solutions_made_it(tmp_path, monkeypatch):
    (tmp_path / "solutions").mkdir()
    monkeypatch.chdir(tmp_path / "solutions")
    start_here.check("log_density", log_density)
    monkeypatch.chdir(tmp_path)
    start_here.check("log_density", lambda y, mean, variance: y)
    assert "Start here | ○" in ProgressCard().text
    start_here.check("log_density", log_density)
    assert "Start here | ●" in ProgressCard().text


def test_a_folder_that_cannot_be_written_spoils_no_answer(store, capsys):
    store.write_text("a file is in the way")
    card = answer(start_here.quiz, True)
    assert "Right." in card.outcome.value
    assert "could not be saved" in card.outcome.value
    progress.remember_pass(start_here.check, "log_density")
    assert "could not be saved" in capsys.readouterr().out


def test_two_kernels_at_once_lose_nothing():
    script = (
        "import runpy, sys; remember = runpy.run_path(sys.argv[1])['remember']; input()\n"
        "for i in range(200):\n"
        "    remember(f'exercise.{sys.argv[2]}.e{i}', {'right': True})\n"
        "    remember('exercise.both.e', {'right': True})"
    )
    command = [sys.executable, "-c", script, progress.__file__]
    kernels = [subprocess.Popen([*command, name], stdin=subprocess.PIPE) for name in "ab"]
    for kernel in kernels:
        kernel.stdin.write(b"\n")
        kernel.stdin.close()
    assert [kernel.wait() for kernel in kernels] == [0, 0]
    found, complaints = progress.records()
    assert (len(found), complaints) == (401, [])


answers = st.dictionaries(
    st.sampled_from([f"quiz.lesson.{name}" for name in "abcd"]),
    st.fixed_dictionaries({"right": st.booleans(), "chosen": st.lists(st.text(), max_size=2)}),
)


@given(answers, answers)
def test_restoring_merges_and_never_loses(here, brought):
    with (
        tempfile.TemporaryDirectory() as empty,
        mock.patch.dict(os.environ, {progress.FOLDER_VARIABLE: empty}),
    ):
        progress.merge(here)
        progress.merge(progress.unpack(progress.pack(brought)))
        merged, _ = progress.records()
        assert progress.merge(brought) == 0
    assert set(merged) == {*here, *brought}
    for name, record in merged.items():
        both = [side[name] for side in (here, brought) if name in side]
        assert record == next((r for r in both if r["right"]), both[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_restores(encoding):
    text = progress.pack(PASSED).decode().replace("\n", "\r\n")
    ProgressCard().restore(text.encode(encoding))
    assert progress.records() == (PASSED, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a progress file"),
        (b"\x89PNG\r\n", "not a progress file"),
        (b'{"cells": []}', "not a progress file"),
        (b"[" * 100_000, "not a progress file"),
        (progress.pack(PASSED)[:-5], "cut short"),
        (b" " * 2_000_000, "too large"),
        (json.dumps({"format": 2, "dgpcourse_progress": PASSED}).encode(), "newer dgplab"),
        (progress.pack(PASSED | {"../quiz.a.b": {"right": True, "chosen": []}}), "damaged"),
        (progress.pack(PASSED | {"quiz.a.b": {"right": "yes", "chosen": []}}), "damaged"),
        (progress.pack(PASSED | {"card.a.b": {"right": True, "true": [1]}}), "damaged"),
        (progress.pack(PASSED | {"<b>x</b>": 1}), "&lt;b&gt;x"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_changes_nothing(data, cause, store):
    card = ProgressCard()
    card.restore(data)
    assert cause in card.message.value
    assert "Nothing was changed" in card.message.value
    assert not store.exists()


def test_no_words_from_a_file_reach_the_page():
    words = ["<img src=x> ![planted](x) $\\href{x}{y}$"]
    card = ProgressCard()
    card.restore(
        progress.pack(
            {
                "card.ar1.cost": {"right": True, "true": words},
                "quiz.start_here.variance": {"right": True, "chosen": words},
            }
        )
    )
    assert "1 of its 12" in card.text
    assert "planted" not in card.table.value + card.comparison.value + card.message.value


def test_released_progress_opens_and_travels(store):
    shutil.copytree(RELEASED, store)
    card = ProgressCard()
    assert "2 of its 12" in card.text
    assert [card.comparison.value.count(f"<td>{mark}") for mark in "✓↻"] == [1, 1]
    saved = progress.pack(card.found)
    shutil.rmtree(store)
    card.restore(saved)
    assert [card.comparison.value.count(f"<td>{mark}") for mark in "✓↻"] == [1, 1]


def test_restoring_never_replaces_a_record_of_a_newer_dgplab(store):
    store.mkdir()
    (store / "quiz.a.b.json").write_text('{"format": 2, "value": 1}')
    with pytest.raises(ValueError, match="newer dgplab"):
        progress.merge(PASSED | {"quiz.a.b": {"right": True, "chosen": []}})
    assert [path.read_text() for path in store.iterdir()] == ['{"format": 2, "value": 1}']


@pytest.mark.parametrize("damage", ["{", '{"format": 1, "value": 3}'])
def test_one_damaged_record_is_named_and_the_rest_still_show(store, damage):
    progress.merge(PASSED)
    (store / "quiz.start_here.variance.json").write_text(damage)
    card = ProgressCard()
    assert "quiz.start_here.variance.json is damaged" in card.message.value
    assert "Start here | ●" in card.text
    answer(start_here.quiz, True)
    assert "1 of 1" in ProgressCard().text
