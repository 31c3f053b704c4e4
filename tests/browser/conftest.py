import os

import pytest

from tests.browser.lab import CHROMIUM, jupyterlab


@pytest.fixture(scope="module")
def lab():
    if CHROMIUM is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need `chromium` on the PATH.")
    with jupyterlab() as running:
        yield running
