"""The ways in: the README's commands, conda, and the examples in the documentation."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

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


@pytest.mark.slow
def test_a_lesson_runs_in_the_conda_environment(tmp_path):
    if not shutil.which("micromamba"):
        pytest.skip("This needs `micromamba` on the PATH.")
    clone, prefix = tmp_path / "dgplab", tmp_path / "environment"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    outside = os.environ | {
        "PATH": os.environ["PATH"].replace(str(Path(sys.executable).parent), "")
    }
    for command in (
        ["create", "--yes", "--quiet", "--prefix", prefix, "--file", "environment.yml"],
        ["run", "--prefix", prefix, "dgpcourse", "build", "03"],
    ):
        subprocess.run(["micromamba", *command], cwd=clone, env=outside, check=True)
    assert (prefix / "share/jupyter/lab/settings/overrides.d/dgplab.json").exists()
