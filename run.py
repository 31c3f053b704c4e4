"""Open or test the course, installing whatever is missing into .venv first.

python run.py lab [options for JupyterLab]    open lesson 00
python run.py test [options for pytest]       run the tests; --slow adds the long ones
python run.py lint                            ruff and mypy
python run.py lock                            rewrite requirements.txt from pyproject.toml
"""

import hashlib
import os
import re
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "requirements.txt"
INSTALLED_FROM = (LOCK, ROOT / "pyproject.toml", ROOT / "lib" / "dgpcourse" / "lab-settings.json")


def run(module: str, *arguments: str) -> None:
    path = os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", "")])
    active = os.environ | {"VIRTUAL_ENV": str(ENVIRONMENT), "PATH": path}
    process = subprocess.Popen([SCRIPTS / "python", "-m", module, *arguments], cwd=ROOT, env=active)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the child's to answer
    if process.wait():
        sys.exit(process.returncode)
    signal.signal(signal.SIGINT, handler)


def install() -> None:
    stamp = ENVIRONMENT / "installed"
    wanted = hashlib.sha256(
        bytes(ROOT) + b"".join(map(Path.read_bytes, INSTALLED_FROM))
    ).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if sys.version_info[:2] != (3, 11):
        sys.exit(f"This needs Python 3.11, not {sys.version.split()[0]}: try python3.11 run.py")
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("pip", "install", "--quiet", "--disable-pip-version-check", "uv")
    run("uv", "pip", "install", "--compile-bytecode", "-r", LOCK.name, "--editable", ".")
    stamp.write_text(wanted)


def lab(*options: str) -> None:
    run("dgpcourse", "start", str(ROOT), "--", *options)


def lock() -> None:
    options = ["--all-extras", "--universal", "--no-header", "--no-annotate", "--quiet"]
    run("uv", "pip", "compile", "pyproject.toml", *options, "--output-file", LOCK.name)
    # uv repeats on every line the conditions under which the whole lock holds.
    everywhere = r"python_full_version < '3.12' and | (;|and) sys_platform != 'emscripten'(?=\n)"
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
