"""A support vector machine with an RBF kernel."""

import numpy as np
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import foreign_code
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, positive, steps_around
from bvwidget.core.model.prediction import Prediction, of_classes, shares_from_decision
from bvwidget.core.model.solver import Models, Settings, Solver, convergence
from bvwidget.core.splitting.splits import Split

MOST_ITERATIONS = 300_000
#: The kernel of more training rows than this is not held in memory.
KERNEL_ROWS = 4_000
#: With more rows than this, fits take so long that the sliders leave out their far ends.
FEW_ROWS = 300
#: Smaller powers of e add nothing to a sum, and are slow to work with as they underflow.
LEAST_EXPONENT = -80


class SupportVectors(Family):
    label = "SVM"
    is_slow = True
    is_quadratic = True
    response_method = "decision_function"
    max_final_rows = 20_000

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        reach = np.sqrt(data.variances(data.features, scaled=data.scaling != "none").sum())
        costs = tuple(C for C in steps_around(3, 5) if _highest_cost(data) >= C)
        sigmas = steps_around(0.8 * reach, 4 if len(data.target.rows) <= FEW_ROWS else 3)
        return [
            Knob("C", "C", costs, +1, positive, start=3.0, dilution=-1),
            Knob("sigma", "σ", sigmas, -1, positive),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        machine = _machine(inputs.data, params, gamma=_gamma(params))
        if not inputs.data.target.has_classes:  # so that C and the margin mean the same in any unit
            machine = TransformedTargetRegressor(machine, transformer=StandardScaler())
        return [*inputs.scaler(), ("model", machine)]

    def other_knob(self, name: str) -> Knob | None:
        return Knob(name, "class weight", (None, "balanced")) if name == "class_weight" else None

    def other_names(self) -> list[str]:
        return ["class_weight"]

    def notes(self, params: Params, inputs: Inputs) -> list[str]:
        if (highest := _highest_cost(inputs.data)) == np.inf:
            return []
        return [f"To answer sooner, C stops at {highest:g}. knobs= can go further."]

    def solver(self, inputs: Inputs) -> Solver:
        return KernelSolver(self, inputs)

    def max_rows(self, data: Data) -> int:
        return 2_000

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        sigmas = steps_around(knobs["sigma"].default, 1)[::-1]
        return [{"sigma": sigmas, "C": (1.0, 3.0, 10.0, 30.0)}]

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        """Whether it is a small regression on 2 to 5 columns, whose interactions it can fit."""
        target = inputs.data.target
        return 2 <= inputs.width <= 5 and not target.has_classes and len(target.rows) <= 2_000


def _highest_cost(data: Data) -> float:
    """Return the largest C on the slider. On many rows, fit time grows about as C does."""
    if len(data.target.rows) <= FEW_ROWS:
        return np.inf
    return 100 if data.target.has_classes else 30


def _machine(data: Data, params: Params, **settings: object) -> SVC | SVR:
    if data.target.has_classes:
        usual = "balanced" if data.is_balanced else None
        settings["class_weight"] = params.get("class_weight", usual)
    machine = (SVC if data.target.has_classes else SVR)(
        C=params["C"], max_iter=MOST_ITERATIONS, **settings
    )
    machine.random_state = data.seed  # unused, but None would draw from NumPy's global state
    return machine


def _gamma(params: Params) -> float:
    return 1 / (2 * params["sigma"] ** 2)


def _kernel(rows: np.ndarray, X: np.ndarray, gamma: float) -> np.ndarray:
    """Return the RBF kernel exp(−γ‖a − b‖²) for each pair of rows.

    One matrix product gives the exponents, which is about twice as fast as `rbf_kernel`.
    """
    centre = X.mean(axis=0)  # distances between far-off rows would be lost to rounding
    A, B = rows - centre, X - centre
    A = np.column_stack([2 * A, -(A * A).sum(axis=1), -np.ones(len(A))])
    B = np.column_stack([B, np.ones(len(B)), (B * B).sum(axis=1)])
    K = (gamma * A) @ B.T
    if rows is X:
        np.fill_diagonal(K, 0)
    return np.exp(K.clip(LEAST_EXPONENT, 0, out=K), out=K)


class KernelSolver(Solver):
    """One kernel for each split and σ serves every C, and predicting is a matrix product."""

    shares = ("C",)

    def fit(self, split: Split, settings: Settings) -> Models:
        prepare = self.inputs.scaled(split)
        X = prepare(self.inputs.encoded(split, "train"))
        y, gamma = self.y[split.train], _gamma(settings[0])
        if not self.target.has_classes:
            level, unit = y.mean(), y.std() or 1
            y = (y - level) / unit
        kernel = _kernel(X, X, gamma) if len(X) <= KERNEL_ROWS else None
        how = {"gamma": gamma} if kernel is None else {"kernel": "precomputed"}
        machines = [_machine(self.inputs.data, params, **how) for params in settings]
        for machine in machines:
            checkpoint()
            with foreign_code(), config_context(skip_parameter_validation=True):
                machine.fit(X if kernel is None else kernel, y)

        def predict(rows: np.ndarray) -> Prediction:
            rows = prepare(rows)
            if kernel is None:
                found = self.predict(machines, rows)
            elif np.array_equal(rows, X):
                found = self._by_kernel(machines, kernel)
            else:
                found = self._by_kernel(machines, _kernel(rows, X, gamma))
            return found if self.target.has_classes else Prediction(found.values * unit + level)

        return Models(predict, [convergence(machine) for machine in machines])

    def _by_kernel(self, machines: list[SVC | SVR], K: np.ndarray) -> Prediction:
        seen = getattr(machines[0], "classes_", np.empty(0))
        if len(seen) > 2:
            return self.predict(machines, K)
        weights = np.zeros((len(machines), K.shape[1]))
        for row, machine in zip(weights, machines, strict=True):
            row[machine.support_] = machine.dual_coef_[0]
        decisions = weights @ K.T + np.array([machine.intercept_ for machine in machines])
        if not len(seen):
            return Prediction(decisions)
        shares = np.array([shares_from_decision(decision) for decision in decisions])
        return of_classes(seen[1 * (decisions >= 0)], shares, seen, len(self.target.classes))
