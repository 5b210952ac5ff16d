"""A new Evaluator against scikit-learn, side by side on the same splits.

python -m benchmarks.peers [--seed N] [word ...]    only the races whose function has a word
"""

import argparse
import time
import warnings
from itertools import product

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge
from sklearn.model_selection import GridSearchCV, learning_curve, validation_curve
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from benchmarks.common import (
    LAMS,
    SHAPES,
    classes,
    duration,
    machine,
    polynomial,
    race,
    raw,
    regression,
    table,
)
from bvwidget import Evaluator

MSE = "neg_mean_squared_error"


def row(work, peer, ours, theirs, target, rounds=2):
    """Both sides return the same errors; the last column is the largest relative difference."""
    our_time, their_time, mine, other = race(ours, theirs, rounds)
    ratio = their_time / our_time
    gap = np.max(np.abs(mine - other) / np.maximum(np.abs(other), 1e-12))
    verdict = f"{target}×" + ("" if ratio >= target else " (missed)")
    return (
        work,
        peer,
        duration(our_time),
        duration(their_time),
        f"{ratio:.1f}×",
        verdict,
        f"{gap:.0e}",
    )


def errors(*frames):
    return np.concatenate([frame[["train", "validation"]].to_numpy() for frame in frames])


def scores(*pairs):
    return -np.concatenate([np.column_stack([a.mean(axis=1), b.mean(axis=1)]) for a, b in pairs])


def three_curves(seed):
    for shape, target in zip(SHAPES, (100, 40, 20, 60), strict=True):
        yield _three_curves(*shape, seed, target)
    yield _three_curves(110_000, 1, 12, seed, 60, listed=True)


def _three_curves(rows, columns, top, seed, target, listed=False):
    X, y = regression(rows, columns, seed)
    splits = Evaluator(X, y, cv=5, test_size=0).splits
    degrees, degree = list(range(1, top + 1)), (top + 1) // 2
    sizes = (np.linspace(0.1, 1, 10) * len(splits[0][0])).astype(int)

    def ours():
        ev = Evaluator(X, y, cv=splits if listed else 5, test_size=0, metric="mse")
        return errors(
            ev.validation_curve("degree", degrees, lam=1),
            ev.validation_curve("lam", LAMS, degree=degree),
            ev.learning_curve(sizes, shuffle=False, degree=degree, lam=1),
        )

    def theirs():
        model, shared = polynomial(degree, Ridge(1.0)), {"cv": splits, "scoring": MSE}
        name = "polynomialfeatures__degree"
        return scores(
            validation_curve(model, X, y, param_name=name, param_range=degrees, **shared),
            validation_curve(model, X, y, param_name="ridge__alpha", param_range=LAMS, **shared),
            learning_curve(model, X, y, train_sizes=sizes, **shared)[1:],
        )

    work = f"Three ridge curves, {rows:,} × {columns}, degrees 1–{top}"
    work += ", `cv` a list" if listed else ""
    return row(work, "`validation_curve` twice + `learning_curve`", ours, theirs, target)


def logistic_curve(seed):
    X, y = classes(300, 2, seed)
    splits, lams = Evaluator(X, y, cv=5, test_size=0).splits, np.logspace(-3, 3, 20)

    def ours():
        ev = Evaluator(X, y, cv=5, test_size=0, metric="log_loss")
        return errors(ev.validation_curve("lam", lams, degree=6))

    def theirs():
        model = polynomial(6, LogisticRegression(solver="newton-cholesky", tol=1e-7))
        sweep = {"param_name": "logisticregression__C", "param_range": 1 / lams}
        return scores(validation_curve(model, X, y, cv=splits, scoring="neg_log_loss", **sweep))

    yield row("Logistic λ curve, 300 × 2, degree 6", "`validation_curve`", ours, theirs, 20)


def whole_grid(seed):
    for shape in SHAPES:
        yield _whole_grid(*shape, seed)


