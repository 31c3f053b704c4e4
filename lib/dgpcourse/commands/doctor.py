"""`dgpcourse doctor`: each check says what it found, or raises a `Fault` that says what to do."""

import json
import os
import pkgutil
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from textwrap import indent
from typing import Any
from unittest.mock import patch

from dgpcourse.commands import packages, start

EXTENSIONS = {  # JupyterLab's name for each, and the package that brings it
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab-widgets",
    "jupyterlab-slideshow": "jupyterlab-slideshow",
}
SETTINGS = Path(__file__).resolve().parents[1] / "lab-settings.json"


class Fault(Exception):
    pass


def doctor(*, fetch: bool = False) -> bool:
    """Print a line for each check, and return whether all is well."""
    checks = [notebooks, kernel, jupyterlab, progress, models, downloads if fetch else cached_data]
    # Without the right packages the others would only fail in less helpful ways.
    well = _report(partial(versions, fetch=fetch)) and sum(map(_report, checks)) == len(checks)
    print("All is well." if well else "Mend what is marked FAULT, and run this again.")
    return well


def _report(check: Callable[[], str]) -> bool:
    try:
        found = check()
    except Fault as fault:
        message = str(fault)
    except Exception as error:
        message = f"{type(error).__name__}: {error}\n{packages.INSTALL}"
    else:
        print(f"ok     {found}", flush=True)
        return True
    print("FAULT  " + indent(message, " " * 7).lstrip(), flush=True)
    return False


def versions(*, fetch: bool) -> str:
    if unmet := list(packages.unmet()):
        raise Fault(f"{'; '.join(unmet)}.\n{packages.INSTALL}")
    if fetch:
        with suppress(OSError):  # pip has said why, and the remedy follows
            packages.add_gpflow()
    if fault := next(packages.unmet([packages.GPFLOW]), None):
        raise Fault(f"{fault}.\n{packages.ADD_GPFLOW}")
    return f"Python {platform.python_version()} has every package, in a version that suits."


def notebooks() -> str:
    return f"{len(start.notebooks_in(start.ORIGINALS))} notebooks are ready to lay out."


def kernel() -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    spec = KernelSpecManager().get_kernel_spec("python3")
    python = spec.argv[0]
    ours = ("python", "python3", f"python3.{sys.version_info.minor}")  # Jupyter fills these in
    if python not in ours and Path(python).parent != Path(sys.executable).parent:
        raise Fault(
            f"Notebooks would run in another Python, {python}.\n"
            f"Rename or delete the folder that says so, {spec.resource_dir}"
        )
    return "Notebooks will run in this Python."


def jupyterlab() -> str:
    from jupyter_core.paths import jupyter_path
    from jupyterlab.commands import get_app_dir

    for name, package in EXTENSIONS.items():
        if not any(Path(f, name, "package.json").is_file() for f in jupyter_path("labextensions")):
            raise Fault(
                f"JupyterLab lacks the extension {name}.\n"
                f"Run: pip install --force-reinstall --no-deps {package}"
            )
    installed = Path(get_app_dir(), "settings", "overrides.d", "dgplab.json")
    wanted = json.loads(SETTINGS.read_bytes())
    if not installed.is_file() or json.loads(installed.read_bytes()) != wanted:
        raise Fault(
            "JupyterLab lacks the course's current settings, so Stop buttons and slides may fail.\n"
            f"Copy {SETTINGS}\nto   {installed}"
        )
    return "JupyterLab has widgets, slides and the course's settings."


def progress() -> str:
    from dgpcourse.classroom.progress import FOLDER_VARIABLE, records_folder

    try:
        records_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=records_folder()).close()
    except OSError as error:
        raise Fault(
            f"Progress cannot be saved: {error}\nSet {FOLDER_VARIABLE} to a folder of your own."
        ) from error
    return f"Progress is kept in {records_folder()}."


def models() -> str:
    """In a process of its own: on a processor that it does not suit, TensorFlow aborts."""
    trial = (
        "import dgplab; from dgplab.deep.backend import gpflow; "
        "x, y = dgplab.data.motorcycle(); assert dgplab.GP().fit(x, y).score(x, y) > 0.5; "
        "assert gpflow.kernels.RBF()(x[:, None])[0, 0] == 1"
    )
    done = subprocess.run([sys.executable, "-c", trial], capture_output=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"Python died ({done.returncode})"
        raise Fault(
            f"A model could not be fitted: {cause}\n"
            "Install into a new, empty environment. If it still fails, TensorFlow may not suit "
            "this processor: use Binder or a hub."
        )
    return "A GP fits, and TensorFlow and GPflow compute."


def cached_data() -> str:
    with patch.dict(os.environ, DGPLAB_OFFLINE="1"):
        here, missing = _fetch_all()
    advice = " To work without a network, run: dgpcourse doctor --fetch"
    return f"{len(here)} of {len(here + missing)} data files are here.{advice if missing else ''}"


def downloads() -> str:
    here, missing = _fetch_all()
    if missing:
        total = len(here + missing)
        raise Fault(f"{len(missing)} of {total} data files are missing. The first:\n{missing[0]}")
    return f"All {len(here)} data files are in {os.path.commonpath(here)}."


def _fetch_all() -> tuple[list[str], list[str]]:
    """The paths of the files that are here, and why each of the others is not."""
    from dgplab.data.download import fetch
    from dgplab.runtime import progress_bar

    sources, here, missing = data_sources(), [], []
    with progress_bar("data files", len(sources), show=sys.stdout.isatty()) as bar:
        for source in sources:
            try:
                here.append(str(fetch(source)))
            except OSError as error:
                missing.append(str(error))
            bar.update()
    return here, missing


def data_sources() -> list[Any]:
    """Every `Source` among the loaders' constants, alone or inside tuples and dicts."""
    from dgplab import data
    from dgplab.data.download import Source

    def inside(value: object) -> Iterator[Source]:
        if isinstance(value, Source):
            yield value
        elif isinstance(value, tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                yield from inside(item)

    modules = pkgutil.iter_modules(data.__path__, "dgplab.data.")
    names = [vars(import_module(module.name)) for module in modules]
    constants = tuple(value for each in names for name, value in each.items() if name.isupper())
    return sorted(set(inside(constants)))
