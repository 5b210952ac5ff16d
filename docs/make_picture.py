"""Draws docs/sum.svg, and records docs/explorer.gif in JupyterLab: python -m docs.make_picture"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from bvwidget import BiasVarianceExplorer
from tests.browser.jupyter import Notebook, Server, browser

CELL = "from bvwidget import BiasVarianceExplorer\nBiasVarianceExplorer()"


def record(notebook):
    """Yield after each change, with the milliseconds to stay on it."""
    yield 1500
    for _ in range(11):
        with notebook.changing("fit"):
            notebook.page.locator(".bv-knob-degree .noUi-handle").press("ArrowRight")
        yield 450
    yield 1500
    with notebook.changing("fit"):
        notebook.press("Improve")
    notebook.page.wait_for_selector("text=chosen from many")
    notebook.settle()
    yield 4000


if __name__ == "__main__":
    explorer = BiasVarianceExplorer(degree=3, panels=["sum"])
    explorer.report(Path(__file__).with_name("sum.svg"))
    explorer.close()
    frames, durations = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        browser() as chromium,
        Notebook(chromium, server, [CELL], size=(1366, 790)) as notebook,
    ):
        notebook.run(0)
        notebook.settle()
        for duration in record(notebook):
            shot = notebook.page.locator(".bv-explorer").screenshot()
            frames.append(Image.open(io.BytesIO(shot)).convert("RGB").quantize(128))
            durations.append(duration)
    path = Path(__file__).with_name("explorer.gif")
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0)
