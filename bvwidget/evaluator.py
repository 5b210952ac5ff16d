"""Evaluator: every number of the explorer, with no widget and no kernel."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from bvwidget.analysis import (
    checks,
    comparison,
    confusion,
    curves,
    decomposition,
    diagnosis,
    final_model,
    forecast,
    importance,
    improvement,
    mistakes,
    remedies,
    slices,
)
from bvwidget.analysis.forecast import Forecast
from bvwidget.analysis.search import best
from bvwidget.codegen.code import code
from bvwidget.core.build import build_problem
from bvwidget.core.data.validation import check_test, check_X_y
from bvwidget.core.model.candidate import Candidate, SearchSpace
from bvwidget.core.model.knob import positive as above_zero
from bvwidget.core.model.pipeline import make_pipeline
from bvwidget.core.options import NAMES, Options
from bvwidget.core.problem import Problem
from bvwidget.families import make_family, task_of
from bvwidget.params import axes, start, values_of


class Evaluator:
    """Training and validation errors of a model on your data.

    Every error is what scikit-learn gives for `estimator(**params)` on `splits`, averaged over
    the splits: within 1e-6 relative for ridge, 1e-3 in log loss for logistic regression, and 1e-3
    relative for the rest. The manual's page of limits has the exceptions. A logistic fit starts
    from the nearest earlier one, so its last digits can depend on what was computed before.

    Parameters
    ----------
    X : table, array, list or sparse matrix
        What to predict from. A table is of pandas, Polars or Arrow. It is never changed. One of
        `datasets` stands for both `X` and `y`.
    y : array-like or str
        The values to predict, or the name of their column in `X`.
    model : str or scikit-learn estimator, default "polynomial"
        "polynomial", "splines", "svm", "neural", "knn", "tree", "forest", "boosting", or any
        scikit-learn estimator or pipeline. It is cloned, never changed.
    knobs : dict, optional
        `{name: values}` to sweep, in place of the model's own. For an estimator, any of its
        parameters.
    task : str, optional
        "regression" or "classification". Inferred from `y` if left out.
    types : dict, optional
        `{column: type}`, where a type is "number", "category", "text", "date" or "ignore".
        `schema` shows what was inferred for the others.
    metric : str or callable, optional
        For numbers: "half_mse" (the default), "mse", "rmse" or "mae". For classes: "error" (the
        default), "balanced_accuracy" (the default if one class has over 85% of the rows),
        "log_loss", "brier", "f1", "precision", "recall" or "roc_auc"; many classes get macro
        averages. Or a scikit-learn scoring name, scorer or metric function, or any
        `f(y_true, y_pred)`. Each is shown as an error, so a score becomes 1 − score.
    cv : int or float or str or splitter or list, optional
        A number of folds; one split's validation share of all rows; "holdout" for 60/20/20; a
        scikit-learn splitter; or a list of `(train, validation)` row positions, used as given.
        By default it suits the number of rows.
    test_size : float, default 0.2
        The share of rows sealed as the test set. Not used with a list or `PredefinedSplit` as `cv`.
    test_rows : array, optional
        Positions of the test rows, in place of `test_size`.
    test : table or (X, y), optional
        Other rows to seal as the test set. Their positions follow those of `X`. These rows, like
        `test_rows`, are checked for a shift from the training rows.
    groups : array, column name, "auto" or None, default "auto"
        A group never lies on two sides of a split. "auto" looks for subjects and for copies of
        rows; None takes the rows as independent.
    time : column name, "auto" or None, default "auto"
        What orders the rows, or a list such as ["year", "month"]. Nothing is trained on the
        future, and the test set is the latest rows. "auto" looks for it; None shuffles.
    scaling : str, default "standard"
        "standard" z-scores before and after expanding the terms, "terms" only after, and "none"
        not at all.
    positive : label, optional
        The class that precision, recall and F1 are about; by default the rarer one.
    target_error : float, optional
        An error known to be reachable, in the unit of `metric`.
    max_rows : int or "auto" or None, default "auto"
        Above it, a seeded sample of the rows is split, for every model. "auto" leaves it to each
        family, and None takes all the rows.
    n_jobs : int, optional
        By default, slow fits use up to four cores. 1 opts out; other numbers are as in joblib.
    random_state : int, default 0
        The seed of everything random.
    reshuffles : int, default 0
        Another number gives other splits, around the same test set.

    Notes
    -----
    The methods' `**params` are values of the model's knobs, on their grids or off them. A knob
    that is left out takes its family's usual value, most often the middle of its range, or your
    estimator's own value. These are params too:

    - `rows`: how many training rows are used; by default all.
    - `features`: the columns that are used; by default all.
    - `model`: another model, on the same splits. Knobs of other models are then ignored, so
      params can be merged.
    - `threshold`: for two classes, the probability or score from which the positive one is
      predicted. At 0.5 the model decides for itself, which is the default except for a family
      under balanced accuracy. It belongs to its model: another model starts without it.
    - `transform`: "log" fits the logarithm of a positive target, and "log1p" that of 1 + a target
      with zeros. Predictions and errors stay on the target's own scale, and stop a tenth of the
      logarithm's range above the training rows. By default None.
    - `calendar`: True adds, as categories, the weekday, month and hour of each date among the
      features or given as `time`. By default False. A part is added only if it varies: no value
      holds over 95% of the dates, and its values have four rows each on average. Monthly and
      yearly dates give no weekday, and times with a zone are taken in UTC. A pipeline that
      prepares its own columns is refused: derive them there.

    Examples
    --------
    >>> ev = Evaluator(datasets.load("wave"), metric="rmse")
    >>> ev.diagnose(degree=12).verdict
    'variance'
    """

    def __init__(
        self,
        X: Any = None,
        y: Any = None,
        *,
        model: Any = "polynomial",
        knobs: Mapping[str, Iterable[Any]] | None = None,
        task: Literal["regression", "classification"] | None = None,
        types: Mapping[Any, str] | None = None,
        metric: str | Callable | None = None,
        cv: Any = None,
        test_size: float = 0.2,
        test_rows: Any = None,
        test: Any = None,
        groups: Any = "auto",
        time: Any = "auto",
        scaling: Literal["standard", "terms", "none"] = "standard",
        positive: Any = None,
        target_error: float | None = None,
        max_rows: int | Literal["auto"] | None = "auto",
        n_jobs: int | None = None,
        random_state: int = 0,
        reshuffles: int = 0,
        **others: Any,
    ) -> None:
        options = {name: value for name, value in locals().items() if name in NAMES} | others
        self.given = check_X_y(X, y)
        self._build(Options(), options, None)

    def __repr__(self) -> str:
        problem = self.problem
        return (
            f"<Evaluator: {self.space.family.label}, {self.task}, {len(problem.target.rows):,} "
            f"rows, {problem.splitting_for(self.space).description}, {problem.metric.name}>"
        )

    def with_options(self, **changes: Any) -> Evaluator:
        """An evaluator of the same data with other options, and by default the same test set.

        The test set can change with `test_size`, `test_rows`, `test`, `groups`, `time` and
        `random_state`; with `types` that bring new groups or a time order; and with a `cv` that
        fixes its rows or goes forward in time. A splitter of your own goes forward if each split
        validates only on rows below those that it trains on.

        Parameters
        ----------
        **changes
            Any of the options of `Evaluator`.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).with_options(model="knn", metric="mae")
        <Evaluator: nearest neighbours, regression, 62 rows, 5 folds × 3, mae>
        """
        other = copy.copy(self)
        other._build(self.options, changes, self)
        return other

    def _build(self, old: Options, changes: dict[str, Any], before: Evaluator | None) -> None:
        options, changed = old.changed(changes, len(self.given.y)), frozenset(changes)
        if before is not None and options.model is old.model:
            family = before.space.family
        else:
            family = make_family(options.model)
        task = task_of(family, options.task)
        if before is not None and task != task_of(before.space.family, old.task):
            changed |= set() if task == before.task else {"task"}
        test = None if options.test is None else check_test(options.test, self.given)
        self.options: Options = replace(options, model=family.model, test=test)
        self.problem: Problem = build_problem(
            self.given, self.options, task, before.problem if before else None, changed
        )
        self.space: SearchSpace = self.problem.space(family, options.knobs)
        self._candidate({})  # refuses a metric or a size that this model cannot take

    def _candidate(self, params: Mapping[str, Any]) -> Candidate:
        return start(self.problem, self.space, params)

    @property
    def task(self) -> str:
        """Either "regression" or "classification"."""
        return self.problem.target.task

    @property
    def metric(self) -> str | Callable:
        """The metric's name, or the function that was given."""
        return self.options.metric or self.problem.metric.name

    @property
    def knobs(self) -> dict[str, list[Any]]:
        """The values that are swept, by knob."""
        return {name: list(knob.given or knob.values) for name, knob in self.space.knobs.items()}

    @property
    def notes(self) -> list[str]:
        """Everything that is done to the data under the default params, in sentences."""
        return self.problem.notes(self._candidate({}))

    @property
    def schema(self) -> pd.DataFrame:
        """By column: the `type` that it is read as, and the `reason` for it."""
        columns = self.problem.table.columns
        index = pd.Index([column.name for column in columns], name="column", tupleize_cols=False)
        return pd.DataFrame([(c.type, c.reason) for c in columns], index, ["type", "reason"])

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The (train, validation) row positions in `X` of each split."""
        splitting = self.problem.splitting_for(self.space)
        return [(split.train.copy(), split.validation.copy()) for split in splitting.splits]

    @property
    def test_rows(self) -> np.ndarray:
        """The positions in `X` of the sealed test rows."""
        return self.problem.test_rows.copy()

    def checks(self, **params: Any) -> pd.DataFrame:
        """What would make the error too good to be true, and what was done about it.

        Parameters
        ----------
        **params
            As in `Evaluator`: the model whose errors the messages give.

        Returns
        -------
        DataFrame
            A row for each finding: `kind` ("leak", "copies", "groups", "time" or "shift"),
            `columns`, `acted`, and a `message` with the error under each reading. A "shift" names
            the columns in which the rows given as `test` or `test_rows` differ from the training
            rows, the most different first. It is never acted on.

        Examples
        --------
        >>> wine = datasets.load("wine")
        >>> found = Evaluator(wine.X, wine.X.alcohol.to_numpy() ** 2).checks()
        >>> found.kind[0], found["columns"][0], bool(found.acted[0])
        ('leak', ('alcohol',), True)
        """
        return checks.as_table(checks.checks(self.problem, self._candidate(params)))

    def validation_curve(
        self, knob: str, values: Iterable[Any] | None = None, **params: Any
    ) -> pd.DataFrame:
        """Errors against one knob.

        Parameters
        ----------
        knob : str
            A key of `knobs`, or any other param, such as "threshold".
        values : list, optional
            By default, the knob's own.
        **params
            As in `Evaluator`.

        Returns
        -------
        DataFrame
            `train`, `validation`, `train_se` and `validation_se`, indexed by the knob's value.
            `attrs["marks"]` says, by row position, where something was amiss, such as a fit that
            failed or did not converge.

        Examples
        --------
        >>> curve = Evaluator(datasets.load("wave")).validation_curve("degree", [1, 5, 12])
        >>> int(curve.validation.idxmin())
        5
        """
        if knob == "model":  # the other params may be knobs of any of them
            values = values_of(self.problem, self._candidate({}), knob, values)
            return self.grid(**params | {knob: list(values)})
        base = self._candidate(params)
        values = values_of(self.problem, base, knob, values)
        return curves.sweep(self.problem, base, {knob: values}).frame()

    def grid(self, **params: Any) -> pd.DataFrame:
        """Errors at each combination of the params given as lists; the first varies slowest.

        Parameters
        ----------
        **params
            As in `Evaluator`, each a value or a list of values.

        Returns
        -------
        DataFrame
            As for `validation_curve`.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).grid(degree=[1, 5], lam=[0, 1]).index.tolist()
        [(1, 0.0), (1, 1.0), (5, 0.0), (5, 1.0)]
        """
        base, swept, fixed = axes(self.problem, self.space, params)
        return curves.sweep(self.problem, base, swept, fixed=fixed).frame()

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
            Numbers of rows; by default ten, up to all, from where there are enough for `k` or
            `n_neighbors`. A split with fewer rows uses all that it has.
        repeats : int, optional
            Random subsets of each split, from 1 to 1,000. By default the one that `rows` takes.
        shuffle : bool, default True
            If false, take the first rows of each split, once.
        **params
            As in `Evaluator`.

        Returns
        -------
        DataFrame
            As for `validation_curve`.

        Examples
        --------
        >>> curve = Evaluator(datasets.load("wave")).learning_curve([10, 40], degree=5)
        >>> bool(curve.validation[40] < curve.validation[10])
        True
        """
        candidate = self._candidate(params)
        curve = curves.learning_curve(self.problem, candidate, sizes, repeats, shuffle)
        return curve.from_first_fit(keep=len(curve.points) - 1 if sizes is None else 0).frame()

    def best(self, **params: Any) -> dict[str, Any]:
        """The knob values with the lowest validation error; of equals, the least flexible.

        Parameters
        ----------
        **params
            As in `Evaluator`. The search starts from the knobs' values, and keeps the others.

        Returns
        -------
        dict
            A value for each knob, and `model` if that was given.

        Examples
        --------
        >>> list(Evaluator(datasets.load("wave")).best())
        ['degree', 'lam']
        """
        found = best.best(self.problem, self._candidate(params))
        model = {"model": params["model"]} if params.get("model") is not None else {}
        return model | {name: found.params[name] for name in found.knobs}

    def confusion(self, at: float | None = None, /, **params: Any) -> pd.DataFrame:
        """Counts of validation rows: true classes down, predicted classes across.

        It is the sum over all the splits, so a row counts once for each repeat.

        Parameters
        ----------
        at : float, optional
            The `threshold`, from 0 to 1, if it is given by position.
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> Evaluator(datasets.load("moons")).confusion(threshold=0).to_numpy().tolist()
        [[0, 240], [0, 240]]
        """
        return confusion.confusion(self.problem, self._at(at, params))

    def scores(self, at: float | None = None, /, **params: Any) -> pd.DataFrame:
        """Each class's validation `rows`, `precision`, `recall` and `f1`; NaN where undefined.

        They are of the counts that `confusion` gives.

        Parameters
        ----------
        at : float, optional
            The `threshold`, from 0 to 1, if it is given by position.
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> Evaluator(datasets.load("moons")).scores(threshold=0).recall.tolist()
        [0.0, 1.0]
        """
        return confusion.by_class(self.problem, self._at(at, params))

    def _at(self, threshold: float | None, params: dict[str, Any]) -> Candidate:
        return self._candidate(params if threshold is None else params | {"threshold": threshold})

    def diagnose(self, **params: Any) -> diagnosis.Diagnosis:
        """Whether the model underfits or overfits, or is validated on rows of another kind.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Returns
        -------
        Diagnosis
            The `.verdict`, its `.explanation`, and the parts that add up to the validation error.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).diagnose(degree=1).verdict
        'bias'
        """
        return diagnosis.diagnose(self.problem, self._candidate(params))

    def remedies(self, **params: Any) -> pd.DataFrame:
        """What might lower the validation error, each tried on the same splits.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Returns
        -------
        DataFrame
            A row for each `remedy`, the one to take first: `params`, the changes to make or None;
            `gain`, the share of the error that goes, with `gain_se`; and `outcome`: "helps",
            "probably", "not shown", "hurts" or "untested".

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).remedies(degree=1).remedy[0]
        'more polynomial terms'
        """
        return remedies.as_table(remedies.remedies(self.problem, self._candidate(params)))

    def compare(self, models: Iterable[Any] | None = None, **params: Any) -> pd.DataFrame:
        """Models on the same splits, best first: families tuned on a budget, estimators as given.

        Parameters
        ----------
        models : list, optional
            Families' names and estimators. By default every family that suits the metric, and
            this evaluator's own estimator.
        **params
            As in `Evaluator`: the model that gains are measured against. The others take its
            `features` and `rows`.

        Returns
        -------
        DataFrame
            `model`, its `params`, `train`, `validation` and `validation_se`; `gain`, the share
            of the error that goes, with its paired `gain_se`; and the `seconds` of its tuning.
            `attrs["marks"]` says, by row position, why a model has no numbers.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).compare(["tree", "polynomial"]).model[0]
        'polynomial'
        """
        problem, base = self.problem, self._candidate(params)
        firsts = comparison.entrants(problem, base, models, self.space.family)
        entries = comparison.compare(problem, base, firsts)
        return comparison.as_table(base, comparison.best_first(entries))

    def improve(self, **params: Any) -> improvement.Improvement:
        """Race the models, and follow the remedies to the best. The test set is not looked at.

        A slow search shows its progress. Interrupt it, and it returns the best so far.

        Parameters
        ----------
        **params
            As in `Evaluator`: where to start.

        Returns
        -------
        Improvement
            The `.params` of the model that the advice leads to, and the `.steps` on the way.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).improve().steps.verdict.tolist()
        ['bias', 'good']
        """
        return improvement.improve(self.problem, self._candidate(params))

    def forecast(self, factor: float = 2, **params: Any) -> Forecast:
        """The validation error to expect from more rows.

        Parameters
        ----------
        factor : float, default 2
            How many times the rows there would be; above 0.
        **params
            As in `Evaluator`.

        Returns
        -------
        Forecast
            The `.error`, with its range and its gain.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).forecast(4, degree=12).gain > 0.5
        True
        """
        factor = above_zero("factor", factor)
        return forecast.forecast(self.problem, self._candidate(params), factor)

    def decompose(self, **params: Any) -> decomposition.Decomposition:
        """Squared error, or for classes the Brier score, in its parts.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Returns
        -------
        Decomposition
            `.bias2`, `.variance` and `.noise`, which sum to `.total`.

        Examples
        --------
        >>> parts = Evaluator(datasets.load("wave")).decompose(degree=1)
        >>> parts.bias2 > parts.variance
        True
        """
        return decomposition.decompose(self.problem, [self._candidate(params)])[0]

    def mistakes(self, **params: Any) -> pd.DataFrame:
        """Validation rows, worst first: your columns, then `actual`, `predicted` and `error`.

        For classes, `error` is 1 − the true class's probability, or its score if the model has
        only a decision function. With only `predict`, it is 1 for a mistake and otherwise 0.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> list(Evaluator(datasets.load("wave")).mistakes())
        ['x', 'actual', 'predicted', 'error']
        """
        found = mistakes.worst_first(self.problem, self._candidate(params))
        return mistakes.as_table(self.problem, found)

    def slices(self, **params: Any) -> pd.DataFrame:
        """Categories and ranges of a column that hold far more than their share of the error.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> list(Evaluator(datasets.load("wave")).slices())
        ['column', 'slice', 'rows', 'row_share', 'error_share']
        """
        return slices.as_table(slices.slices(self.problem, self._candidate(params)))

    def importance(self, **params: Any) -> pd.DataFrame:
        """What the model uses: the rise in validation error when each column is shuffled.

        It shows what this model uses, not what another would need. It fits once for each split,
        and shuffles each column up to five times among the validation rows; where a split has
        under five, among those of all the splits. A date takes its calendar along.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Returns
        -------
        DataFrame
            `importance`, in the metric's unit, and `importance_se`, indexed by the columns in
            use, most important first. Nearly collinear columns are shuffled together where one
            alone would mislead. Each then has the rise of its set, and `attrs["together"]` lists
            the sets.

        Notes
        -----
        Its time is bounded:

        - Of many rows it takes a seeded sample: about 200,000 predictions in all, and at least
          100 rows a split.
        - Where columns × splits is above 600 it takes fewer splits, but at least 3. It never
          takes over 100.
        - Of over 300 columns it measures the 300 that say the most about the target on the first
          split's training rows, and their closest copies. The others are NaN.
        - A sparse matrix that is too large to read counts as one column.

        Examples
        --------
        >>> Evaluator(datasets.load("iris"), metric="log_loss").importance().index[0][:5]
        'petal'
        """
        return importance.importance(self.problem, self._candidate(params)).frame()

    def estimator(self, **params: Any) -> Pipeline:
        """An unfitted scikit-learn pipeline that takes the raw `X`.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).estimator(model="knn", k=3)[-1].n_neighbors
        3
        """
        return make_pipeline(self.problem, self._candidate(params))

    def fit(self, **params: Any) -> Pipeline:
        """The pipeline of `estimator`, fitted on the rows outside the test set. It takes raw rows.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> moons = datasets.load("moons")
        >>> Evaluator(moons).fit(degree=3).predict(moons.X).shape
        (200,)
        """
        return final_model.fit(self.problem, self._candidate(params))

    def code(self, **params: Any) -> str:
        """Python source that defines `model`, the same as `estimator`, and needs no bvwidget.

        It carries the source of the readers that your columns need: up to 46 lines for a clean
        table, and about 126 with text and many categories. A log target or equal class weights
        add some. If rows were left out or the target was cleaned, it also defines `prepare`,
        which does the same: use `model.fit(*prepare(X, y))`.

        Your own estimator is written from its parameters. What cannot be imported, such as a
        class or lambda of your notebook, is listed at the top for you to define.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> "Ridge(alpha=0.5" in Evaluator(datasets.load("wave")).code(lam=0.5)
        True
        """
        problem, candidate = self.problem, self._candidate(params)
        comments = final_model.how_tested(problem, candidate)
        pipeline, config = make_pipeline(problem, candidate), candidate.family.config()
        return code(pipeline, problem.table, problem.target, comments, config)

    def test_error(self, **params: Any) -> float:
        """The error on the test rows of the model that `fit` gives.

        Parameters
        ----------
        **params
            As in `Evaluator`.

        Examples
        --------
        >>> Evaluator(datasets.load("wave")).test_error(degree=5) < 0.1
        True
        """
        return final_model.error_on_test(self.problem, self._candidate(params))[0]
