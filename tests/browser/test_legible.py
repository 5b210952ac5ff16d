from playwright.sync_api import expect

from tests.browser.jupyter import Notebook

CELLS = [
    "from bvwidget import *\n"
    "e = BiasVarianceExplorer(datasets.load('moons'), model='neural', epochs=10, cv=2); e",
    "wave = datasets.load('wave'); e.restart(wave.X, 1e5 * wave.y, model='polynomial', cv=2)",
]
#: Colab's dark theme changes the ink, and leaves Jupyter's other colours light.
COLAB = """.jp-OutputArea-output {
  background: #383838 !important; --colab-primary-surface-color: #383838; --jp-ui-font-color1: #fff;
}"""
FITS = """() => {
  const pane = document.querySelector('.jp-WindowedPanel-outer').getBoundingClientRect();
  return document.querySelector('.bv-explorer').getBoundingClientRect().bottom <= pane.bottom;
}"""
IS_WHOLE = "p => p.scrollWidth <= p.clientWidth && p.scrollHeight <= p.clientHeight"


def test_a_laptop_shows_the_whole_screen_in_any_theme(browser, lab):
    with Notebook(browser, lab, CELLS) as notebook:
        page = notebook.page
        notebook.run(0)
        notebook.settle()
        page.wait_for_function(FITS)
        assert page.locator(".bv-panel-verdict p").evaluate(IS_WHOLE)

        notebook.run(1)
        page.locator(".bv-panel-degree .tick", has_text="B").first.wait_for()
        page.set_viewport_size({"width": 1280, "height": 720})
        notebook.tab("Advice", "remedies")
        page.evaluate("document.querySelector('.jp-WindowedPanel-outer').scrollTo(0, 0)")
        page.wait_for_function(FITS)

        readout = notebook.readout("rows")
        readout.evaluate("box => { box.textContent = '209,483' }")
        handle = page.locator(".bv-knob-rows .noUi-handle").bounding_box()
        assert readout.bounding_box()["x"] >= handle["x"] + handle["width"] + 2

        page.add_style_tag(content=COLAB)
        tab = page.locator(".bv-tabs button", has_text="Curves")
        expect(tab).to_have_css("color", "color(srgb 1 1 1 / 0.7)")
        expect(readout).to_have_css("color", "rgb(255, 255, 255)")
        expect(page.locator(".bv-enlarge").first).to_have_css("background-color", "rgb(56, 56, 56)")
        assert notebook.errors == []
