"""Typing, double clicks, reloads and small windows."""

import nbformat
import pytest
from playwright.sync_api import expect

from bvwidget import Evaluator, datasets
from bvwidget.families import FAMILIES
from tests.browser.jupyter import Notebook

IMPORTS = "from bvwidget import *\n"


def opened(browser, lab, *cells, size=(1366, 768)):
    notebook = Notebook(browser, lab, [IMPORTS + cells[0], *cells[1:]], size)
    notebook.run(0)
    notebook.settle()
    return notebook


def test_values_are_typed_and_keys_stay_in_the_explorer(browser, lab):
    with opened(browser, lab, "BiasVarianceExplorer()", "1") as notebook:
        page = notebook.page
        for knob, value, key in (
            ("degree", "12", "Tab"),
            ("lam", "0.037", "Enter"),
            ("rows", "33", "Enter"),
            ("noise", "0.33", "Tab"),
        ):
            with notebook.changing("fit"):
                notebook.readout(knob).click(click_count=3)
                page.keyboard.type(value)
                page.keyboard.press(key)
            expect(notebook.readout(knob)).to_have_text(value)
        handle = page.get_by_role("slider", name="λ")
        expect(handle).to_have_attribute("aria-valuetext", "0.037")
        notebook.readout("degree").dblclick()
        page.keyboard.type("many")
        page.keyboard.press("Enter")
        expect(page.locator(".bv-message")).to_contain_text("degree must be")
        expect(notebook.readout("degree")).to_have_text("12")
        metric = page.locator(".bv-pick-metric select")
        metric.focus()
        for key, label in ("m", "mean squared error"), ("ArrowDown", "root mean squared error"):
            with notebook.changing("degree"):
                page.keyboard.press(key)
            expect(metric).to_have_value(label)
        expect(metric).to_be_focused()
        assert notebook.errors == []


def test_a_double_click_acts_once(browser, lab):
    with opened(
        browser,
        lab,
        "e = BiasVarianceExplorer()\ne",
        "e.update(model='boosting', dataset_rows=9000)",
    ) as notebook:
        page = notebook.page

        def twice(target, pause):
            target.hover(force=True)
            box = target.bounding_box()
            for count in 1, 2:
                page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                page.mouse.down(click_count=count)
                page.mouse.up(click_count=count)
                page.wait_for_timeout(pause)

        twice(page.get_by_role("button", name="Apply").first, 250)
        notebook.settle()
        expect(notebook.readout("degree")).to_have_text("5")
        dots = page.locator(".bv-panel-fit .object_grp .dot")
        count = dots.count()
        notebook.pick("points", "add points")
        page.wait_for_selector(".bv-panel-fit.bv-tool-add:not(.bv-stale)")
        box = page.locator(".bv-panel-fit .bv-chart").bounding_box()
        for i in range(5):
            page.mouse.click(box["x"] + 0.3 * box["width"] + 30 * i, box["y"] + 14)
        expect(dots).to_have_count(count + 5)
        notebook.pick("points", "remove points")
        page.wait_for_selector(".bv-panel-fit.bv-tool-remove:not(.bv-stale)")
        twice(dots.nth(7), 30)
        notebook.settle()
        expect(dots).to_have_count(count + 4)
        notebook.press("Undo edit")
        expect(dots).to_have_count(count + 5)
        notebook.run(1)
        expect(page.locator(".bv-stop")).to_be_visible()
        twice(page.locator(".bv-stop"), 250)
        expect(page.locator(".bv-message")).to_contain_text("Stopped")
        expect(page.locator(".bv-details")).to_be_hidden()
        assert notebook.errors == []


def test_the_saved_picture_follows_a_lesson_after_a_reload(browser, lab):
    def saved():
        notebook.command("docmanager:save")
        return nbformat.read(notebook.path, 4).cells[0].outputs[1].data["text/html"]

    with opened(browser, lab, "lessons.load('remedies')") as notebook:
        page, picture = notebook.page, notebook.page.locator(".bv-picture")
        expect(picture).to_contain_text("step 1 of 4", timeout=30_000)
        assert "mystery model" in saved()
        page.reload()
        notebook.wait_for_kernel()
        notebook.settle()
        page.get_by_role("button", name="Next").click()
        expect(picture).to_contain_text("step 2 of 4", timeout=30_000)
        html = saved()
        assert "step 2 of 4" in html and "<td" in html and "was changed" not in html
        expect(picture).to_be_hidden()


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_a_lessons_charts_fill_the_window(browser, lab, size):
    with opened(
        browser, lab, "lessons.load('regularisation', projector=True)", size=size
    ) as notebook:
        notebook.page.wait_for_function(
            """() => {
              const pane = document.querySelector('.jp-WindowedPanel-outer');
              const lesson = document.querySelector('.bv-lesson');
              return Math.abs(pane.clientHeight - lesson.offsetHeight - 72) < 40;
            }"""
        )


def test_a_panel_alone_has_its_styles(browser, lab):
    with opened(browser, lab, "BiasVarianceExplorer().panels['verdict']") as notebook:
        expect(notebook.page.locator(".bv-badge")).to_have_css("color", "rgb(255, 255, 255)")


def test_play_runs_a_training_to_its_end(browser, lab):
    with opened(browser, lab, "BiasVarianceExplorer(model='neural')") as notebook:
        with notebook.changing("fit", "epochs"):
            notebook.press("Play")
        expect(notebook.readout("epochs")).to_have_text("1,000", timeout=30_000)
        notebook.settle()
        expect(notebook.page.locator(".bv-stale")).to_have_count(0)
        assert notebook.errors == []


def test_every_familys_sliders_are_dragged(browser, lab):
    with opened(browser, lab, "BiasVarianceExplorer()") as notebook:
        for family in list(FAMILIES.values())[1:]:
            with notebook.changing("fit"):
                notebook.pick("model", family.label)
            for knob in Evaluator(datasets.load("wave"), model=family.model).knobs:
                with notebook.changing("fit"):
                    notebook.drag(knob, 0.97)
            expect(notebook.page.locator(".bv-failed, .bv-stale, .bv-message")).to_have_count(0)
        assert notebook.errors == []
