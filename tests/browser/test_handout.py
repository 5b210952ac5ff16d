"""Hand-outs on a phone with the network off, in other browsers, and where scripts are blocked."""

import io
import re
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from bvwidget import lessons
from bvwidget.lessons.handouts import write_course
from tests.browser import engines
from tests.ui.screen import content

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "offline": True}
#: In pixels: the page's width, the least side of what can be pressed, and the least type of a tick.
SIZES = """() => {
  const shown = (e) => !e.hidden;
  const least = (selector, size) =>
    Math.min(...[...document.querySelectorAll(selector)].filter(shown).map(size));
  const side = (box) => Math.min(box.width, box.height);
  return {
    page: document.documentElement.scrollWidth,
    target: least("button, input, summary, a", (e) => side(e.getBoundingClientRect())),
    tick: least(".tick", (e) => parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a),
  };
}"""
PAINTED = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
LESSON = r"""
title = "%s"
[preset]
cv = 2
panels = ["fit", "degree"]
controls = ["degree", "play"]
knobs = { degree = [1, 3, 12] }
[[steps]]
text = "A line."
formula = '\lVert x - z \rVert^2 + \left\| \frac{a}{b} \right\| + \big\| w \big\| + \lvert y \rvert'
set = { degree = 1 }
[[steps]]
text = "A curve."
formula = '\begin{aligned} a + b + c &= d \\ e &= f + g \end{aligned}'
set = { degree = 12 }
[question]
text = "Which is better?"
answer = "Neither."
"""


@contextmanager
def opened(browser, path):
    page, faults = browser.new_page(**PHONE), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.goto(path.as_uri())
    page.wait_for_selector(".bv-lesson-bar")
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
        expect(page.get_by_role("button", name="Play degree")).to_be_visible()
        page.locator(".bv-knob-lam input").press("Home")
        expect(page.get_by_role("button", name="Play λ")).to_be_visible()
        degree.locator("input").press("Home")
        page.get_by_role("button", name="Play degree").tap()
        expect(degree.locator(".widget-readout")).to_have_text("12")
        expect(page.get_by_role("button", name="Play degree")).to_be_visible()
        expect(page.locator("a")).to_have_count(0)
    page = browser.new_page(**PHONE, java_script_enabled=False)
    page.goto((tmp_path / "wave.html").as_uri())
    expect(page.get_by_role("img", name="Error against degree")).to_be_visible()
    expect(page.locator("button")).to_have_count(0)
    page.close()


