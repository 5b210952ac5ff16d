"""Redraws docs/pictures/ by running the manual's own code.

python3 dev.py run python -m docs.draw_pictures [PAGE ...]

A PAGE is a name such as `tutorial`; by default, all are drawn. Screenshots need Chromium.
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from bvwidget import BiasVarianceExplorer
from docs.cells import DOCS, GUIDES, cells
from tests.browser.jupyter import Notebook, Server, browser

#: These pages speak of the controls, which only a screenshot shows.
ON_SCREEN = "index", "tutorial", "teach"


def save(path: Path, pngs: Sequence[bytes], **options: object) -> None:
    """Write one or more frames, with a white margin that sets them off on a dark page.

    They share one small palette, so that a GIF stores only what changes between them.
    """
    images = [ImageOps.expand(Image.open(io.BytesIO(p)).convert("RGB"), 12, "white") for p in pngs]
    strip = Image.fromarray(np.vstack(images)).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
    width, height = images[0].size
    first, *rest = (strip.crop((0, i * height, width, (i + 1) * height)) for i in range(len(pngs)))
    first.save(path, append_images=rest, optimize=True, **options)


def draw_reports(page: Path) -> None:
    """Draw the explorer that a cell shows, or else the `figure` that it makes."""
    names: dict = {}
    for cell in cells(page):
        _, shown = cell.run(names)
        if cell.picture:
            drawn = Path(cell.picture.name)
            if isinstance(shown, BiasVarianceExplorer):
                shown.report(drawn)
            else:
                names["figure"].savefig(drawn, dpi=150)
            save(cell.picture, [drawn.read_bytes()])


def draw_screens(page: Path) -> None:
    """Run a page in JupyterLab, and photograph the newest widget wherever it has a picture."""
    steps = cells(page)
    with (
        Server(Path.cwd()) as server,
        browser() as chromium,
        Notebook(chromium, server, [cell.source for cell in steps], size=(1366, 900)) as notebook,
    ):
        notebook.page.set_default_timeout(200_000)
        for index, cell in enumerate(steps):
            notebook.run(index)
            if not cell.picture:
                continue
            notebook.settle()
            if cell.picture.suffix == ".gif":
                frames, durations = zip(
                    *((screenshot(notebook), ms) for ms in play_demo(notebook)), strict=True
                )
                save(cell.picture, frames, duration=durations, loop=0)
            else:
                save(cell.picture, [screenshot(notebook)])


def screenshot(notebook: Notebook) -> bytes:
    widgets = notebook.page.locator(".bv-lesson, .bv-explorer:not(.bv-lesson *)")
    # A widget that comes into view resizes its charts, so wait for two pictures that agree.
    before, shot = None, widgets.last.screenshot()
    while shot != before:
        notebook.page.wait_for_timeout(1_000)  # bqplot lays out only once resizing has stopped
        notebook.settle()
        before, shot = shot, widgets.last.screenshot()
    return shot


def play_demo(notebook: Notebook) -> Iterator[int]:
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


def draw_sum(page: Path) -> None:
    """Draw the sum of the model that the page about the advice diagnoses."""
    explorer = BiasVarianceExplorer(degree=3, panels=["sum"])
    explorer.report(page.parent / "pictures/sum.svg")
    explorer.close()


if __name__ == "__main__":
    drawers = {page: draw_screens if page.stem in ON_SCREEN else draw_reports for page in GUIDES}
    drawers[DOCS / "advice.md"] = draw_sum
    pages = {page.stem: page for page in drawers}
    if unknown := set(sys.argv[1:]) - set(pages):
        sys.exit(f"No page is called {', '.join(unknown)}. Choose from {', '.join(pages)}.")
    for name in sys.argv[1:] or pages:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            drawers[pages[name]](pages[name])
