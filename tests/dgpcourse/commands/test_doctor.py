import hashlib
import json
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from dgpcourse.commands import cli, doctor, packages
from dgplab import data
from dgplab.data.download import Source


@pytest.fixture
def without_tensorflow(monkeypatch):
    monkeypatch.setattr(doctor, "models", lambda: "")


def complaint(capsys, *options):
    with pytest.raises(SystemExit) as stop:
        cli.main(["doctor", *options])
    assert stop.value.code == 1
    return capsys.readouterr().out


def test_this_installation_is_well(capsys):
    cli.main(["doctor"])
    assert capsys.readouterr().out.endswith("All is well.\n")


def test_packages_that_are_missing_or_unsuitable_are_named(monkeypatch, capsys):
    wanted = ["numpy>=99", "absent; extra == 'course'", "optional; extra == 'test'"]
    monkeypatch.setattr(packages.metadata, "requires", lambda _: wanted)
    said = complaint(capsys)
    assert "should be >=99; absent is missing." in said
    assert 'pip install ".[course]"' in said


def test_without_the_extra_a_command_says_what_to_install(monkeypatch):
    monkeypatch.setattr(packages, "find_spec", lambda _: None)
    with pytest.raises(SystemExit, match=r"dgplab\[course\]"):
        cli.main(["start", "--no-launch"])


@pytest.mark.usefixtures("without_tensorflow")
def test_every_fault_is_reported_with_its_remedy(tmp_path, monkeypatch, capsys):
    stray = tmp_path / "kernels" / "python3"
    stray.mkdir(parents=True)
    (stray / "kernel.json").write_text(json.dumps({"argv": ["/elsewhere/python"]}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("JUPYTERLAB_DIR", str(tmp_path))
    monkeypatch.setenv("DGPCOURSE_PROGRESS", str(stray / "kernel.json" / "progress"))
    said = complaint(capsys)
    assert said.count("FAULT  ") == 3
    assert f"delete the folder that says so, {stray}" in said
    assert f"Copy {doctor.SETTINGS}" in said
    assert "Set DGPCOURSE_PROGRESS" in said


def test_a_tensorflow_that_dies_does_not_take_the_doctor_with_it(tmp_path, monkeypatch):
    (tmp_path / "dgplab.py").write_text("import os; os._exit(132)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(doctor.Fault, match=r"Python died \(132\)"):
        doctor.models()


def test_every_file_that_a_loader_pins_is_found():
    files = [path for path in Path(data.__path__[0]).iterdir() if path.is_file()]
    pinned = {h for path in files for h in re.findall(r"\b[0-9a-f]{64}\b", path.read_text("utf-8"))}
    assert {source.sha256 for source in doctor.data_sources()} == pinned != set()


@pytest.mark.usefixtures("without_tensorflow")
def test_fetching_fills_the_cache_and_carries_on_past_a_failure(tmp_path, monkeypatch, capsys):
    sources = [Source(name, hashlib.sha256(name.encode()).hexdigest()) for name in "abc"]
    monkeypatch.setattr(doctor, "data_sources", lambda: sources)
    for name in "bc":
        (tmp_path / name).write_text(name)
    monkeypatch.setenv("DGPLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DGPLAB_OFFLINE")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DGPLAB_MIRROR", f"http://127.0.0.1:{server.server_port}")
        assert doctor.cached_data().startswith("0 of 3")
        assert "1 of 3 data files are missing" in complaint(capsys, "--fetch")
        (tmp_path / "a").write_text("a")
        cli.main(["doctor", "--fetch"])
        server.shutdown()
    assert f"All 3 data files are in {tmp_path / 'cache'}." in capsys.readouterr().out
    assert doctor.cached_data() == "3 of 3 data files are here."
