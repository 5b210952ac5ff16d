"""What other learners achieve on the same splits: the constant prediction, and flexible ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)

from bvwidget.analysis.curves import mean_and_se
from bvwidget.analysis.kernel_ridge import smooth
from bvwidget.analysis.predictions import covering
from bvwidget.analysis.resampling import as_prediction
from bvwidget.core.candidate import Candidate, SearchSpace
from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.table import Features
from bvwidget.core.decision import decide
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.pooling import FEWEST_SCORED
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.evaluation.threads import one_blas_thread, one_openmp_thread
from bvwidget.core.inputs import Inputs
from bvwidget.core.metrics import BRIER, MSE, Metric
from bvwidget.core.prediction import Prediction, join, of_classes
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, evenly, thinned

MOST_SPLITS = 5
#: No split is added after one with this many validation rows, and a standard error of this share.
ENOUGH_ROWS, PRECISE = 8_000, 0.03
#: Rows of each side of a split, at most, and fewer where they would hold more than MOST_CELLS.
MOST_ROWS, SMOOTHED_ROWS, MOST_CELLS = 10_000, 1_500, 1_000_000
#: Boosting joins in from this many training rows and columns.
BOOSTED_ROWS, BOOSTED_COLUMNS, BOOSTED_WORK = 250, 5, 1_000
#: Boosting grows a tree for each class in each round. Above this many, a forest is ten times
#: as fast, and the better learner too.
BOOSTED_CLASSES = 10


@dataclass(frozen=True)
class Reference:
    """Several learners' predictions (the first axis) on a sample of some splits."""

    splits: list[Split]
    train: list[Prediction]
    validation: list[Prediction]
    #: Whether validation rows were left out because there are so many.
    is_partial: bool = False

    def errors(self, problem: Problem, metric: Metric) -> np.ndarray:
        """By side and learner."""
        y, usual = problem.target.values, problem.scoring.usual_decision()
        train = [
            metric.error(y[split.train], decide(said, usual))
            for split, said in zip(self.splits, self.train, strict=True)
        ]
        sides = [
            (y[split.validation], decide(said, usual))
            for split, said in zip(self.splits, self.validation, strict=True)
        ]
        if problem.engine.pools(self.splits, metric):
            truths, predictions = zip(*sides, strict=True)
            sides = [(np.concatenate(truths), join(predictions, axis=1))]
        validation = [metric.error(*side) for side in sides]
        return np.array([mean_and_se(np.transpose(side), 0)[0] for side in (train, validation)])


def squared(problem: Problem) -> Metric:
    """The metric in which error splits into bias and variance."""
    return BRIER if problem.target.has_classes else MSE


@memoized()
def constant_error(problem: Problem, space: SearchSpace, metric: Metric) -> float:
    """The validation error of always giving the best single answer for the training rows."""

    def error(split: Split) -> float:
        target, y = problem.target, problem.target.values[split.train]
        shape = 1, len(split.validation)
        if target.has_classes:
            shares = target.counts(split.train) / len(y)
            every = np.broadcast_to(shares, (*shape, len(shares)))
            prediction = Prediction(np.full(shape, shares.argmax()), every)
        else:
            prediction = Prediction(
                np.full(shape, np.median(y) if metric.name == "mae" else y.mean())
            )
        return metric.error(target.values[split.validation], prediction)[0]

    splits = problem.splitting.sampled(space.max_rows).splits
    if problem.engine.pools(splits, metric):
        # One answer for all: a split's own leans away from its validation rows, and so ranks them.
        rows = np.concatenate([split.validation for split in splits])
        return float(error(Split(rows, rows, None)))
    return float(mean_and_se(np.array([error(split) for split in splits]), 0)[0])


def reference(problem: Problem, candidate: Candidate) -> Reference:
    """Flexible learners on its columns. It has no splits if they are text or a huge matrix."""
    return _reference(problem, problem.splitting_of(candidate).sample, candidate.features)


def is_ready(problem: Problem, candidate: Candidate) -> bool:
    sample = problem.splitting_of(candidate).sample
    return problem.engine.knows((_reference, None, sample, candidate.features))


