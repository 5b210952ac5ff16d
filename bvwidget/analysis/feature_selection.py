"""Feature selection on training rows only, so that the validation error stays unbiased."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np
from scipy.sparse import csr_array

from bvwidget.analysis.search.race import tuning_metric
from bvwidget.analysis.search.rounds import rounds
from bvwidget.core.data.scores import Scorer, is_scored
from bvwidget.core.data.table import Features
from bvwidget.core.evaluation.pooling import pooled_errors
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, evenly
from bvwidget.core.splitting.splitting import Plan
from bvwidget.params import change

MOST_ROWS, MOST_SIZES, BINS = 5_000, 3, 5


def sizes(columns: int) -> list[int]:
    """Return the numbers of columns to try keeping, from half of them down to one or two."""
    tried = np.geomspace(max(1, (columns + 1) // 2), 1 if columns < 8 else 2, MOST_SIZES)
    return sorted({round(size) for size in tried.tolist()} - {columns}, reverse=True)


def keep(problem: Problem, features: Features, rows: np.ndarray, size: int) -> Features:
    """Return the `size` columns that each explain the most of the target on these rows."""
    order = _ranked(problem, features, rows)
    return tuple(features[i] for i in sorted(order[:size].tolist()))


def likeliest_size(problem: Problem, candidate: Candidate, sizes: list[int]) -> int:
    """Return the one of `sizes` with the lowest error in the search's last round."""
    if not (last := rounds(problem)[-1:]):
        return sizes[0]
    rows, metric = problem.plan(candidate).splits[-1].train, tuning_metric(problem, candidate)
    chosen = [{"features": keep(problem, candidate.features, rows, size)} for size in sizes]
    fewer = [change(problem, candidate, features) for features in chosen]
    return sizes[int(last[0].errors(problem, fewer, metric).argmin())]


def errors_with_fewer(problem: Problem, candidate: Candidate, size: int) -> np.ndarray:
    """Return each split's validation error with `size` columns, chosen on its training rows."""
    splits = problem.plan(candidate).splits
    choosing: dict[Features, list[Split]] = defaultdict(list)
    for split in splits:
        choosing[keep(problem, candidate.features, split.train, size)].append(split)
    if problem.engine.pools(splits, problem.metric):
        return _pooled(problem, candidate, choosing)
    errors = np.full(len(splits), np.nan)
    for features, agreed in choosing.items():
        plan = Plan(tuple(agreed), single=False)
        fewer = change(problem, candidate, {"features": features})
        scores = problem.engine.score(plan, [fewer], problem.metric, passes=None)
        errors[[splits.index(split) for split in agreed]] = scores.errors[1, 0]
    return errors


def _pooled(
    problem: Problem, candidate: Candidate, choosing: dict[Features, list[Split]]
) -> np.ndarray:
    splits = problem.plan(candidate).splits
    by_split: dict[Hashable, Prediction | None] = {}
    for features, agreed in choosing.items():
        (fits,) = problem.engine.fits(agreed, [change(problem, candidate, {"features": features})])
        by_split |= {split.key: fit.validation for split, fit in zip(agreed, fits, strict=True)}
    predictions = [by_split[split.key] for split in splits]
    return pooled_errors(problem.metric, splits, predictions, problem.target.values)


@memoized(large=True, by_scoring=False)
def _ranked(problem: Problem, features: Features, rows: np.ndarray) -> np.ndarray:
    """Return indices into `features`, sorted by the target's variance explained beyond chance.

    Text and many categories are judged by their out-of-fold scores.
    """
    table, sample = problem.table, evenly(len(rows), MOST_ROWS)
    y, classes = problem.target.values[rows[sample]], len(problem.target.classes)
    Y = np.eye(classes)[y] if classes else y[:, None]
    Y = Y - Y.mean(axis=0)
    chance = (Y**2).sum() / len(Y)
    columns = [table.column(name) for name in features]
    scored = np.array([is_scored(column) for column in columns])
    X = table.values[rows[sample, None], [table.positions[name] for name in features]]
    X[:, scored] = 0
    explained = _by_steps_or_line(X, Y, np.array([c.is_number for c in columns]), chance)
    scorer = Scorer(problem.data, problem.engine.arrays, rows)
    for i in np.flatnonzero(scored).tolist():
        scores = scorer.out_of_fold(columns[i])[sample]
        weights, _, rank, _ = np.linalg.lstsq(scores, Y, rcond=1e-6)
        explained[i] = ((scores @ weights) ** 2).sum() - 3 * chance * rank
    return np.argsort(-explained, kind="stable")


def _by_steps_or_line(
    X: np.ndarray, Y: np.ndarray, numeric: np.ndarray, chance: float
) -> np.ndarray:
    """Return each column's explained sum of squares of the centred Y, less that due to chance.

    It is the better of a straight line and a step function over categories or quantile bins.
    """
    ordered, known = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)
    cuts = np.take_along_axis(ordered, known * np.arange(1, BINS)[:, None] // BINS, axis=0)
    bins = np.where(np.isnan(X), BINS, sum(cut < X for cut in cuts))
    bins = np.where(numeric, bins, np.nan_to_num(X)).astype(int)
    widths = bins.max(axis=0) + 1
    starts = np.cumsum(widths) - widths
    member = csr_array(
        (np.ones(X.size), (bins + starts).ravel(), np.arange(0, X.size + 1, X.shape[1]))
    )
    counts = member.sum(axis=0)
    between = ((member.T @ Y) ** 2).sum(axis=1) / np.maximum(counts, 1) - 1.5 * chance * (
        counts > 0
    )
    centred = np.nan_to_num(X - np.nansum(X, axis=0) / np.maximum(known, 1))
    line = ((centred.T @ Y) ** 2).sum(axis=1) / np.maximum(
        (centred**2).sum(axis=0), 1e-300
    ) - 3 * chance
    return np.maximum(np.add.reduceat(between, starts), np.where(numeric, line, -np.inf))
