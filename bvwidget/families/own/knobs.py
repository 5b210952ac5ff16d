"""Knobs for common estimators, with ranges that suit the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.core.knob import counts_up_to, steps_around
from bvwidget.families.own.inspection import library, parts
from bvwidget.families.own.libraries import parameters, spelling

MOST_KNOBS = 3
_MORE = "C gamma degree depth max_depth max_leaf_nodes num_leaves max_leaves n_components k n_knots"
_LESS = (
    "alpha ccp_alpha n_neighbors min_samples_leaf min_samples_split min_child_samples "
    "min_child_weight reg_alpha reg_lambda l2_regularization var_smoothing min_df reg_param "
    "l2_leaf_reg min_data_in_leaf"
)
_ROUNDS = "n_estimators", "max_iter", "iterations", "num_boost_round", "num_trees"


@dataclass(frozen=True)
class Scales:
    rows: int
    #: Of each column, as the model sees it.
    variances: np.ndarray
    #: Of the target; 1 for classes.
    spread: float


def _boosts(owner: Any) -> bool:
    return any(word in type(owner).__name__ for word in ("Boost", "XGB", "LGBM"))


def flexibility(owner: Any, name: str) -> int:
    """+1 if higher values of a parameter fit more closely, −1 if less, 0 if neither or unknown."""
    if _boosts(owner) and name in (*_ROUNDS, "gamma"):
        return -1 if name == "gamma" else +1
    return +1 if name in _MORE.split() else -1 if name in _LESS.split() else 0


def dilution(owner: Any, name: str) -> int:
    """See Knob.dilution. The alpha of Lasso or of SGD is per row already."""
    fixed = type(owner).__name__.startswith(("Ridge", "KernelRidge", "MLP"))
    return -1 if name == "C" else int(name == "n_neighbors" or (name == "alpha" and fixed))


def suggested(model: Any, scales: Scales) -> dict[str, tuple[Any, ...]]:
    """Values by parameter, for the last steps first."""
    if hasattr(model, "param_grid") or hasattr(model, "param_distributions"):
        return {}  # a search sets the parameters itself
    found: dict[str, tuple[Any, ...]] = {}
    for prefix, owner in reversed(parts(model).items()):
        names, ranges = parameters(owner), _ranges(owner, scales)
        found |= {prefix + spelling(owner, n): v for n, v in ranges.items() if n in names}
    return dict(list(found.items())[:MOST_KNOBS])


def _ranges(owner: Any, scales: Scales) -> dict[str, tuple[Any, ...]]:
    kind, rows, variance = type(owner).__name__, scales.rows, scales.variances.mean()
    kernel, rates = getattr(owner, "kernel", "linear"), steps_around(0.1, 4)[:-2]
    if not hasattr(owner, "predict"):
        widths = counts_up_to(min(len(scales.variances), rows // 2))
        by_kind = {
            "PolynomialFeatures": {
                "degree": tuple(range(1, 1 + max(2, 10 // len(scales.variances))))
            }
        }
        by_kind |= {"PCA": {"n_components": widths}, "SelectKBest": {"k": widths}}
        return by_kind.get(kind, {})
    depths, rounds = (1, 2, 3, 4, 6, 8), (5, 10, 20, 50, 100, 200, 400)
    if library(owner) == "catboost":
        return {"depth": depths, "iterations": rounds, "learning_rate": rates}
    if _boosts(owner):
        size = {"num_leaves": (2, 4, 8, 16, 31, 64), "max_leaf_nodes": (2, 4, 8, 16, 31, 64)}
        if not kind.startswith(("Hist", "LGBM")):
            size = {"max_depth": depths}
        return {**size, "n_estimators": rounds, "max_iter": rounds, "learning_rate": rates}
    if kind.startswith("MLP"):
        rate = {"learning_rate_init": steps_around(0.01, 4)} if owner.solver != "lbfgs" else {}
        return {"alpha": steps_around(0.03, 6), **rate}
    if kind.startswith("SGD"):
        rate = (
            {"eta0": steps_around(0.003 / variance, 4)} if owner.learning_rate != "optimal" else {}
        )
        return {"alpha": steps_around(0.003 * variance, 6), **rate}
    if kind.startswith(("Lasso", "ElasticNet")):
        alpha = steps_around(0.01 * scales.spread * np.sqrt(variance), 5)
    elif kind.startswith("Ridge"):
        alpha = steps_around(0.01 * rows * np.exp(np.log(scales.variances + 1e-300).mean()), 8)
    else:
        alpha = steps_around(0.1, 6)
    linear = kernel == "linear"
    C = (
        steps_around(0.3 * scales.spread / variance, 6)
        if linear
        else steps_around(3 * scales.spread, 5)
    )
    return {
        "max_depth": tuple(depth for depth in (1, 2, 3, 4, 6, 8, 12, 16) if 2**depth <= 32 * rows),
        "min_samples_leaf": counts_up_to(rows // 4)[::2],
        "n_neighbors": counts_up_to(min(rows * 2 // 3, 100)),
        "C": C,
        "alpha": alpha,
        **({} if linear else {"gamma": steps_around(0.5 / scales.variances.sum(), 4)}),
        "var_smoothing": tuple(10.0**power for power in range(-11, 2, 2)),
    }
