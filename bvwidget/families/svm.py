"""A support vector machine with an RBF kernel."""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from bvwidget.core.family import Family, Params
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.knob import Knob, positive, steps_around
from bvwidget.core.prediction import Prediction, join, of_classes, shares_from_decision
from bvwidget.core.progress import checkpoint
from bvwidget.core.solver import Models, Settings, Solver, convergence_mark
from bvwidget.core.splits import Split

MOST_ITERATIONS = 300_000
#: The kernel of more training rows than this is not held in memory.
KERNEL_ROWS = 4_000


class SupportVectors(Family):
    label = "SVM"

    def knobs(self, rows: int) -> list[Knob]:
        reach = np.sqrt(self.variances(scaled=self.scaling != "none").sum())
        return [
            Knob("C", "C", steps_around(3, 5), +1, positive, dilution=-1),
            Knob("sigma", "σ", steps_around(0.8 * reach, 4), -1, positive),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        machine = self.machine(params["C"], gamma=_gamma(params))
        if not self.target.has_classes:  # so that C and the margin mean the same in any unit
            machine = TransformedTargetRegressor(machine, transformer=StandardScaler())
        return [*self.scaler(inputs), ("model", machine)]

    def machine(self, C: float, **kernel: object) -> SVC | SVR:
        machine = (SVC if self.target.has_classes else SVR)(C=C, max_iter=MOST_ITERATIONS, **kernel)
        machine.random_state = self.seed  # unused, but None would draw from NumPy's global state
        return machine

    def solver(self, inputs: Inputs) -> Solver:
        return KernelSolver(self, inputs)

    @property
    def max_rows(self) -> int:
        return 2_000

    @property
    def has_probabilities(self) -> bool:
        return False


def _gamma(params: Params) -> float:
    return 1 / (2 * params["sigma"] ** 2)


class KernelSolver(Solver):
    """One kernel for each split and σ serves every C, and predicting is a matrix product."""

    family: SupportVectors
    shares = ("C",)

    def fit(self, split: Split, settings: Settings) -> Models:
        if len(split.train) > KERNEL_ROWS:
            return super().fit(split, settings)
        prepare, X = self.before_model(split, settings[0])
        y, gamma, classes = self.family.y[split.train], _gamma(settings[0]), self.target.classes
        centre = X.mean(axis=0)  # distances between far-off rows would be lost to rounding
        kernel, level, unit = rbf_kernel(X - centre, gamma=gamma), 0, 1
        if not classes:
            level, unit = y.mean(), y.std() or 1
        machines = []
        for params in settings:
            checkpoint()
            machine = self.family.machine(params["C"], kernel="precomputed")
            machines.append(machine.fit(kernel, y if classes else (y - level) / unit))

        def predict(rows: np.ndarray) -> Prediction:
            rows = prepare(rows)
            K = kernel if np.array_equal(rows, X) else rbf_kernel(rows - centre, X - centre, gamma)
            if classes and len(machines[0].classes_) > 2:
                return self.predict(machines, K)
            weights = np.zeros((len(machines), len(X)))
            for row, machine in zip(weights, machines, strict=True):
                row[machine.support_] = machine.dual_coef_[0]
            decisions = weights @ K.T + np.array([machine.intercept_ for machine in machines])
            if not classes:
                return Prediction(decisions * unit + level)
            seen = machines[0].classes_
            return join(
                [
                    of_classes(
                        seen[None, 1 * (d >= 0)], shares_from_decision(d)[None], seen, len(classes)
                    )
                    for d in decisions
                ],
                axis=0,
            )

        return Models(predict, [convergence_mark(machine) for machine in machines])
