"""Extremely randomised trees."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from bvwidget.core.data.prepared import Data
from bvwidget.core.evaluation.status import OK
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, whole
from bvwidget.core.model.prediction import Prediction, of_classes
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split
from bvwidget.families.boosting import can_boost
from bvwidget.families.tree import as_float32, skip_validation

#: The number of trees and the leaf size that the search tries. The slider starts at half the trees.
TREES, LEAF = 60, 2
#: Each split of a tree looks at half of the columns, but at no more than this many.
MOST_COLUMNS = 30
#: On up to this many rows, a forest is faster than boosting and often better.
FEW_ROWS = 300


class Forest(Family):
    label = "forest"
    is_slow = True

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        leaves = tuple(n for n in (1, 2, 5, 10, 20, 50, 100) if n <= max(2, rows // 3))
        trees = 1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, TREES, 80, 100
        return [
            Knob(
                "leaf",
                "rows per leaf",
                leaves,
                -1,
                whole(1),
                start=LEAF,
                moves=("smaller leaves", "larger leaves"),
            ),
            # More trees average away variance, and fit no more closely.
            Knob(
                "trees",
                "trees",
                trees,
                0,
                whole(1, 10_000),
                TREES // 2,
                moves=("fewer trees", "more trees"),
                is_nested=True,
            ),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        kind = ExtraTreesClassifier if inputs.data.target.has_classes else ExtraTreesRegressor
        model = kind(
            params["trees"],
            min_samples_leaf=params["leaf"],
            max_features=min(0.5, round(MOST_COLUMNS / inputs.width, 4)),
            random_state=inputs.data.seed,
        )
        return [("model", model)]

    def solver(self, inputs: Inputs) -> Solver:
        return GrowingSolver(self, inputs)

    def max_rows(self, data: Data) -> int:
        return 10_000

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        return [{"leaf": (LEAF,), "trees": (TREES,)}]

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        is_few = len(inputs.data.target.rows) <= FEW_ROWS
        return not is_small and (is_few or not can_boost(inputs.data, inputs.features))


class GrowingSolver(Solver):
    """Grows the largest forest once, and uses its first trees as the smaller forests."""

    shares = ("trees",)

    def fit(self, split: Split, settings: Settings) -> Models:
        sizes, classes = [params["trees"] for params in settings], len(self.target.classes)
        forest = self.steps(max(settings, key=lambda params: params["trees"]))[-1][1]
        X, y = as_float32(self.inputs.encoded(split, "train")), self.y[split.train]
        # As the forest would grow them, less its checks, which cost more than small trees do.
        kind, rng = type(forest.estimator), np.random.RandomState(forest.random_state)
        own = {name: getattr(forest, name) for name in ("min_samples_leaf", "max_features")}
        seeds = [rng.randint(np.iinfo(np.int32).max) for _ in range(forest.n_estimators)]
        trees = []
        with skip_validation():
            for seed in seeds:
                rng.seed(seed)  # a new generator costs as much as a small tree
                trees.append(kind(**own, random_state=rng).fit(X, y, check_input=False))

        def predict(X: np.ndarray) -> Prediction:
            X, total, means = as_float32(X), 0.0, {}
            for size, tree in enumerate(trees, 1):
                total += (tree.predict_proba if classes else tree.predict)(X, check_input=False)
                if size in sizes:
                    means[size] = total / size
            answers = np.array([means[size] for size in sizes])
            if not classes:
                return Prediction(answers)
            seen = trees[0].classes_
            return of_classes(seen[answers.argmax(axis=2)], answers, seen, classes)

        return Models(predict, [OK] * len(sizes))
