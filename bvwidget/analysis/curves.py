"""Errors against knobs and against training rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Scores
from bvwidget.core.evaluation.status import OK, PENDING, Fitting, Status
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import COMMON, Candidate
from bvwidget.core.model.knob import whole
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.splitting import Plan
from bvwidget.params import change, values_of

COLUMNS = pd.Index(["train", "validation", "train_se", "validation_se"])


@dataclass(frozen=True)
class Curve:
    """A row of `numbers` (see COLUMNS) and a status for each point, a tuple of values."""

    names: tuple[str, ...]
    points: list[tuple]
    numbers: np.ndarray
    statuses: list[Status]

    @property
    def is_pending(self) -> bool:
        return any(status is PENDING for status in self.statuses)

    @property
    def train(self) -> np.ndarray:
        return self.numbers[:, 0]

    @property
    def validation(self) -> np.ndarray:
        return self.numbers[:, 1]

    def from_first_fit(self, keep: int) -> Curve:
        """Return the curve without its leading failed points. Index `keep` and later stay."""
        first = next((i for i, s in enumerate(self.statuses[:keep]) if not s.is_failed), keep)
        return Curve(self.names, self.points[first:], self.numbers[first:], self.statuses[first:])

    def frame(self) -> pd.DataFrame:
        """Return a table, with the message of each point that is not OK in `attrs["marks"]`."""
        if len(self.names) > 1:
            index = pd.MultiIndex.from_tuples(self.points, names=self.names)
        elif self.names:
            values = [point[0] for point in self.points]
            if len(set(map(type, values))) == 1 and isinstance(values[0], int | float):
                index = pd.Index(np.array(values), name=self.names[0])
            else:
                index = pd.Index(values, dtype=object, name=self.names[0], tupleize_cols=False)
        else:
            index = pd.RangeIndex(1)
        frame = pd.DataFrame(self.numbers, index=index, columns=COLUMNS.copy(), copy=True)
        frame.attrs["marks"] = {i: s.message for i, s in enumerate(self.statuses) if not s.is_ok}
        return frame


def sweep(
    problem: Problem,
    base: Candidate,
    axes: Mapping[str, Sequence[Any]],
    fit: Fitting = Fitting.ALL,
    fixed: Mapping[str, Any] | None = None,
) -> Curve:
    """Return the errors at every combination of the axes' values; the first axis varies slowest.

    Points that `fit` leaves unfinished are pending. `fixed` params are set at every point.
    """
    points = list(product(*axes.values()))
    if axes.keys() & set(COMMON) - {"rows"}:
        candidates = [
            change(problem, base, {**(fixed or {}), **dict(zip(axes, p, strict=True))})
            for p in points
        ]
    else:
        candidates = base.vary(list(axes), points)
    together = defaultdict(list)
    for i, candidate in enumerate(candidates):
        together[candidate.setup, candidate.rows].append(i)
    numbers, statuses = np.empty((len(points), 4)), [OK] * len(points)
    for members in together.values():
        batch = [candidates[i] for i in members]
        problem.solver(batch[0]).check([candidate.params for candidate in batch], batch[0].rows)
        plan = problem.plan(batch[0])
        scores = problem.engine.score(plan, batch, problem.metric, fit)
        numbers[members], found = _summarise(scores, plan, (len(batch), 1, -1))
        for i, status in zip(members, found, strict=True):
            statuses[i] = status
    return _checked(Curve(tuple(axes), points, numbers, statuses))


def learning_curve(
    problem: Problem,
    candidate: Candidate,
    sizes: Iterable[int] | None = None,
    repeats: int | None = None,
    shuffle: bool = True,
    fit: Fitting = Fitting.ALL,
) -> Curve:
    """Return the errors against training rows, averaged over `repeats` subsets of each split.

    The first subset is the one that the `rows` param takes, so by default the two agree.
    """
    sizes, splitting = values_of(problem, candidate, "rows", sizes), problem.splitting_of(candidate)
    repeats = whole(1, 1_000)("repeats", repeats) if shuffle and repeats is not None else 1
    plan = splitting.plan(sizes, repeats, shuffle)
    scores = problem.engine.score(plan, [candidate], problem.metric, fit, len(sizes) * repeats)
    numbers, statuses = _summarise(scores, plan, (len(sizes), repeats, -1))
    return _checked(Curve(("rows",), [(size,) for size in sizes], numbers, statuses))


def mean_errors(problem: Problem, candidates: list[Candidate], metric: Metric) -> np.ndarray:
    """Return the mean errors over the splits, indexed by [train or validation, candidate]."""
    return mean_and_se(problem.score(candidates, metric).errors, 0)[0]


def validation_error(problem: Problem, candidate: Candidate) -> float:
    """Return the mean validation error, or raise InputError if every fit fails."""
    return float(sweep(problem, candidate, {}).validation[0])


def complete_errors(problem: Problem, candidates: list[Candidate], metric: Metric) -> np.ndarray:
    """Return the errors indexed by [train or validation, candidate, split].

    All of a candidate's errors are NaN if it failed on any split.
    """
    scores = problem.score(candidates, metric)
    errors = scores.errors.copy()
    errors[:, [i for (i, _), status in scores.statuses.items() if status.is_failed]] = np.nan
    return errors


def mean_and_se(values: np.ndarray, overlap: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean over the last axis (the splits), and Nadeau and Bengio's standard error.

    That is s·√(1/J + overlap) over the J defined splits, with overlap = validation rows /
    training rows: splits share their training rows, so s/√J would be far too small.
    """
    known = ~np.isnan(values)
    splits = known.sum(axis=-1)
    with np.errstate(all="ignore"):
        mean = np.where(known, values, 0).sum(axis=-1) / splits
        squares = (np.where(known, values - mean[..., None], 0) ** 2).sum(axis=-1)
        return mean, np.sqrt(squares / (splits - 1) * (1 / splits + overlap))


def _summarise(
    scores: Scores, plan: Plan, shape: tuple[int, int, int]
) -> tuple[np.ndarray, list[Status]]:
    """Average over draws, then over splits. `shape` is (points, draws, splits)."""
    errors = scores.errors.reshape(2, *shape)
    points, draws = shape[:2]
    sizes = np.array([(len(split.train), len(split.validation)) for split in plan.splits])
    train_rows, validation_rows = sizes.reshape(-1, errors[0, 0].size, 2).sum(axis=1).T
    by_split = errors[:, :, 0] if draws == 1 else mean_and_se(errors.swapaxes(2, 3), 0)[0]
    mean, se = mean_and_se(by_split, validation_rows / train_rows)
    if plan.single:
        se = mean_and_se(scores.row_errors.reshape(2, points, draws), 0)[0]
    numbers, statuses = np.concatenate([mean, se]).T, [OK] * points
    for (i, j), status in sorted(scores.statuses.items()):
        point = (i * len(plan.splits) + j) // errors[0, 0].size
        if status.code > statuses[point].code:
            statuses[point] = status
    numbers[[status is PENDING for status in statuses]] = np.nan  # not a mean of some splits
    return numbers, statuses


def _checked(curve: Curve) -> Curve:
    if np.isnan(curve.train).all() and all(status.is_failed for status in curve.statuses):
        raise InputError(curve.statuses[-1].message)
    return curve
