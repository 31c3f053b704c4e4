"""What is installed, against what dgplab asks for. It works without the course's packages."""

import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

# GPflow asks for NumPy 1, which has no build for our Python, though it works with NumPy 2.
# pip cannot be told so in a list of dependencies, so GPflow is added afterwards, on its own.
GPFLOW = Path(__file__).parents[1].joinpath("gpflow.txt").read_text().strip()
ADD_GPFLOW = f"With a network, run: pip install --no-deps {GPFLOW}"
INSTALL = (
    "Install dgplab again from where you got it, with its extra `course`:\n"
    '    pip install ".[course]"                       in a clone\n'
    '    pip install "dgplab[course] @ git+ADDRESS"    from a repository\n'
    '    pip install "FILE.whl[course]"                from a wheel'
)


def require_course() -> None:
    if not all(map(find_spec, ("jupyterlab", "ipywidgets", "matplotlib", "mdit_py_plugins"))):
        raise ValueError(f"The library is installed, but not what the course needs.\n{INSTALL}")


def add_gpflow() -> None:
    """Install GPflow into this environment, unless it is here already."""
    if not any(unmet([GPFLOW])):
        return
    print(f"Installing {GPFLOW}, which the course uses. This happens once.", flush=True)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", GPFLOW]
    if subprocess.run(command).returncode:
        raise OSError(
            f"GPflow could not be installed, so lessons 01 and 03 will fail.\n{ADD_GPFLOW}"
        )


def unmet(requirements: list[str] | None = None) -> Iterator[str]:
    """Each package that is missing, or has the wrong version. By default, of library and course."""
    for wanted in map(Requirement, requirements or metadata.requires("dgplab") or []):
        if wanted.marker and not wanted.marker.evaluate({"extra": "course"}):
            continue
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            yield f"{wanted.name} is missing"
        else:
            if not wanted.specifier.contains(version, prereleases=True):
                yield f"{wanted.name} is {version}, and should be {wanted.specifier}"
