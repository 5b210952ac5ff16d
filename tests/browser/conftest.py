import pytest

from tests.browser import jupyter


@pytest.fixture(scope="session")
def browser():
    if not jupyter.chromium():
        pytest.skip("no chromium on PATH, and BVWIDGET_CHROMIUM does not name a browser")
    with jupyter.browser() as launched:
        yield launched


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with jupyter.Server(tmp_path_factory.mktemp("lab")) as server:
        yield server
