"""The explorer's main path in Firefox. Playwright cannot drive the system's, so Selenium does."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser import engines
from tests.browser.jupyter import KERNEL_IS_READY


@pytest.fixture
def firefox():
    with engines.firefox() as launched:
        launched.set_window_size(1366, 900)
        yield launched


def test_the_explorer_is_opened_dragged_typed_in_and_its_tab_changed(firefox, lab):
    def value(script):
        return firefox.execute_script(f"return {script}")

    def wait_for(script):
        WebDriverWait(firefox, 60, 0.05).until(lambda _: value(f"Boolean({script})"), script)

    def find(css):
        wait_for(f"document.querySelector('{css}') && !document.querySelector('.bv-busy')")
        return firefox.find_element("css selector", css)

    def number(knob):
        return f".bv-knob-{knob} .widget-readout"

    def act():
        return ActionChains(firefox, duration=0)

    def draws_again(actions):
        curves = (
            "[...document.querySelectorAll('.bv-panel-fit path.line')].map(p => p.outerHTML).join()"
        )
        value(f"window.before = {curves}")
        actions.perform()
        wait_for(f"{curves} !== before && !document.querySelector('.bv-busy')")

    firefox.get(lab.new_notebook(["from bvwidget import *\nBiasVarianceExplorer()"])[1])
    wait_for(KERNEL_IS_READY)
    value("jupyterapp.commands.execute('notebook:run-cell').then(() => 0)")
    find(".bv-panel-learning path.line")

    draws_again(act().drag_and_drop_by_offset(find(".bv-knob-degree .noUi-handle"), 30, 0))
    assert int(find(number("degree")).text) > 1

    for typed in "0.037", "1e-6":  # the first is off the grid, so the slider is rebuilt
        draws_again(act().double_click(find(number("lam"))).send_keys(typed, Keys.ENTER))
        wait_for(f"document.activeElement.matches('{number('lam')}')")
        assert find(number("lam")).text == typed
    act().double_click(find(number("lam"))).perform()
    assert value("String(getSelection())") == "1e-6"

    # From outside the notebook. As shortcuts, a and b would each insert a cell.
    value("document.activeElement.blur()")
    find(number("degree")).click()
    act().send_keys("ab").perform()
    assert "ab" in find(number("degree")).text
    act().send_keys(Keys.ESCAPE).perform()
    draws_again(act().send_keys("12", Keys.ENTER))
    assert find(number("degree")).text == "12"
    assert value("jupyterapp.shell.currentWidget.content.widgets.length") == 1

    find(".bv-panel-fit .bv-enlarge").click()
    find(".bv-enlarged .bv-enlarge:focus")
    act().send_keys(Keys.ENTER).perform()
    find(".bv-panel-fit:not(.bv-enlarged)")

    firefox.find_element("xpath", "//button[normalize-space() = 'Bias and variance']").click()
    assert find(".bv-panel-decomposition .bv-chart").is_displayed()
    value("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
