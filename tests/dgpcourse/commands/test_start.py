import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgpcourse.commands import cli, start

NAME = "exercises/01_a.ipynb"


def notebook(text, output=""):
    return json.dumps({"cells": [{"source": [text], "outputs": [output]}]})


def publish(root, text, name=NAME, output=""):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(notebook(text, output))


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.glob("*/*")}


@pytest.fixture
def ours(tmp_path):
    publish(tmp_path / "ours", "one")
    return tmp_path / "ours"


@pytest.fixture
def theirs(tmp_path, ours):
    start.lay_out(tmp_path / "theirs", ours)
    return tmp_path / "theirs"


def test_the_course_is_laid_out_with_working_links(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cli.main(["start", "--no-launch"])
    folder = tmp_path / "dgplab-course"
    assert capsys.readouterr().out == f"The course is in {folder}.\n"
    assert (folder / start.FIRST_PAGE.removeprefix("/lab/tree/")).exists()
    assert {path.name for path in folder.iterdir()} == {*start.FOLDERS, start.RECORD}
    links = [
        path.parent / link
        for path in folder.glob("*/*.ipynb")
        for cell in json.loads(path.read_bytes())["cells"]
        if cell["cell_type"] == "markdown"
        for link in re.findall(r"\]\((?!http|#)([^)#\s]*[./][^)#\s]+)", "".join(cell["source"]))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_a_second_start_changes_nothing(ours, theirs):
    (theirs / NAME).write_text("my work")
    assert start.lay_out(theirs, ours)[1:] == ["No lesson has changed."]
    assert contents(theirs) == {NAME: "my work"}


def test_an_upgrade_replaces_what_is_untouched_and_adds_what_is_new(ours, theirs):
    publish(ours, "two")
    publish(ours, "more", "course/02_b.ipynb")
    assert start.lay_out(theirs, ours)[1:] == [
        "course/02_b.ipynb is new.",
        f"{NAME} has changed, and is now up to date.",
    ]
    assert contents(theirs) == contents(ours)


def test_an_upgrade_goes_beside_the_learners_work_and_says_so_once(ours, theirs):
    (theirs / NAME).write_text("my work")
    publish(ours, "two")
    assert "the new copy is exercises/01_a.new.ipynb" in start.lay_out(theirs, ours)[1]
    assert start.lay_out(theirs, ours)[1:] == ["No lesson has changed."]
    (theirs / "exercises/01_a.new.ipynb").write_text("more work")
    publish(ours, "three")
    assert "01_a.new2.ipynb" in start.lay_out(theirs, ours)[1]
    assert set(contents(theirs).values()) == {"my work", "more work", notebook("three")}


def test_new_outputs_alone_bring_no_second_copy(ours, theirs):
    (theirs / NAME).write_text("my work")
    publish(ours, "one", output="a sharper picture")
    assert start.lay_out(theirs, ours)[1:] == ["No lesson has changed."]
    assert contents(theirs) == {NAME: "my work"}


def test_a_deleted_notebook_comes_back_only_on_request(ours, theirs):
    (theirs / NAME).unlink()
    publish(ours, "two")
    assert "--restore" in start.lay_out(theirs, ours)[-1]
    assert contents(theirs) == {}
    start.lay_out(theirs, ours, restore=True)
    assert contents(theirs) == contents(ours)


@pytest.mark.parametrize(("record", "cause"), [("{", "damaged"), ('{"format": 2}', "newer")])
def test_a_record_that_cannot_be_read_loses_nothing(ours, theirs, record, cause):
    (theirs / NAME).write_text("my work")
    (theirs / start.RECORD).write_text(record)
    with pytest.raises(ValueError, match=cause):
        start.lay_out(theirs, ours)
    (theirs / start.RECORD).unlink()
    start.lay_out(theirs, ours)
    assert set(contents(theirs).values()) == {"my work", notebook("one")}


@given(st.lists(st.sampled_from(["work", "upgrade", "start", "restore", "forget"]), max_size=12))
def test_no_history_loses_work(history):
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs, work = Path(scratch, "ours"), Path(scratch, "theirs"), {}
        publish(ours, "first")
        for turn, event in enumerate(["start", *history, "start"]):
            if event == "work":
                name = max(contents(theirs), key=len)
                work[name] = f"work {turn}"
                (theirs / name).write_text(work[name])
            elif event == "upgrade":
                publish(ours, f"edition {turn}")
            elif event == "forget":
                (theirs / start.RECORD).unlink(missing_ok=True)
            else:
                start.lay_out(theirs, ours, restore=event == "restore")
        assert work.items() <= contents(theirs).items()


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(SystemExit, match="is a file"):
        cli.main(["start", str(tmp_path / "notes"), "--no-launch"])


def test_the_checkout_is_opened_as_it_is_with_the_options_for_jupyterlab(monkeypatch):
    launched = []
    monkeypatch.setattr(start, "launch", lambda *arguments: launched.append(arguments))
    cli.main(["start", str(start.ORIGINALS), "--", "--port", "8999"])
    assert launched == [(start.ORIGINALS, ["--port", "8999"])]
    assert not (start.ORIGINALS / start.RECORD).exists()


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "dgpcourse", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "grade" in done.stdout
    assert not re.search("numpy|matplotlib|jupyter|IPython", done.stderr)
