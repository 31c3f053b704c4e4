"""Each peer library gets an environment of its own, under .peers/, made on first use."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from dgpcourse.commands.packages import GPFLOW

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = {
    # GPflux asks for NumPy 1, as GPflow does, so it is given our own versions of all that it needs.
    "gpflux": ["--no-deps", "gpflux==0.4.5", GPFLOW, "-r", str(ROOT / "requirements.txt")],
    "gpytorch": ["torch==2.16.0", "gpytorch==1.16", "scipy"],
    "emukit-smt": ["emukit==0.5.1", "GPy==1.16.2", "smt==2.15.0", "matplotlib"],
}


def python_for(library: str) -> str:
    """The interpreter that has `library`: ours, unless it is a peer that we do not depend on."""
    if library not in REQUIREMENTS:
        return sys.executable
    folder = ROOT / ".peers" / library
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    ready, wanted = folder / "ready", repr([sys.version_info[:2], REQUIREMENTS[library]])
    if not ready.exists() or ready.read_text() != wanted:
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[library]], check=True)
        ready.write_text(wanted)
    return str(python)


def run_peer_script(script: str, library: str, *arguments: object) -> list[dict[str, Any]]:
    """Run a script of benchmarks/peers in a new process, and return its JSON lines."""
    command = [python_for(library), str(ROOT / "benchmarks" / "peers" / script)]
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{script} failed for {library}:\n{done.stderr[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
