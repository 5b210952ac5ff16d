import numpy as np
from playwright.sync_api import expect

from tests.browser.jupyter import Notebook

IMPORTS = "from bvwidget import *\n"


def test_points_are_dragged_added_and_removed(browser, lab):
    cells = [IMPORTS + "e = BiasVarianceExplorer(degree=5)\ne", "len(e.evaluator.options.edits)"]
    with Notebook(browser, lab, cells) as notebook:
        page = notebook.page
        notebook.run(0)
        notebook.settle()
        dots = page.locator(".bv-panel-fit .object_grp .dot")
        count = dots.count()
        notebook.pick("points", "drag points")
        page.wait_for_selector(".bv-panel-fit.bv-tool-drag:not(.bv-stale)")
        box = page.locator(".bv-panel-fit .bv-chart").bounding_box()
        corner = np.array([box["x"] + 0.35 * box["width"], box["y"] + 0.1 * box["height"]])
        with notebook.changing("degree", "residuals"):
            dots.first.hover(force=True)
            page.mouse.down()
            page.mouse.move(*corner, steps=5)
            page.mouse.up()
        notebook.pick("points", "add points")
        page.wait_for_selector(".bv-panel-fit.bv-tool-add:not(.bv-stale)")
        for step in 30, 55:
            with notebook.changing("degree"):
                page.mouse.click(corner[0] + step, corner[1])
        expect(dots).to_have_count(count + 2)
        notebook.pick("points", "remove points")
        page.wait_for_selector(".bv-panel-fit.bv-tool-remove:not(.bv-stale)")
        with notebook.changing("degree"):
            dots.first.click(force=True)
        expect(dots).to_have_count(count + 1)
        assert notebook.errors == []


def test_a_lesson_on_the_projector_by_keyboard(browser, lab):
    cells = [IMPORTS + "lessons.load('train_test', projector=True)"]
    with Notebook(browser, lab, cells, size=(1920, 1080)) as notebook:
        page = notebook.page
        notebook.run(0)
        notebook.settle()
        assert page.locator(".bv-lesson").bounding_box()["height"] < 900
        expect(page.locator(".bv-lesson mjx-container")).to_be_visible()
        tick = page.locator(".bv-panel-degree .tick text").first
        assert tick.evaluate("e => parseFloat(getComputedStyle(e).fontSize)") >= 18
        with notebook.changing("fit"):
            page.locator(".bv-button-next").press("Enter")
        page.locator(".bv-button-next").focus()
        page.keyboard.press("Tab")  # New sample
        page.keyboard.press("Tab")
        with notebook.changing("fit"):
            page.keyboard.press("ArrowLeft")
        expect(notebook.readout("degree")).to_have_text("11")
        with notebook.changing("degree"):
            page.locator(".bv-button-guess").press("Space")
        chart = page.locator(".bv-panel-degree .bv-chart")
        width = chart.bounding_box()["width"]
        with notebook.changing("degree"):
            page.locator(".bv-panel-degree .bv-enlarge").press("Enter")
        assert chart.bounding_box()["width"] > 1.4 * width
        assert notebook.errors == []


def test_a_saved_notebook_shows_a_picture_where_there_is_no_kernel(browser, lab):
    with Notebook(browser, lab, [IMPORTS + "BiasVarianceExplorer()"]) as notebook:
        page = notebook.page
        notebook.run(0)
        picture = page.locator(".bv-picture img")
        page.wait_for_selector(".bv-picture img", state="attached")
        expect(picture).to_be_hidden()
        notebook.command("docmanager:save")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        page.reload()
        notebook.wait_for_kernel()
        expect(picture).to_be_visible()
        expect(page.get_by_text("model not found")).to_be_hidden()
