"""The practice, played on a phone with the network off, and on the projector."""

import re

from playwright.sync_api import expect

from bvwidget import lessons
from tests.browser.jupyter import Notebook
from tests.browser.test_handout import PHONE, SIZES, opened


def test_it_is_played_on_a_phone_and_scored_as_in_the_notebook(browser, tmp_path):
    lesson = lessons.practice(rounds=3, seed=4)
    lesson.handout(tmp_path / "practice.html")
    lesson.close()
    *questions, _ = lesson.lesson.pages
    picks = {}
    with opened(browser, tmp_path / "practice.html") as page:
        buttons, reply = page.locator(".bv-choices button"), page.locator(".bv-reply")
        curve = page.locator(".bv-panel-learning > svg")
        for i, question in enumerate(questions):
            expect(buttons).to_have_text([choice.text for choice in question.choices])
            expect(page.locator(".bv-right, .bv-reply p")).to_have_count(0)
            before, top = curve.inner_html(), curve.bounding_box()["y"]
            page.locator(".bv-button-next").tap(force=True)  # it waits for a choice
            picks[i] = i % 3
            for n in picks[i], 3:  # the second does not count
                buttons.nth(n).tap()
                expect(reply).to_contain_text(question.choices[n].reply)
            right = [choice.text for choice in question.choices if choice.is_right]
            expect(page.locator(".bv-right")).to_have_text(right)
            assert (curve.inner_html() != before) == bool(i % 2)
            assert abs(curve.bounding_box()["y"] - top) < 25
            expect(page.get_by_role("img", name="The sum")).to_be_visible()
            sizes = page.evaluate(SIZES)
            assert sizes["page"] <= 390 and sizes["target"] >= 44 and sizes["tick"] >= 12
            page.locator(".bv-button-next").tap()
        expect(page).to_have_url(re.compile("step=7"))
        page.reload()
        score = lesson.lesson.score(picks)
        assert len(score) == 2
        expect(page.locator(".bv-score p")).to_have_text(score)
        page.goto(page.url.replace("picks=0", "picks="))
        del picks[0]
        expect(page.locator(".bv-score p")).to_have_text(lesson.lesson.score(picks))
        page.get_by_role("button", name="Start again").tap()
        expect(page.locator(".bv-right, .bv-reply p")).to_have_count(0)
        expect(page.locator("h1")).to_contain_text("round 1 of 3")

    page = browser.new_page(**PHONE, java_script_enabled=False)
    page.goto((tmp_path / "practice.html").as_uri())
    choice = questions[0].choices[0]
    assert choice.reply not in page.inner_text("body")
    page.get_by_text(choice.text, exact=True).first.tap()
    assert choice.reply in page.inner_text("body")
    page.close()


def test_it_fits_a_projector_and_is_played_by_keyboard(browser, lab):
    cell = "from bvwidget import lessons\nlessons.practice(rounds=1, seed=1, projector=True)"
    with Notebook(browser, lab, [cell]) as notebook:
        page = notebook.page
        notebook.run(0)
        notebook.settle()
        page.get_by_role("button", name="Good fit").press("Space")
        expect(page.locator(".bv-right")).to_have_count(1)
        page.locator(".bv-button-next").press("Enter")
        expect(page.locator(".bv-right")).to_have_count(0)
        notebook.settle()
        with notebook.changing("learning", "sum"):
            page.get_by_role("button", name="Fewer features").press("Enter")
        expect(page.locator(".bv-reply")).to_contain_text("the error goes from")
        assert page.locator(".bv-lesson").bounding_box()["height"] < 620
        page.locator(".bv-button-next").press("Enter")
        expect(page.locator(".bv-lesson-text")).to_contain_text("of 2.")
        expect(page.locator(".bv-button-start-again")).to_be_visible()
        assert notebook.errors == []
