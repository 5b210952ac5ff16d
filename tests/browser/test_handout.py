"""Hand-outs on a phone, with the network off."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from bvwidget import lessons
from tests.ui.screen import content

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "offline": True}


@contextmanager
def opened(browser, path):
    page, faults = browser.new_page(**PHONE), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.goto(path.as_uri())
    page.wait_for_selector(".bv-panel")
    yield page
    page.close()
    assert faults == []


def test_an_explorers_handout_shows_what_the_notebook_does(browser, explore, tmp_path):
    explorer = explore(knobs={"degree": [1, 3, 5, 12], "lam": [0, 0.1]})
    explorer.handout(tmp_path / "wave.html")
    with opened(browser, tmp_path / "wave.html") as page:
        verdict, degree = page.locator(".bv-panel-verdict"), page.locator(".bv-knob-degree")

        def agrees(**settings):
            explorer.update(**settings)
            expect(verdict).to_contain_text(content(explorer, "verdict").lines[0])

        degree.locator("input").press("End")
        agrees(degree=12)
        page.get_by_role("button", name="Apply").tap()
        agrees(degree=5)
        box = page.locator(".bv-panel-lam > svg")
        box.scroll_into_view_if_needed()
        box.tap(position={"x": 0.9 * box.bounding_box()["width"], "y": 30})
        agrees(lam=0.1)
        expect(page.locator(".bv-tip")).to_have_text(content(explorer, "lam").cells.tips[1])
        page.get_by_role("button", name="New sample").tap()
        agrees(sample=1)
        page.get_by_role("button", name="Many fits").tap()
        expect(page.locator(".bv-panel-fit")).to_contain_text("20 fits")
        page.get_by_role("button", name="Guess").tap()
        expect(page.locator(".bv-panel-degree")).to_contain_text("validation ?")
        expect(page).to_have_url(re.compile("sample=1&degree=5&lam=0.1&guess=1&many_fits=1"))
        charts = page.locator(".bv-panel > svg")
        before = [chart.inner_html() for chart in charts.all()]
        page.reload()
        expect(page.get_by_role("button", name="Reveal")).to_be_visible()
        assert [chart.inner_html() for chart in charts.all()] == before
        page.get_by_role("button", name="Play").tap()
        expect(degree.locator(".widget-readout")).to_have_text("12")
        expect(page.get_by_role("button", name="Play")).to_be_visible()


@pytest.mark.parametrize("name", ["train_test", "skewed_classes", "leakage", "early_stopping"])
def test_a_lesson_has_its_steps_formulas_and_answer(browser, tmp_path, name):
    lesson = lessons.load(name)
    lesson.handout(tmp_path / "lesson.html")
    lesson.close()
    with opened(browser, tmp_path / "lesson.html") as page:
        words = page.locator(".bv-lesson-text")
        for step in lesson.lesson.pages:
            expect(words).to_contain_text(step.text)
            expect(words).not_to_contain_text(re.compile(rf"\\|{re.escape(lesson.lesson.answer)}"))
            expect(words.locator("math")).to_have_count(int(bool(step.formula)))
            expect(page.locator(".bv-sentence")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            page.locator(".bv-button-next").tap()
        expect(words).to_contain_text(lesson.lesson.answer)


def test_users_text_stays_text(browser, tmp_path):
    odd = "</script><img src=x onerror=alert(1)>"
    rows = "".join(f"{i},{i % 3}{odd}\n" for i in range(40))
    (tmp_path / "rows.csv").write_text(f"x{odd},y\n{rows}")
    (tmp_path / "odd.toml").write_text(
        f"title = '{odd}'\ntable = 'rows.csv'\ntarget = 'y'\n[[steps]]\ntext = '{odd}'\n"
        f"formula = '\\text{{{odd}}}'\nset = {{ controls = [], panels = ['fit', 'confusion'] }}"
    )
    lesson = lessons.load(tmp_path / "odd.toml")
    lesson.handout(tmp_path / "odd.html")
    lesson.close()
    with opened(browser, tmp_path / "odd.html") as page:
        expect(page).to_have_title(odd)
        expect(page.locator(".bv-lesson-text p").first).to_have_text(odd)
        expect(page.locator(".bv-panel-fit")).to_contain_text(odd)
        expect(page.locator("img")).to_have_count(0)
