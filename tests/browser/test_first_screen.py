import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import Notebook

IMPORTS = "import pandas as pd\nfrom sklearn.datasets import *\nfrom bvwidget import *\n"
CURVES = "degree", "lam", "learning"


def test_the_demo_is_live_and_linked(browser, lab):
    cells = [IMPORTS + "e = BiasVarianceExplorer()\ne", "e.update(degree=11, lam=0.037)"]
    with Notebook(browser, lab, cells) as notebook:
        page = notebook.page
        notebook.run(0)
        notebook.settle()
        box = page.locator(".bv-explorer").bounding_box()
        assert box["height"] <= 610 and box["x"] + box["width"] <= 1366
        with notebook.changing("fit", "residuals", *CURVES):  # before the button is let go
            notebook.drag("degree", 0.4, release=False)
        page.mouse.up()
        with notebook.changing("fit", "lam", "learning"):
            notebook.cell("degree", 7).click()
        expect(notebook.readout("degree")).to_have_text("8")
        notebook.cell("degree", 2).hover()
        expect(page.locator(".bv-tip:visible")).to_contain_text("degree = 3\ntrain 0.0")
        with notebook.changing("fit"):
            notebook.run(1)
        expect(notebook.readout("degree")).to_have_text("11")
        expect(notebook.readout("lam")).to_have_text("0.037")
        notebook.drag("lam", 1.1)  # the slider grew by a place, and still reaches its end
        expect(notebook.readout("lam")).to_have_text("1000")
        assert notebook.errors == []


@pytest.mark.parametrize(
    "data",
    [
        "*load_wine(return_X_y=True)",
        "pd.read_csv('{}/reference/water_level.csv')[['x', 'y']], 'y'",
    ],
)
def test_real_data_responds_to_every_control(browser, lab, request, data):
    if "{}" in data:
        data = data.format(request.getfixturevalue("shared"))
    with Notebook(browser, lab, [f"{IMPORTS}BiasVarianceExplorer({data})"]) as notebook:
        notebook.run(0)
        notebook.settle()
        for knob in "degree", "lam", "rows":
            with notebook.changing("fit", *CURVES):
                notebook.drag(knob, 0.8)
        with notebook.changing(*CURVES):
            notebook.page.locator(".bv-pick-metric select").select_option(index=1)
        with notebook.changing("fit", *CURVES):
            notebook.pick("cv", "60/20/20 split")
        for label in "Reshuffle", "Best", "Reset":
            with notebook.changing("fit", "learning"):
                notebook.press(label)
        expect(notebook.readout("degree")).to_have_text("1")
        expect(notebook.page.locator(".bv-failed")).to_have_count(0)
        assert notebook.errors == []
