"""Fitting a family's models on a split. Fast paths subclass Solver, and must agree with it."""

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Protocol

import numpy as np
from sklearn import config_context
from sklearn.pipeline import Pipeline

from bvwidget.core import config
from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import foreign_code
from bvwidget.core.evaluation.status import NOT_CONVERGED, OK, Status
from bvwidget.core.evaluation.threads import one_blas_thread
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import freeze
from bvwidget.core.model.prediction import Prediction, join, of_classes, shares_from_decision
from bvwidget.core.splitting.splits import Split

Settings = Sequence[Mapping[str, Any]]


class Recipe(Protocol):
    """What a solver needs of a family."""

    is_ours: ClassVar[bool]

    def steps(self, params: Mapping[str, Any], inputs: Inputs) -> Steps: ...

    def config(self) -> dict[str, Any]: ...

    def needs_codes(self, data: Data) -> bool: ...


@dataclass(frozen=True)
class Models:
    """Models trained on the same rows, and how each fit went."""

    predict: Callable[[Any], Prediction]
    statuses: Sequence[Status]


class Solver:
    """Fits each setting by itself, with scikit-learn."""

    #: Knobs whose values share work, so that they are best fitted in one call.
    shares: tuple[str, ...] = ()

    def __init__(self, family: Recipe, inputs: Inputs) -> None:
        self.family, self.inputs, self.target = family, inputs, inputs.data.target

    @property
    def y(self) -> np.ndarray:
        """The target values that the steps are fitted to."""
        return self.target.values

    def codes(self, predicted: np.ndarray) -> np.ndarray:
        """Convert the labels that the steps predict to class codes."""
        return predicted

    def is_quick(self, rows: int) -> bool:
        """Whether a whole grid of settings takes no more than a second or two."""
        return False

    def is_local(self, rows: int) -> bool:
        """Whether its fits should always run on the calling thread, never on workers."""
        return self.is_quick(rows)

    def prepare(self, jobs: Sequence[tuple[Split, Settings]]) -> None:
        """Precompute for upcoming local fits, where doing them together is cheaper."""

    def check(self, settings: Settings, rows: int) -> None:
        """Refuse settings that are past a limit, before anything is built."""
        self.inputs.check()

    @contextmanager
    def running(self) -> Generator[None]:
        """Apply the family's scikit-learn settings and thread limit while fitting or predicting."""
        needed = self.family.config()
        with (
            config_context(**config.DEFAULTS | needed)
            if needed or config.changed()
            else nullcontext(),
            one_blas_thread() if self.family.is_ours else nullcontext(),
        ):
            yield

    def fitting(self, model: Any, rows: np.ndarray) -> AbstractContextManager:
        """Return a context for one fit to these rows. It yields keyword arguments for `fit`."""
        return nullcontext({})

    def batch_key(self, params: Mapping[str, Any]) -> Hashable:
        return tuple(freeze(value) for name, value in params.items() if name not in self.shares)

    def fit(self, split: Split, settings: Settings) -> Models:
        """Train a model for each setting on the split's training rows."""
        models = [self.fitted(split, params) for params in settings]
        return Models(partial(self.predict, models), [convergence(model) for model in models])

    def steps(self, params: Mapping[str, Any]) -> Steps:
        """Steps that can be fitted to `y`."""
        return self.family.steps(params, self.inputs)

    def fitted(self, split: Split, params: Mapping[str, Any]) -> Any:
        steps = self.steps(params)
        return self.trained(steps[0][1] if len(steps) == 1 else Pipeline(steps), split)

    def trained(self, model: Any, split: Split) -> Any:
        X = self.inputs.encoded(split, "train")
        with foreign_code(), self.fitting(model, split.train) as arguments:
            model.fit(X, self.y[split.train], **arguments)
        return model

    def squared_errors(self, splits: Sequence[Split], settings: Settings) -> np.ndarray | None:
        """Mean squared errors by side, setting and split, if they can be had without predicting.

        NaN leaves an entry to `fit`.
        """
        return None

    def predict(self, models: Sequence[Any], X: Any) -> Prediction:
        with foreign_code():
            return join([self._predict(model, X) for model in models], axis=0)

    def _predict(self, model: Any, X: Any) -> Prediction:
        if type(model) is Pipeline and len(model) > 1 and self.target.has_classes:  # transform once
            X, model = model[:-1].transform(X), model[-1]
        predicted = np.ravel(model.predict(X))
        if not self.target.has_classes:
            return Prediction(predicted.astype(float)[None])
        codes, classes = self.codes(predicted), len(self.target.classes)
        seen = self.codes(model.classes_) if hasattr(model, "classes_") else np.arange(classes)
        if hasattr(model, "predict_proba"):
            shares = np.asarray(model.predict_proba(X), dtype=float)
        elif hasattr(model, "decision_function") and (len(seen) == 2 or not _pairwise(model)):
            shares = shares_from_decision(model.decision_function(X))
        else:
            return Prediction(codes[None], np.eye(classes)[codes][None])
        return of_classes(codes[None], shares[None], seen, classes)


def _pairwise(model: Any) -> bool:
    return getattr(model, "decision_function_shape", None) == "ovo"


def convergence(model: Any) -> Status:
    """Return whether a fitted model converged, from its attributes.

    Catching ConvergenceWarning on a thread would swallow the user's warnings too.
    """
    inner = getattr(model, "regressor_", getattr(model, "classifier_", None))
    if isinstance(model, Pipeline) or inner is not None:
        return convergence(model[-1] if inner is None else inner)
    if hasattr(model, "fit_status_"):
        return NOT_CONVERGED if model.fit_status_ else OK
    steps, limit = getattr(model, "n_iter_", None), getattr(model, "max_iter", None)
    # Boosting counts its rounds as iterations, and is meant to use them all.
    if steps is None or limit is None or hasattr(model, "n_trees_per_iteration_"):
        return OK
    return NOT_CONVERGED if np.max(steps) >= limit else OK
