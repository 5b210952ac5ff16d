"""The explorer in Chromium, against the same charts with no computing, and against interact.

python -m benchmarks.screen [--pause MS] [name ...]

A step is one arrow key on a slider, at a setting not shown before. It ends with the first frame
after the last chart and the verdict have been redrawn. The next follows after the pause.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import machine, table
from tests.browser.jupyter import Notebook, Server, browser

ROUNDS = 5
DATA = {
    "demo": "datasets.load('wave')",
    "demo, classes": "datasets.load('moons')",
    "5,000 rows": "*regression(5_000, 3, 5)",
    "5,000 rows, classes": "*classes(5_000, 2, 5)",
}
SET_UP = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from benchmarks.common import *
from benchmarks.rivals import *
from bvwidget import *
BiasVarianceExplorer(background=False).close()
"""
STEPS = """async ([knobs, steps, pause]) => {
  const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const root = document.querySelector('.bv-explorer, .widget-interact'), times = [];
  for (const [i, knob] of knobs.entries()) for (let step = 0; step < steps[i]; step++) {
    const picture = root.querySelector('img')?.src;
    const redrawn = new Promise(done => new MutationObserver((changes, watcher) => {
      const wasBusy = changes.some(change => change.oldValue?.includes('bv-busy'));
      const ours = wasBusy && !root.classList.contains('bv-busy');
      const theirs = (root.querySelector('img')?.src ?? picture) !== picture;
      if (picture ? theirs : ours) done(watcher.disconnect());
    }).observe(root, picture ? {subtree: true, childList: true} : {attributeOldValue: true}));
    const start = performance.now();
    const handle = root.querySelector(knob + ' .noUi-handle');
    handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}));
    await redrawn;
    await frame();
    times.push(performance.now() - start);
    await new Promise(done => setTimeout(done, pause));
  }
  return times;
}"""


def ours(notebook, cell, pause):
    """Milliseconds to the first paint of every chart, and for each step."""
    page = notebook.page
    page.evaluate("i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i }", cell)
    start = time.perf_counter()
    notebook.command("notebook:run-cell")
    page.wait_for_selector(".bv-panel-fit .object_grp", state="attached")
    page.wait_for_selector(".bv-panel-learning path.line", state="attached")
    first = 1000 * (time.perf_counter() - start)
    notebook.settle()
    steps = page.evaluate(STEPS, [[".bv-knob-degree", ".bv-knob-lam"], [5, 9], pause])
    notebook.command("notebook:clear-all-cell-outputs")
    return first, steps


def visit(chromium, server, name, pause):
    new = f"explorer = BiasVarianceExplorer({DATA[name]})\nexplorer"
    cells = [SET_UP, f"record()\n{new}", f"explorer.close()\nreplay()\n{new}"]
    cells.append(f"explorer.close()\nwith_interact({DATA[name]})")
    with Notebook(chromium, server, cells) as notebook:
        notebook.run(0)
        ours(notebook, 1, pause)  # the browser's own first use is slower, whatever is shown
        rounds = [ours(notebook, cell, pause) for cell in (1, 2) * ROUNDS]
        notebook.run(3)
        notebook.page.wait_for_selector(".widget-interact img")
        rival = np.median(notebook.page.evaluate(STEPS, [[""], [2], pause]))
    first, floor_first = (min(r[0] for r in rounds[side::2]) for side in (0, 1))
    real, floor = (np.concatenate([r[1] for r in rounds[side::2]]) for side in (0, 1))
    pairs = [[np.quantile(times, q) for times in (real, floor)] for q in (0.5, 0.95)]
    cells = [f"{a:.0f} / {b:.0f} ms = {a / b:.2f}×" for a, b in (*pairs, (first, floor_first))]
    return name, *cells[:2], f"{rival:,.0f} ms = {rival / np.median(real):.0f}×", cells[2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pause", type=int, default=100)
    parser.add_argument("names", nargs="*", default=list(DATA))
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    header = (
        "Data",
        "Median step / floor",
        "95th percentile / floor",
        "`interact`",
        "First paint / floor",
    )
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, browser() as b:
        table(header, (visit(b, server, name, arguments.pause) for name in arguments.names))
