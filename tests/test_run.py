"""run.py makes .venv with the project's Python, whichever one starts it."""

import os
import sys

import pytest

import run


def test_without_the_right_python_it_says_which_and_leaves_the_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "PYTHON", "3.99")
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    (tmp_path / "kept").touch()
    with pytest.raises(SystemExit, match=rf"needs Python 3\.99.*not 3\.{sys.version_info.minor}"):
        run.make_environment()
    assert (tmp_path / "kept").exists()


@pytest.mark.skipif(os.name == "nt", reason="The other Python is a shell script.")
def test_only_an_environment_of_another_python_is_emptied(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "SCRIPTS", tmp_path / "bin")
    python, package = tmp_path / "bin/python", tmp_path / "package"
    python.parent.mkdir()
    python.write_text("#!/bin/sh\necho Python 3.11.7\n")
    python.chmod(0o755)
    for kept in (False, True):
        package.touch()
        run.make_environment()
        assert run.suits(str(python))
        assert package.exists() == kept
