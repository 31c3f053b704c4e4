"""hub/ on loopback. As root, it makes throw-away accounts with homes in a temporary folder."""

import json
import os
import secrets
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import websocket
from jupyter_client.session import Session

from tests.deployment import machine
from tests.deployment.machine import PATIENCE, ROOT, browser, free_port, run, wait_until

pytestmark = pytest.mark.slow

WORK = """
import getpass, pathlib
import numpy as np
from dgpcourse.classroom import progress
from dgpcourse.lessons import start_here as lesson

me = getpass.getuser()
pathlib.Path(f"{me}.txt").write_text("mine")
progress.remember(me, "mine")
lesson.first_look()
answer = lambda y, m, v: -0.5 * np.log(2 * np.pi * v) - (y - m) ** 2 / (2 * v)
print(lesson.check("log_density", answer).status)
"""
READ = """
try:
    print(open({!r}).read())
except PermissionError:
    print("refused")
"""


class Learner:
    def __init__(self, hub, name):
        self.hub, self.name, self.web = hub.url, name, browser()
        self.url = f"{hub.url}/user/{name}"

    def log_in(self, password):
        self.web.get(f"{self.hub}/hub/login")
        form = {"username": self.name, "password": password, "_xsrf": self.web.cookies["_xsrf"]}
        return self.web.post(f"{self.hub}/hub/login", data=form)

    def arrive(self, password):
        """Log in, wait for the server, and start a kernel."""
        assert self.log_in(password).ok
        wait_until(lambda: self.web.get(f"{self.hub}/hub/").url.startswith(self.url))
        self.first_page = self.web.get(f"{self.hub}/hub/").url
        self.web.headers["X-XSRFToken"] = self.web.cookies.get("_xsrf", path=f"/user/{self.name}/")
        self.kernel = self.web.post(f"{self.url}/api/kernels", json={"path": ""}).json()["id"]

    def run(self, code):
        """What the code prints, in this learner's kernel."""
        url = f"{self.url}/api/kernels/{self.kernel}/channels"
        cookies = self.web.get(f"{self.url}/api/status").request.headers["Cookie"]
        options = {"cookie": cookies, "timeout": PATIENCE, "http_no_proxy": ["127.0.0.1"]}
        request = Session().msg("execute_request", {"code": code, "silent": False})
        printed = ""
        with closing(websocket.create_connection(url.replace("http", "ws", 1), **options)) as line:
            line.send(json.dumps(request | {"channel": "shell"}, default=str))
            while True:
                if isinstance(received := line.recv(), bytes):  # a widget's picture
                    continue
                reply = json.loads(received)
                if reply["parent_header"].get("msg_id") == request["msg_id"]:
                    assert reply["msg_type"] != "error", reply["content"]
                    printed += reply["content"].get("text", "")
                    if reply["content"].get("execution_state") == "idle":
                        return printed.strip()


def add_accounts(cleanup, names, group, homes):
    """Returns their passwords, by name."""
    cleanup.callback(subprocess.run, ["groupdel", group])
    env = os.environ | {"GROUP": group, "HOMES": str(homes)}
    passwords = dict(map(str.split, run(ROOT / "hub/add-learners", *names, env=env).splitlines()))
    for name in passwords:
        cleanup.callback(subprocess.run, ["userdel", "--force", name])
    return passwords


