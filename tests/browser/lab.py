"""A real JupyterLab on loopback, driven through Chromium. The benchmarks use it too."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from dgpcourse.classroom import notebooks
from dgpcourse.commands.start import LARGE_UPLOADS

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 180_000  # milliseconds
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=PATIENCE)


class Lab:
    """The server works on a copy of the notebooks, in `folder`."""

    def __init__(self, browser, folder, port, token):
        self.browser, self.folder, self.port, self.token = browser, folder, port, token

    @contextmanager
    def notebook(self, path, height=720):
        page = self.browser.new_page(viewport={"width": 1280, "height": height})
        page.set_default_timeout(PATIENCE)
        workspace = f"lab/workspaces/{secrets.token_hex(4)}"
        page.goto(f"http://127.0.0.1:{self.port}/{workspace}/tree/{path}?token={self.token}")
        page.wait_for_function(
            "() => window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"
            " === 'idle'"
        )
        notebook = Notebook(page)
        notebook.command("application:toggle-left-area")
        try:
            yield notebook
        finally:
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
            page.close()


class Notebook:
    def __init__(self, page):
        self.page = page

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def _index(self, text):
        return self.page.evaluate(
            """text => jupyterapp.shell.currentWidget.content.widgets.findIndex(cell =>
                 cell.model.type === 'code'
                 && cell.model.sharedModel.getSource().includes(text))""",
            text,
        )

    def cell(self, text):
        """Select and scroll to the first code cell that holds `text`, or to that index."""
        index = text if isinstance(text, int) else self._index(text)
        assert index >= 0, f"No cell holds {text!r}."
        self.page.evaluate(
            """async index => {
                 const notebook = jupyterapp.shell.currentWidget.content;
                 notebook.deselectAll();
                 notebook.activeCellIndex = index;
                 await notebook.scrollToItem(index, 'start');
               }""",
            index,
        )
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def run(self, text, source=None):
        """Run a cell, after replacing its code if `source` is given."""
        cell = self.cell(text)
        if source is not None:
            cell.locator(".cm-content").fill(source)
        self.command("notebook:run-cell")
        return cell

    def screenshot(self, name):
        (ROOT / "screenshots").mkdir(exist_ok=True)
        self.page.screenshot(path=ROOT / "screenshots" / f"{name}.png")


@contextmanager
def jupyterlab():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, token = Path(scratch, "work"), secrets.token_hex(16)
        for name in ("course", "exercises", "solutions"):
            shutil.copytree(ROOT / name, folder / name)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        private = {
            f"JUPYTER{name}_DIR": str(Path(scratch, name))
            for name in ("_CONFIG", "_DATA", "_RUNTIME", "LAB_SETTINGS", "LAB_WORKSPACES")
        }
        environment = os.environ | private | notebooks.fresh_start(str(Path(scratch, "progress")))
        options = [
            *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"),
            *(f"--port={port}", "--port-retries=0", "--LabApp.extension_manager=readonly"),
            LARGE_UPLOADS,
        ]
        with Path(scratch, "log").open("w+") as log:
            server = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab", *options],
                cwd=folder,
                env=environment | {"JUPYTER_TOKEN": token},
                stdout=log,
                stderr=log,
            )
            try:
                _wait_for(port, server, Path(log.name))
                browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_FLAGS)
                yield Lab(browser, folder, port, token)
            finally:
                server.terminate()
                server.wait()


def _wait_for(port, server, log):
    for _ in range(PATIENCE // 200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if server.poll() is not None:
            break
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
