"""Parts of the data that hold far more than their share of the error."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from bvwidget.analysis.mistakes import row_losses
from bvwidget.analysis.predictions import out_of_fold
from bvwidget.core.data.column import Column
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.formatting import abridged, as_given, rounded
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem

MOST_ROWS, MOST_CELLS, FEWEST_ROWS, MOST_NAMED = 20_000, 1_000_000, 8, 5
#: A slice must hold this many times its share of the error,
FAR_MORE = 1.5
#: and stand out more than any slice does in all but this share of random shuffles of the errors.
SHUFFLES, FALSE_ALARMS = 300, 0.01
_CUTS = (0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1)

#: The lowest and the highest value in a slice, or None for the missing values.
Span = tuple[float, float] | None


@dataclass(frozen=True)
class Slice:
    column: Hashable
    slice: str
    rows: int
    row_share: float
    error_share: float


def slices(problem: Problem, candidate: Candidate) -> list[Slice]:
    """Return the slices with excess error, the most significant first, at most one per column."""
    predicted, rng = out_of_fold(problem, candidate), np.random.default_rng(problem.data.seed)
    table, used = problem.table, set(candidate.features)
    columns = [column for column in table.columns if column.name in used or not column.left_out]
    losses = row_losses(problem, predicted)
    if np.ptp(losses) <= 1e-20 * np.abs(predicted.y).max() ** 2:
        return []

    # Slices are searched for in a sample, and then counted in all the rows.
    sample = rng.permutation(len(losses))[: min(MOST_ROWS, MOST_CELLS // len(columns))]
    loss, rows, found = losses[sample], predicted.rows[sample], []
    for column in columns:
        values = table.values[rows, table.positions[column.name]]
        for name, span in _candidates(column, values):
            if FEWEST_ROWS <= (inside := _within(values, span)).sum() <= len(loss) / FAR_MORE:
                found.append((column, name, span, inside))
    if not found:
        return []
    checkpoint()
    members = np.array([inside for *_, inside in found], dtype=np.float32)
    share = members.mean(axis=1)
    # The root keeps one wild row from making a slice of its neighbours.
    damped = (
        np.sqrt(loss)
        if problem.target.has_classes
        else np.sqrt(np.minimum(loss, np.quantile(loss, 0.99)))
    )
    damped = ((damped - damped.mean()) / (damped.std() or 1)).astype(np.float32)
    orders = np.tile(damped, (1 + SHUFFLES, 1))
    rng.permuted(orders[1:], axis=1, out=orders[1:])
    scores = members @ orders.T / np.sqrt(share * (1 - share))[:, None]
    by_chance = np.quantile(scores[:, 1:].max(axis=0), 1 - FALSE_ALARMS) * (1 + 1e-4)
    named: dict[Hashable, Slice] = {}
    for i in np.argsort(-scores[:, 0])[: (scores[:, 0] > by_chance).sum()].tolist():
        column, name, span, _ = found[i]
        if column.name in named:
            continue
        inside = _within(table.values[predicted.rows, table.positions[column.name]], span)
        held = float(losses[inside].sum() / losses.sum())
        if held >= FAR_MORE * inside.mean():
            size = int(inside.sum())
            named[column.name] = Slice(column.name, name, size, size / len(inside), held)
    return list(named.values())[:MOST_NAMED]


def as_table(found: list[Slice]) -> pd.DataFrame:
    return pd.DataFrame(map(vars, found), columns=[field.name for field in fields(Slice)])


def _within(values: np.ndarray, span: Span) -> np.ndarray:
    return np.isnan(values) if span is None else (values >= span[0]) & (values <= span[1])


def _candidates(column: Column, values: np.ndarray) -> Iterator[tuple[str, Span]]:
    label = column.label
    if column.spellings is not None:
        codes, counts = np.unique(values, return_counts=True)
        for code in codes[np.argsort(-counts)[:50]]:
            yield f"{label} is {abridged(column.spellings[int(code)])}", (code, code)
        return
    known = values[~np.isnan(values)]
    yield f"{label} is missing", None
    if not len(known):
        return
    cuts = _plain(np.quantile(known, _CUTS, method="inverted_cdf").tolist(), column)
    spans = [(i, j) for i in range(len(cuts)) for j in range(i + 1, len(cuts))]
    ranges = {(cuts[i], cuts[j]) for i, j in spans if j - i <= 2 or i == 0 or j == len(cuts) - 1}
    for low, high in sorted(ranges | {(cut, cut) for cut in cuts}):
        first, last = (
            str(np.datetime64(int(v), "D")) if column.is_date else as_given(v) for v in (low, high)
        )
        if low == high:
            name = f"{label} = {first}"
        elif low == cuts[0] or high == cuts[-1]:
            name = f"{label} ≤ {last}" if low == cuts[0] else f"{label} ≥ {first}"
            low, high = (-np.inf, high) if low == cuts[0] else (low, np.inf)
        else:
            name = f"{label} from {first} to {last}"
        yield name, (low, np.nextafter(high + 1, low) if column.is_date else high)


def _plain(cuts: list[float], column: Column) -> list[float]:
    """Return the cuts rounded to few digits, so that a slice's label states its bounds exactly."""
    if column.is_date:
        return [float(np.floor(cut)) for cut in cuts]
    for digits in range(4, 17):
        # A value that many rows share has to stay what it is.
        plain = [c if c % 1 == 0 or cuts.count(c) > 1 else rounded(c, digits) for c in cuts]
        if len(set(plain)) == len(set(cuts)) and plain == sorted(plain):
            return plain
    return cuts
