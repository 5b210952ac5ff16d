"""Errors against knobs and against training rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import PENDING, Scores, Setting
from bvwidget.core.evaluation.fitting import FAILED
from bvwidget.core.knob import whole
from bvwidget.core.splitting.subsets import Plan
from bvwidget.core.study import Study

COLUMNS = pd.Index(["train", "validation", "train_se", "validation_se"])


@dataclass(frozen=True)
class Curve:
    """A row of `numbers` (see COLUMNS) and a mark for each point: a tuple of values of `names`."""

    names: tuple[str, ...]
    points: list[tuple]
    numbers: np.ndarray
    marks: list[str]

    @property
    def train(self) -> np.ndarray:
        return self.numbers[:, 0]

    @property
    def validation(self) -> np.ndarray:
        return self.numbers[:, 1]

    def frame(self) -> pd.DataFrame:
        """The curve as a table, with the marked points in `attrs["marks"]`."""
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
        frame.attrs["marks"] = {i: mark for i, mark in enumerate(self.marks) if mark}
        return frame


def sweep(study: Study, base: Setting, axes: Mapping[str, Sequence[Any]]) -> Curve:
    """Errors at every combination of checked values; the first axis varies slowest."""
    points = list(product(*axes.values()))
    settings = study.vary(base, list(axes), points)
    together = defaultdict(list)
    for i, setting in enumerate(settings):
        together[setting.features, setting.rows].append(i)
    numbers, marks = np.empty((len(points), 4)), [""] * len(points)
    for members in together.values():
        batch = [settings[i] for i in members]
        study.solver(batch[0]).check([setting.params for setting in batch], batch[0].rows)
        plan = study.plan(batch[0])
        scores = study.engine.scores(plan, batch, study.metric)
        numbers[members], found = _summarise(scores, plan, (len(batch), 1, -1))
        for i, mark in zip(members, found, strict=True):
            marks[i] = mark
    return _checked(Curve(tuple(axes), points, numbers, marks))


def learning_curve(
    study: Study,
    setting: Setting,
    sizes: Iterable[int] | None = None,
    repeats: int | None = None,
    shuffle: bool = True,
) -> Curve:
    """Errors against training rows, averaged over `repeats` subsets of each split."""
    sizes = study.values("rows", sizes)
    if repeats is None:
        affordable = study.solver(setting).subsets(study.subsets.most)
        repeats = max(1, affordable // len(study.splitting.splits))
    repeats = whole(1, 1_000)("repeats", repeats) if shuffle else 1
    plan = study.subsets.plan(sizes, repeats, shuffle)
    scores = study.engine.scores(plan, [setting], study.metric)
    numbers, marks = _summarise(scores, plan, (len(sizes), repeats, -1))
    return _checked(Curve(("rows",), [(size,) for size in sizes], numbers, marks))


def mean_and_se(values: np.ndarray, overlap: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the last axis, of splits, and Nadeau and Bengio's standard error.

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
) -> tuple[np.ndarray, list[str]]:
    """Average over draws, then over splits. `shape` is (points, draws, splits)."""
    errors = scores.errors.reshape(2, *shape)
    points, draws = shape[:2]
    sizes = np.array([(len(split.train), len(split.validation)) for split in plan.splits])
    train_rows, validation_rows = sizes.reshape(-1, errors[0, 0].size, 2).sum(axis=1).T
    by_split = errors[:, :, 0] if draws == 1 else mean_and_se(errors.swapaxes(2, 3), 0)[0]
    mean, se = mean_and_se(by_split, validation_rows / train_rows)
    if plan.single:
        se = mean_and_se(scores.row_errors.reshape(2, points, draws), 0)[0]
    numbers, marks = np.concatenate([mean, se]).T, [""] * points
    for (i, j), mark in sorted(scores.marks.items()):
        point = (i * len(plan.splits) + j) // errors[0, 0].size
        if mark == PENDING:
            numbers[point], marks[point] = np.nan, PENDING
        elif not marks[point] or (mark.startswith(FAILED) and marks[point] != PENDING):
            marks[point] = mark
    return numbers, marks


def _checked(curve: Curve) -> Curve:
    if np.isnan(curve.train).all() and all(mark.startswith(FAILED) for mark in curve.marks):
        raise InputError(curve.marks[-1])
    return curve
