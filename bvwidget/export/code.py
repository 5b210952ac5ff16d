"""A setting as a scikit-learn program."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.export.printer import Printer, layout

INTRODUCTION = "# An unfitted model that takes the raw table: model.fit(X, y).predict(X_new)"


def code(pipeline: Pipeline, table: Table, target: Target, comments: Sequence[str] = ()) -> str:
    steps = pipeline.steps
    if steps[0][0] == "clean":
        steps = _simplest_reading(table, steps[0]) + steps[1:]
    printer = Printer()
    model = "model = " + layout(printer.node(Pipeline(steps)))
    needed = [f"#   {name}: {what}" for name, what in printer.missing.items()]
    heading = [
        INTRODUCTION,
        *(f"# {line}" for line in comments),
        *(["# Define these first:", *needed] if needed else []),
        *printer.imports(),
    ]
    return "\n\n\n".join(["\n".join(heading), *printer.definitions.values(), model]) + "\n"


def _simplest_reading(table: Table, cleaning: tuple) -> list[tuple]:
    """Plain numbers need no cleaning step of ours, at most a choice of columns."""
    X, features = table.given.X, list(cleaning[1].kw_args["columns"])
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float64:
        if len(features) == X.shape[1]:
            return []
    elif not (
        isinstance(X, pd.DataFrame)
        and all(X.dtypes[name] in (np.float64, np.int64) for name in features)
        and all(type(name) is str for name in X.columns)
    ):
        return [cleaning]
    return [("columns", ColumnTransformer([("numbers", "passthrough", features)]))]
