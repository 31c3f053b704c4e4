import csv

import openpyxl
import pytest

from dgpcourse.commands import hand_ins, spreadsheet

LESSONS = ["01_gaussian_processes", "02_sampling_deep_gps"]
AWKWARD = ["=1+1", "+Ann", "-2", "@home", "007", "1e5", "3/4", 'Zoë "Z", Jr', "李"]


def found(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return hand_ins.find_hand_ins(folder, LESSONS)


@pytest.mark.parametrize(
    ("file", "learner"),
    [
        ("Ada King - 02_sampling (1).ipynb", "Ada King"),
        ("ada_02_sampling_deep_gps.ipynb", "ada"),
        ("02_sampling_deep_gps - Ada.IPYNB", "Ada"),
        ("Copy of Ada 01 Gaussian Processes.ipynb", "Ada"),
        ("Ada-lesson2-Copy1.ipynb.txt", "Ada"),
        ("A. King.ipynb", "A. King"),
        ("group_02.ipynb", "group_02"),
        ("Zoe\u0308.ipynb", "Zoë"),
        ("02_sampling_deep_gps (1).ipynb", "02_sampling_deep_gps (1)"),
        ("02_sampling_deep_gps.ipynb", "class"),
        ("Ada King/week 1/Untitled.ipynb", "Ada King"),
    ],
)
def test_whose_work_it_is(tmp_path, file, learner):
    assert [hand_in.learner for hand_in in found(tmp_path / "class", file)] == [learner]


def test_only_the_exercises_count_in_a_whole_copy_of_the_course(tmp_path):
    copy = [f"Ada/mine/{f}/a.ipynb" for f in ("course", "exercises", "solutions")]
    clutter = [".DS_Store", "__MACOSX/._a.ipynb", "Ada/.ipynb_checkpoints/a.ipynb"]
    [hand_in] = found(tmp_path, *copy, *clutter, "Ada/mine/exercises/table.csv")
    assert hand_in.path == tmp_path / copy[1]
    assert hand_in.companions == (hand_in.path.with_name("table.csv"),)


@pytest.mark.parametrize("content", [b"", b"%PDF\xff", b'{"cells": [', b"[]", b'{"cells": [1]}'])
def test_what_is_no_notebook_is_refused(tmp_path, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match="not a notebook"):
        hand_ins.code_cells(tmp_path / "a.ipynb")


def test_a_notebook_may_have_been_through_notepad(tmp_path):
    text = '{"cells": [{"cell_type": "code", "source": ["é", "=1"]}]}\r\n'
    (tmp_path / "a.ipynb").write_text(text, encoding="utf-8-sig")
    assert hand_ins.code_cells(tmp_path / "a.ipynb") == ["é=1"]


def test_names_stay_text_in_a_workbook(tmp_path):
    spreadsheet.write(tmp_path / "a.xlsx", [[name, 3] for name in [*AWKWARD, "a\x07\udcff"]])
    names, marks = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [cell.value for cell in names] == [*AWKWARD, "a\ufffd\ufffd"]
    assert {cell.data_type for cell in names} == {"s"}
    assert {cell.value for cell in marks} == {3}


def test_names_stay_text_in_a_csv_file(tmp_path):
    spreadsheet.write(tmp_path / "a.csv", [["learner"], *([name] for name in AWKWARD)])
    _, *rows = csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [name for [name] in rows] == [f"'{name}" for name in AWKWARD[:-2]] + AWKWARD[-2:]
