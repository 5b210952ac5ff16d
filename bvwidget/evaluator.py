"""Evaluator: every number of the explorer, with no widget and no kernel."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from bvwidget.analysis import (
    best,
    confusion,
    curves,
    decomposition,
    diagnosis,
    final_model,
    forecast,
    mistakes,
    remedies,
    slices,
)
from bvwidget.analysis.forecast import Forecast
from bvwidget.core.building import build_study
from bvwidget.core.data.validation import check_X_y
from bvwidget.core.options import Options
from bvwidget.export.code import code
from bvwidget.families import make_family


class Evaluator:
    """Training and validation errors of a model on your data.

    Every error is what scikit-learn gives for `estimator(**params)` on `splits`. The methods'
    `**params` are values of the knobs, plus `rows` (training rows used) and `features` (columns
    used).

    Parameters
    ----------
    X : array, list, pandas or Polars table, or sparse matrix
        The table to predict from. It is never changed. One of `datasets` stands for both.
    y : array, list, Series or str
        The values to predict, or the name of their column in `X`.
    model : str or estimator, default "polynomial"
        "polynomial", "svm", "neural", "knn", "tree", "boosting", or any scikit-learn estimator
        or pipeline. It is cloned, never changed.
    knobs : dict, optional
        The values to sweep, by knob. For an estimator, any of its parameters.
    task : {"regression", "classification"}, optional
        Inferred from `y` if left out.
    metric : str or callable, optional
        A name, or `f(y_true, y_pred)` that returns an error.
    cv : int, float, "holdout", splitter or list, optional
        Folds, the validation share of one split, a scikit-learn splitter, or
        `(train, validation)` row positions. By default it suits the number of rows.
    test_size : float, default 0.2
        The share of rows sealed as the test set.
    test_rows : array, optional
        Positions of the test rows, in place of `test_size`.
    groups : array or str, optional
        A group never lies on two sides of a split.
    scaling : {"standard", "terms", "none"}, default "standard"
        Z-score before and after expanding the terms, only after, or not at all.
    positive : label, optional
        The class that precision, recall and F1 are about; by default the rarer one.
    target_error : float, optional
        An error known to be reachable, in the unit of `metric`.
    max_rows : int or None, default by family
        Above it, a seeded sample of the rows is used.
    n_jobs : int, optional
        As in joblib.
    random_state : int, default 0
        The seed of everything random.
    reshuffles : int, default 0
        Another number gives other splits, around the same test set.
    """

    def __init__(self, X: Any = None, y: Any = None, **options: Any) -> None:
        self.given = check_X_y(X, y)
        self.options = Options().changed(options, len(self.given.y))
        self.study = build_study(self.given, self.options, make_family)

    def __repr__(self) -> str:
        study = self.study
        return (
            f"<Evaluator: {study.family.label}, {self.task}, {len(study.target.rows):,} rows, "
            f"{study.splitting.description}, {study.metric.name}>"
        )

    def with_options(self, **changes: Any) -> "Evaluator":
        """An evaluator of the same data with other options, and by default the same test set."""
        other = copy.copy(self)
        other.options = self.options.changed(changes, len(self.given.y))
        other.study = build_study(
            self.given, other.options, make_family, self.study, frozenset(changes)
        )
        return other

    @property
    def task(self) -> str:
        """Either "regression" or "classification"."""
        return self.study.target.task

    @property
    def metric(self) -> str | Callable:
        """The metric's name, or the function that was given."""
        return self.options.metric or self.study.metric.name

    @property
    def knobs(self) -> dict[str, list[Any]]:
        """The values that are swept, by knob."""
        return {name: list(self.study.values(name, None)) for name in self.study.knobs}

    @property
    def notes(self) -> list[str]:
        """Everything that was done to the data, in sentences."""
        return self.study.notes

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The (train, validation) row positions of each split."""
        return [(s.train.copy(), s.validation.copy()) for s in self.study.splitting.splits]

    @property
    def test_rows(self) -> np.ndarray:
        """The positions of the sealed test rows."""
        return self.study.test_rows.copy()

    def validation_curve(
        self, knob: str, values: Iterable[Any] | None = None, **params: Any
    ) -> pd.DataFrame:
        """Errors against one knob.

        Returns
        -------
        DataFrame
            `train`, `validation`, `train_se` and `validation_se`, indexed by the knob's value.
            `attrs["marks"]` says, by row position, where a fit failed or did not converge.
        """
        axes = {knob: self.study.values(knob, values)}
        return curves.sweep(self.study, self.study.setting(params), axes).frame()

    def grid(self, **params: Any) -> pd.DataFrame:
        """Errors at each combination of the params given as lists; the first varies slowest."""
        return curves.sweep(self.study, *self.study.axes(params)).frame()

    def learning_curve(
        self,
        sizes: Iterable[int] | None = None,
        *,
        repeats: int | None = None,
        shuffle: bool = True,
        **params: Any,
    ) -> pd.DataFrame:
        """Errors against the number of training rows.

        Parameters
        ----------
        sizes : list of int, optional
            Numbers of rows; by default ten, up to all.
        repeats : int, optional
            Random subsets of each split; by default up to 50 in all on small data.
        shuffle : bool, default True
            If false, take the first rows of each split, once.
        """
        setting = self.study.setting(params)
        return curves.learning_curve(self.study, setting, sizes, repeats, shuffle).frame()

    def best(self, **params: Any) -> dict[str, Any]:
        """The knob values with the lowest validation error; of equals, the least flexible."""
        found = best.best(self.study, self.study.setting(params))
        return {name: found.params[name] for name in self.study.knobs}

    def confusion(self, threshold: float = 0.5, **params: Any) -> pd.DataFrame:
        """Counts of validation rows, each once: true classes down, predicted classes across."""
        return confusion.confusion(self.study, self.study.setting(params), threshold)

    def scores(self, threshold: float = 0.5, **params: Any) -> pd.DataFrame:
        """Each class's validation rows, precision, recall and F1; NaN where undefined."""
        return confusion.by_class(self.study, self.study.setting(params), threshold)

    def diagnose(self, **params: Any) -> diagnosis.Diagnosis:
        """The `.verdict` (bias, variance, both, good or unsure) and its `.explanation`."""
        return diagnosis.diagnose(self.study, self.study.setting(params))

    def remedies(self, **params: Any) -> pd.DataFrame:
        """What might lower the validation error, each tried on the same splits, best first.

        Returns
        -------
        DataFrame
            `remedy`; `params`, the changes to make or None; `gain`, the share of the error that
            goes, with `gain_se`; and `outcome`: "helps", "probably", "not shown", "hurts" or
            "untested".
        """
        return remedies.as_table(remedies.remedies(self.study, self.study.setting(params)))

    def forecast(self, factor: float = 2, **params: Any) -> Forecast:
        """`.error` with `factor` times the rows, its 80% range `.low` to `.high`, and `.gain`."""
        return forecast.forecast(self.study, self.study.setting(params), factor)

    def decompose(self, **params: Any) -> decomposition.Decomposition:
        """Squared error as `.bias2`, `.variance` and `.noise`, which sum to `.total`.

        Where the noise is unknown, it is None and `.bias2` includes it.
        """
        return decomposition.decompose(self.study, [self.study.setting(params)])[0]

    def mistakes(self, **params: Any) -> pd.DataFrame:
        """Validation rows, worst first: your columns, then `actual`, `predicted` and `error`."""
        found = mistakes.worst_first(self.study, self.study.setting(params))
        return mistakes.as_table(self.study, found)

    def slices(self, **params: Any) -> pd.DataFrame:
        """Categories and ranges of a column that hold far more than their share of the error."""
        return slices.as_table(slices.slices(self.study, self.study.setting(params)))

    def estimator(self, **params: Any) -> Pipeline:
        """An unfitted scikit-learn pipeline that takes the raw `X`."""
        setting = self.study.setting(params)
        return self.study.family.pipeline(setting.params, self.study.solver(setting).inputs)

    def code(self, **params: Any) -> str:
        """Python source that defines `model`, the same as `estimator`, and needs no bvwidget."""
        return code(self.estimator(**params), self.study.table, self.study.target)

    def test_error(self, **params: Any) -> float:
        """The error on the test rows of the model fitted on all the others."""
        return final_model.error_on_test(self.study, self.study.setting(params))[0]
