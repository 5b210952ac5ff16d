"""Histogram gradient boosting."""

from contextlib import nullcontext

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.status import OK
from bvwidget.core.evaluation.threads import one_openmp_thread
from bvwidget.core.family import Family, Params
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.knob import Knob, whole
from bvwidget.core.prediction import Prediction, of_classes
from bvwidget.core.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split

#: With fewer rows than this, more threads only slow a fit down.
THREADED_ROWS = 10_000


class Boosting(Family):
    label = "boosting"

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        leaves = (2, 3, 4, 6, 8, 16, 32, 64, 128) if rows > 200 else (2, 3, 4, 8, 16)
        rounds: tuple[int, ...] = (2, 5, 10, 20, 50, 100, 200, 300, 500)
        # Each round grows a tree for each class, and each tree looks at every column.
        work = max(1, len(data.target.classes) - 1) * len(data.features)
        if work > 400:
            rounds = (1, 2, 5, 10, 20, 50, 100) if work <= 10_000 else (1, 2, 3, 5, 10)
        return [
            Knob(
                "leaves",
                "leaves",
                leaves,
                +1,
                whole(2, 100_000),
                moves=("fewer leaves", "more leaves"),
            ),
            Knob(
                "rounds",
                "rounds",
                rounds,
                +1,
                whole(1, 100_000),
                moves=("fewer rounds", "more rounds"),
            ),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        classes = inputs.data.target.has_classes
        model = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
            max_leaf_nodes=params["leaves"],
            max_iter=params["rounds"],
            # The default, 20, would allow no split at all on small data.
            min_samples_leaf=min(20, 1 + len(inputs.table.sample) // 50),
            early_stopping=False,
            random_state=inputs.data.seed,
        )
        return [("model", model)]

    def solver(self, inputs: Inputs) -> Solver:
        return StagedSolver(self, inputs)

    def max_rows(self, data: Data) -> int:
        return 10_000


class StagedSolver(Solver):
    """The first rounds of a long fit are the shorter fits."""

    shares = ("rounds",)

    def fit(self, split: Split, settings: Settings) -> Models:
        rounds, classes = [params["rounds"] for params in settings], len(self.target.classes)
        threads = one_openmp_thread if len(split.train) < THREADED_ROWS else nullcontext
        with threads():
            model = self.fitted(split, max(settings, key=lambda params: params["rounds"]))
        if classes and len(model.classes_) < 2:
            raise InputError("these training rows hold only one class.")

        def predict(X: np.ndarray) -> Prediction:
            stages = model.staged_decision_function(X) if classes else model.staged_predict(X)
            with threads():
                kept = {done: stage for done, stage in enumerate(stages, 1) if done in rounds}
            Z = np.array([kept[done] for done in rounds])
            if not classes:
                return Prediction(Z)
            if len(model.classes_) == 2:
                Z = np.stack([np.zeros(Z.shape[:2]), Z.reshape(Z.shape[:2])], axis=2)
            seen = model.classes_
            return of_classes(seen[Z.argmax(axis=2)], softmax(Z, axis=2), seen, classes)

        return Models(predict, [OK] * len(rounds))
