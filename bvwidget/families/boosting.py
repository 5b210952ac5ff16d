"""Histogram gradient boosting."""

import math
from contextlib import nullcontext

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.status import OK
from bvwidget.core.evaluation.threads import one_openmp_thread
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, whole
from bvwidget.core.model.prediction import Prediction, of_classes
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split

#: With fewer rows than this, more threads only slow a fit down.
THREADED_ROWS = 10_000
#: The learning rate. Above DOUBLE_RATE_ROWS rows it is doubled, to halve the rounds.
RATE, DOUBLE_RATE_ROWS = 0.08, 150_000
#: {most training rows: (leaves of small trees, leaves of large trees, most rounds)} for the search.
#: The slider stops at half the rounds, as its curve is redrawn at every step.
SIZES = {
    200: (4, 4, 300),
    2_000: (4, 16, 300),
    10_000: (4, 16, 500),
    100_000: (8, 32, 700),
    np.inf: (64, 64, 700),
}
ROUNDS = 2, 5, 10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700
#: The most rounds in the automatic search, for regression or two classes.
QUICK_ROUNDS = 100
#: Up to so many training rows, a short fit of small trees is often the best.
FEW_ROWS = 10_000
#: The best number of leaves, and of rounds, grows about as this power of the rows.
GROWTH = 0.35


class NativeInputs(Inputs):
    """Inputs for histogram boosting, which handles missing values and categories natively."""

    is_ordinal = True


class Boosting(Family):
    label = "boosting"
    is_slow = True

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        _, large, most_rounds = _sizes(rows)
        leaves = (
            tuple(2**n for n in range(1, large.bit_length() + 1)) if rows > 200 else (2, 3, 4, 8)
        )
        rounds = _rounds(data, most_rounds // 2)
        return [
            Knob(
                "leaves",
                "leaves",
                leaves,
                +1,
                whole(2, 100_000),
                start=8 if rows > 1_000 else 4,
                moves=("fewer leaves", "more leaves"),
                growth=GROWTH,
            ),
            Knob(
                "rounds",
                "rounds",
                rounds,
                +1,
                whole(1, 100_000),
                start=... if _work(data) > 400 else 50 if rows <= FEW_ROWS else 100,
                moves=("fewer rounds", "more rounds"),
                is_nested=True,
                growth=GROWTH,
            ),
        ]

    def other_knob(self, name: str) -> Knob | None:
        return Knob(name, name, ("squared_error", "poisson")) if name == "loss" else None

    def notes(self, params: Params, inputs: Inputs) -> list[str]:
        return ["The fit minimises the Poisson deviance."] * (params.get("loss") == "poisson")

    def other_names(self) -> list[str]:
        return ["loss"]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        classes = inputs.data.target.has_classes
        model = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
            max_leaf_nodes=params["leaves"],
            max_iter=params["rounds"],
            learning_rate=RATE if len(inputs.data.target.rows) <= DOUBLE_RATE_ROWS else 2 * RATE,
            max_features=0.5,
            # The default, 20, would allow no split at all on small data.
            min_samples_leaf=min(20, max(2, len(inputs.table.sample) // 100)),
            early_stopping=False,
            random_state=inputs.data.seed,
        )
        if categories := range(len(inputs.numbers), len(inputs.numbers) + len(inputs.one_hot)):
            model.set_params(categorical_features=list(categories))
        return [("model", model.set_params(loss=params["loss"]) if "loss" in params else model)]

    def inputs(self, data: Data, features: Features, cache: Cache) -> Inputs:
        return NativeInputs(data, features, cache, fill=False)

    def solver(self, inputs: Inputs) -> Solver:
        return StagedSolver(self, inputs)

    def max_rows(self, data: Data) -> None:
        return None

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        *leaves, most_rounds = _sizes(rows)
        most = max(1.5 * most_rounds // _trees_a_round(inputs.data), 5) if rows > 200 else 100
        rounds = [n for n in _rounds(inputs.data, most_rounds) if n <= most]
        return [{"leaves": tuple(dict.fromkeys(leaves)), "rounds": rounds}]

    def quick_shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        small, large, _ = _sizes(rows)
        most = max(QUICK_ROUNDS // math.sqrt(_trees_a_round(inputs.data)), 5)
        rounds = [n for n in knobs["rounds"].values if n <= most]
        leaves = min(2 * small, large, 32)
        usual = {"leaves": (leaves,), "rounds": rounds}
        for_noise = {"leaves": (small,), "rounds": [n for n in rounds if n <= most / 2]}
        return [for_noise, usual] if small < leaves and rows <= FEW_ROWS else [usual]

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        return not is_small

    def is_affordable(self, inputs: Inputs) -> bool:
        return can_boost(inputs.data, inputs.features)


def can_boost(data: Data, features: Features) -> bool:
    """Whether there are few enough classes and columns for boosting. Else a forest does better."""
    trees = _trees_a_round(data)
    return trees <= 10 and trees * len(features) <= 1_000


def _sizes(rows: int) -> tuple[int, int, int]:
    return next(sizes for most, sizes in SIZES.items() if rows <= most)


def _rounds(data: Data, most: int) -> tuple[int, ...]:
    if _work(data) <= 400:
        return tuple(n for n in ROUNDS if n <= most)
    return (1, 2, 5, 10, 20, 50, 100) if _work(data) <= 10_000 else (1, 2, 3, 5, 10)


def _work(data: Data) -> int:
    """Return the relative cost of one round: trees per round times columns."""
    return _trees_a_round(data) * len(data.features)


def _trees_a_round(data: Data) -> int:
    return len(data.target.classes) if len(data.target.classes) > 2 else 1


class StagedSolver(Solver):
    """Fits the most rounds once, and gets the shorter fits from its staged predictions."""

    shares = ("rounds",)

    def check(self, settings: Settings, rows: int) -> None:
        super().check(settings, rows)
        if self.target.has_classes and any("loss" in params for params in settings):
            raise InputError("loss is for a numeric target, not classes. Leave it out.")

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
