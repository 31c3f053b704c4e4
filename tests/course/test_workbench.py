"""Lesson 14's cards, worked as a learner would, on a table with awkward names."""

import csv
import io

import ipywidgets as widgets
import numpy as np
import pytest

import dgplab
from dgpcourse.classroom import Task
from dgpcourse.lessons import your_own_data as lesson
from dgpcourse.lessons.your_own_data.analysis import ONE_LEVEL, SEVERAL_LEVELS, new_model, quick
from dgpcourse.lessons.your_own_data.script import script
from dgplab.data.columns import Chosen

INPUTS = ["$\\cost$ <b>", "_hidden", 'it\'s "x"\nor y', "=1+1"]
NAMES = [" ".join(name.split()) for name in INPUTS]
TARGET, FIDELITY, ORDER = "@y $_$", "-mesh", ["_<i>rough", "$\\fine$"]
CARDS = "Load Choose Look Compare Calibrate Keep Plan Code"


def awkward_file():
    X, text = np.random.default_rng(0).random((24, 4)).round(4), io.StringIO()
    rows = [[*x, ORDER[n % 3 == 0], x @ [3, 2, 1, 0] + (n % 3 == 0)] for n, x in enumerate(X)]
    csv.writer(text).writerows([[*INPUTS, FIDELITY, TARGET], *rows])
    return text.getvalue().encode()


def inside(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [w for child in getattr(widget, "children", ()) for w in inside(child, kind)]


def press(card, label):
    kinds = widgets.Button | widgets.ToggleButton
    (button,) = (b for b in inside(card.widget, kinds) if b.description == label)
    if isinstance(button, widgets.Button):
        button.click()
    else:
        button.value = not button.value
    for control in card.explorer.controls.values() if card.explorer else ():
        if isinstance(control, Task) and control.thread:
            control.thread.join()


def page(card):
    return " ".join(html.value for html in inside(card.body, widgets.HTML))


@pytest.fixture
def cards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_bytes(awkward_file())
    analysis = lesson.Analysis()
    analysis.read(awkward_file(), "it's.csv")
    cards = {name: getattr(lesson, name)(analysis) for name in CARDS.split()}
    choose = cards["Choose"]
    choose.target.value, choose.fidelity.value = TARGET, FIDELITY
    for name in NAMES:
        press(choose, name)
    assert analysis.data is None
    assert "Put the fidelities in order" in page(choose)
    press(choose, ORDER[0])
    assert analysis.roles["order"] == ORDER
    return cards


def test_names_stay_text_and_the_script_gives_what_the_cards_gave(cards, tmp_path, capsys):
    analysis = cards["Load"].analysis
    press(cards["Compare"], "NARGP")
    press(cards["Compare"], "Compare")
    for label in ("Fit", "Save the model", "Predict this table"):
        press(cards["Keep"], label)
    cards["Plan"].explorer.controls["goal"].widget.index = 1
    press(cards["Plan"], "Suggest")
    cards["Look"].explorer.controls["first"].widget.index = 1
    for card in cards.values():
        assert not (card.explorer and card.explorer.error)
        assert "$ <b>" not in page(card)
        assert "<i>" not in page(card)
    legend = cards["Look"].explorer.canvas.figure.legends[0]
    assert len(legend.get_texts()) == len(ORDER)

    exec(script(analysis), {})
    printed = capsys.readouterr().out
    assert repr(analysis.comparison) in printed
    assert repr(cards["Plan"].explorer.values["plan"][1]) in printed
    first, second = (tmp_path / name for name in ("predictions.csv", "predictions-2.csv"))
    assert first.read_bytes() == second.read_bytes()
    for name in ("model.dgp", "model-2.dgp"):
        predicted = dgplab.load(name).predict(analysis.data.X)
        np.testing.assert_allclose(predicted, analysis.model.predict(analysis.data.X))


def test_saving_needs_a_fit_and_replaces_nothing(cards, tmp_path):
    keep, mine = cards["Keep"], tmp_path / "model.dgp"
    mine.write_text("mine")
    press(keep, "Save the model")
    assert "Press Fit first" in page(keep)
    press(keep, "Fit")
    press(keep, "Save the model")
    assert "model-2.dgp" in page(keep)
    assert mine.read_text() == "mine"
    keep.predict(b"a,b\n1,2\n", "new.csv")
    assert "has no column" in page(keep)
    keep.predict(awkward_file().replace(b"\r\n0.", b"\r\n5.", 1), "new.csv")
    assert "outside the range of your inputs: 1." in page(keep)


def test_results_go_when_their_data_do(cards):
    analysis = cards["Load"].analysis
    press(cards["Keep"], "Fit")
    press(cards["Choose"], NAMES[0])
    assert analysis.model is None
    assert "Press Fit" in page(cards["Keep"])
    analysis.read(b"x;y\n1,234;2\n", "vague.csv")
    assert "decimal mark" in page(cards["Load"])
    assert [card.explorer for card in cards.values()] == [None] * len(cards)
    inside(cards["Load"].widget, widgets.Dropdown)[0].value = ","
    press(cards["Load"], "Read again")
    assert list(analysis.table["x"]) == [1.234]


def test_roles_carry_over_to_a_longer_file_but_not_to_a_new_fidelity(cards):
    analysis, row = cards["Load"].analysis, "0,0,0,0,{},1\r\n"
    analysis.read(awkward_file() + row.format(ORDER[1]).encode(), "more.csv")
    assert "Using 25 rows" in page(cards["Choose"])
    analysis.read(awkward_file() + row.format("middling").encode(), "more.csv")
    assert analysis.data is None
    assert "Choose the target" in page(cards["Choose"])


def test_the_examples_script_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(script(lesson.Analysis()), {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.dgp", "predictions.csv"]


@pytest.mark.parametrize("name", ONE_LEVEL + SEVERAL_LEVELS)
def test_every_model_on_offer_has_a_predictive_distribution(name):
    assert hasattr(new_model(name), "predict_dist")


def test_only_quick_models_start_ticked():
    ticked = [quick(Chosen(None, np.zeros(rows), None)) for rows in (100, 3000, 60_000)]
    assert ticked == [["GP", "SparseGP"], ["SparseGP"], ["DeepGP"]]
