from playwright.sync_api import expect

from tests.browser.jupyter import Notebook

CELL = """
from sklearn.datasets import make_moons
from bvwidget import BiasVarianceExplorer
BiasVarianceExplorer(*make_moons(300, noise=0.2, random_state=0))
"""


def test_advice_is_one_click_away_and_the_screen_keeps_its_size(browser, lab):
    with Notebook(browser, lab, [CELL]) as notebook:
        page = notebook.page
        notebook.run(0)
        notebook.settle()
        height = page.locator(".bv-explorer").bounding_box()["height"]
        expect(page.locator(".bv-verdict")).to_contain_text("High bias")
        with notebook.changing("fit"):
            notebook.press("Apply")
        with notebook.changing("fit"):
            notebook.press("Undo")
        notebook.tab("Bias and variance", "map")
        with notebook.changing("fit", "decomposition"):
            notebook.cell("map", 45).click()
        notebook.cell("confusion", 0).click()
        expect(page.locator(".bv-panel-mistakes")).to_contain_text("“1” predicted as “0”")
        notebook.tab("Classes", "precision_recall")
        with notebook.changing("confusion", "scores", "precision_recall"):
            notebook.drag("threshold", 0.1)
        notebook.tab("Test set", "test")
        with notebook.changing("test"):
            notebook.press("Reveal test error")
        notebook.tab("Advice", "remedies")
        assert abs(page.locator(".bv-explorer").bounding_box()["height"] - height) < 3
        for label in "SVM", "decision tree", "polynomial":
            notebook.tab("Curves", "learning")
            with notebook.changing("fit"):
                notebook.pick("model", label)
        assert notebook.errors == []
