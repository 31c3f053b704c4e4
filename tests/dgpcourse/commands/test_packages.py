"""GPflow is added on its own. A stand-in of another name plays it, from a folder of wheels."""

import sys
from zipfile import ZipFile

import pytest

from dgpcourse.commands import cli, doctor, packages
from dgplab.deep import backend

METADATA = "Metadata-Version: 2.1\nName: stand-in\nVersion: 1.0\nRequires-Dist: numpy<2\n"
WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@pytest.fixture
def target(tmp_path, monkeypatch):
    """Where pip installs. It has no index, and as yet no wheel."""
    monkeypatch.setattr(packages, "GPFLOW", "stand-in==1.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("PIP_TARGET", str(tmp_path / "target"))
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "target")])
    return tmp_path / "target"


@pytest.fixture
def wheel(tmp_path):
    with ZipFile(tmp_path / "stand_in-1.0-py3-none-any.whl", "w") as archive:
        for name, text in {"METADATA": METADATA, "WHEEL": WHEEL, "RECORD": ""}.items():
            archive.writestr(f"stand_in-1.0.dist-info/{name}", text)


@pytest.mark.usefixtures("wheel")
def test_start_adds_it_once_and_leaves_numpy_alone(target, tmp_path, capsys):
    for _ in range(2):
        cli.main(["start", str(tmp_path / "mine"), "--no-launch"])
    assert capsys.readouterr().out.count("Installing stand-in") == 1
    assert [path.name for path in target.iterdir()] == ["stand_in-1.0.dist-info"]


@pytest.mark.usefixtures("target")
def test_with_no_network_the_course_is_still_laid_out(tmp_path, capsys):
    cli.main(["start", str(tmp_path / "mine"), "--no-launch"])
    assert "pip install --no-deps" in capsys.readouterr().err
    assert (tmp_path / "mine/course/00_start_here.ipynb").exists()


@pytest.mark.usefixtures("target", "wheel")
def test_the_doctor_adds_it_only_when_told_to_fetch():
    with pytest.raises(doctor.Fault, match=r"(?s)stand-in is missing.*pip install --no-deps"):
        doctor.versions(fetch=False)
    assert "has every package" in doctor.versions(fetch=True)


def test_a_lesson_that_lacks_it_names_the_remedy(monkeypatch):
    monkeypatch.setattr(backend, "find_spec", lambda _: None)
    with pytest.raises(ImportError, match="dgpcourse doctor --fetch"):
        from dgplab.deep.backend import gpflow  # noqa: F401
