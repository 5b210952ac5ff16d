"""The cached engine: errors and predictions for settings on splits."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from bvwidget.core.data.table import Features
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.fitting import Fit, fit_and_predict, fit_batch, is_lasting
from bvwidget.core.evaluation.progress import checkpoint, peeking
from bvwidget.core.evaluation.runner import Runner
from bvwidget.core.family import Family
from bvwidget.core.metrics import Metric
from bvwidget.core.prediction import Prediction, join
from bvwidget.core.solver import Solver
from bvwidget.core.splitting.splits import Split
from bvwidget.core.splitting.subsets import Plan

#: Small results have a cache of their own, so that large arrays cannot push them out.
SCORE_BYTES, ARRAY_BYTES = 32 * 2**20, 224 * 2**20
#: Small data gets less: this much, and so many bytes a row for each output and pair of columns.
FEWEST_BYTES, BYTES_PER_CELL = 16 * 2**20, 6_000
#: The most predictions that one batch of fits may make.
BATCH_CELLS = 2_000_000
#: Where errors need no pass over the rows, their spread is estimated from this many.
SPREAD_ROWS = 10_000
#: More predictions than this are not kept if they are quick to make again.
KEPT_CELLS = 100_000

PENDING = "Not computed yet."
UNDEFINED = "The metric is undefined on some splits, which are left out."


class Setting(NamedTuple):
    """Checked values for every knob, the columns used and the number of training rows."""

    params: dict[str, Any]
    features: Features
    rows: int
    #: Tells models apart. The number of rows belongs to the split.
    key: Hashable


@dataclass(frozen=True)
class Scores:
    """Arrays by side (train, validation), setting and split. Treat them as read-only."""

    errors: np.ndarray
    #: Standard errors from the rows; NaN unless the plan is a single split.
    row_errors: np.ndarray
    #: What was amiss, by setting and split.
    marks: dict[tuple[int, int], str]


class Engine:
    """All the settings of one call must use the same features."""

    def __init__(self, family: Family, n_jobs: int | None) -> None:
        self.family, self._n_jobs, self._runner = family, n_jobs, Runner(family, n_jobs)
        rows, columns = family.table.values.shape
        cells = rows * ((columns**2 + 1) // 2 + max(1, len(family.target.classes)))
        self.results = Cache(SCORE_BYTES)
        self.arrays = Cache(min(ARRAY_BYTES, FEWEST_BYTES + BYTES_PER_CELL * cells))

    def solver(self, features: Features) -> Solver:
        solver = self.results.get(features)
        if solver is None:
            solver = self.family.solver(self.family.inputs(features, self.arrays))
            self.results.put(features, solver, size=2_000 + 100 * len(features))
        return solver

    def scores(self, plan: Plan, settings: Sequence[Setting], metric: Metric) -> Scores:
        key = plan.key, tuple(setting.key for setting in settings), metric
        scores = self.results.get(key)
        if scores is not None:
            return scores
        shape = 2, len(settings), len(plan.splits)
        scores = Scores(np.full(shape, np.nan), np.full(shape, np.nan), {})
        if metric.is_squared and not peeking():
            self._score_without_predicting(plan, settings, metric, scores)
        self._score_predictions(plan, settings, metric, scores)
        if not peeking() and all(map(is_lasting, set(scores.marks.values()))):
            self.results.put(key, scores, 2 * scores.errors.nbytes + 400 * (len(settings) + 2))
        return scores

    def fits(self, splits: Sequence[Split], setting: Setting) -> list[Fit]:
        """One setting's predictions on each split."""
        wanted = [(0, j) for j in range(len(splits))]
        found = {j: fits[0] for j, _, fits in self._fit(splits, [setting], wanted)}
        return [found[j] for j in range(len(splits))]

    def validation_predictions(
        self, splits: Sequence[Split], settings: Sequence[Setting]
    ) -> list[list[Prediction | None]]:
        """By setting and split; None where the fit failed."""
        found: list[list[Prediction | None]] = [[None] * len(splits) for _ in settings]
        wanted = list(product(range(len(settings)), range(len(splits))))
        for j, batch, fits in self._fit(splits, settings, wanted):
            for i, fit in zip(batch, fits, strict=True):
                found[i][j] = fit.validation
        return found

    def predict_at(
        self, splits: Sequence[Split], setting: Setting, points: np.ndarray
    ) -> Prediction:
        """What the models trained on some splits say about row positions or made-up rows."""

        def compute() -> Prediction:
            solver = self.solver(setting.features)
            X = solver.inputs.rows_or(points)
            jobs = [(split, ([setting.params], X)) for split in splits]
            found = dict(self._runner.run(fit_and_predict, solver, jobs))
            return join([found[i] for i in range(len(jobs))], axis=0)

        key = tuple(split.key for split in splits), setting.key, hash(np.asarray(points).tobytes())
        return self.arrays.remember(key, compute)

    def on(self, X: np.ndarray, y: np.ndarray) -> "Engine":
        """An engine of the same family, for other rows of the same plain numeric columns."""
        return Engine(self.family.on(X, y), self._n_jobs)

    def clear(self) -> None:
        self.results.clear()
        self.arrays.clear()
        self._runner.forget()

    def _score_without_predicting(
        self, plan: Plan, settings: Sequence[Setting], metric: Metric, scores: Scores
    ) -> None:
        solver = self.solver(settings[0].features)
        params = [setting.params for setting in settings]
        with solver.running():
            squared = self.results.remember(  # the charts and the advice differ only in `finish`
                ("squared", plan.key, tuple(setting.key for setting in settings)),
                lambda: solver.squared_errors(plan.splits, params),
            )
            if squared is None:
                return
            scores.errors[:] = metric.finish(squared)
            for j, split in enumerate(plan.splits if plan.single else ()):
                checkpoint()
                models = solver.fit(split, params)
                for side, name in enumerate(("train", "validation")):
                    rows = getattr(split, name)
                    part = slice(None, None, -(-len(rows) // SPREAD_ROWS))
                    y = solver.target.values[rows[part]]
                    prediction = models.predict(solver.inputs.encoded(split, name, part))
                    spread = metric.standard_error(y, prediction)
                    scores.row_errors[side, :, j] = spread * np.sqrt(len(y) / len(rows))

    def _score_predictions(
        self, plan: Plan, settings: Sequence[Setting], metric: Metric, scores: Scores
    ) -> None:
        def key(i: int, j: int) -> Hashable:
            return plan.splits[j].key, settings[i].key, metric, plan.single

        def record(i: int, j: int, cell: tuple) -> None:
            scores.errors[:, i, j], scores.row_errors[:, i, j] = cell[:2], cell[2:4]
            if cell[4]:
                scores.marks[i, j] = cell[4]

        wanted = []
        for i, j in np.argwhere(np.isnan(scores.errors[0])).tolist():
            cell = self.results.get(key(i, j))
            if cell is not None:
                record(i, j, cell)
            elif peeking():
                scores.marks[i, j] = PENDING
            else:
                wanted.append((i, j))
        for j, batch, fits in self._fit(plan.splits, settings, wanted):
            for i, cell in zip(batch, self._cells(plan, j, fits, metric), strict=True):
                record(
                    i, j, self.results.put(key(i, j), cell, 600) if is_lasting(cell[4]) else cell
                )

    def _cells(self, plan: Plan, j: int, fits: list[Fit], metric: Metric) -> list[tuple]:
        """For each fit: both errors, both standard errors and a mark."""
        numbers = np.full((4, len(fits)), np.nan)
        good = [i for i, fit in enumerate(fits) if fit.train is not None]
        for side, name in enumerate(("train", "validation") if good else ()):
            y = self.family.target.values[getattr(plan.splits[j], name)]
            prediction = join([getattr(fits[i], name) for i in good], axis=0)
            numbers[side, good] = metric.error(y, prediction)
            if plan.single:
                numbers[2 + side, good] = metric.standard_error(y, prediction)
        undefined = np.isnan(numbers[:2]).any(axis=0)
        return [
            (*cell, fit.mark or (UNDEFINED if gap else ""))
            for cell, fit, gap in zip(numbers.T.tolist(), fits, undefined, strict=True)
        ]

    def _fit(
        self, splits: Sequence[Split], settings: Sequence[Setting], wanted: list[tuple[int, int]]
    ) -> Iterator[tuple[int, list[int], list[Fit]]]:
        """Yield a split, some settings and their fits, until every wanted pair has come."""
        if not wanted:
            return
        solver = self.solver(settings[0].features)
        shared = [solver.batch_key(setting.params) for setting in settings]
        kept: dict[int, dict[int, Fit]] = defaultdict(dict)
        batches: dict[tuple[Hashable, int], list[int]] = defaultdict(list)
        for i, j in wanted:
            fit = self.arrays.get((splits[j].key, settings[i].key))
            if fit is None:
                batches[shared[i], j].append(i)
            else:
                kept[j][i] = fit
        for j, found in kept.items():
            yield j, list(found), list(found.values())
        outputs = max(1, len(self.family.target.classes))
        jobs = []
        for (_, j), batch in batches.items():
            cells = outputs * (len(splits[j].train) + len(splits[j].validation))
            step = max(1, BATCH_CELLS // cells)
            jobs += [
                (j, batch[start : start + step], cells) for start in range(0, len(batch), step)
            ]
        calls = [(splits[j], ([settings[i].params for i in batch],)) for j, batch, _ in jobs]
        for done, fits in self._runner.run(fit_batch, solver, calls):
            j, batch, cells = jobs[done]
            keep = cells <= KEPT_CELLS or not solver.is_quick(len(splits[j].train))
            for i, fit in zip(batch, fits, strict=True) if keep else ():
                if is_lasting(fit.mark):
                    self.arrays.put((splits[j].key, settings[i].key), fit, 10 * cells + 1_500)
            yield j, batch, fits
