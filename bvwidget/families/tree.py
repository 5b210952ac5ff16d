"""A decision tree."""

from contextlib import AbstractContextManager

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.evaluation.status import OK
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, whole
from bvwidget.core.model.prediction import Prediction, of_classes
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split


class Tree(Family):
    label = "decision tree"

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        # Deep trees are the slowest to grow, and differ the least.
        most = int(np.log2(rows)) + 4
        depths = tuple(d for d in range(1, most + 1) if d <= 8 or d % 2 == 0)
        start = min(depths, key=lambda depth: abs(depth - (most + 1) // 2))
        return [Knob("depth", "depth", depths, +1, whole(1, 10_000), start=start)]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        kind = DecisionTreeClassifier if inputs.data.target.has_classes else DecisionTreeRegressor
        return [("model", kind(max_depth=params["depth"], random_state=inputs.data.seed))]

    def solver(self, inputs: Inputs) -> Solver:
        return TreeSolver(self, inputs)

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        return [{"depth": [d for d in knobs["depth"].values if d < 6 or d % 2 == 0]}]


def as_float32(X: np.ndarray) -> np.ndarray:
    """Return X as finite, contiguous float32, which a tree needs with check_input=False."""
    with np.errstate(over="ignore"):
        X = np.ascontiguousarray(X, dtype=np.float32)
    if not np.isfinite(X).all():
        raise InputError("a value is too large for a tree, which works in float32. Rescale it.")
    return X


def skip_validation() -> AbstractContextManager:
    """Turn off scikit-learn's checks: the knobs and `as_float32` have made them already."""
    return config_context(skip_parameter_validation=True, assume_finite=True)


class TreeSolver(Solver):
    """Converts the rows once, and fits a tree for each depth.

    A deep tree cannot be pruned to give the others, as each depth breaks ties differently.
    """

    shares = ("depth",)

    def fit(self, split: Split, settings: Settings) -> Models:
        X, y = as_float32(self.inputs.encoded(split, "train")), self.y[split.train]
        trees, classes = [], len(self.target.classes)
        with skip_validation():
            for params in settings:
                checkpoint()
                trees.append(self.steps(params)[-1][1].fit(X, y, check_input=False))

        def predict(X: np.ndarray) -> Prediction:
            X = as_float32(X)
            if not classes:
                return Prediction(np.array([tree.predict(X, check_input=False) for tree in trees]))
            shares = np.array([tree.predict_proba(X, check_input=False) for tree in trees])
            seen = trees[0].classes_
            return of_classes(seen[shares.argmax(axis=2)], shares, seen, classes)

        return Models(predict, [OK] * len(trees))