@pytest.mark.parametrize("name", ["train_test", "skewed_classes", "leakage", "early_stopping"])
def test_a_lesson_has_its_steps_formulas_and_answer(browser, tmp_path, name):
    lesson = lessons.load(name)
    lesson.handout(tmp_path / "lesson.html")
    lesson.close()
    with opened(browser, tmp_path / "lesson.html") as page:
        words, answer = page.locator(".bv-lesson-text"), lesson.lesson.pages[-1].answer
        for step in lesson.lesson.pages:
            expect(words).to_contain_text(step.text)
            assert "\\" not in words.inner_text() and answer not in words.inner_text()
            expect(words.locator("math")).to_have_count(int(bool(step.formula)))
            expect(page.locator(".bv-sentence")).to_have_count(0)
            for width in 320, 390:
                page.set_viewport_size({"width": width, "height": 664})
                sizes = page.evaluate(SIZES)
                assert sizes["page"] <= width and sizes["target"] >= 44 and sizes["tick"] >= 12
            page.locator(".bv-button-next").tap(force=True)
        page.get_by_text("Show answer").tap()
        assert answer in words.inner_text()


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
        expect(page.locator(".bv-panel-fit")).to_contain_text("x</script><img src=x")
        expect(page.locator("img")).to_have_count(0)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The address of a site with two lessons."""
    folder = tmp_path_factory.mktemp("course")
    files = {folder / "one.toml": "One", folder / "no #2.toml": "Two"}
    for path, title in files.items():
        path.write_text(LESSON % title)
    write_course(list(map(str, files)), folder)
    with engines.served(folder) as address:
        yield address


def test_without_its_script_a_lesson_has_the_same_words_and_pictures(browser, course):
    def shown(part):
        return [one.inner_html() for one in part.locator(".bv-lesson-text, .bv-panel").all()]

    page, steps = browser.new_page(), []
    page.add_init_script(
        """(function watch() {
          window.flashed ||= !!document.querySelector(".bv-still")?.checkVisibility();
          requestAnimationFrame(watch);
        })()"""
    )
    page.goto(f"{course}/one.html")
    for place in "step 1", "step 2", "question":
        expect(page.locator("h1")).to_contain_text(place)
        steps.append(shown(page))
        page.locator(".bv-button-next").click(force=True, click_count=1 + (place == "step 2"))
    assert "Neither." not in page.inner_text("body") and not page.evaluate("flashed")
    # A browser that is too old for the script falls back too.
    page.add_init_script("delete window.DecompressionStream")
    without = browser.new_page(java_script_enabled=False)
    for tab, query in (without, ""), (page, "?policy=script-src 'self'"), (page, "?old"):
        tab.goto(f"{course}/one.html{query}")
        expect(tab.locator(".bv-panel > svg:visible")).to_have_count(6)
        assert [shown(section) for section in tab.locator("section").all()] == steps
        assert "A curve." in tab.inner_text("body") and "Neither." not in tab.inner_text("body")
    page.close()
    without.close()


@pytest.mark.parametrize("engine", [engines.firefox, engines.webkit])
def test_a_course_in_another_browser(engine, course):
    def find(selector):
        return driver.find_element("css selector", selector)

    def reads(words):
        WebDriverWait(driver, 30, 0.05).until(lambda _: words in text())

    def text():
        return driver.execute_script("return document.body?.innerText ?? ''")

    def have_ink(elements):
        """From the whole screen, as WebKit's picture of one element is black."""
        driver.execute_async_script(PAINTED)
        screen = Image.open(io.BytesIO(driver.get_screenshot_as_png())).convert("L")
        pixels = np.asarray(screen)
        boxes = [[e.rect[key] for key in ("x", "y", "width", "height")] for e in elements]
        parts = [pixels[round(y) : round(y + h), round(x) : round(x + w)] for x, y, w, h in boxes]
        return [bool((part < 200).any()) for part in parts]

    with engine() as driver:
        driver.set_window_size(800, 900)
        driver.get(f"{course}/one.html")
        reads("One · step 1")
        assert "A curve." not in text()
        # As on a machine with no font for maths: this one lacks the double bar.
        driver.execute_script("arguments[0].style.fontFamily = 'Liberation Serif'", find("math"))
        bars = [e for e in driver.find_elements("tag name", "mo") if e.text in ("‖", "|")]
        assert have_ink(bars) == [True] * 8
        sizes = driver.execute_script(f"return ({SIZES})()")
        assert sizes["target"] >= 44 and sizes["tick"] >= 12
        find("input").send_keys(Keys.ARROW_RIGHT)
        assert find(".widget-readout").text == "3" and "Play degree" in text()
        # The address is written when the slider rests, and not at each frame of a training.
        writes = driver.execute_async_script(
            """const [done] = arguments, slider = document.querySelector("input");
            let writes = 0, frames = 0;
            const write = history.replaceState.bind(history);
            history.replaceState = (...all) => {
              write(...all), writes++;
              if (frames === 10) done(writes);
            };
            (function frame() {
              slider.value = ++frames % 2;
              slider.dispatchEvent(new Event("input"));
              if (frames < 10) setTimeout(frame, 70);
            })();"""
        )
        assert writes < 5 and driver.current_url.endswith("#degree=1&step=1")
        find(".bv-button-next").click()
        ActionChains(driver, duration=0).double_click(find(".bv-button-next")).perform()
        reads("Which is better?")
        assert "Neither." not in text()
        find("summary").click()
        reads("Neither.")
        driver.find_element("link text", "Next lesson: Two").click()
        reads("Two · step 1")
        assert find("nav").text == "All lessons"
        find("nav a").click()
        reads("Bias and variance")

        for policy in "script-src 'self'", "default-src 'self'":
            driver.get(f"{course}/one.html?policy={policy}")
            assert all(words in text() for words in ("A line.", "A curve.", "degree = 12"))
            lines = driver.find_elements("css selector", "section .bv-panel-fit .line")
            assert {line.value_of_css_property("fill") for line in lines} == {"none"}
            assert "none" not in {line.value_of_css_property("stroke") for line in lines}
            assert "Neither." not in text()
            find("summary").click()
            reads("Neither.")
