"""Degree, λ and learning curves on large raw tables, against a tuned scikit-learn pipeline.

python -m benchmarks.raw_curves [--held-out] [--jobs N] [table ...]

Both sides have the same columns, terms, splits, grids and cores. Ours is a new Evaluator, the best
of two runs. Its reading of the table (types, leaks, splits) is timed apart: the peer is handed the
result, with dates as numbers and categories as codes. Encoding within each split counts on both.

The peer takes whichever solver and layout, sparse or dense, is quickest in a trial that is not
counted. Its λ curve is timed on six values spread over the grid, and scaled up to the whole grid.
"""

import argparse
import time
import warnings
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_validate, validation_curve
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from benchmarks.common import duration, machine, table
from benchmarks.settling_side import tables
from bvwidget import Evaluator
from bvwidget.families.polynomial.steps import limited_terms
from bvwidget.families.polynomial.terms import cross_degree
from bvwidget.params import start

TARGETS = {"ridge": 20, "logistic": 5}
TIMED_LAMS = 6


def timed(run, *arguments, **options):
    began = time.perf_counter()
    result = run(*arguments, **options)
    return time.perf_counter() - began, result


def ours(given, metric, jobs):
    """Return the seconds for the curves and for reading, the best error, and the Evaluator."""
    reading, ev = timed(Evaluator, *given, metric=metric, n_jobs=jobs)
    runs = [timed(ev.validation_curve, "degree"), timed(ev.validation_curve, "lam")]
    seconds = sum(seconds for seconds, _ in (*runs, timed(ev.learning_curve)))
    return seconds, reading, min(curve.validation.min() for _, curve in runs), ev


def terms(X, degree):
    return X if degree == 1 else limited_terms(X, cross_degree(X.shape[1], degree), degree)


def pipelines(inputs, lam):
    """Yield a name and a pipeline for each solver and layout that suits these columns."""
    expand = FunctionTransformer(terms, kw_args={"degree": 1})
    numbers = [SimpleImputer(strategy="median"), StandardScaler(), expand, StandardScaler()]
    texts = [column.name for column in inputs.scored if column.is_text]
    many = [column.name for column in inputs.scored if not column.is_text]
    has_classes = inputs.data.target.has_classes
    direct, iterative = ("newton-cholesky", "lbfgs") if has_classes else ("cholesky", "sparse_cg")
    choices = [(iterative, True), *([] if texts else [(iterative, False), (direct, False)])]
    for solver, sparse in choices:
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)
        parts = [
            ("numbers", make_pipeline(*numbers), [column.name for column in inputs.numbers]),
            ("gaps", MissingIndicator(features="all"), [column.name for column in inputs.filled]),
            ("few", one_hot, [column.name for column in inputs.one_hot]),
            ("many", TargetEncoder(target_type="auto" if has_classes else "continuous"), many),
            *((f"text{i}", TfidfVectorizer(min_df=2), name) for i, name in enumerate(texts)),
        ]
        model = (
            LogisticRegression(C=1 / lam, solver=solver, max_iter=1_000)
            if has_classes
            else Ridge(lam, solver=solver)
        )
        columns = ColumnTransformer(parts, sparse_threshold=float(sparse))
        name = f"{solver}, {'sparse' if sparse else 'dense'}"
        yield name, Pipeline([("columns", columns), ("model", model)])


def cleaned(inputs):
    """Return the table as it was read: numbers, codes, and text as strings."""
    X = {}
    for column in (*inputs.numbers, *inputs.categories):
        values = inputs.table.values[:, inputs.table.positions[column.name]]
        X[column.name] = column.levels[values.astype(int)] if column.is_text else values
    return pd.DataFrame(X)


def theirs(ev, jobs):
    """Return the seconds for the curves, the best error, and the solver's name."""
    candidate = start(ev.problem, ev.space, {})
    inputs, splits = ev.problem.solver(candidate).inputs, ev.splits
    X, y, has_classes = cleaned(inputs), ev.problem.target.values, ev.problem.target.has_classes
    lams = np.maximum(ev.knobs["lam"], 1e-6)  # Cholesky needs a penalty, and C must be finite
    models, trial = dict(pipelines(inputs, max(candidate.params["lam"], 1e-6))), splits[0][0]
    name = min(models, key=lambda name: timed(models[name].fit, X.iloc[trial], y[trial])[0])

    scoring = "neg_log_loss" if has_classes else "neg_mean_squared_error"
    shared = {"estimator": models[name], "X": X, "y": y, "scoring": scoring, "n_jobs": jobs or -1}

    def curve(parameter, values):
        return timed(
            validation_curve, param_name=parameter, param_range=values, cv=splits, **shared
        )

    degrees = [{"degree": degree} for degree in ev.knobs["degree"]]
    by_degree = curve("columns__numbers__functiontransformer__kw_args", degrees)
    some = lams[np.linspace(0, len(lams) - 1, TIMED_LAMS).round().astype(int)]
    by_lam = curve("model__C", 1 / some) if has_classes else curve("model__alpha", some)
    # learning_curve would stop at the smallest split's size. These are the fits that it makes.
    plan = ev.problem.splitting_of(candidate).plan(ev.space.rows.values)
    subsets = {split.key: (split.train, split.validation) for split in plan.splits}
    learning = timed(cross_validate, cv=list(subsets.values()), return_train_score=True, **shared)
    seconds = by_degree[0] + by_lam[0] * len(lams) / TIMED_LAMS + learning[0]
    return seconds, min(-run[1][1].mean(axis=1).max() for run in (by_degree, by_lam)), name


def rows(kind, chosen, jobs):
    ratios = {model: [] for model in TARGETS}
    for name, given in tables(kind):
        if chosen and name not in chosen:
            continue
        model = "logistic" if given[0][given[1]].nunique() == 2 else "ridge"
        metric = "log_loss" if model == "logistic" else "mse"
        runs = (ours(given, metric, jobs) for _ in range(2))
        seconds, reading, error, ev = min(runs, key=lambda run: run[0])
        peer, their_error, solver = theirs(ev, jobs)
        ratios[model].append((peer / seconds, peer / (seconds + reading)))
        yield (
            f"{name}, {len(given[0]):,} rows, {model}",
            *map(duration, (reading, seconds, peer)),
            *(f"{ratio:.1f}×" for ratio in ratios[model][-1]),
            f"{error:.4g}",
            f"{their_error:.4g} ({solver})",
        )
    for model, found in ratios.items():
        if found:
            means = (f"{geometric_mean(side):.1f}×" for side in zip(*found, strict=True))
            yield f"Geometric mean, {model} (target {TARGETS[model]}×)", "", "", "", *means, "", ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--jobs", type=int, help="cores for both sides; by default all")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(machine(), end="\n\n")
    # The peer's workers start before the clock does.
    cross_validate(Ridge(), np.eye(20), np.arange(20), n_jobs=arguments.jobs or -1)
    header = "Table", "Reading", "Ours", "Peer's", "Faster by", "With reading", "Our best error"
    kind = "large, held out" if arguments.held_out else "large"
    table((*header, "Peer's best error"), rows(kind, arguments.tables, arguments.jobs))
