"""The ways in: the versions that are installed, and the examples in the documentation."""

import re
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from dgpcourse.commands import packages

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_lock_is_names_and_versions_that_satisfy_the_project():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line) for line in lines)
    locked = dict(line.split(" ;")[0].split("==") for line in lines)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert locked[wanted.name] in wanted.specifier


def test_every_file_that_names_a_python_names_the_same_one():
    python = (ROOT / ".python-version").read_text().strip()
    assert re.fullmatch(r"3\.\d+", python)
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert python in SpecifierSet(settings["project"]["requires-python"])
    assert f"python_version == '{python}'" in settings["tool"]["uv"]["environments"][0]
    for file in ("environment.yml", "hub/environment.yml"):
        assert f"- python={python}\n" in (ROOT / file).read_text()


def test_gpflow_has_all_that_it_asks_for_but_an_old_numpy():
    wanted = [r for r in metadata.requires("gpflow") if not r.startswith("numpy")]
    assert list(packages.unmet(wanted)) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!http|#)([^)#\s]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "page", [p for p in PAGES if b"```python" in p.read_bytes()], ids=lambda p: p.name
)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    names = {}
    exec("\n".join(examples), names)
    assert len(names) > 1
