from playwright.sync_api import expect

from tests.browser.jupyter import Notebook, Page, Server

DEMO = "from bvwidget import *\nBiasVarianceExplorer()"


def test_notebook_7(browser, tmp_path):
    with Server(tmp_path, "notebook") as server, Notebook(browser, server, [DEMO]) as notebook:
        notebook.run(0)
        notebook.settle()
        with notebook.changing("fit", "lam", "learning"):
            notebook.drag("degree", 0.5)
        assert notebook.errors == []


def test_one_command_serves_a_lesson_with_voila(browser, tmp_path):
    with Server(tmp_path, "voila", ["train_test"]) as server, Page(browser, server) as tab:
        tab.page.goto(server.url)
        tab.settle()
        with tab.changing("fit", "degree"):
            tab.drag("degree", 0.5)
        with tab.changing("fit"):
            tab.page.get_by_role("button", name="Next").click()
        expect(tab.page.locator(".bv-lesson")).to_contain_text("step 2 of 4")
        expect(tab.page).to_have_title("Why training error misleads")
        expect(tab.page.locator(".bv-lesson mjx-container")).to_be_visible()
        assert tab.errors == []


def test_a_narrow_pane_and_the_dark_theme(browser, tmp_path):
    with (
        Server(tmp_path, theme="JupyterLab Dark") as server,
        Notebook(browser, server, [DEMO], size=(1132, 1300)) as notebook,
    ):
        page = notebook.page
        page.wait_for_selector("body[data-jp-theme-light='false']", state="attached")
        notebook.run(0)
        notebook.settle()
        explorer = page.locator(".bv-explorer")
        assert explorer.bounding_box()["width"] <= 700
        assert explorer.evaluate("e => e.scrollWidth <= e.clientWidth + 2")
        tick = page.locator(".bv-panel-degree .tick text").first
        assert tick.evaluate("e => getComputedStyle(e).fill").startswith(("rgb(255", "rgba(255"))
        assert notebook.errors == []
