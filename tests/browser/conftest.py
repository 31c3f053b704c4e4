import os

import pytest

from tests.browser.lab import CHROMIUM, jupyterlab


@pytest.fixture(scope="module")
def chromium():
    if CHROMIUM is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need `chromium` on the PATH.")
    return CHROMIUM


@pytest.fixture(scope="module")
def lab(chromium):
    with jupyterlab() as running:
        yield running
