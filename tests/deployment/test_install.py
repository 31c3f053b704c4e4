"""The last commit, installed outside the checkout as a learner or Binder would install it."""

import subprocess
from zipfile import ZipFile

import pytest

from tests.deployment.machine import (
    ROOT,
    browser,
    free_port,
    install,
    install_with_conda,
    need,
    run,
    serving,
)

pytestmark = pytest.mark.slow

RUN_NOTEBOOKS = """
import sys
from pathlib import Path
from dgpcourse.classroom import notebooks

assert Path(notebooks.__file__).is_relative_to(sys.prefix)
for path in map(Path, sys.argv[1:]):
    notebooks.for_storage(notebooks.execute(notebooks.read(path), path.parent))
    print(path.name)
"""
FIT_MODELS = """
import dgplab
from importlib import metadata

x, y = dgplab.data.step(random_state=0)
deep = dgplab.DeepGP(layers=2, inducing=12, steps=200, random_state=0)
for model in dgplab.GP(), deep, dgplab.HMCNetwork(random_state=0):
    assert model.fit(x, y).score(x, y) > 0.8
print(*(package.name.lower() for package in metadata.distributions()))
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    need("git", "uv")
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    run("uv", "build", "--wheel", cwd=clone)
    return next(clone.glob("dist/*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def learner(request, clone, wheel, tmp_path_factory):
    """A home folder, and the shell of somebody who has installed the course in it."""
    home = tmp_path_factory.mktemp(request.param)
    origin = wheel.as_uri() if request.param == "wheel" else f"git+{clone.as_uri()}"
    shell = install(home / "environment", f"dgplab[course] @ {origin}")
    return home, {"cwd": home, "env": shell | {"HOME": str(home)}}


def test_start_opens_lesson_00_and_the_doctor_is_content(learner):
    home, shell = learner
    port = free_port()
    command = ["dgpcourse", "start", "my course", "--", "--no-browser", f"--port={port}"]
    env, url = shell["env"] | {"JUPYTER_TOKEN": home.name}, f"http://127.0.0.1:{port}"
    with serving(command, f"{url}/api", cwd=home, env=env):
        visitor = browser()
        visitor.headers["Authorization"] = f"token {home.name}"
        assert visitor.get(url).url.endswith("/lab/tree/course/00_start_here.ipynb")
        assert visitor.get(f"{url}/api/contents/course/00_start_here.ipynb").ok
    assert "All is well" in run("dgpcourse", "doctor", **shell)


def test_the_lessons_that_start_lays_out_run(learner, clone, wheel):
    home, shell = learner
    run("dgpcourse", "start", "--no-launch", **shell)
    paths = sorted(home.glob("dgplab-course/course/*.ipynb"))
    assert [path.name for path in paths] == sorted(p.name for p in clone.glob("course/*.ipynb"))
    if home.name.startswith("git"):  # it has the wheel's very files, so two lessons will do
        [packages] = home.glob("environment/lib/python*/site-packages")
        with ZipFile(wheel) as archive:
            for name in archive.namelist():
                if name.startswith(("dgplab/", "dgpcourse/")):
                    assert (packages / name).read_bytes() == archive.read(name)
        paths = [paths[0], paths[4]]
    assert run("python", "-c", RUN_NOTEBOOKS, *paths, **shell).split() == [p.name for p in paths]


def test_the_library_alone_fits_models_and_brings_no_jupyter(wheel, tmp_path):
    shell = {"cwd": tmp_path, "env": install(tmp_path / "environment", wheel)}
    installed = run("python", "-c", FIT_MODELS, **shell).split()
    assert "dgplab" in installed
    assert [name for name in installed if name.startswith(("jupyter", "ipy", "nb"))] == []
    for command in ("start", "doctor"):
        done = subprocess.run(["dgpcourse", command], capture_output=True, text=True, **shell)
        assert done.returncode == 1
        assert 'pip install ".[course]"' in done.stdout + done.stderr


def test_a_lesson_runs_in_the_environment_that_binder_builds(clone, tmp_path):
    prefix = tmp_path / "environment"
    shell = {"cwd": clone, "env": install_with_conda(prefix, clone / "environment.yml")}
    assert "All is well" in run("./postBuild", **shell)
    assert "03_sparse" in run("dgpcourse", "build", "03", **shell)


def test_repo2docker_accepts_the_repository(clone, tmp_path):
    shell = install(tmp_path / "environment", "jupyter-repo2docker")
    user = ["--user-id=1000", "--user-name=learner"]
    dockerfile = run("repo2docker", "--no-build", *user, clone, env=shell)
    assert "environment.yml" in dockerfile
    assert "environment-2epy-2d3-2e14" in dockerfile  # its lock for Python 3.14, escaped
    assert "postBuild" in dockerfile