def _whole_grid(rows, columns, top, seed):
    X, y = regression(rows, columns, seed)
    splits, degrees = Evaluator(X, y, cv=5, test_size=0).splits, list(range(1, top + 1))

    def ours():
        return errors(
            Evaluator(X, y, cv=5, test_size=0, metric="mse").grid(degree=degrees, lam=LAMS)
        )

    def theirs():
        found = np.zeros((top, len(LAMS), 2))
        for sides, degree in product(splits, degrees):
            steps = polynomial(degree)[:-1]
            terms = steps.fit_transform(X[sides[0]]), steps.transform(X[sides[1]])
            model = Ridge(np.array(LAMS), solver="svd")
            model.fit(terms[0], np.tile(y[sides[0], None], len(LAMS)))
            for side, rows in enumerate(sides):
                found[degree - 1, :, side] += (
                    (model.predict(terms[side]) - y[rows, None]) ** 2
                ).mean(0)
        return found.reshape(-1, 2) / len(splits)

    work = f"Degree × λ grid, {rows:,} × {columns}"
    return row(work, '`Ridge(alpha=array, solver="svd")` in a loop', ours, theirs, 5)


def raw_table(seed):
    for rows in 500, 20_000:
        yield _raw_table(rows, seed)


def _raw_table(rows, seed):
    X, y = regression(rows, 6, seed)
    X, degrees = raw(X, seed), [1, 2, 3]
    splits = Evaluator(X, y, cv=5, test_size=0).splits

    def ours():
        ev = Evaluator(X, y, cv=5, test_size=0, metric="mse")
        return errors(
            ev.validation_curve("degree", degrees, lam=1),
            ev.validation_curve("lam", LAMS, degree=2),
        )

    def theirs():
        numbers = make_pipeline(SimpleImputer(strategy="median"), *polynomial(2)[:2])
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        parts = [("n", numbers, X.columns[:4]), ("c", one_hot, X.columns[4:])]
        columns = ColumnTransformer([*parts, ("gaps", MissingIndicator(), X.columns[:4])])
        model, shared = (
            make_pipeline(columns, StandardScaler(), Ridge()),
            {"cv": splits, "scoring": MSE},
        )
        name = "columntransformer__n__polynomialfeatures__degree"
        return scores(
            validation_curve(model, X, y, param_name=name, param_range=degrees, **shared),
            validation_curve(model, X, y, param_name="ridge__alpha", param_range=LAMS, **shared),
        )

    return row(
        f"Ridge curves, raw table of {rows:,} rows", "`validation_curve` twice", ours, theirs, 20
    )


def logistic_path(seed):
    for rows, count, target in (300, 2, 10), (5_000, 2, 4), (300, 5, 2), (5_000, 5, 2):
        yield _logistic_path(rows, count, seed, target)


def _logistic_path(rows, count, seed, target):
    X, y = classes(rows, 2, seed, count)
    splits, lams = Evaluator(X, y, cv=5, test_size=0).splits, np.logspace(3, -3, 20)

    def ours():
        ev = Evaluator(X, y, cv=5, test_size=0, metric="log_loss")
        return ev.validation_curve("lam", lams, degree=6).validation.to_numpy()

    def theirs(solver, tol):
        # Each split has its own scalers, so each is a block of rows of its own.
        blocks = [polynomial(6)[:-1].fit(X[train]).transform(X) for train, _ in splits]
        cv = [(train + j * rows, held + j * rows) for j, (train, held) in enumerate(splits)]
        model = LogisticRegressionCV(
            Cs=1 / lams,
            cv=cv,
            solver=solver,
            tol=tol,
            max_iter=2_000,
            scoring="neg_log_loss",
            refit=False,
        )
        found = model.fit(np.vstack(blocks), np.tile(y, len(splits))).scores_
        return -np.reshape(
            next(iter(found.values())) if isinstance(found, dict) else found, (5, -1)
        ).mean(axis=0)

    exact, tried = ours(), {}
    for solver in "newton-cholesky", "newton-cg":
        for tol in 1e-4, 1e-5, 1e-6, 1e-7, 1e-8:  # the loosest that is within 0.001 in log loss
            start = time.perf_counter()
            if np.abs(theirs(solver, tol) - exact).max() < 1e-3:
                tried[solver, tol] = time.perf_counter() - start
                break
    solver, tol = min(tried, key=tried.get)
    work = f"Logistic λ curve, {rows:,} rows, {count} classes"
    return row(work, f"`LogisticRegressionCV`, {solver}", ours, lambda: theirs(solver, tol), target)


