"""Errors and predictions of candidates on splits. Every cache key is made here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.fitting import Fit, fit_and_predict, fit_batch
from bvwidget.core.evaluation.pooling import needs_pooling, pooled_errors
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.evaluation.runner import Runner
from bvwidget.core.evaluation.status import PENDING, UNDEFINED, Fitting, Status
from bvwidget.core.evaluation.swapping import Swaps, fit_and_swap
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate, Setup
from bvwidget.core.model.decision import Decision, decide
from bvwidget.core.model.prediction import Prediction, join
from bvwidget.core.model.solver import Settings, Solver
from bvwidget.core.splitting.splits import Split
from bvwidget.core.splitting.splitting import Plan

#: Small results have a cache of their own, so that large arrays cannot push them out.
SCORE_BYTES, ARRAY_BYTES = 32 * 2**20, 224 * 2**20
#: The array cache of small data is smaller: FEWEST_BYTES, plus BYTES_PER_CELL per row for each
#: output and each pair of columns.
FEWEST_BYTES, BYTES_PER_CELL = 16 * 2**20, 6_000
#: The most predictions that one batch may make: of quick fits, and of those too slow to repeat.
BATCH_CELLS, SLOW_BATCH_CELLS = 2_000_000, 20_000_000
#: Where errors are computed without predicting, their standard error is estimated from at most this
#: many rows.
SPREAD_ROWS = 10_000
#: A quick fit's predictions are cached only up to this many numbers.
KEPT_CELLS = 100_000
SIDES = "train", "validation"


@dataclass(frozen=True)
class Scores:
    """Arrays by side (train, validation), candidate and split. Treat them as read-only."""

    errors: np.ndarray
    #: Standard errors from the rows; NaN unless the plan is a single split.
    row_errors: np.ndarray
    #: The statuses other than OK, by candidate and split.
    statuses: dict[tuple[int, int], Status]


class Engine:
    def __init__(self, data: Data, n_jobs: int | None) -> None:
        self.data, self._n_jobs, self._runner = data, n_jobs, Runner(data, n_jobs)
        rows, columns = data.table.values.shape
        cells = rows * ((columns**2 + 1) // 2 + max(1, len(data.target.classes)))
        self.results = Cache(SCORE_BYTES)
        self.arrays = Cache(min(ARRAY_BYTES, FEWEST_BYTES + BYTES_PER_CELL * cells))

    def solver(self, setup: Setup) -> Solver:
        size = 2_000 + 100 * len(setup.features)
        return self.results.remember(setup, lambda: setup.solver(self.data, self.arrays), size)

    def score(
        self,
        plan: Plan,
        candidates: Sequence[Candidate],
        metric: Metric,
        fit: Fitting = Fitting.ALL,
        passes: int | None = 1,
    ) -> Scores:
        """Return the candidates' errors. With `Fitting.NONE`, uncached ones are NaN and pending.

        The plan goes through a problem's splits `passes` times, and each pass is pooled if the
        metric needs that. None is for a plan of only some of them, which is never pooled.
        """
        keys = tuple((c.fit_key, c.decision if metric.decides else None) for c in candidates)
        scores = self.results.get((plan.key, keys, metric))
        if scores is not None:
            return scores
        shape = 2, len(candidates), len(plan.splits)
        scores = Scores(np.full(shape, np.nan), np.full(shape, np.nan), {})
        if metric.is_squared and fit is Fitting.ALL:
            for members in _by_setup(candidates, range(len(candidates))).values():
                self._score_without_predicting(plan, candidates, members, metric, scores)
        if passes and self.pools(plan.splits[: len(plan.splits) // passes], metric):
            self._score_pooled(plan, passes, candidates, keys, metric, scores, fit is Fitting.ALL)
        else:
            self._score_predictions(plan, candidates, keys, metric, scores, fit)
        if fit is Fitting.ALL and all(status.is_lasting for status in scores.statuses.values()):
            size = 2 * scores.errors.nbytes + 400 * (len(candidates) + 2)
            self.results.put((plan.key, keys, metric), scores, size)
        return scores

    def pools(self, splits: Sequence[Split], metric: Metric) -> bool:
        """Whether the validation error is computed once, on these splits' pooled predictions."""
        return needs_pooling(metric, splits, self.data.target)

    def fits(self, splits: Sequence[Split], candidates: Sequence[Candidate]) -> list[list[Fit]]:
        """Return the predictions, by candidate and split."""
        wanted = list(product(range(len(candidates)), range(len(splits))))
        found = {
            (i, j): fit
            for j, batch, fits in self._fit(splits, candidates, wanted)
            for i, fit in zip(batch, fits, strict=True)
        }
        return [
            [_decided(found[i, j], candidate.decision) for j in range(len(splits))]
            for i, candidate in enumerate(candidates)
        ]

    def predict_at(
        self, splits: Sequence[Split], candidate: Candidate, points: np.ndarray
    ) -> Prediction:
        """Return each split's predictions for `points`: row positions, or synthetic rows."""

        def compute() -> Prediction:
            solver = self.solver(candidate.setup)
            jobs = [(split, ([candidate.params], points)) for split in splits]
            _prepare(solver, [(split, [candidate.params]) for split in splits])
            found = dict(self._runner.run(fit_and_predict, candidate.setup, solver, jobs))
            return join([found[i] for i in range(len(jobs))], axis=0)

        key = tuple(split.key for split in splits), candidate.fit_key, points
        return decide(self.remember(key, compute, large=True), candidate.decision)

    def predict_swapped(
        self, splits: Sequence[Split], candidate: Candidate, swaps: Sequence[Swaps]
    ) -> list[Prediction]:
        """Return each split's predictions for rows with permuted columns, from one fit each."""
        pairs = list(zip(splits, swaps, strict=True))

        def compute() -> list[Prediction]:
            solver = self.solver(candidate.setup)
            jobs = [(split, (candidate.params, own)) for split, own in pairs]
            found = dict(self._runner.run(fit_and_swap, candidate.setup, solver, jobs))
            return [found[i] for i in range(len(jobs))]

        asked = tuple(_hashable((split.key, s.columns, s.rows, s.donors)) for split, s in pairs)
        found = self.remember(("swapped", asked, candidate.fit_key), compute, large=True)
        return [decide(prediction, candidate.decision) for prediction in found]

    def remember[T](
        self, key: Hashable | tuple, compute: Callable[[], T], large: bool = False
    ) -> T:
        """Return the cached result for `key`, or compute it. Parts of the key may be arrays."""
        if large:
            return self.arrays.remember(_hashable(key), compute)
        return self.results.remember(_hashable(key), compute, 3_000)

    def recall(self, key: tuple) -> Any:
        """Return a result from the cache of small results, or None."""
        return self.results.get(_hashable(key))

    def on(self, X: np.ndarray, y: np.ndarray) -> Engine:
        """Return an engine for new rows X and y of the same numeric columns."""
        return Engine(self.data.on(X, y), self._n_jobs)

    def clear(self) -> None:
        self.results.clear()
        self.arrays.clear()
        self._runner.forget()

    def _score_without_predicting(
        self,
        plan: Plan,
        candidates: Sequence[Candidate],
        members: list[int],
        metric: Metric,
        scores: Scores,
    ) -> None:
        setup = candidates[members[0]].setup
        if setup.transform:
            return
        solver, params = self.solver(setup), [candidates[i].params for i in members]
        with solver.running():
            squared = self.results.remember(  # the charts and the advice differ only in `finish`
                ("squared", plan.key, tuple(candidates[i].fit_key for i in members)),
                lambda: solver.squared_errors(plan.splits, params),
            )
            if squared is None:
                return
            scores.errors[:, members] = metric.finish(squared)
            for j, split in enumerate(plan.splits if plan.single else ()):
                checkpoint()
                models = solver.fit(split, params)
                for side, name in enumerate(SIDES):
                    rows = getattr(split, name)
                    some = rows[:: -(-len(rows) // SPREAD_ROWS)]
                    y, X = solver.target.values[some], solver.inputs.take(some)
                    prediction = models.predict(solver.inputs.encode(split, X))
                    spread = metric.standard_error(y, prediction)
                    scores.row_errors[side, members, j] = spread * np.sqrt(len(y) / len(rows))

    def _score_predictions(
        self,
        plan: Plan,
        candidates: Sequence[Candidate],
        keys: tuple,
        metric: Metric,
        scores: Scores,
        fit: Fitting,
    ) -> None:
        def key(i: int, j: int) -> Hashable:
            return plan.splits[j].key, keys[i], metric, plan.single

        def record(i: int, j: int, cell: tuple) -> None:
            scores.errors[:, i, j], scores.row_errors[:, i, j] = cell[:2], cell[2:4]
            if not cell[4].is_ok:
                scores.statuses[i, j] = cell[4]

        wanted = []
        for i, j in np.argwhere(np.isnan(scores.errors[0])).tolist():
            cell = self.results.get(key(i, j))
            if cell is not None:
                record(i, j, cell)
            elif fit is Fitting.ALL:
                wanted.append((i, j))
            else:
                scores.statuses[i, j] = PENDING
        for j, batch, fits in self._fit(plan.splits, candidates, wanted):
            fits = [_decided(found, keys[i][1]) for i, found in zip(batch, fits, strict=True)]
            for i, cell in zip(batch, self._cells(plan, j, fits, metric), strict=True):
                record(i, j, self.results.put(key(i, j), cell, 600) if cell[4].is_lasting else cell)

    def _score_pooled(
        self,
        plan: Plan,
        passes: int,
        candidates: Sequence[Candidate],
        keys: tuple,
        metric: Metric,
        scores: Scores,
        fit: bool,
    ) -> None:
        for places in np.arange(len(plan.splits)).reshape(passes, -1).tolist():
            splits = [plan.splits[j] for j in places]
            pool = "pooled", metric, tuple(split.key for split in splits)
            found = [self.results.get((pool, key)) for key in keys]
            wanted = [i for i, known in enumerate(found) if known is None and fit]
            for i, new in self._pooled(splits, candidates, keys, wanted, metric).items():
                found[i] = new
                if all(status.is_lasting for status in new[1]):
                    self.results.put((pool, keys[i]), new, 600 + 40 * len(splits))
            for i, known in enumerate(found):
                scores.errors[:, i, places], statuses = known or (np.nan, [PENDING] * len(places))
                marked = zip(places, statuses, strict=True)
                scores.statuses.update({(i, j): s for j, s in marked if not s.is_ok})

    def _pooled(
        self,
        splits: Sequence[Split],
        candidates: Sequence[Candidate],
        keys: tuple,
        wanted: list[int],
        metric: Metric,
    ) -> dict[int, tuple[np.ndarray, list[Status]]]:
        """Return, for each wanted candidate, errors by side and split, and each split's status."""
        y, places = self.data.target.values, range(len(splits))
        errors = {i: np.full((2, len(splits)), np.nan) for i in wanted}
        # Only the validation side is held: the training sides of LeaveOneOut are rows² numbers.
        held: dict[tuple[int, int], Fit] = {}
        for j, batch, fits in self._fit(splits, candidates, list(product(wanted, places))):
            decided = {i: _decided(fit, keys[i][1]) for i, fit in zip(batch, fits, strict=True)}
            held |= {(i, j): replace(fit, train=None) for i, fit in decided.items()}
            if good := {i: fit.train for i, fit in decided.items() if fit.train is not None}:
                trained = metric.error(y[splits[j].train], join(list(good.values()), axis=0))
                for i, error in zip(good, trained, strict=True):
                    errors[i][0, j] = error
        found = {}
        for i in wanted:
            checkpoint()
            errors[i][1] = pooled_errors(metric, splits, [held[i, j].validation for j in places], y)
            undefined = np.isnan(errors[i]).any(axis=0).tolist()
            found[i] = errors[i], [_status(held[i, j], undefined[j]) for j in places]
        return found

    def _cells(self, plan: Plan, j: int, fits: list[Fit], metric: Metric) -> list[tuple]:
        """Return, for each fit, both errors, both standard errors and a status."""
        numbers = np.full((4, len(fits)), np.nan)
        good = [i for i, fit in enumerate(fits) if fit.train is not None]
        for side, name in enumerate(SIDES if good else ()):
            y = self.data.target.values[getattr(plan.splits[j], name)]
            prediction = join([getattr(fits[i], name) for i in good], axis=0)
            numbers[side, good] = metric.error(y, prediction)
            if plan.single:
                numbers[2 + side, good] = metric.standard_error(y, prediction)
        undefined = np.isnan(numbers[:2]).any(axis=0)
        return [
            (*cell, _status(fit, is_undefined))
            for cell, fit, is_undefined in zip(numbers.T.tolist(), fits, undefined, strict=True)
        ]

    def _fit(
        self,
        splits: Sequence[Split],
        candidates: Sequence[Candidate],
        wanted: list[tuple[int, int]],
    ) -> Iterator[tuple[int, list[int], list[Fit]]]:
        """Yield (split index, candidate indices, fits) until every wanted pair is covered."""
        kept: dict[int, dict[int, Fit]] = defaultdict(dict)
        missing: dict[int, list[int]] = defaultdict(list)
        for i, j in wanted:
            fit = self._cached_fit(splits[j], candidates[i])
            if fit is None:
                missing[i].append(j)
            else:
                kept[j][i] = fit
        for j, found in kept.items():
            yield j, list(found), list(found.values())
        parents = _parent_positions(splits) if missing else []
        for setup, members in _by_setup(candidates, missing).items():
            solver = self.solver(setup)
            # By work that is shared and split, and then by fit: several thresholds need only one.
            batches: dict[tuple, dict[Hashable, list[int]]] = defaultdict(dict)
            for i in members:
                shared = solver.batch_key(candidates[i].params)
                for j in missing[i]:
                    batches[shared, j].setdefault(candidates[i].fit_key, []).append(i)
            jobs = []
            for (_, j), batch in batches.items():
                most = BATCH_CELLS if solver.is_quick(len(splits[j].train)) else SLOW_BATCH_CELLS
                twins, step = list(batch.values()), max(1, most // self._size(splits[j]))
                jobs += [(j, twins[start : start + step]) for start in range(0, len(twins), step)]
            # Split by split, while its encoding is at hand.
            jobs.sort(key=lambda job: parents[job[0]])
            calls = [(splits[j], ([candidates[t[0]].params for t in twins],)) for j, twins in jobs]
            _prepare(solver, [(split, arguments[0]) for split, arguments in calls])
            for done, fits in self._runner.run(fit_batch, setup, solver, calls):
                j, twins = jobs[done]
                cells, pairs = self._size(splits[j]), list(zip(twins, fits, strict=True))
                keep = cells <= KEPT_CELLS or not solver.is_quick(len(splits[j].train))
                for same, fit in pairs if keep else ():
                    if fit.status.is_lasting:
                        key = splits[j].key, candidates[same[0]].fit_key
                        self.arrays.put(key, fit, 10 * cells + 1_500)
                yield j, [i for same in twins for i in same], [f for same, f in pairs for _ in same]

    def _cached_fit(self, split: Split, candidate: Candidate) -> Fit | None:
        fit, whole = self.arrays.get((split.key, candidate.fit_key)), split.within
        if fit is not None or whole is None:
            return fit
        fit = self._cached_fit(whole, candidate)
        if fit is None or fit.validation is None:
            return fit
        order = np.argsort(whole.validation)
        places = order[np.searchsorted(whole.validation, split.validation, sorter=order)]
        return replace(fit, validation=fit.validation[:, places])

    def _size(self, split: Split) -> int:
        """Return the number of values in one fit's predictions."""
        return max(1, len(self.data.target.classes)) * (len(split.train) + len(split.validation))


def _prepare(solver: Solver, jobs: list[tuple[Split, Settings]]) -> None:
    if solver.is_local(max(len(split.train) for split, _ in jobs)):
        # What fails here fails again in the fit that it belongs to.
        with solver.running(), suppress(InputError, MemoryError):
            solver.prepare(jobs)


def _parent_positions(splits: Sequence[Split]) -> list[int]:
    """Return, for each split, the index of the whole split that it is a subset of."""
    places: dict[Hashable, int] = {}
    wholes = (split.key if split.whole is None else split.whole for split in splits)
    return [places.setdefault(whole, len(places)) for whole in wholes]


def _by_setup(candidates: Sequence[Candidate], chosen: Iterable[int]) -> dict[Setup, list[int]]:
    found = defaultdict(list)
    for i in chosen:
        found[candidates[i].setup].append(i)
    return found


def _decided(fit: Fit, decision: Decision) -> Fit:
    if decision is None or fit.train is None or fit.validation is None:
        return fit
    train, validation = decide(fit.train, decision), decide(fit.validation, decision)
    return replace(fit, train=train, validation=validation)


def _status(fit: Fit, is_undefined: bool) -> Status:
    return UNDEFINED if is_undefined and fit.status.is_ok else fit.status


def _hashable(key: Hashable | tuple) -> Hashable:
    if not isinstance(key, tuple):
        return key
    return tuple(hash(part.tobytes()) if isinstance(part, np.ndarray) else part for part in key)
