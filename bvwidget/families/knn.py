"""Nearest neighbours."""

from collections.abc import Callable

import numpy as np
from sklearn.neighbors import KDTree, KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.status import OK
from bvwidget.core.evaluation.threads import one_openmp_thread
from bvwidget.core.model.family import Family, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, counts_up_to, whole
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split

#: With fewer training rows than this, more threads only slow a search down.
THREADED_ROWS = 5_000


class Neighbours(Family):
    is_quadratic = True
    label = "nearest neighbours"

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        return [Knob("k", "k", counts_up_to(min(rows * 2 // 3, 100)), -1, whole(1), dilution=+1)]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        kind = KNeighborsClassifier if inputs.data.target.has_classes else KNeighborsRegressor
        model = kind(n_neighbors=params["k"], algorithm=_algorithm(inputs))
        return [*inputs.scaler(), ("model", model)]

    def solver(self, inputs: Inputs) -> Solver:
        return NeighbourSolver(self, inputs)

    def max_rows(self, data: Data) -> int:
        return 10_000

    def fewest_rows(self, params: Params) -> int:
        return params["k"]

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        target = inputs.data.target
        return 2 <= inputs.width <= 5 and target.has_classes and len(target.rows) <= 10_000


def _algorithm(inputs: Inputs) -> str:
    """Return the search algorithm. "auto" would change with k, and so break ties differently."""
    return "kd_tree" if inputs.width <= 6 else "brute"


def _search(X: np.ndarray, algorithm: str) -> Callable[[np.ndarray, int], tuple]:
    """Return a function of rows and k that gives their neighbours' distances and positions."""
    index = NearestNeighbors(algorithm=algorithm)
    if algorithm == "kd_tree":  # the estimator's checks cost more than a small search does
        return KDTree(X, index.leaf_size).query
    index.fit(X)

    def on_one_thread(rows: np.ndarray, k: int) -> tuple:
        with one_openmp_thread():
            return index.kneighbors(rows, k)

    return on_one_thread if len(X) < THREADED_ROWS else index.kneighbors


class NeighbourSolver(Solver):
    """One search for the largest k serves every smaller one."""

    shares = ("k",)

    def fit(self, split: Split, settings: Settings) -> Models:
        ks = [params["k"] for params in settings]
        if max(ks) > len(split.train):
            raise InputError(f"k = {max(ks)} needs more than {len(split.train)} training rows.")
        prepare = self.inputs.scaled(split)
        X = prepare(self.inputs.encoded(split, "train"))
        search = _search(X, _algorithm(self.inputs))
        y, classes = self.y[split.train], len(self.target.classes)

        def average(found: np.ndarray) -> np.ndarray:
            if not classes:
                return y[found].mean(axis=1)
            cells = y[found] + classes * np.arange(len(found))[:, None]
            votes = np.bincount(cells.ravel(), minlength=classes * len(found))
            return votes.reshape(-1, classes) / found.shape[1]

        def predict(rows: np.ndarray) -> Prediction:
            rows = prepare(rows)
            distances, nearest = search(rows, max(ks))
            answers = np.array([average(nearest[:, :k]) for k in ks])
            for answer, k in zip(answers, ks, strict=True):
                # Where the kth neighbour is tied, only a search for k itself says who is in.
                tied = distances[:, k - 1] == distances[:, k] if k < max(ks) else np.zeros(0, bool)
                if tied.any():
                    answer[tied] = average(search(rows[tied], k)[1])
            return Prediction(answers.argmax(axis=2), answers) if classes else Prediction(answers)

        return Models(predict, [OK] * len(ks))
