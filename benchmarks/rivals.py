"""What screen.py compares the explorer with. This runs in the notebook."""

import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import IntSlider, interact
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import learning_curve, validation_curve

from benchmarks.common import polynomial
from bvwidget import Evaluator
from bvwidget.charts.panel import Panel, Stage

_compute, _recorded = Panel.content, {}


def record():
    """Compute as usual, and keep each panel's content."""

    def content(panel, view, stage=Stage.FINAL):
        _recorded[panel.name, view.candidate.fit_key[1:]] = found = _compute(panel, view, stage)
        return found

    Panel.content = content


def replay():
    """The floor: the same charts with no computing."""
    Panel.content = lambda panel, view, stage=Stage.FINAL: _recorded.get(
        (panel.name, view.candidate.fit_key[1:]), ""
    )


def with_interact(*data):
    """The same five charts on the same splits, as a teacher would write them."""
    ev = Evaluator(*data)
    X, y, regression = ev.given.frame.to_numpy(), ev.given.y.to_numpy(), ev.task == "regression"
    lams = np.array(ev.knobs["lam"][1:])

    @interact(degree=IntSlider(3, 1, max(ev.knobs["degree"]), continuous_update=False))
    def draw(degree):
        model = polynomial(degree, Ridge() if regression else LogisticRegression())
        shared = {"cv": ev.splits, "scoring": "neg_mean_squared_error" if regression else None}
        penalty = ("ridge__alpha", lams) if regression else ("logisticregression__C", 1 / lams)
        sweeps = ("polynomialfeatures__degree", ev.knobs["degree"]), penalty
        curves = [
            validation_curve(model, X, y, param_name=n, param_range=v, **shared) for n, v in sweeps
        ]
        curves.append(
            learning_curve(model, X, y, train_sizes=np.linspace(0.1, 1, 10), **shared)[1:]
        )
        predicted = model.fit(X, y).predict(X)
        axes = plt.subplots(2, 3, figsize=(9, 5))[1]
        axes[0, 1].scatter(X[:750, 0], predicted[:750])
        axes[0, 2].scatter(predicted[:750], (y - predicted)[:750])
        for chart, sides in zip(axes[1], curves, strict=True):
            chart.plot(np.mean(sides, axis=2).T)
        plt.show()
