import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

from bvwidget import BiasVarianceExplorer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# The tests fill the cores themselves. Those of the workers ask for one more.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser" and item.path.name != "test_whole_model.py":
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI with the published data at hand, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI") and os.environ.get("BVWIDGET_SHARED"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def bugs():
    """What the package logs as its own fault. A test that leaves any here fails."""
    handler = logging.Handler(logging.ERROR)
    handler.emit = (records := []).append
    logging.getLogger("bvwidget").addHandler(handler)
    yield records
    logging.getLogger("bvwidget").removeHandler(handler)
    assert not records, "\n".join(map(handler.format, records))


@pytest.fixture(scope="session")
def shared():
    """The folder of published data, which is not ours to ship."""
    if not os.environ.get("BVWIDGET_SHARED"):
        pytest.skip("BVWIDGET_SHARED does not name the folder that holds reference/cases.json")
    return Path(os.environ["BVWIDGET_SHARED"]).resolve()


@pytest.fixture
def explore():
    """Opens explorers, waits for their charts, and closes them after the test."""
    opened = []

    def open_explorer(*data, wait=True, **settings):
        opened.append(BiasVarianceExplorer(*data, **settings))
        assert not wait or opened[-1].wait(60)
        return opened[-1]

    yield open_explorer
    for explorer in opened:
        explorer.close()
