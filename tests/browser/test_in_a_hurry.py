"""Typing, double clicks, reloads and small windows."""

import re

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


def twice(target, pause):
    """A double click, with so many milliseconds after each click."""
    page = target.page
    target.hover(force=True)
    box = target.bounding_box()
    for count in 1, 2:
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(pause)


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
        notebook.readout("lam").dblclick()
        for value in "0.041", "1e-6":  # the first rebuilds the slider
            with notebook.changing("fit"):
                page.keyboard.type(value)
                page.keyboard.press("Enter")
            expect(notebook.readout("lam")).to_have_text(value)
            expect(notebook.readout("lam")).to_be_focused()
        notebook.readout("lam").dblclick()
        assert page.evaluate("String(getSelection())") == "1e-6"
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
        twice(page.get_by_role("button", name="Apply").first, 250)
        notebook.settle()
        expect(notebook.readout("degree")).to_have_text("5")
        twice(page.locator(".bv-button-pin"), 250)
        expect(page.locator(".bv-button-pin")).to_have_text("Unpin")
        notebook.press("Unpin")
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
        expect(page.locator(".bv-explorer:focus-within")).to_have_count(1)
        assert notebook.errors == []


def test_a_lesson_is_reloaded_saved_and_clicked_through(browser, lab):
    def saved():
        notebook.command("docmanager:save")
        return nbformat.read(notebook.path, 4).cells[0].outputs[1].data["text/html"]

    with opened(browser, lab, "lessons.load('remedies')", "1") as notebook:
        page, picture = notebook.page, notebook.page.locator(".bv-picture")
        expect(picture).to_contain_text("step 1 of 6", timeout=30_000)
        assert "mystery model" in saved()
        page.reload()
        notebook.wait_for_kernel()
        notebook.settle()
        for _ in range(2):
            page.get_by_role("button", name="Next").click()
        expect(picture).to_contain_text("step 3 of 6", timeout=30_000)
        html = saved()
        assert "step 3 of 6" in html and "<td" in html and "was changed" not in html
        expect(picture).to_be_hidden()

        text, answer = page.locator(".bv-lesson-text p"), page.locator(".bv-button-show-answer")
        for _ in range(3):
            notebook.page.get_by_role("button", name="Next").click()
        for pause in 0, 400:  # the second click comes before the question does, or after it
            expect(page.locator(".bv-lesson-bar")).to_contain_text("step 6 of 6")
            twice(page.get_by_role("button", name="Next"), pause)
            expect(answer).to_be_focused()
            notebook.run(1)  # the kernel has now heard of both clicks
            expect(text).to_have_count(1)
            answer.click()
            expect(text).to_have_count(2)
            page.get_by_role("button", name="Back").click()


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


def test_a_training_pauses_at_the_epoch_on_a_slow_screen_and_plays_to_its_end(browser, lab):
    start = """import bvwidget.ui.page
bvwidget.ui.page.REPLY_TIMEOUT = 600
e, sent = BiasVarianceExplorer(), []
e._state.observe(lambda change: sent.append(change.new.params.get('epochs')), 'view')
e"""
    report = """e.wait(60)
grid, now = list(e.evaluator.knobs['epochs']), e.params['epochs']
furthest = max(sent[sent.index(grid[0]):])
print(now, grid.index(furthest) - grid.index(now), 'ahead')"""
    with opened(browser, lab, start, report) as notebook:
        page, epochs = notebook.page, notebook.readout("epochs")
        play = page.locator(".bv-button-play")
        notebook.drag("lam", 0.5)
        expect(play).to_have_text("Play λ")
        with notebook.changing("fit"):
            notebook.pick("model", "neural network")
        expect(play).to_have_text("Play epochs")

        devtools = page.context.new_cdp_session(page)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        play.click()
        # Pause is pressed twice while the page is too busy to hear the answer to the first.
        seen = page.wait_for_function(
            """() => {
              const epoch = +document.querySelector('.bv-knob-epochs .widget-readout').textContent;
              const pause = document.querySelector('.bv-button-play.mod-primary');
              if (!pause || !(epoch >= 5 && epoch < 300)) return false;
              for (const end = performance.now() + 1000; performance.now() < end; );
              pause.click();
              pause.click();
              return epoch;
            }"""
        ).json_value()
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        expect(play).to_have_text("Play epochs", timeout=30_000)
        notebook.run(1)
        printed = page.locator(".jp-OutputArea-output").last
        expect(printed).to_have_text(re.compile(rf"^{seen} [01] ahead"))
        expect(epochs).to_have_text(str(seen))

        with notebook.changing("fit", "epochs"):
            play.click()
        expect(epochs).to_have_text("1,000", timeout=30_000)
        notebook.settle()
        expect(notebook.page.locator(".bv-stale")).to_have_count(0)
        assert notebook.errors == []


def test_every_familys_sliders_are_dragged(browser, lab):
    with opened(browser, lab, "BiasVarianceExplorer(cv=2)") as notebook:
        for family in list(FAMILIES.values())[1:]:
            with notebook.changing("fit"):
                notebook.pick("model", family.label)
            for knob in Evaluator(datasets.load("wave"), model=family.model).knobs:
                with notebook.changing("fit"):
                    notebook.drag(knob, 0.97)
            expect(notebook.page.locator(".bv-failed, .bv-stale, .bv-message")).to_have_count(0)
        assert notebook.errors == []
