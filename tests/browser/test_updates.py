"""bqplot ignores some changes and draws others late, and Python hears of neither.

So after each change, the charts that were updated in place are compared with a new view of the
same widgets.
"""

import pytest

from tests.browser.jupyter import Notebook

SHAPES = """async root => {
  const found = [], styles = 'fill stroke strokeWidth strokeDasharray opacity fillOpacity fontSize';
  const shown = '.bv-row:not(.bv-away) > :not(.bv-failed) > .bv-chart';
  for (const chart of root.querySelectorAll(shown)) {
    const corner = chart.getBoundingClientRect();
    for (const part of chart.querySelectorAll('path:not(.domain), text, image, rect.bar')) {
      const box = part.getBoundingClientRect(), style = getComputedStyle(part);
      if (!(box.width || box.height) || part.closest('defs')) continue;
      const place = [box.x - corner.x, box.y - corner.y, box.width, box.height];
      const link = part.getAttribute('href');
      found.push([
        part.tagName, part.textContent, place.map(size => Math.round(size + 0.123)),
        styles.split(' ').map(name => style[name]), link && await (await fetch(link)).text(),
      ].join(' '));
    }
  }
  return found.sort();
}"""
SAME = f"""async () => {{
  const views = await Promise.all([...document.querySelectorAll('.bv-explorer')].map({SHAPES}));
  const lacks = (one, other) => views[one].filter(part => !views[other].includes(part));
  return (views[1] ?? []).length < 20 ? ['not drawn'] : [...lacks(0, 1), ...lacks(1, 0)];
}}"""
CHANGES = {
    "regression": [
        {"degree": 12, "dataset_rows": 20},
        {"degree": 2, "pinned": True},
        {"degree": 9, "many_fits": True, "rows": 8},
        {"dataset": "irrelevant_columns", "metric": "rmse"},
        {"dataset_rows": 500, "many_fits": False},
        {"dataset": "wave", "tab": "Bias and variance"},
        {"model": "svm", "noise": 1.0},
    ],
    "classes": [
        {"dataset": "moons"},
        {"degree": 5, "threshold": 0.2},
        {"dataset": "blobs", "dataset_rows": 1_000},
        {"model": "tree", "cell": (0, 1)},
        {"dataset": "iris"},
        {"dataset": "xor", "tool": "drag", "tab": "Classes"},
        {"guess": True},
    ],
}


def differences(notebook):
    """Those that are left once the browser has had time to catch up."""
    notebook.run(3)
    for _ in range(50):
        notebook.settle()
        if not (found := notebook.page.evaluate(SAME)):
            break
    notebook.page.evaluate(
        "jupyterapp.shell.currentWidget.content.widgets[3].model.outputs.clear()"
    )
    return [part[:200] for part in found]


@pytest.mark.parametrize("changes", CHANGES.values(), ids=CHANGES)
def test_charts_that_were_updated_equal_new_ones(browser, lab, changes):
    start = f"from bvwidget import *\ne, changes = BiasVarianceExplorer(cv=3), iter({changes})"
    step = "e._state.attempt(next(changes))\nassert e.wait(60) and not e._state.message"
    with Notebook(browser, lab, [start, "e", step, "e"], size=(1366, 1800)) as notebook:
        notebook.run(0)
        notebook.run(1)
        notebook.settle()
        for change in changes:
            notebook.run(2)
            assert differences(notebook) == [], change
        assert notebook.errors == []
