import os
import tempfile

from hypothesis import settings

from dgpcourse.classroom.notebooks import fresh_start

PROGRESS = tempfile.TemporaryDirectory()
os.environ.update(fresh_start(PROGRESS.name))
settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the tests marked slow too")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
