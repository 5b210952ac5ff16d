"""Choosing fewer columns without looking at the rows that score the choice."""

import numpy as np
from scipy.sparse import csr_array

from bvwidget.core.data.table import Features
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.metrics import Metric
from bvwidget.core.splitting.splits import Split, thinned
from bvwidget.core.splitting.subsets import Plan
from bvwidget.core.study import Study

MOST_ROWS, MOST_SIZES, BINS = 5_000, 3, 5


def sizes(columns: int) -> list[int]:
    """How many columns to try keeping: from half of them down to one or two."""
    tried = np.geomspace(max(1, (columns + 1) // 2), 1 if columns < 8 else 2, MOST_SIZES)
    return sorted({round(size) for size in tried.tolist()} - {columns}, reverse=True)


def keep(study: Study, features: Features, rows: np.ndarray, size: int, key: object) -> Features:
    """The columns that say the most about the target on these rows."""
    order = study.engine.arrays.remember(
        ("ranking", features, key), lambda: _ranked(study, features, rows)
    )
    return tuple(features[i] for i in sorted(order[:size].tolist()))


def errors_with_fewer(study: Study, setting: Setting, size: int, metric: Metric) -> np.ndarray:
    """Each split's validation error with the columns chosen on its own training rows."""
    splits = study.plan(setting).splits
    choosing: dict[Features, list[Split]] = {}
    for split in splits:
        choosing.setdefault(keep(study, setting.features, split.train, size, split.key), []).append(
            split
        )
    errors = np.full(len(splits), np.nan)
    for features, agreed in choosing.items():
        plan = Plan(tuple(agreed), ("agreed", *(split.key for split in agreed)), single=False)
        scores = study.engine.scores(plan, [study.change(setting, {"features": features})], metric)
        errors[[splits.index(split) for split in agreed]] = scores.errors[1, 0]
    return errors


def _ranked(study: Study, features: Features, rows: np.ndarray) -> np.ndarray:
    """Positions in `features`, by the variance of the target that a line, or a step for each
    category or range, explains beyond what chance would."""
    table, rows = study.table, thinned(rows, MOST_ROWS)
    X = table.values[rows[:, None], [table.positions[name] for name in features]]
    y, classes = study.target.values[rows], len(study.target.classes)
    Y = np.eye(classes)[y] if classes else y[:, None]
    Y = Y - Y.mean(axis=0)
    chance = (Y**2).sum() / len(rows)
    numeric = np.array([table.column(name).is_number for name in features])
    ordered, known = np.sort(X, axis=0), (~np.isnan(X)).sum(axis=0)
    cuts = np.take_along_axis(ordered, known * np.arange(1, BINS)[:, None] // BINS, axis=0)
    bins = np.where(np.isnan(X), BINS, sum(cut < X for cut in cuts))
    bins = np.where(numeric, bins, np.minimum(np.nan_to_num(X), 1_000)).astype(int)
    widths = bins.max(axis=0) + 1
    starts = np.cumsum(widths) - widths
    member = csr_array(
        (np.ones(X.size), (bins + starts).ravel(), np.arange(0, X.size + 1, len(features)))
    )
    counts = member.sum(axis=0)
    between = ((member.T @ Y) ** 2).sum(axis=1) / np.maximum(counts, 1) - 1.5 * chance * (
        counts > 0
    )
    centred = np.nan_to_num(X - np.nansum(X, axis=0) / np.maximum(known, 1))
    line = ((centred.T @ Y) ** 2).sum(axis=1) / np.maximum(
        (centred**2).sum(axis=0), 1e-300
    ) - 3 * chance
    return np.argsort(
        -np.maximum(np.add.reduceat(between, starts), np.where(numeric, line, -np.inf)),
        kind="stable",
    )
