"""The scoring settings of a problem: the metric, the positive class and the target error."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import listing
from bvwidget.core.metrics import metric as metrics
from bvwidget.core.metrics.scorers import Context, choose_metric
from bvwidget.core.model.decision import OWN, Decision, EqualWeights, Threshold, mirrored
from bvwidget.core.model.family import Family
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
    #: Each class's share of the rows outside the test set.
    priors: np.ndarray
    target_error: float | None
    notes: tuple[str, ...]

    @property
    def key(self) -> Hashable:
        return self.metric, self.positive, self.target_error

    @property
    def is_balanced(self) -> bool:
        """Whether the metric weighs the classes equally."""
        return self.metric.name.removesuffix("_score") == "balanced_accuracy"

    def offered_for(self, family: Family) -> dict[str, metrics.Metric]:
        return {name: m for name, m in self.offered.items() if self.suits(m, family)}

    def require_suited(self, family: Family) -> None:
        if not self.suits(self.metric, family):
            raise InputError(
                f"metric={self.metric.name!r} needs probabilities, and this model has no "
                f"predict_proba. Choose from {listing(self.offered_for(family))}."
            )

    def suits(self, metric: metrics.Metric, family: Family) -> bool:
        ranks = metrics.Needs.RANKING in metric.needs and self.positive is None
        return family.has_probabilities or not (
            ranks or metrics.Needs.PROBABILITIES in metric.needs
        )

    def at(self, threshold: float) -> Decision:
        if threshold == OWN or self.positive is None or self.negative is None:
            return None
        return Threshold(threshold, self.positive, self.negative)

    def usual_decision(self) -> Decision:
        """Return the decision rule that is best for the metric, with priors rounded to 3 digits."""
        if not self.is_balanced:
            return None
        priors = tuple(float(f"{prior:.3g}") or np.inf for prior in self.priors)
        if self.positive is None or self.negative is None:
            return EqualWeights(priors) if len(set(priors) - {np.inf}) > 1 else None
        own, other = priors[self.positive], priors[self.negative]
        return self.at(own if own <= other else mirrored(other))


def choose_scoring(target: Target, test_rows: np.ndarray, options: Options) -> Scoring:
    default, positive, seen, priors, notes = "half_mse", None, np.empty(0, int), np.empty(0), []
    rows = without(target.rows, test_rows)
    if target.has_classes:
        counts = target.counts(rows)
        seen, priors = np.flatnonzero(counts), counts / counts.sum()
        positive = _positive(target, counts, options.positive)
        default = "error"
        if priors.max() > SKEWED_SHARE and options.metric is None:
            default = "balanced_accuracy"
            notes.append(
                f"One class, {target.classes[counts.argmax()]!r}, holds {priors.max():.0%} of the "
                "rows, so the metric is 1 − balanced accuracy, which always naming it cannot win."
            )
    elif options.positive is not None:
        raise InputError(
            f"positive={options.positive!r} names a class, but the task is regression. "
            "Leave it out, or use task='classification'."
        )
    negative = None if positive is None else int(seen.sum() - positive)
    offered = metrics.offered(target, seen, positive)
    context = Context(target, rows, offered, seen, positive, options.positive is not None)
    metric = choose_metric(default if options.metric is None else options.metric, context)
    return Scoring(metric, offered, positive, negative, priors, options.target_error, tuple(notes))


def _positive(target: Target, counts: np.ndarray, chosen: Any) -> int | None:
    """Return the code of the positive class, by default the rarer; None unless there are two.

    Only rows outside the test set are counted.
    """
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