def svm_grid(seed):
    for rows in 300, 1_500:
        yield _svm_grid(rows, seed)


def _svm_grid(rows, seed):
    X, y = classes(rows, 4, seed)
    splits = Evaluator(X, y, cv=5, test_size=0).splits
    Cs, sigmas = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], [0.3, 1, 3, 10]

    def ours():
        ev = Evaluator(X, y, cv=5, test_size=0, model="svm", n_jobs=1)
        return errors(ev.grid(C=Cs, sigma=sigmas))

    def theirs():
        grid = {"svc__C": Cs, "svc__gamma": [1 / (2 * sigma**2) for sigma in sigmas]}
        search = GridSearchCV(
            make_pipeline(StandardScaler(), SVC()),
            grid,
            cv=splits,
            refit=False,
            return_train_score=True,
        )
        found = search.fit(X, y).cv_results_
        return 1 - np.column_stack([found["mean_train_score"], found["mean_test_score"]])

    return row(f"SVM, C × sigma, {rows:,} rows", "`GridSearchCV`", ours, theirs, 3, rounds=1)


def other_curves(seed):
    forest = make_pipeline(StandardScaler(), RandomForestRegressor(10, random_state=0))
    for rows in 300, 3_000:
        yield _curve("Neighbours", "knn", "k", "n_neighbors", rows, seed, 3)
        yield _curve("Boosting", "boosting", "rounds", "max_iter", rows, seed, 3)
        yield _curve("Tree", "tree", "depth", "max_depth", rows, seed, 1)
        yield _curve("Forest", "forest", "trees", "n_estimators", rows, seed, 3)
    for rows in 50, 200:
        yield _curve("Network", "neural", "lam", "regressor__alpha", rows, seed, 5)
        yield _curve("Network", "neural", "epochs", "regressor__max_iter", rows, seed, 10)
    depth = "randomforestregressor__max_depth"
    for cores in 1, 2:
        yield _curve("Own pipeline", forest, depth, depth, 1_000, seed, 1, cores)
    yield _curve("Tree", "tree", "depth", "max_depth", 3_000, seed, 1, cores=2)


def _curve(label, model, knob, parameter, rows, seed, target, cores=1):
    X, y = regression(rows, 4, seed)
    options = {"cv": 5, "test_size": 0, "metric": "mse", "model": model}
    options["n_jobs"] = 1 if cores == 1 else None
    ev = Evaluator(X, y, **options)
    values = [value for value in ev.knobs[knob] if value]
    most = {knob: max(values)} if knob == "epochs" else {}  # so that none of its fits stops early
    bare = Pipeline([step for step in ev.estimator(**most).steps if step[0] in ("scale", "model")])

    def ours():
        return errors(Evaluator(X, y, **options).validation_curve(knob, values))

    def theirs():
        sweep = {"param_name": f"model__{parameter}", "param_range": values, "n_jobs": cores}
        return scores(validation_curve(bare, X, y, cv=ev.splits, scoring=MSE, **sweep))

    work = f"{label}, curve over {knob.rpartition('__')[2]}, {rows:,} rows"
    work += f", {cores} cores" if cores > 1 else ""
    return row(work, "`validation_curve`", ours, theirs, target, rounds=1 if cores == 1 else 6)


RACES = [three_curves, whole_grid, raw_table, logistic_curve, logistic_path, svm_grid, other_curves]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(machine(), end="\n\n")
    chosen = [run for run in RACES if any(word in run.__name__ for word in arguments.words)]
    header = "Work", "Peer", "Ours", "Peer's", "Faster by", "Target", "Results differ by"
    table(header, (line for run in chosen for line in run(arguments.seed)))