@memoized(large=True, by_scoring=False)
def _reference(problem: Problem, sample: int | None, features: Features) -> Reference:
    found = Reference([], [], [])
    if {problem.table.column(name).left_out for name in features} & {LeftOut.TEXT, LeftOut.EMPTY}:
        return found
    inputs = Inputs(problem.data, features, Cache(2**24))
    most = max(200, min(MOST_ROWS, MOST_CELLS // inputs.width))
    splits = _merged(covering(problem.splitting.sampled(sample).splits))[:MOST_SPLITS]
    boosted = min(len(split.train) for split in splits) >= BOOSTED_ROWS
    boosted &= inputs.width >= BOOSTED_COLUMNS or len(splits[0].train) > SMOOTHED_ROWS
    boosted &= inputs.width * max(1, len(problem.target.classes) - 1) <= BOOSTED_WORK
    for whole in splits:
        split = Split(thinned(whole.train, most), thinned(whole.validation, most), whole.key)
        with one_blas_thread():
            sides = list(_learners(problem, inputs, split, boosted))
        if len(sides) > 1:  # their average is often better than any of them
            sides.append((np.mean([s[0] for s in sides], 0), np.mean([s[1] for s in sides], 0)))
        found.splits.append(Split(thinned(split.train, SMOOTHED_ROWS), split.validation, None))
        found.train.append(join([as_prediction(train) for train, _ in sides], axis=0))
        found.validation.append(join([as_prediction(new) for _, new in sides], axis=0))
        if _is_enough(problem, split, found.validation[-1]):
            break
    scored, there = (sum(len(s.validation) for s in some) for some in (found.splits, splits))
    return replace(found, is_partial=scored < there)


def _merged(splits: list[Split]) -> list[Split]:
    """Tiny splits, as of LeaveOneOut, made into folds: a few of them alone would show nothing."""
    rows = np.unique(np.concatenate([split.validation for split in splits]))
    if len(splits) <= 2 * MOST_SPLITS or len(rows) >= FEWEST_SCORED * len(splits):
        return splits
    folds = []
    for i in range(MOST_SPLITS):
        some = splits[i::MOST_SPLITS]
        # Rows that all of them train on: no group is parted, and nothing learns from the future.
        train = reduce(lambda kept, split: kept[np.isin(kept, split.train)], some, some[0].train)
        validation = np.unique(np.concatenate([split.validation for split in some]))
        folds.append(Split(train, validation, ("merged", i)))
    return folds if all(2 * len(fold.train) >= len(splits[-1].train) for fold in folds) else splits


def _is_enough(problem: Problem, split: Split, prediction: Prediction) -> bool:
    if len(split.validation) < ENOUGH_ROWS:
        return False
    metric, y = squared(problem), problem.target.values[split.validation]
    errors, se = metric.error(y, prediction), metric.standard_error(y, prediction)
    return bool((se <= PRECISE * errors).all())


def _learners(
    problem: Problem, inputs: Inputs, split: Split, boosted: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each learner's answers for the smoothed training rows, and for the validation rows."""
    X, new = inputs.encoded(split, "train"), inputs.encoded(split, "validation")
    y, classes = problem.target.values[split.train], len(problem.target.classes)
    some = evenly(len(y), SMOOTHED_ROWS)
    checkpoint()
    yield from smooth(X[some], np.eye(classes)[y[some]] if classes else y[some, None], new)
    if not boosted:
        return
    checkpoint()
    model = _trees(len(y), classes)
    with one_openmp_thread():
        model.fit(X, y)
        both = np.vstack([X[some], new])
        if classes:
            shares = model.predict_proba(both)[None, :, : len(model.classes_)]
            answers = of_classes(shares.argmax(axis=2), shares, model.classes_, classes).shares[0]
        else:
            answers = model.predict(both)[:, None]
    yield answers[: len(some)], answers[len(some) :]


def _trees(rows: int, classes: int) -> Any:
    if classes > BOOSTED_CLASSES:
        leaf = max(2, rows // 1_000)  # each leaf holds a number for each class
        return ExtraTreesClassifier(50, min_samples_leaf=leaf, max_features=1.0, random_state=0)
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    return kind(
        max_leaf_nodes=int(np.clip(np.sqrt(rows) / 4, 4, 31)),
        min_samples_leaf=10,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
