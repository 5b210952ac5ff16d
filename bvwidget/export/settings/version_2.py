"""Migrating a file of version 2. It holds the findings about the rows, but no other part of the
schema. What decided its rows is worked out again by the rules of 0.2.0."""

import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.data import sentinels
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.scores import is_scored
from bvwidget.core.data.task import CLASSIFICATION, REGRESSION
from bvwidget.core.data.validation import Given
from bvwidget.core.formatting import listing
from bvwidget.core.schema.schema import Schema
from bvwidget.core.schema.target import infer_target, numbers_and_totals
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.structure import as_times, count_exposed, ranks_in_time

#: The task that a metric's name stood for.
_METRICS = {
    REGRESSION: r"\b(r?mse|mae|r2|squared|absolute|variance|deviance|pinball|max error)\b",
    CLASSIFICATION: r"^error$|\b(accuracy|log loss|brier|f1|fbeta|precision|recall|auc|kappa)\b",
}


def schema_of(given: Given, task: str | None, metric: Any, found: tuple[Finding, ...]) -> Schema:
    """Return the schema as 0.2.0 read it.

    Any far-off code in the target counted as missing, and copies of test rows were only reported.
    """
    name = re.sub(r"[\W_]+", " ", getattr(metric, "__name__", None) or str(metric)).strip()
    hint = next((task for task, words in _METRICS.items() if re.search(words, name)), None)
    field = infer_target(given.y, task, None if task else hint)
    if given.y.dtype != "category":
        numbers = numbers_and_totals(given.y, field.reading.how)[0]
        far = [] if numbers is None else sentinels.among_numbers(numbers)
        field = replace(field, sentinels=tuple(far), overruled=None)
    of_test = (f for f in found if f.test_rows and f.kind is Kind.COPIES)
    # A clear finding that could not be acted on was left as a question.
    structure = tuple(
        Finding(f.kind, f.columns, f.is_clear and not f.is_doubt) for f in found if not f.test_rows
    )
    return Schema(
        field,
        clock=next((f.columns for f in structure if f.kind is Kind.TIME), None),
        structure=structure,
        test_copies=tuple(Finding(f.kind, f.columns, False) for f in of_test),
    )


def clock_for(view: View, test_rows: np.ndarray) -> tuple[Hashable, ...]:
    """Return the time columns by which the saved test rows come last; () for the table's order."""
    table, rest = view.problem.table, without(view.problem.target.rows, test_rows)
    names = [(c.name,) for c in table.with_levels if as_times(table, c.name) is not None]
    for clock in view.problem.schema.clock or (), (), *names:
        times = ranks_in_time(table, clock) if clock else np.arange(len(table.values))
        if not count_exposed(Kind.TIME, times, rest, test_rows):
            return clock
    return ()


def with_its_folds(view: View) -> View:
    """Return the view with the default of versions 1 and 2: five folds up to 100,000 rows."""
    splitting, is_default = view.problem.splitting, view.evaluator.options.cv is None
    is_single = is_default and len(splitting.splits) == 1 and not splitting.in_time
    return changed(view, {"cv": 5}) if is_single and len(splitting.rows) <= 100_000 else view


def notes_on(view: View) -> tuple[str, ...]:
    """Return a note naming the columns that are now encoded differently from versions 1 and 2."""
    columns = map(view.problem.table.column, view.candidate.features)
    names = [
        c.name for c in columns if c.is_code or (c.has_missing if c.is_number else is_scored(c))
    ]
    if not names or view.problem.solver(view.candidate).inputs.is_raw:
        return ()
    when = "than when this file was saved, so the errors may differ"
    return (f"These columns are read better {when}: {listing(names, 12)}.",)
