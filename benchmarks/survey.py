"""Every method, control and panel, for each family, on many shapes of data.

python -m benchmarks.survey [--limit SECONDS] [--csv PATH] [family ...]

Methods start from a new Evaluator, and panels from an empty cache. A control is timed from its
change to the redrawing of the fitted model. Each is cut off at the limit, ten times it for
polynomials. The first screen, with its advice, is never cut off.
"""

import argparse
import time
import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.common import classes, duration, machine, raw, regression, table
from bvwidget import BiasVarianceExplorer, Evaluator
from bvwidget.analysis.best import best
from bvwidget.charts.actions import EditPoint
from bvwidget.charts.panels import panels_for
from bvwidget.charts.transitions import after, changed, opened
from bvwidget.core.evaluation.progress import Cancelled, watched
from bvwidget.families import FAMILIES
from bvwidget.ui.box import PanelBox
from bvwidget.ui.state import State

SEED = 12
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
    for name in METHODS + ("confusion", "scores") * view.problem.target.has_classes:
        yield "method", name, method(name)

    panels = panels_for(view)
    for panel in panels:
        view.problem.engine.clear()
        yield "panel", panel.name, partial(draw, panel, view)
    yield from controls(view, changes(view))
    yield "control", "best", lambda: draw(panels[0], view.at(best(view.problem, view.candidate)))


def draw(panel, view):
    box = PanelBox(panel, State(view), 1)
    box.show(content := panel.content(view))
    box.dispose()
    assert not isinstance(content, str), content


def first_screen(X, y, model):
    BiasVarianceExplorer(X, y, model=model, background=False).close()


def changes(view):
    """What each control changes."""
    found = {name: values[len(values) // 2 + 1] for name, values in view.evaluator.knobs.items()}
    found |= {
        "rows": view.candidate.rows // 2,
        "cv": "holdout",
        "reshuffles": 1,
        "target_error": 0.1,
    }
    found |= {
        "metric": list(view.problem.scoring.offered_for(view.candidate.family))[-1],
        "features": view.candidate.features[1:],
    }
    found |= dict.fromkeys(("pinned", "playing", "many_fits", "guess"), True)
    found["model"] = "tree" if view.evaluator.options.model == "polynomial" else "polynomial"
    if view.problem.target.has_classes:
        found |= {"task": "regression", "threshold": 0.3, "positive": 0, "cell": (0, 1)}
    return found


def controls(view, found):
    fit = panels_for(view)[0]
    for name, value in found.items():
        yield "control", name, lambda change={name: value}: draw(fit, changed(view, change))


def teaching(rows, model):
    """The controls that only the built-in datasets have."""
    view = opened(None, None, {"dataset": "moons", "dataset_rows": rows, "model": model})
    found = {"dataset": "wave", "noise": 0.5, "dataset_rows": rows // 2, "sample": 1}
    yield from controls(view, found)
    if view.is_editable:
        fit = panels_for(view)[0]
        yield "control", "pointer", lambda: draw(fit, after(view, EditPoint(3, (0.5, 0.5))))


def measure(families, limit):
    for model, rows in product(families, ROWS):
        allowed = limit * (10 if model == "polynomial" else 1)
        for (width, columns), kind in product(COLUMNS.items(), ("numeric", "raw")):
            # Each task meets each width and each kind of table.
            task = classes if (width == "wide") == (kind == "numeric") else regression
            X, y = task(rows, columns, SEED)
            X, data = raw(X, SEED) if kind == "raw" else X, f"{width}, {kind}, {task.__name__}"
            seconds = timed(partial(first_screen, X, y, model), np.inf)
            yield model, rows, data, "screen", "first", seconds
            for sort, name, run in work(X, y, model):
                yield model, rows, data, sort, name, timed(run, allowed)
        for sort, name, run in teaching(rows, model):
            yield model, rows, "moons", sort, name, timed(run, allowed)


def summary(found):
    for (model, rows), part in found.groupby(["family", "rows"], sort=False):
        screens = part.seconds[part.kind == "screen"]
        cells = [f"{duration(screens.min())} to {duration(screens.max())}"]
        for sort in "control", "panel", "method":
            seconds = part.seconds[part.kind == sort]
            middle = seconds.quantile(0.5, interpolation="lower")
            typical = duration(middle) if np.isfinite(middle) else "cut off"
            cells.append(f"{typical}; {np.isinf(seconds).sum()} of {len(seconds)}")
        yield model, f"{rows:,}", *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--limit", type=float, default=1)
    parser.add_argument("--csv")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    names = ["family", "rows", "data", "kind", "name", "seconds"]
    found = pd.DataFrame(measure(arguments.families, arguments.limit), columns=names)
    if arguments.csv:
        found.to_csv(arguments.csv, index=False)
    print(machine(), "\n\nEach cell: the median time; how many were cut off.\n")
    table(("Family", "Rows", "First screen", "Controls", "Panels", "Methods"), summary(found))
