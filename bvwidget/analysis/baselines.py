"""What other learners achieve on the same splits: the constant prediction, and flexible ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from bvwidget.analysis.curves import mean_and_se
from bvwidget.analysis.kernel_ridge import smooth
from bvwidget.analysis.predictions import covering
from bvwidget.analysis.resampling import as_prediction
from bvwidget.core.candidate import Candidate, SearchSpace
from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.table import Features
from bvwidget.core.decision import decide
from bvwidget.core.evaluation.cache import Cache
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
        found = [
            (
                metric.error(y[split.train], decide(train, usual)),
                metric.error(y[split.validation], decide(validation, usual)),
            )
            for split, train, validation in zip(
                self.splits, self.train, self.validation, strict=True
            )
        ]
        return mean_and_se(np.moveaxis(np.array(found), 0, -1), 0)[0]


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
    splits = covering(problem.splitting.sampled(sample).splits)[:MOST_SPLITS]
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
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    leaves = int(np.clip(np.sqrt(len(y)) / 4, 4, 31))
    model = kind(
        max_leaf_nodes=leaves,
        min_samples_leaf=10,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    with one_openmp_thread():
        model.fit(X, y)
        both = np.vstack([X[some], new])
        if classes:
            shares = model.predict_proba(both)[None, :, : len(model.classes_)]
            answers = of_classes(shares.argmax(axis=2), shares, model.classes_, classes).shares[0]
        else:
            answers = model.predict(both)[:, None]
    yield answers[: len(some)], answers[len(some) :]
