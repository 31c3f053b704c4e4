"""Made-up files in the real ones' layout, served on loopback."""

import gzip
import hashlib
import importlib
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgplab.data import DataUnavailable
from dgplab.data.dataset import Dataset, Split
from dgplab.data.download import Source
from dgplab.data.photovoltaics import fingerprints, photovoltaics
from dgplab.data.uci import UCI_SETS, uci

MOLECULES = b"smiles,PCE\nCC#N,1.5\nCCO,0\nOCC,-2\nc1ccccc1,3\nC,4\nN,5\n"


@pytest.fixture
def publish(tmp_path, monkeypatch):
    def put(name, content):
        (tmp_path / name).write_bytes(content)
        return Source(name, hashlib.sha256(content).hexdigest())

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DGPLAB_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DGPLAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DGPLAB_OFFLINE", raising=False)
        yield put
        server.shutdown()


@pytest.fixture
def molecules(publish, monkeypatch):
    module = importlib.import_module("dgplab.data.photovoltaics")
    monkeypatch.setattr(module, "MOLECULES", publish("cep.csv", MOLECULES))


def test_the_catalogue():
    assert (len(UCI_SETS), sum(entry.classic for entry in UCI_SETS.values())) == (35, 9)
    sources = [s for entry in UCI_SETS.values() for s in (entry.table, entry.folds) if s]
    assert len({source.path for source in sources}) == 35 + 25
    assert {len(source.sha256) for source in sources} == {64}


@pytest.mark.parametrize(
    ("name", "gap", "columns", "splits"),
    [("naval", " \t ", 18, 20), ("protein", " ", 10, 5), ("winewhite", ",", 12, 20)],
)
def test_a_set_with_random_splits(name, gap, columns, splits, publish, monkeypatch):
    table = np.arange(20 * columns).reshape(20, columns)
    text = "\n".join(gap.join(map(str, row)) for row in table) + "\n\n"
    entry = UCI_SETS[name]._replace(table=publish("data.txt", text.encode()))
    monkeypatch.setitem(UCI_SETS, name, entry)
    data = uci(name)
    np.testing.assert_array_equal(np.c_[data.X, data.y], table[:, : entry.inputs + 1])
    assert [len(rows) for rows in data.tests] == [2] * splits


def test_a_set_with_folds(publish, monkeypatch):
    table = publish("data.csv.gz", gzip.compress(b"1,1,1,10\n2,2,2,20\n3,3,3,30\n"))
    folds = publish("test_mask.csv.gz", gzip.compress(b"0,1\n1,0\n0,1\n"))
    entry = UCI_SETS["tamielectric"]._replace(table=table, folds=folds)
    monkeypatch.setitem(UCI_SETS, "tamielectric", entry)
    X, y, _, y_test = uci("tamielectric").split(1)
    assert (X.tolist(), y.tolist(), sorted(y_test)) == ([[2, 2, 2]], [20], [10, 30])


def test_an_unknown_name_and_a_missing_file(publish):
    with pytest.raises(ValueError, match="name must be one of 'boston'"):
        uci("wine")
    with pytest.raises(DataUnavailable, match="404"):
        uci("yacht")


def test_the_first_split_of_boston_is_the_published_one():
    tests = Dataset.shuffled("boston", np.arange(506), np.arange(506)).tests
    assert tests[0][:4].tolist() == [431, 115, 470, 216]


@given(st.integers(0, 19), st.integers(1, 60), st.integers(1, 9))
def test_a_capped_split_is_part_of_the_whole_one(index, train_rows, test_rows):
    data = Dataset.shuffled("rows", np.arange(50), -np.arange(50))
    whole, part = data.split(index), data.split(index, train_rows=train_rows, test_rows=test_rows)
    assert sorted([*whole.y, *whole.y_test]) == sorted(data.y)
    np.testing.assert_array_equal(part.X[:, 0], -whole.y[:train_rows])
    np.testing.assert_array_equal(part.X_test[:, 0], -whole.y_test[:test_rows])


def test_a_split_that_does_not_exist():
    with pytest.raises(ValueError, match="rows has 20 splits"):
        Dataset.shuffled("rows", np.arange(50), np.arange(50)).split(20)
    with pytest.raises(ValueError, match="train_share"):
        Dataset.shuffled("rows", [1, 2], [1, 2])


def test_repeated_rows_and_tied_targets():
    split = Split(*map(np.array, ([[0], [1], [2], [3]], [7, 7, 7, 8], [[0], [9]], [7, 8])))
    assert (split.repeated, split.tied) == (1 / 2, (3 / 4 + 1 / 4) / 2)


def test_without_rdkit_it_says_what_to_install(molecules, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(ImportError, match="`molecules`"):
        photovoltaics()


def test_fingerprints_are_cached_and_then_need_no_rdkit(molecules, monkeypatch, tmp_path):
    pytest.importorskip("rdkit")
    data = photovoltaics()
    assert data.y.tolist() == [1.5, 0, -2, 3, 4, 5]
    np.testing.assert_array_equal(data.X[0], fingerprints(["N#CC"])[0])  # "#" is not a comment
    np.testing.assert_array_equal(data.X[1], data.X[2])  # one molecule, spelt two ways
    assert data.X[3].sum() == 3  # benzene's atoms are alike at radius 0, 1 and 2
    (cached,) = (tmp_path / "cache").glob("*.npz")
    cached.write_text("damaged")
    photovoltaics()
    monkeypatch.setitem(sys.modules, "rdkit", None)
    np.testing.assert_array_equal(photovoltaics().X, data.X)
