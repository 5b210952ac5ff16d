"""A candidate as a scikit-learn program."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, set_config
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from bvwidget.codegen.layout import after, layout
from bvwidget.codegen.prepare import prepare_source
from bvwidget.codegen.printer import Printer, Variable
from bvwidget.core.data.cleaning import as_frame, reader
from bvwidget.core.data.readers import read_columns
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.model.pipeline import with_plain_output

INTRODUCTION = "An unfitted model that takes the raw table: model.fit({}).predict(X_new)"


def code(
    pipeline: Pipeline,
    table: Table,
    target: Target,
    comments: Sequence[str] = (),
    config: dict[str, Any] | None = None,
) -> str:
    """Return source that defines `model` and, if rows or labels need it, `prepare(X, y)`."""
    config = config or {}
    printer, steps, readers = Printer(), list(pipeline.steps), []
    if (cleaning := pipeline.named_steps.get("clean")) is not None:
        place = steps.index(("clean", cleaning))
        readers = _readers(printer, cleaning.kw_args["columns"])
        steps[place : place + 1] = _reading_steps(cleaning, table.given.X)
    prepare = prepare_source(printer, table.given.y, target)
    with config_context(**config):
        model = layout(after("model = ", printer.node(Pipeline(steps))))
    settings = [f"{printer.text(set_config)}({n}={printer.text(v)})" for n, v in config.items()]
    needed = [f"  {name}: {what}" for name, what in printer.missing.items()]
    heading = [INTRODUCTION.format("*prepare(X, y)" if prepare else "X, y")]
    heading += ["Define these first:", *needed] if needed else []
    blocks = [
        [*_commented(heading), *printer.imports()],
        *([source] for source in printer.definitions.values()),
        prepare,
        # Users' text stays off the first two lines, where "coding: x" would set a file's encoding.
        [*printer.constants.values(), *readers, *settings, *_commented(comments), model],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _commented(texts: Sequence[str]) -> list[str]:
    lines = (line for text in texts for line in text.splitlines())
    return [
        "# " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines
    ]


def _readers(printer: Printer, columns: dict[Any, str]) -> list[str]:
    """Return the lines that define `readers`, one for each run of columns with the same reader."""
    lines: list[str] = []
    for how, run in groupby(columns, key=columns.__getitem__):
        names = list(run)
        is_counted = len(names) > 5 and [repr(n) for n in names] == [*map(str, range(len(names)))]
        keys = printer.text(range(len(names)) if is_counted else names)
        sign = "|=" if lines else "="
        lines.append(f"readers {sign} dict.fromkeys({keys}, {printer.text(reader(how))})")
    return lines


def _reading_steps(cleaning: Any, X: Any) -> list[tuple[str, Any]]:
    """Return steps equivalent to `clean` on this type of X, that need only the readers in use."""
    steps = [] if _is_plain_table(X) else [("frame", FunctionTransformer(as_frame))]
    steps.append(("clean", type(cleaning)(read_columns, kw_args={"readers": Variable("readers")})))
    if set(cleaning.kw_args["columns"].values()) == {"number"}:
        steps.append(("array", FunctionTransformer(np.ascontiguousarray)))
    return [(name, with_plain_output(step)) for name, step in steps]


def _is_plain_table(X: Any) -> bool:
    """Whether `read_columns` accepts X without converting it with `as_frame` first."""
    if hasattr(X, "get_columns"):  # Polars
        return not any(kind.is_nested() or str(kind).endswith("Int128") for kind in X.dtypes)
    return isinstance(X, pd.DataFrame | pd.Series | np.ndarray | list | tuple | dict | range)
