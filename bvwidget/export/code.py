"""A setting as a scikit-learn program."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from bvwidget.core.engine import Setting
from bvwidget.core.study import Study
from bvwidget.export.printer import Printer, layout

INTRODUCTION = "# An unfitted model that takes the raw table: model.fit(X, y).predict(X_new)"


def code(study: Study, setting: Setting) -> str:
    steps = study.family.pipeline(setting.params, study.solver(setting).inputs).steps
    if steps[0][0] == "clean":
        steps = _simplest_reading(study, setting, steps[0]) + steps[1:]
    printer = Printer()
    model = "model = " + layout(printer.node(Pipeline(steps)))
    needed = [f"#   {name}: {what}" for name, what in printer.missing.items()]
    heading = [
        INTRODUCTION,
        *(["# Define these first:", *needed] if needed else []),
        *printer.imports(),
    ]
    return "\n\n\n".join(["\n".join(heading), *printer.definitions.values(), model]) + "\n"


def _simplest_reading(study: Study, setting: Setting, cleaning: tuple) -> list[tuple]:
    """Plain numbers need no cleaning step of ours, at most a choice of columns."""
    X, features = study.table.given.X, list(setting.features)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float64:
        if len(features) == X.shape[1]:
            return []
    elif not (
        isinstance(X, pd.DataFrame)
        and study.family.is_ours
        and all(X.dtypes[name] in (np.float64, np.int64) for name in features)
        and all(type(name) is str for name in X.columns)
    ):
        return [cleaning]
    return [("columns", ColumnTransformer([("numbers", "passthrough", features)]))]
