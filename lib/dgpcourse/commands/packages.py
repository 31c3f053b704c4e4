"""What is installed, against what dgplab asks for. It works without the course's packages."""

from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import Requirement

INSTALL = (
    "Install dgplab again from where you got it, with its extra `course`:\n"
    '    pip install ".[course]"                       in a clone\n'
    '    pip install "dgplab[course] @ git+ADDRESS"    from a repository\n'
    '    pip install "FILE.whl[course]"                from a wheel'
)


def require_course() -> None:
    if not all(map(find_spec, ("jupyterlab", "ipywidgets", "matplotlib", "mdit_py_plugins"))):
        raise ValueError(f"The library is installed, but not what the course needs.\n{INSTALL}")


def unmet() -> Iterator[str]:
    """Each package of the library or the course that is missing, or has the wrong version."""
    for wanted in map(Requirement, metadata.requires("dgplab") or []):
        if wanted.marker and not wanted.marker.evaluate({"extra": "course"}):
            continue
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            yield f"{wanted.name} is missing"
        else:
            if not wanted.specifier.contains(version, prereleases=True):
                yield f"{wanted.name} is {version}, and should be {wanted.specifier}"
