"""A new Evaluator against scikit-learn, side by side on the same splits.

python -m benchmarks.peers [--seed N] [word ...]    only the races whose function has a word
"""

import argparse
import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import learning_curve, validation_curve

from benchmarks.common import (
    LAMS,
    SHAPES,
    classes,
    duration,
    machine,
    polynomial,
    race,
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
    for shape, target in zip(SHAPES, (50, 20, 8, 30), strict=True):
        yield _three_curves(*shape, seed, target)


def _three_curves(rows, columns, top, seed, target):
    X, y = regression(rows, columns, seed)
    splits = Evaluator(X, y, cv=5, test_size=0).splits
    degrees, degree = list(range(1, top + 1)), (top + 1) // 2
    sizes = (np.linspace(0.1, 1, 10) * len(splits[0][0])).astype(int)

    def ours():
        ev = Evaluator(X, y, cv=5, test_size=0, metric="mse")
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


RACES = [three_curves, logistic_curve]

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
