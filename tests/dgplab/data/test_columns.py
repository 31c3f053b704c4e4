import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dgplab
from dgplab.data.columns import choose_columns
from dgplab.data.export import predictions, unused_path, write_table
from dgplab.data.table import read_table

TABLE = read_table(
    b"x,note,cells,mesh,typo,y\n1,,10,fine,a,5\n2,ok,80,coarse,A,\n3,,80,coarse,b,7\n4,,10,,b,8\n"
)


def test_rows_with_gaps_in_the_chosen_columns_are_counted_out_loud(capsys):
    X, y, level = choose_columns(
        TABLE, inputs=["x"], target="y", fidelity="mesh", order=["coarse", "fine"]
    )
    assert (list(X["x"]), list(y), list(level)) == ([1, 3], [5, 7], [1, 0])
    assert capsys.readouterr().out == (
        "Left out 2 of 4 rows for missing values: 1 in 'y', 1 in 'mesh' (lines 3, 5).\n"
    )


@pytest.mark.parametrize("order", [[80, 10], ["80", "10"], np.array([80.0, 10.0])])
def test_numbers_are_ordered_as_the_user_says(order):
    chosen = choose_columns(TABLE, inputs="x", target="y", fidelity="cells", order=order)
    assert list(chosen.level) == [1, 0, 1]


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({"fidelity": "mesh"}, "order must list .* 'fine', 'coarse'"),
        ({"fidelity": "cells"}, "order must list"),
        ({"fidelity": "mesh", "order": ["coarse", "fine", "fine"]}, "order must list"),
        ({"fidelity": "typo"}, "both 'a' and, on line 3, 'A'"),
        ({"fidelity": "note"}, "has 1"),
        ({"order": ["a"]}, "not fidelity"),
        ({"inputs": ["note"]}, "'note' holds 'ok' on line 3"),
        ({"inputs": ["z"]}, "no column 'z'"),
        ({"inputs": ["y"]}, "chosen twice"),
        ({"inputs": []}, "at least one input"),
    ],
)
def test_a_bad_choice_is_named(roles, cause):
    with pytest.raises(ValueError, match=cause):
        choose_columns(TABLE, **{"inputs": ["x"], "target": "y"} | roles)


@given(st.lists(st.tuples(*[st.sampled_from([1.0, 2.0, np.nan, np.inf])] * 2), max_size=9))
def test_every_row_is_used_or_counted(rows):
    table, notes = pd.DataFrame([(0, 0), *rows], columns=["x", "y"]), []
    X, y, _ = choose_columns(table, inputs=["x"], target="y", report=notes.append)
    assert np.isfinite(np.c_[X, y]).all()
    assert len(y) + sum(int(note.split()[2]) for note in notes) == len(table)


def test_predictions_find_columns_by_name_and_keep_incomplete_rows():
    X = pd.DataFrame(np.random.default_rng(0).random((12, 2)), columns=["a", "b"])
    model, notes = dgplab.GP(random_state=0).fit(X, X["a"] - 2 * X["b"]), []
    new = read_table(b"id;b;a\nu;0,5;0,25\nv;;0,1\n")
    predicted = predictions(model, new, notes.append)
    assert predicted.loc[2, "predicted mean"] == pytest.approx(-0.75, abs=0.01)
    assert predicted.loc[2, "lower 95%"] < -0.75 < predicted.loc[2, "upper 95%"]
    assert np.isnan(predicted.loc[3, "predicted mean"])
    assert notes == ["No prediction for 1 row with a missing input (line 3)."]


def test_names_are_written_as_text_and_numbers_as_numbers(tmp_path):
    names = ["=1+1", "+a", "-b", "@c", 'say "é";\nthen']
    table = pd.DataFrame([[-1.5, 2, np.nan, 4, 5]], columns=names)
    with write_table(table, tmp_path / "p.csv").open(encoding="utf-8-sig", newline="") as file:
        heading, row = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert heading[1:] == ["'=1+1", "'+a", "'-b", "'@c", names[-1]]
    assert row[1:] == [-1.5, 2, "", 4, 5]
    heading, row = openpyxl.load_workbook(write_table(table, tmp_path / "p.xlsx")).active.rows
    assert [(cell.value, cell.data_type) for cell in heading[1:]] == [(n, "s") for n in names]
    assert [cell.value for cell in row[1:]] == [-1.5, 2, None, 4, 5]


def test_no_file_is_replaced(tmp_path):
    mine = tmp_path / "p.csv"
    mine.write_text("mine")
    assert write_table(TABLE[["x"]], mine).name == "p-2.csv"
    assert unused_path(mine).name == "p-3.csv"
    assert mine.read_text() == "mine"
    with pytest.raises(ValueError, match="must end in"):
        write_table(TABLE[["x"]], tmp_path / "p.txt")
