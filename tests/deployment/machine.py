"""Fresh environments, and servers on loopback, for tests that leave the checkout."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 600  # seconds


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"This needs `{program}` on the PATH.")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def install(prefix, *requirements):
    """Make an environment, and return the variables of a shell in which it is active."""
    need("uv")
    run("uv", "venv", "--python", sys.executable, prefix, cwd=prefix.parent)
    run("uv", "pip", "install", "--python", prefix, *requirements, cwd=prefix.parent)
    return shell_in(prefix)


def install_with_conda(prefix, file):
    """The same, from an environment.yml."""
    need("micromamba")
    create = ["create", "--yes", "--prefix", prefix, "--file", file]
    run(shutil.which("micromamba"), *create, env=shell_in(prefix))
    return shell_in(prefix)


def shell_in(prefix):
    return os.environ | {"PATH": f"{prefix / 'bin'}:/usr/local/bin:/usr/bin:/bin", "PYTHONPATH": ""}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def browser():
    session = requests.Session()
    session.trust_env = False  # no proxy
    return session


def wait_until(ready):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if ready():
                return
        time.sleep(0.5)
    pytest.fail("The server did not answer.")


@contextmanager
def serving(command, url, **options):
    """Run `command` for the length of the block, which starts once `url` answers."""
    server = psutil.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options)
    try:
        wait_until(lambda: server.poll() is not None or browser().get(url).ok)
        assert server.poll() is None, "The server stopped."
        yield server
    finally:
        with suppress(psutil.NoSuchProcess):
            family = [server, *server.children(recursive=True)]
            server.terminate()
            for straggler in psutil.wait_procs(family, 60)[1]:
                with suppress(psutil.NoSuchProcess):
                    straggler.kill()
