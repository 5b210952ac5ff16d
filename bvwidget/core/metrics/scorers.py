"""The `metric` option as an error: from a name, a scikit-learn scorer, or a function."""

import inspect
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from sklearn import metrics as sk

from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError, reason, unknown
from bvwidget.core.formatting import listing
from bvwidget.core.metrics import metric as metrics
from bvwidget.core.metrics.metric import Metric, Needs
from bvwidget.core.metrics.own_metric import OwnFunction
from bvwidget.core.metrics.probe import Probe, make_probe
from bvwidget.core.metrics.replay import Replay
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.quiet import quietly

#: scikit-learn's scoring names and functions that equal one of our metrics.
SAME = {
    "mse": ("neg_mean_squared_error", sk.mean_squared_error),
    "rmse": ("neg_root_mean_squared_error", sk.root_mean_squared_error),
    "mae": ("neg_mean_absolute_error", sk.mean_absolute_error),
    "r2": ("r2", sk.r2_score),
    "error": ("accuracy", sk.accuracy_score),
    "log_loss": ("neg_log_loss", sk.log_loss),
    "brier": ("neg_brier_score", sk.brier_score_loss),
    "balanced_accuracy": ("balanced_accuracy", sk.balanced_accuracy_score),
    "roc_auc": ("roc_auc_ovr", sk.roc_auc_score),
}
#: Scoring names that equal our metrics when there are more than two classes.
MACRO = {"f1_macro": "f1", "precision_macro": "precision", "recall_macro": "recall"}
#: Names of a metric's second argument that ask for probabilities, and for ranking scores.
PROBABILITIES, RANKING = ("y_proba", "y_prob"), ("y_score", "pred_decision")
SCORER = type(sk.make_scorer(sk.r2_score))
MADE_OF = re.compile(r"make_scorer\((?:functools.partial\(<function )?(\w+)")


@dataclass(frozen=True, eq=False)
class Context:
    """The target and classes that a metric is resolved against."""

    target: Target
    #: The rows outside the test set.
    rows: np.ndarray
    offered: dict[str, Metric]
    #: The classes of those rows, and the positive one of two.
    seen: np.ndarray
    positive: int | None
    is_positive_chosen: bool

    @cached_property
    def probe(self) -> Probe:
        return make_probe(self.target, self.rows)


def choose_metric(metric: Any, context: Context) -> Metric:
    if isinstance(metric, str) and metric in context.offered:
        return context.offered[metric]
    if (ours := _same_as_ours(metric, context)) is not None:
        return ours
    if isinstance(metric, str) and metric in sk.get_scorer_names():
        return _from_name(metric, context)
    if not callable(metric):
        raise _unknown(metric, context)
    if _is_scorer(metric):
        return _from_scorer(metric, context)
    if _is_sklearns(_unwrapped(metric)) or _response_method(metric, context) != "predict":
        return _from_score_function(metric, context)
    return _from_own_function(metric, context)


def _unknown(metric: Any, context: Context) -> InputError:
    """Return the error for an unknown metric. It may suggest any scoring name, but lists ours."""
    error = unknown(f"{context.target.task} metric", metric, context.offered, sk.get_scorer_names())
    return InputError(f"{error} Or give one scikit-learn scoring name, scorer or function.")


def _same_as_ours(metric: Any, context: Context) -> Metric | None:
    """Return our equivalent of a scikit-learn metric, or None. Ours are much faster."""
    ours = context.offered if context.target.has_classes else context.offered | {"r2": metrics.R2}
    if isinstance(metric, str) and metric in MACRO and context.target.has_classes:
        name = MACRO[metric]
        return ours[name] if context.positive is None else metrics.macro_average(name)
    for name, (scoring, function) in SAME.items():
        if metric is function or (isinstance(metric, str) and metric == scoring):
            return ours.get(name)
        if name in ours and _described(metric) == _description_of(scoring):
            # The description holds only the function's name, which another may share.
            given = _from_scorer(metric, context)
            y, prediction = context.probe.y, context.probe.prediction
            if np.allclose(given.error(y, prediction), ours[name].error(y, prediction), 1e-9, 0):
                return ours[name]
    return None


def _from_name(name: str, context: Context) -> Metric:
    scorer = sk.get_scorer(name)
    labels = _labels_for(getattr(sk, _name(scorer), scorer), context)
    replay = Replay(scorer, labels, context.seen)
    is_loss = name.startswith("neg_")
    needs = _needs(replay, name, context)
    return _metric(replay, name.removeprefix("neg_"), name, is_loss, needs)


def _from_scorer(scorer: Callable, context: Context) -> Metric:
    replay, name = Replay(scorer, context.target.labels, context.seen), _name(scorer)
    needs, probe = _needs(replay, name, context), context.probe
    if isinstance(scorer, SCORER) and probe.direction(replay.scores) < 0:
        raise InputError(
            f"metric=make_scorer({name}) gives perfect predictions its worst score. Set "
            "greater_is_better to False for an error, and to True for a score."
        )
    if described := _described(scorer):
        is_loss = "greater_is_better=False" in described
    elif isinstance(scorer, SCORER):
        is_loss = bool(replay.scores(probe.y, probe.prediction[:1])[0] <= 0)
    else:
        is_loss = name.startswith("neg_")
    return _metric(replay, name.removeprefix("neg_"), id(scorer), is_loss, needs)


