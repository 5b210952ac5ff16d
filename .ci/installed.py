"""Run in a clean environment: the installed package opens the explorer and every lesson."""

import subprocess
import sys
from importlib.metadata import version
from importlib.resources import files

import bvwidget

assert "site-packages" in bvwidget.__file__
assert files("bvwidget").joinpath("py.typed").is_file()
assert version("bvwidget") == bvwidget.__version__


def drawn(explorer):
    explorer.wait()
    contents = [box.content for box in dict.values(explorer.panels) if box.content is not None]
    return contents and not any(isinstance(content, str) for content in contents)


assert drawn(bvwidget.BiasVarianceExplorer())
for name in bvwidget.lessons.names():
    lesson = bvwidget.lessons.load(name)
    assert drawn(lesson.explorer), name
    lesson.close()

serving = [sys.executable, "-m", "bvwidget.lessons", "baseline"]
assert "pip install voila" in subprocess.run(serving, capture_output=True, text=True).stderr
print(f"Python {sys.version.split()[0]}: the explorer and every lesson run")
