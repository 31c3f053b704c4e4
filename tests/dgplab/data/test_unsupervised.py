"""Made-up files in the real ones' layout, served on loopback."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from dgplab import data
from dgplab.data import unsupervised
from dgplab.data.download import Source


@pytest.fixture(autouse=True)
def publish(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return Source(name, hashlib.sha256(text.encode()).hexdigest())

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DGPLAB_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("DGPLAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DGPLAB_OFFLINE", raising=False)
        yield write
        server.shutdown()


def test_oil_flow(publish, monkeypatch):
    readings = publish("readings", "   1.5e-01\t   2.0e+00\t\n   3.0e+00\t   4.0e+00\t\n")
    labels = publish("labels", "   0.0\t   0.0\t   1.0\t\n   1.0\t   0.0\t   0.0\t\n")
    monkeypatch.setitem(unsupervised.OIL_FLOW, "test", (readings, labels))
    X, regimes = data.oil_flow("test")
    assert (X.tolist(), regimes.tolist()) == ([[0.15, 2], [3, 4]], [2, 0])
    with pytest.raises(ValueError, match="split must be one of"):
        data.oil_flow("all")


def test_six_view_digits(publish, monkeypatch):
    files = {"wide": "0,1,0\n1,2,7\n3,4,9\n", "narrow": "0,0\n5.5,7\n6.5,9\n"}
    sources = {name: publish(name, text) for name, text in files.items()}
    monkeypatch.setattr(unsupervised, "DIGIT_VIEWS", sources)
    X, labels, views = data.six_view_digits()
    np.testing.assert_array_equal(X, [[1, 2, 5.5], [3, 4, 6.5]])
    assert (labels.tolist(), views) == ([7, 9], {"wide": [0, 1], "narrow": [2]})


@pytest.mark.parametrize("name", ["oil_flow", "six_view_digits"])
def test_a_mirror_without_the_files(name):
    with pytest.raises(data.DataUnavailable, match="404"):
        getattr(data, name)()
