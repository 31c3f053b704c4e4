"""Made-up files in the real ones' layout, served on loopback."""

import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pooch
import pytest

from dgplab import data
from dgplab.data import DataUnavailable, chemistry, download
from dgplab.data.download import Source, fetch


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    requests, folder = [], tmp_path / "mirror"

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_message(self, *_):
            pass

    def publish(text):
        source = Source("owner/repo/commit/table.csv", hashlib.sha256(text.encode()).hexdigest())
        (folder / source.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / source.path).write_bytes(text.encode())
        return source

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DGPLAB_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("DGPLAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DGPLAB_OFFLINE", raising=False)
        yield SimpleNamespace(publish=publish, requests=requests, cache=tmp_path / "cache")
        server.shutdown()


def test_it_downloads_once_and_says_nothing(mirror, capfd, caplog, monkeypatch):
    monkeypatch.setattr(pooch.get_logger(), "handlers", [caplog.handler])
    source = mirror.publish("1,2")
    assert fetch(source).read_text() == fetch(source).read_text() == "1,2"
    assert mirror.requests == [f"/{source.path}"]
    assert capfd.readouterr() == ("", "")
    assert not caplog.records
    assert not pooch.get_logger().disabled


def test_offline_it_says_what_to_do_and_that_works(mirror, monkeypatch):
    monkeypatch.setenv("DGPLAB_OFFLINE", "1")
    source = mirror.publish("1,2")
    with pytest.raises(DataUnavailable, match="DGPLAB_OFFLINE") as refusal:
        fetch(source)
    place = mirror.cache / source.path
    assert f"{download.ORIGIN}/{source.path}" in str(refusal.value)
    assert str(place) in str(refusal.value)
    place.parent.mkdir(parents=True)
    place.write_text("1,2")
    assert fetch(source) == place
    assert mirror.requests == []


def test_a_wrong_file_is_refused_and_not_kept(mirror):
    source = mirror.publish("1,2")
    mirror.publish("a login page")
    with pytest.raises(DataUnavailable, match="different file"):
        fetch(source)
    assert not any(path.is_file() for path in mirror.cache.rglob("*"))


def test_a_damaged_cache_is_named_offline_and_mended_online(mirror, monkeypatch):
    source = mirror.publish("1,2")
    fetch(source).write_text("1,")
    monkeypatch.setenv("DGPLAB_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="damaged"):
        fetch(source)
    monkeypatch.setenv("DGPLAB_OFFLINE", "0")
    assert fetch(source).read_text() == "1,2"


@pytest.mark.parametrize("load", [data.cofs, data.freesolv])
def test_a_mirror_without_the_file(load):
    with pytest.raises(DataUnavailable, match="404"):
        load()


@pytest.mark.parametrize("listening", [False, True], ids=["refuses", "never answers"])
def test_a_dead_mirror(listening, monkeypatch, capfd):
    monkeypatch.setattr(download, "TIMEOUT", 0.1)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        monkeypatch.setenv("DGPLAB_MIRROR", f"http://127.0.0.1:{dead.getsockname()[1]}")
        with pytest.raises(DataUnavailable, match="could not be fetched"):
            data.cofs()
    assert capfd.readouterr().err == ""


def test_a_cache_that_cannot_be_written(mirror):
    mirror.cache.write_text("a file, where a folder should be")
    with pytest.raises(DataUnavailable, match="DGPLAB_CACHE"):
        fetch(mirror.publish("1,2"))


def test_cofs(mirror, monkeypatch):
    header = ",".join(["COFs", *(f"b'{c}'" for c in chemistry.COF_COLUMNS), "gcmc_y", "henry_y"])
    rows = [f"b'cof{i}.cif',{f'{i}.5,' * 14}{100 + i},{-i}" for i in range(3)]
    monkeypatch.setattr(chemistry, "COFS", mirror.publish("\n".join([header, *rows])))
    table = data.cofs()
    assert table.names == ("cof0", "cof1", "cof2")
    np.testing.assert_array_equal(table.X, np.tile([[0.5], [1.5], [2.5]], 14))
    np.testing.assert_array_equal([table.low, table.high], [[0, -1, -2], [100, 101, 102]])


def test_freesolv(mirror, monkeypatch):
    text = (
        "#A comment; with a semicolon\n"
        "id_1; CC#N; acetonitrile; -1.0; 0.6; -2.0; 0.03; ref; ref; A note; and more.  \n"
        "id_2; CO; methanol; -3.0; 0.6; -4.0; 0.03; ref; ref; A note.\n"
    )
    monkeypatch.setattr(chemistry, "FREESOLV", mirror.publish(text))
    table = data.freesolv()
    assert table.names == ("acetonitrile", "methanol")
    np.testing.assert_array_equal([table.low, table.high], [[-2, -4], [-1, -3]])
    np.testing.assert_array_equal(table.X[:, table.columns.index("nitrogens")], [1, 0])


@pytest.mark.parametrize(
    ("smiles", "counts"),
    [
        ("CC(=O)O", {"aliphatic_carbons": 2, "oxygens": 2, "hydroxyls": 1, "multiple_bonds": 1}),
        ("COC", {"aliphatic_carbons": 2, "oxygens": 1}),
        (
            "c1ccncc1Cl",
            {"aromatic_atoms": 6, "nitrogens": 1, "heavier_halogens": 1, "ring_ends": 2},
        ),
    ],
)
def test_counting_the_parts_of_a_molecule(smiles, counts):
    found = zip(chemistry.SMILES_PATTERNS, chemistry.count_parts(smiles), strict=True)
    assert {name: count for name, count in found if count} == counts


@pytest.mark.parametrize("nested", [False, True])
def test_a_split_never_tests_on_a_row_that_it_trained_on(nested):
    row = np.arange(30.0)
    table = data.PairedTable(row[:, None], -row, row + 100, ("row",), tuple(map(str, row)))
    X, y, level, X_test, y_test = table.split(0, (12, 5), nested)
    low, high, test = set(X[level == 0, 0]), set(X[level == 1, 0]), set(X_test[:, 0])
    assert (len(low), len(high), len(low & high)) == (12, 5, 5 * nested)
    assert test == set(row) - low - high
    np.testing.assert_array_equal(y, np.where(level, X[:, 0] + 100, -X[:, 0]))
    np.testing.assert_array_equal(y_test, X_test[:, 0] + 100)
    with pytest.raises(ValueError, match="none to test"):
        table.split(0, (30, 5), nested)
