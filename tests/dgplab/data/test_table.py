import csv
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dgplab.data import cells
from dgplab.data.table import read_table

CLEAN = "x,mesh,y\n0.125,coarse,-1234.5\n2,fine,12000\n3.5,fine,7\n"
ROWS = [["x", "mesh", "y"], [0.125, "coarse", -1234.5], [2, "fine", 12000], [3.5, "fine", 7]]
EXPECTED = {name: list(values) for name, *values in zip(*ROWS, strict=True)}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, **options):
    notes = []
    source = content.encode() if isinstance(content, str) else content
    return read_table(source, report=notes.append, **options).to_dict("list"), " ".join(notes)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        "\ufeff" + CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n,,,\r\n"),
        CLEAN.replace(",", " ,\u00a0"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("12000", "1.2D+04"),
        GERMAN.replace("1234", "1\u202f234").replace("12000", "12 000"),
        workbook(runs=ROWS),
        workbook(runs=[[], *([None, *row] for row in ROWS)]),
        workbook(runs=[[str(cell) for cell in row] for row in ROWS]),
    ],
    ids=range(13),
)
def test_habits_of_saving_change_nothing(content):
    assert read(content) == (EXPECTED, "")


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Runs, March 2024\n\n" + CLEAN, "1 line above the column names (line 1)"),
        ("Runs;;\nYear;2024;\n" + GERMAN, "2 lines above the column names (lines 1, 2)"),
        ("A title, with commas, in it\n\n" + CLEAN, "above the column names"),
        ("sep=;\n" + GERMAN, "above the column names"),
        (CLEAN.replace("y\n", "y\n[m],-,[K]\n"), "1 line with no numbers (line 2)"),
        (CLEAN.replace("2,fine", "x,mesh,y\n2,fine"), "1 line with no numbers (line 3)"),
        (CLEAN + "Total,,10772.5\n", "1 line of totals or averages (line 5)"),
        (GERMAN.replace("1234", "1.234").replace("12000", "12.000"), "'12.000' in 'y' as 12000"),
        (CLEAN.replace("12000", '"12,000"'), "'12,000' in 'y' as 12000"),
        (workbook(cover=[["Year", 2024]], runs=ROWS), "Read the sheet 'runs'"),
    ],
    ids=range(10),
)
def test_whatever_is_passed_over_or_decided_is_said(content, note):
    table, notes = read(content)
    assert table == EXPECTED
    assert note in notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x;y\n1,234;2\n", "'1,234' in the column 'x', on line 2, could be 1234 or 1.234"),
        ("x\ty\n1.234\t2\n", "decimal mark"),
        ('x,y\n"1,234",2\n', "decimal mark"),
        ("a;b;c\n1,5;2.5;1,234\n", "decimal mark"),
        ("x,y\n1,2\n3,4\n1,234.5,6\n", "Line 4 has 3 cells"),
        ("x,y\nmm,kg\n1,2\n", "Lines 1 and 2 could both"),
        ("x,y\n1,2\n\nu,v\n3,4\n", "Lines 1 and 4 could both"),
        ("1,2\n3,4\n", "No line above the numbers names all 2 columns"),
        ("1,2\nfailed,failed\n3,4\n", "No line above the numbers"),
        ('x,y,z\n1,2,"a\n' + "3,4,b\n" * 9, "line 2 runs on"),
        ("x y\n1 2\n", "must be separated by"),
        ("x,y\n", "no row of numbers"),
        (" \n", "empty"),
        ("é,y\n1,2\n".encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.encode("utf-16-le"), "CSV UTF-8"),
        (workbook(runs=ROWS)[:900], "damaged"),
    ],
    ids=range(17),
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_options_settle_the_doubt():
    assert read("x;y\n1,234;2\n", decimal=",")[0]["x"] == [1.234]
    assert read("x;y\n1,234;2\n", decimal=".")[0]["x"] == [1234]
    assert read("x,y\nmm,kg\n1,2\n", header=1)[0] == {"x": [1], "y": [2]}
    assert read("400,500\n1,2\n", header=1)[0] == {"400": [1], "500": [2]}
    assert read(workbook(a=ROWS, b=[["u"], [1]]), sheet="b") == ({"u": [1]}, "")
    with pytest.raises(ValueError, match="no sheet 'c'"):
        read(workbook(a=ROWS), sheet="c")


def test_small_shapes_and_odd_names():
    assert read("x\n1,5\n2\n")[0] == {"x": [1.5, 2]}
    assert read("x,y\n1.234,2\n")[0] == {"x": [1.234], "y": [2]}
    assert list(read(",Na,Na\n0,1,2\n")[0]) == ["(column 1)", "Na", "Na (column 3)"]
    assert read("x,y\n1,10²\n")[0]["y"] == ["10²"]
    assert read("mesh,y\naverage,1\nfine,2\naverage,3\n")[0]["y"] == [1, 2, 3]


def test_a_path_gives_floats_and_gaps_by_line_number(tmp_path):
    path = tmp_path / "runs (2).CSV"
    path.write_text("x,y\n1,n/a\n\n2,#DIV/0!\n3\n4,5\n")
    notes = []
    expected = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [np.nan] * 3 + [5]}, index=[2, 4, 5, 6])
    table = read_table(path, report=notes.append)
    pd.testing.assert_frame_equal(table, expected.rename_axis("line"))
    assert notes == ["Cells are missing from 1 short row (line 5)."]


def test_files_past_the_limits_are_refused():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(cells.MOST_UNPACKED_BYTES + 1))
    for content, cause in [
        (b"1" * (cells.MOST_BYTES + 1), "limit of 10 MB"),
        (packed.getvalue(), "unpacks to 50 MB"),
        ("x," * 501 + "\n" + "1," * 501, "limit of 500 columns"),
        ("x," * 499 + "x\n" + "1,1\n" * 5000, "limit of 2,000,000 cells"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(content)


NAMES = st.text("abµé$_=@'\",; ", min_size=1, max_size=6).map(lambda name: f"{name.strip()}k")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-9999, 9999).map(float)


@settings(max_examples=300)
@given(
    st.lists(NAMES.filter(lambda name: "  " not in name), min_size=2, max_size=4, unique=True),
    st.data(),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", ",,"]),
    st.sampled_from(["", "\ufeff", "My runs\n\n", "\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["", " "]),
)
def test_any_table_survives_any_habits(names, data, marks, top, ending, pad):
    row = st.lists(NUMBERS, min_size=len(names), max_size=len(names))
    rows = [[0.5] * len(names), *data.draw(st.lists(row, max_size=6))]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=marks[0], lineterminator=ending)
    writer.writerow(names)
    writer.writerows([pad + repr(x).replace(".", marks[1]) + pad for x in row] for row in rows)
    assert read(top + text.getvalue())[0] == pd.DataFrame(rows, columns=names).to_dict("list")


@settings(max_examples=500)
@given(st.text('12,.;"\n\t x-', max_size=40) | st.binary(max_size=20).map(b"PK\3\4".__add__))
def test_anything_else_is_a_table_or_a_value_error(content):
    try:
        table, _ = read(content)
    except ValueError:
        return
    assert len({len(column) for column in table.values()}) == 1
