"""Points moved, added and removed by hand, on a copy of the user's table.

Splits are made of the original rows and then adjusted, so that an edit moves no other row from
one set to another. Added rows are training rows, as likely as any other to be in a subset.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bvwidget.core.data.dataset import Edit
from bvwidget.core.data.target import Target
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError
from bvwidget.core.splitting.splits import Split, without
from bvwidget.core.splitting.splitting import Splitting

#: Its multiples modulo 1 are evenly spread, however many are taken.
GOLDEN_RATIO = (1 + 5**0.5) / 2


def edited(given: Given, edits: tuple[Edit, ...]) -> Given:
    if not edits:
        return given
    frame, y = given.frame.reset_index(drop=True), given.y.tolist()
    rows = max(len(frame), 1 + max(edit.row for edit in edits))
    added = [f"new {i + 1}" for i in range(rows - len(frame))]
    frame, y = frame.reindex(range(rows)), y + [None] * len(added)
    for edit in edits:
        for name, value in edit.values:
            frame[name] = frame[name].astype(float).where(frame.index != edit.row, value)
        y[edit.row] = y[edit.row] if edit.y is None else edit.y
    frame.index = pd.Index([*given.frame.index, *added], tupleize_cols=False)
    groups = given.groups
    if groups is not None:
        groups = pd.Series([*groups, *added], name=groups.name)
    X = frame if hasattr(given.X, "columns") else frame.to_numpy()
    levels = None if given.levels is None else given.levels.reindex(range(rows))
    target = pd.Series(y, index=frame.index, name=given.y.name)
    return Given(X, frame, target, groups, levels=levels)


def removed(edits: tuple[Edit, ...]) -> np.ndarray:
    return np.array([edit.row for edit in edits if not edit.values], dtype=np.intp)


def adjusted(splitting: Splitting, added: np.ndarray, gone: np.ndarray) -> Splitting:
    rng = np.random.default_rng(splitting.seeds)

    def train(rows: np.ndarray) -> np.ndarray:
        shares = (rng.random() + GOLDEN_RATIO * np.arange(len(added))) % 1
        rows = without(np.insert(rows, (shares * (len(rows) + 1)).astype(int), added), gone)
        return _each_class_first(rows, splitting.target) if splitting.ours else rows

    splits = [Split(train(s.train), without(s.validation, gone), s.key) for s in splitting.splits]
    if not all(len(split.train) > 1 and len(split.validation) for split in splits):
        raise InputError("That would leave a split with too few rows. Add points, or press Reset.")
    return replace(splitting, splits=tuple(splits), rows=np.sort(train(splitting.rows)))


def _each_class_first(rows: np.ndarray, target: Target) -> np.ndarray:
    """Return the rows with the first of each class in front, so that no subset lacks a class."""
    if not target.has_classes:
        return rows
    firsts = rows[np.sort(np.unique(target.values[rows], return_index=True)[1])]
    return np.concatenate([firsts, without(rows, firsts)])