@pytest.fixture(scope="module")
def hub():
    if os.name != "posix" or os.geteuid() != 0:
        pytest.skip("This needs root, to make throw-away accounts.")
    machine.need("micromamba", "useradd")
    with ExitStack() as cleanup:
        top = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        top.chmod(0o755)
        prefix, homes, state = top / "environment", top / "homes", top / "state"
        homes.mkdir()
        state.mkdir(0o700)
        shell = machine.install_with_conda(prefix, ROOT / "hub/environment.yml")
        run("npm", "install", "--global", "configurable-http-proxy@5", env=shell)

        group = f"dgptest{secrets.token_hex(4)}"
        passwords = add_accounts(cleanup, [f"{group}-{n}" for n in range(5)], group, homes)
        outsider = add_accounts(cleanup, [f"{group}-x"], f"{group}x", homes)
        url, inner, proxy = (f"http://127.0.0.1:{free_port()}" for _ in range(3))
        command = [
            *("jupyterhub", "--config", ROOT / "hub/jupyterhub_config.py"),
            *(f"--JupyterHub.bind_url={url}", f"--JupyterHub.hub_bind_url={inner}"),
            f"--ConfigurableHTTPProxy.api_url={proxy}",
            f"--PAMAuthenticator.allowed_groups={group}",
        ]
        cleanup.enter_context(machine.serving(command, f"{url}/hub/login", cwd=state, env=shell))
        yield SimpleNamespace(url=url, passwords=passwords, outsider=outsider, homes=homes)


@pytest.fixture(scope="module")
def learners(hub):
    four = [Learner(hub, name) for name in list(hub.passwords)[:4]]

    def work(learner):
        learner.arrive(hub.passwords[learner.name])
        learner.verdict = learner.run(WORK)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, four))
    return four


def test_four_learners_work_at_once_from_lesson_00(learners):
    for learner in learners:
        assert "/lab/tree/course/00_start_here.ipynb" in learner.first_page
        assert learner.verdict == "right"
        assert learner.run("import os, pwd; print(pwd.getpwuid(os.getuid())[0])") == learner.name


def test_each_sees_only_their_own_files_and_progress(hub, learners):
    for learner in learners:
        listing = learner.web.get(f"{learner.url}/api/contents").json()["content"]
        names = {entry["name"] for entry in listing}
        assert names == {"course", "exercises", "solutions", f"{learner.name}.txt"}
        for other in learners:
            mine, home = other is learner, hub.homes / other.name
            recalled = learner.run(f"print(progress.recall({other.name!r}))")
            assert recalled == ("mine" if mine else "None")
            [record] = home.rglob(f"{other.name}.json")
            for path in (home / "dgplab-course" / f"{other.name}.txt", record):
                seen = learner.run(READ.format(str(path)))
                assert seen == (path.read_text() if mine else "refused")
            assert learner.web.get(f"{other.url}/api/contents/{other.name}.txt").ok == mine


def test_kernels_speak_in_cipher(hub, learners):
    [connection] = (hub.homes / learners[0].name).rglob("kernel-*.json")
    assert json.loads(connection.read_bytes())["curve_publickey"]


def test_a_wrong_password_gets_nobody_in(hub):
    first, second, *_ = hub.passwords
    attempts = [(first, "wrong"), (first, ""), (first, hub.passwords[second])]
    for name, password in [*attempts, (f"{first}x", "unknown"), *hub.outsider.items()]:
        visitor = Learner(hub, name)
        assert visitor.log_in(password).status_code == 403
        assert "/hub/login" in visitor.web.get(f"{hub.url}/hub/home").url


def test_a_home_that_others_can_read_gets_no_server(hub):
    name, password = list(hub.passwords.items())[4]
    (hub.homes / name).chmod(0o755)
    assert "chmod 700" in Learner(hub, name).log_in(password).text
    assert not (hub.homes / name / "dgplab-course").exists()


def test_a_bad_name_adds_nobody(hub):
    taken = next(iter(hub.passwords))
    for bad in (taken, "Ada", "ada king", "--help", f"{taken}new"):
        command = [ROOT / "hub/add-learners", f"{taken}new", bad]
        env = os.environ | {"GROUP": taken.split("-")[0], "HOMES": str(hub.homes)}
        done = subprocess.run(command, capture_output=True, text=True, env=env)
        assert "Nobody was added" in done.stderr
    assert not (hub.homes / f"{taken}new").exists()
