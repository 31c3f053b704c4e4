"""Each peer library gets an environment of its own, under .peers/, made on first use."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
REQUIREMENTS = {
    "gpflux": ["gpflux==0.4.5", "tensorflow==2.21.*", "tf-keras==2.21.*", "numpy<2", "pandas<3.1"],
    "gpytorch": ["torch==2.13.0", "gpytorch==1.15.2", "scipy"],
    "emukit-smt": ["emukit==0.5.1", "GPy==1.16.2", "smt==2.15.0", "matplotlib"],
}


def python_for(library: str) -> str:
    """The interpreter that has `library`: ours, unless it is a peer that we do not depend on."""
    if library not in REQUIREMENTS:
        return sys.executable
    folder = ROOT / ".peers" / library
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[library]], check=True)
        (folder / "ready").touch()
    return str(python)


def run_peer_script(script: str, library: str, *arguments: object) -> list[dict[str, Any]]:
    """Run a script of benchmarks/peers in a new process, and return its JSON lines."""
    command = [python_for(library), str(ROOT / "benchmarks" / "peers" / script)]
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{script} failed for {library}:\n{done.stderr[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
