"""Open or test the course, installing whatever is missing into .venv first.

python run.py lab [options for JupyterLab]    open lesson 00
python run.py test [options for pytest]       run the tests; --slow adds the long ones
python run.py lint                            ruff and mypy
python run.py lock                            rewrite requirements.txt, with the newest versions
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "requirements.txt"
GPFLOW = ROOT / "lib" / "dgpcourse" / "gpflow.txt"
INSTALLED_FROM = (LOCK, GPFLOW, ROOT / "pyproject.toml", GPFLOW.with_name("lab-settings.json"))
PYTHON = (ROOT / ".python-version").read_text().strip()


def run(module: str, *arguments: str) -> None:
    path = os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", "")])
    active = os.environ | {"VIRTUAL_ENV": str(ENVIRONMENT), "PATH": path}
    process = subprocess.Popen([SCRIPTS / "python", "-m", module, *arguments], cwd=ROOT, env=active)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the child's to answer
    if process.wait():
        sys.exit(process.returncode)
    signal.signal(signal.SIGINT, handler)


def suits(python: str) -> bool:
    if not shutil.which(python):
        return False
    version = subprocess.run([python, "--version"], capture_output=True, text=True, cwd=ROOT)
    return version.stdout.startswith(f"Python {PYTHON}.")


def make_environment() -> None:
    """Make .venv with the right Python, whichever one is running this."""
    python = next(filter(suits, (sys.executable, f"python{PYTHON}")), None)
    if python is None:
        sys.exit(
            f"This needs Python {PYTHON}, the newest for which TensorFlow has a build, and not "
            f"{sys.version.split()[0]}. Install it beside yours, and run this again with it."
        )
    # Packages that were installed for another Python are of no use to this one.
    clear = [] if suits(str(SCRIPTS / "python")) else ["--clear"]
    subprocess.run([python, "-m", "venv", *clear, ENVIRONMENT], cwd=ROOT, check=True)


def install() -> None:
    stamp = ENVIRONMENT / "installed"
    wanted = hashlib.sha256(
        bytes(ROOT) + b"".join(map(Path.read_bytes, INSTALLED_FROM))
    ).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    make_environment()
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    run("pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    # The lock is complete, and GPflow would ask for a NumPy that this Python cannot have.
    listed = ["--no-deps", "-r", LOCK.name, "-r", str(GPFLOW.relative_to(ROOT))]
    run("uv", "pip", "install", "--compile-bytecode", *listed, "--editable", ".")
    stamp.write_text(wanted)


def lab(*options: str) -> None:
    run("dgpcourse", "start", str(ROOT), "--", *options)


def lock() -> None:
    options = ["--all-extras", "--universal", "--upgrade", "--no-header", "--no-annotate"]
    run("uv", "pip", "compile", "-q", "pyproject.toml", *options, "--output-file", LOCK.name)
    # uv repeats on every line the conditions under which the whole lock holds.
    everywhere = r"python_full_version < '[\d.]+' and | (;|and) sys_platform != 'emscripten'(?=\n)"
    LOCK.write_text(re.sub(everywhere, "", re.sub(everywhere, "", LOCK.read_text())))


def main(command: str = "", *options: str) -> None:
    if command not in ("lab", "test", "lint", "lock"):
        sys.exit(__doc__)
    install()
    if command == "lab":
        lab(*options)
    elif command == "test":
        run("pytest", "--numprocesses=2", "--dist=loadscope", *options)
    elif command == "lint":
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
    else:
        lock()


if __name__ == "__main__":
    main(*sys.argv[1:])
