import pytest

from tests.browser import jupyter


@pytest.fixture(scope="session")
def browser():
    with jupyter.browser() as launched:
        if launched is None:
            pytest.skip("no chromium on PATH, and BVWIDGET_CHROMIUM does not name a browser")
        yield launched


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with jupyter.Server(tmp_path_factory.mktemp("lab")) as server:
        yield server
