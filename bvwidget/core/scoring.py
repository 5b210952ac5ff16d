"""How a study's errors are read: the metric, the positive class and the target error."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.core import metrics
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.family import Family
from bvwidget.core.options import Options
from bvwidget.core.splitting.splits import without

SKEWED_SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Scoring:
    metric: metrics.Metric
    offered: dict[str, metrics.Metric]
    #: The code of the positive class, where there are two.
    positive: int | None
    negative: int | None
    target_error: float | None
    notes: tuple[str, ...]


def choose_scoring(family: Family, test_rows: np.ndarray, options: Options) -> Scoring:
    target, notes = family.target, []
    default, positive, seen = "half_mse", None, np.empty(0, dtype=int)
    if target.has_classes:
        counts = target.counts(without(target.rows, test_rows))
        seen, share = np.flatnonzero(counts), counts.max() / counts.sum()
        positive = _positive(target, counts, options.positive)
        default = "error"
        if share > SKEWED_SHARE and options.metric is None:
            default = "balanced_accuracy"
            notes.append(
                f"One class, {target.classes[counts.argmax()]!r}, holds {share:.0%} of the rows, "
                "so the metric is 1 − balanced accuracy, which always naming it cannot win."
            )
    elif options.positive is not None:
        raise InputError(
            f"positive={options.positive!r} names a class, but the task is regression. "
            "Leave it out, or use task='classification'."
        )
    negative = None if positive is None else int(seen.sum() - positive)
    offered = metrics.offered(target, seen, positive, family.has_probabilities)
    metric = metrics.choose(default if options.metric is None else options.metric, offered, target)
    return Scoring(metric, offered, positive, negative, options.target_error, tuple(notes))


def _positive(target: Target, counts: np.ndarray, chosen: Any) -> int | None:
    """Only classes outside the test set count, so that the test rows decide nothing."""
    seen = np.flatnonzero(counts).tolist()
    labels = [target.classes[code] for code in seen]
    if chosen is not None and chosen not in labels:
        raise unknown("positive class", chosen, labels)
    if len(seen) != 2:
        if chosen is not None:
            raise InputError(
                f"positive={chosen!r} needs two classes; with {len(seen)}, scores are macro "
                "averages. Leave it out, or pass y == that class as the target."
            )
        return None
    return seen[int(counts[seen[1]] <= counts[seen[0]]) if chosen is None else labels.index(chosen)]
