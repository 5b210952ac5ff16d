"""A slider's step in Chromium, against release 0.2.0; and the frame rate of a network's training.

python -m benchmarks.repaint
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import machine, table
from benchmarks.screen import DATA, ours
from benchmarks.settling import ROOT, unpack_release
from tests.browser.jupyter import Notebook, Server, browser

ROUNDS, PAUSE = 3, 100
SET_UP = """
import sys
sys.path[:0] = {!r}, {!r}
from benchmarks.common import *
from bvwidget import *
explorer = BiasVarianceExplorer(background=False)
"""
#: Counts the messages that widgets get from the kernel once a key has been pressed.
COUNT = """() => {
  const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
  window.messages = [];
  addEventListener('keydown', () => messages.push(0), true);
  kernel.iopubMessage.connect((_, message) => {
    const isUpdate = message.content.data?.method === 'update';
    if (isUpdate && messages.length) messages[messages.length - 1]++;
  });
}"""
FRAMES = """() => {
  window.frames_at = [];
  new MutationObserver(() => {
    if (!(performance.now() - frames_at.at(-1) < 10)) frames_at.push(performance.now());
  }).observe(document.querySelector('.bv-panel-fit'), {subtree: true, attributeFilter: ['d']});
}"""


def steps(chromium, server, name, release):
    """The two sides take turns, each in a kernel of its own."""
    new = f"explorer.close()\nexplorer = BiasVarianceExplorer({DATA[name]})\nexplorer"
    times, counts = ([], []), ([], [])
    for side, package in list(enumerate((ROOT, release))) * 2:
        with Notebook(chromium, server, [SET_UP.format(str(package), str(ROOT)), new]) as notebook:
            notebook.run(0)
            ours(notebook, 1, PAUSE)
            notebook.page.evaluate(COUNT)
            for _ in range(ROUNDS):
                times[side].extend(ours(notebook, 1, PAUSE)[1])
            counts[side].extend(notebook.page.evaluate("messages"))
    pairs = ([np.median(side) for side in found] for found in (counts, times))
    return name, *(f"{now:.0f} / {then:.0f} = {now / then:.2f}" for now, then in pairs)


def frame_rate(chromium, server, dataset):
    cell = f"from bvwidget import *\nBiasVarianceExplorer(dataset={dataset!r}, model='neural')"
    with Notebook(chromium, server, [cell]) as notebook:
        notebook.run(0)
        notebook.settle()
        notebook.page.evaluate(FRAMES)
        notebook.press("Play epochs")
        notebook.page.wait_for_selector(".bv-knob-epochs .widget-readout:text-is('1,000')")
        frames = notebook.page.evaluate("frames_at")
    return dataset, f"{1000 * (len(frames) - 1) / (frames[-1] - frames[0]):.1f}"


if __name__ == "__main__":
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as release:
        unpack_release(release)
        with Server(Path(folder)) as server, browser() as b:
            header = "Median step, against 0.2.0", "Messages", "Milliseconds to repaint"
            table(header, (steps(b, server, name, release) for name in list(DATA)[:2]))
            table(
                ("Play", "Frames a second"), (frame_rate(b, server, d) for d in ("wave", "moons"))
            )
