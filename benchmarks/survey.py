"""Every method, control and panel, for each family, on many shapes of data.

python -m benchmarks.survey [--limit SECONDS] [--csv PATH] [family ...]

Methods start from a new Evaluator, and panels from a new view. A control is timed from its change
to the redrawing of the fitted model. Work is cut off at the limit, ten times it for polynomials.
"""

import argparse
import time
import warnings
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.common import classes, duration, machine, raw, regression, table
from bvwidget import Evaluator
from bvwidget.core.progress import Cancelled, watched
from bvwidget.families import FAMILIES
from bvwidget.ui.box import PanelBox
from bvwidget.ui.changes import changed, opened
from bvwidget.ui.panels import panels_for
from bvwidget.ui.state import State

ROWS, COLUMNS = (200, 5_000, 100_000), {"narrow": 3, "wide": 40}
METHODS = "learning_curve", "best", "estimator", "test_error", "code", "diagnose", "remedies"
METHODS += "forecast", "decompose", "mistakes", "slices"


def timed(run, limit):
    start = time.perf_counter()

    def watch(_):
        if time.perf_counter() - start > limit:
            raise Cancelled

    try:
        with watched(watch):
            run()
    except Cancelled:
        return np.inf
    return time.perf_counter() - start


def work(X, y, model):
    """The kind and name of each piece of work, and a function that does it."""
    view = opened(X, y, {"model": model})
    knobs = view.evaluator.knobs

    def method(name, *arguments, **params):
        return lambda: getattr(Evaluator(X, y, model=model), name)(*arguments, **params)

    yield "method", "validation_curve", method("validation_curve", next(iter(knobs)))
    yield "method", "grid", method("grid", **knobs)
    for name in METHODS + ("confusion", "scores") * view.study.target.has_classes:
        yield "method", name, method(name)

    def draw(panel, view):
        box = PanelBox(panel, State(view), 1)
        box.show(panel.content(view))
        box.dispose()

    panels = panels_for(view)
    for panel in panels:
        view.study.engine.clear()
        yield "panel", panel.name, lambda panel=panel: draw(panel, view)
    controls = {name: values[len(values) // 2 + 1] for name, values in knobs.items()}
    controls |= {"rows": view.setting.rows // 2, "cv": "holdout", "reshuffles": 1, "pinned": True}
    controls |= {
        "metric": list(view.study.scoring.offered)[-1],
        "features": view.setting.features[1:],
    }
    for name, value in controls.items():
        yield "control", name, lambda c={name: value}: draw(panels[0], changed(view, c))


def measure(families, limit):
    shapes = product(ROWS, COLUMNS.items(), ("numeric", "raw"))
    for (rows, (width, columns), kind), model in product(shapes, families):
        # Each task meets each width and each kind of table.
        task = classes if (width == "wide") == (kind == "numeric") else regression
        X, y = task(rows, columns, 6)
        X = raw(X, 6) if kind == "raw" else X
        for sort, name, run in work(X, y, model):
            seconds = timed(run, limit * (10 if model == "polynomial" else 1))
            yield model, rows, f"{width}, {kind}, {task.__name__}", sort, name, seconds


def summary(found):
    for (model, rows), part in found.groupby(["family", "rows"], sort=True):
        cells = []
        for sort in "control", "panel", "method":
            seconds = part.seconds[part.kind == sort]
            middle = seconds.quantile(0.5, interpolation="lower")
            typical = duration(middle) if np.isfinite(middle) else "cut off"
            cells.append(f"{typical}; {np.isinf(seconds).sum()} of {len(seconds)}")
        yield model, f"{rows:,}", *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--limit", type=float, default=0.25)
    parser.add_argument("--csv")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    names = ["family", "rows", "data", "kind", "name", "seconds"]
    found = pd.DataFrame(measure(arguments.families, arguments.limit), columns=names)
    if arguments.csv:
        found.to_csv(arguments.csv, index=False)
    print(machine(), "\n\nEach cell: the median time; how many were cut off.\n")
    table(("Family", "Rows", "Controls", "Panels", "Methods"), summary(found))
