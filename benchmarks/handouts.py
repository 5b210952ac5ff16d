"""Hand-outs: the time to build each, its size, and its speed in Chromium at a phone's size.

python -m benchmarks.handouts [--keep FOLDER] [explorer | lesson ...]
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.common import machine, table
from bvwidget import BiasVarianceExplorer, lessons
from tests.browser.jupyter import browser

#: Milliseconds for each step of each slider, until the page has been laid out again.
STEPS = """() => [...document.querySelectorAll('input[type=range]')].flatMap(slider =>
  Array.from({length: Number(slider.max) + 1}, (_, place) => {
    const start = performance.now();
    slider.value = place;
    slider.dispatchEvent(new Event('input'));
    document.body.offsetHeight;
    return performance.now() - start;
  })).sort((a, b) => a - b)"""


def measure(chromium, folder, name):
    path = folder / f"{name}.html"
    widget = BiasVarianceExplorer() if name == "explorer" else lessons.load(name)
    widget.wait()
    start = time.perf_counter()
    widget.handout(path)
    built = time.perf_counter() - start
    widget.close()
    page = chromium.new_page(viewport={"width": 390, "height": 844}, offline=True)
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector(".bv-panel svg")
    opened, steps = time.perf_counter() - start, page.evaluate(STEPS)
    page.close()
    step = f"{steps[len(steps) // 2]:.1f}, {steps[-1]:.1f} ms" if steps else "no slider"
    return name, f"{built:.0f} s", f"{path.stat().st_size / 1e6:.2f} MB", f"{opened:.2f} s", step


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["explorer", *lessons.names()])
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch, browser() as chromium:
        folder = (arguments.keep or Path(scratch)).resolve()
        header = "Hand-out", "Built in", "Size", "Opens in", "A step: median, worst"
        table(header, (measure(chromium, folder, name) for name in arguments.names))
