import numpy as np
import pandas as pd
import pytest

import dgplab
from benchmarks import studies
from dgpcourse.lessons.model_comparison import results
from dgplab.study import Caps, Dataset


@pytest.fixture
def small(tmp_path, monkeypatch):
    models = {"sound": dgplab.SparseGP(inducing=3, steps=2), "broken": dgplab.SparseGP(inducing=0)}
    data = [Dataset.shuffled("step", *dgplab.data.step(60, random_state=0), splits=2)]
    design = studies.Design(lambda: models, lambda: data, 1, Caps(train_rows=20, seconds=500))
    monkeypatch.setitem(studies.DESIGNS, "small", design)
    monkeypatch.setattr(studies, "TABLES", tmp_path)
    monkeypatch.setattr(results, "TABLES", tmp_path)
    return design


def test_the_lesson_reads_what_the_command_writes(small, tmp_path, capsys):
    studies.main(["small", "--folder", str(tmp_path / "fits")])
    assert "2 fits, of which 1 failed" in capsys.readouterr().out
    made, read = small.study(tmp_path / "fits").results(), results.table("small")
    assert list(read.status) == ["done", "failed"]
    np.testing.assert_allclose(read.log_likelihood, made.log_likelihood, rtol=1e-4)
    np.testing.assert_allclose(read.parts[0], made.parts[0], rtol=1e-4)
    assert results.scores("small").isna().to_numpy().tolist() == [[False, True]]


def test_the_full_protocol_lifts_the_caps_and_leaves_the_lesson_alone(small, tmp_path):
    studies.main(["small", "--full", "--folder", str(tmp_path / "fits")])
    table = pd.read_csv(tmp_path / "fits" / "small-full.csv")
    assert (set(table.split), set(table.train_rows)) == ({0, 1}, {54})
    assert table.seconds_cap.isna().all()
    assert not (tmp_path / "small.csv").exists()


def test_without_the_data_it_says_what_to_fetch(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DGPLAB_CACHE", str(tmp_path))
    monkeypatch.setenv("DGPLAB_OFFLINE", "1")
    with pytest.raises(SystemExit, match="1"):
        studies.main(["classic"])
    assert "is not in the cache" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "sets"), [("classic", 9), ("latents", 35), ("photovoltaics", 1)])
def test_the_stored_table_is_complete_and_follows_its_design(name, sets):
    design, table = studies.DESIGNS[name], results.table(name)
    assert list(table.model.unique()) == list(design.models())
    assert len(table) == len(design.models()) * sets * design.splits
    assert "pending" not in set(table.status)
    assert set(table.seconds_cap) == {design.caps.seconds}
    assert table.train_rows.max() == design.caps.train_rows
    assert table.test_rows.max() == design.caps.test_rows
