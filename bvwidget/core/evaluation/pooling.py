"""Scoring the pooled predictions of all splits, where single splits are too small to score."""

from collections.abc import Sequence

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.metrics.metric import JACKKNIFE_GROUPS, Metric
from bvwidget.core.model.prediction import Prediction, join
from bvwidget.core.splitting.splits import Split

#: R² divides by the spread of the rows, and on fewer than this it has no finite mean.
FEWEST_SCORED = 4
#: Splits on which a metric is undefined are left out, while this share of them remains.
DEFINED_SHARE = 1 / 3


def needs_pooling(metric: Metric, splits: Sequence[Split], target: Target) -> bool:
    """Whether the validation sets are too small, or lack too many classes, for the metric."""
    if metric.row_loss is not None or len(splits) < 2:
        return False
    smallest = min(len(split.validation) for split in splits)
    if not target.has_classes:
        if not metric.is_score:
            return smallest < 2
        sides = (target.values[split.validation] for split in splits)
        return smallest < FEWEST_SCORED or any(np.ptp(y) == 0 for y in sides)
    present = np.array([target.counts(split.validation) > 0 for split in splits])
    if metric.required:
        return bool(present[:, metric.required].all(axis=1).mean() < DEFINED_SHARE)
    return bool(present.sum(axis=1).min() <= present.any(axis=0).sum() / 2)


def notes(metric: Metric, splits: Sequence[Split], target: Target) -> list[str]:
    if not needs_pooling(metric, splits, target):
        return []
    return [
        f"Some splits have too few or too similar validation rows for {metric.label}, so it is "
        "computed once, on the predictions of all the splits pooled."
    ]


def pooled_errors(
    metric: Metric, splits: Sequence[Split], predictions: Sequence[Prediction | None], y: np.ndarray
) -> np.ndarray:
    """Return an error for each split from one model's pooled predictions; NaN where it failed.

    They are jackknife pseudo-values: their mean is the pooled error and their spread gives its
    standard error, so they can be averaged and paired like the errors of ordinary splits.
    """
    errors = np.full(len(splits), np.nan)
    found = {j: prediction for j, prediction in enumerate(predictions) if prediction is not None}
    if not found:
        return errors
    rows, prediction = [splits[j].validation for j in found], join(list(found.values()), axis=1)
    y, groups = y[np.concatenate(rows)], min(len(found), JACKKNIFE_GROUPS)
    of_split = np.arange(len(found)) % groups
    of_row, without = np.repeat(of_split, [len(side) for side in rows]), np.zeros(groups)
    pooled = metric.error(y, prediction)[0]
    for group in range(groups) if groups > 1 and np.isfinite(pooled) else ():
        kept = of_row != group
        without[group] = pooled - metric.error(y[kept], prediction[:, kept])[0]
    # A group of m splits varies √m times less than one split does.
    influence = np.nan_to_num(without, posinf=0, neginf=0)[of_split] * (groups - 1)
    influence *= np.sqrt(len(found) / groups)
    errors[list(found)] = pooled + (influence - influence.mean())
    return errors