def _from_score_function(function: Callable, context: Context) -> Metric:
    """Return the metric for a scikit-learn function, or for one that takes probabilities."""
    method, name = _response_method(function, context), _name(function)
    scorer = sk.make_scorer(function, response_method=method)
    replay = Replay(scorer, _labels_for(function, context), context.seen)
    needs = _needs(replay, name, context)
    is_loss = context.probe.direction(replay.scores) <= 0
    if is_loss:
        scorer = sk.make_scorer(function, response_method=method, greater_is_better=False)
    return _metric(replace(replay, scorer=scorer), name, id(function), is_loss, needs)


def _from_own_function(function: Callable, context: Context) -> Metric:
    name = _name(function).replace("<lambda>", "custom error")
    whole = OwnFunction(function, context.target.labels, context.probe)
    return Metric(name, name, whole=whole, variant=("function", id(function)))


def _metric(replay: Replay, name: str, key: Hashable, is_loss: bool, needs: Needs) -> Metric:
    name = name.replace("<lambda>", "custom error" if is_loss else "custom score")
    return Metric(
        name,
        name if is_loss else f"1 − {name}",
        whole=partial(_below, 0 if is_loss else 1, replay.scores),
        variant=(key, None if replay.labels is None else tuple(replay.labels.tolist())),
        needs=needs,
        is_score=not is_loss,
    )


def _below(top: int, scores: metrics.Scorer, y: np.ndarray, prediction: Prediction) -> np.ndarray:
    return top - scores(y, prediction)


def _needs(replay: Replay, name: str, context: Context) -> Needs:
    """Return which kinds of prediction the scorer uses. Raise if it cannot score this target."""
    probe = context.probe
    try:
        with quietly():
            score, needs = replay.score(probe.y, probe.imperfect)
    except Exception as error:
        raise InputError(
            f"metric={name} cannot score this {context.target.task} target from predictions "
            f"alone: a scorer can call predict, predict_proba, decision_function and score on X, "
            f"but not read X or the fitted model. {reason(error).rstrip('.')}. Change it, or "
            f"choose from {listing(context.offered, 16)}."
        ) from error
    if Needs.RANKING in needs and context.positive is None:
        # Of many classes' decision function, probabilities keep only the order within each row.
        uneven = probe.imperfect.shares * (1 + np.arange(len(probe.y)))[:, None]
        if replay.scores(probe.y, Prediction(probe.imperfect.values, uneven)[None])[0] != score:
            raise InputError(
                f"metric={name} reads the decision function of {len(context.seen)} classes, which "
                "is not kept. Pass make_scorer(..., response_method='predict_proba') instead."
            )
    return needs


def _labels_for(function: Callable, context: Context) -> np.ndarray | None:
    """Return the labels to show a scorer, recoded if needed so that the positive class is 1."""
    labels, positive = context.target.labels, context.positive
    keywords = getattr(function, "keywords", {})
    is_open = "pos_label" in _parameters(function) and not {"pos_label", "labels"} & set(keywords)
    if labels is None or positive is None or not (is_open and _is_sklearns(_unwrapped(function))):
        return labels
    if 1 in labels.tolist() and not context.is_positive_chosen:
        return labels
    return (np.arange(len(labels)) == positive).astype(int)


def _response_method(function: Callable, context: Context) -> str:
    second = "".join(list(_parameters(function))[1:2])
    if not context.target.has_classes:
        return "predict"
    if second in PROBABILITIES:
        return "predict_proba"
    if second not in RANKING:
        return "predict"
    is_margin = second == "pred_decision" or _unwrapped(function) is sk.average_precision_score
    return "decision_function" if is_margin and context.positive is not None else "predict_proba"


def _is_scorer(function: Callable) -> bool:
    """Whether it is called as scorer(estimator, X, y)."""
    parameters = _parameters(function)
    required = [
        p for p in parameters.values() if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]
    return len(required) == 3 or list(parameters)[:1] == ["estimator"]


def _is_sklearns(function: Callable) -> bool:
    return getattr(sk, getattr(function, "__name__", ""), None) is function


def _parameters(function: Callable) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except TypeError, ValueError:  # some compiled functions have no signature
        return {}


def _unwrapped(function: Callable) -> Callable:
    return _unwrapped(function.func) if isinstance(function, partial) else function


def _name(function: Callable) -> str:
    if made := MADE_OF.match(_described(function)):
        return made[1]
    return getattr(_unwrapped(function), "__name__", "<lambda>")


def _described(scorer: Any) -> str:
    """Return a scorer's repr, the only public record of its function and sign; else ""."""
    return repr(scorer) if isinstance(scorer, SCORER) else ""


@cache
def _description_of(name: str) -> str:
    return _described(sk.get_scorer(name))
