"""The history, as settings: the changes that Undo takes back, and the steps of Improve.

Settings mean the same under any metric or splits, and a file can hold them.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from bvwidget.analysis.changes import chosen
from bvwidget.analysis.improvement import Step
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.decision import mirrored
from bvwidget.core.model.knob import freeze
from bvwidget.core.serialization import encode
from bvwidget.evaluator import Evaluator

#: The dataset's settings that Undo must restore for edited points to refer to the same rows.
SAMPLE = "dataset_rows", "sample"


class Setting(Protocol):
    """The part of a view that can be undone."""

    @property
    def evaluator(self) -> Evaluator: ...

    @property
    def candidate(self) -> Candidate: ...


@dataclass(frozen=True, eq=False)
class Change:
    #: The settings that it changed, as they were before and after.
    before: Mapping[str, Any]
    after: Mapping[str, Any]
    #: The label of the model that it led to.
    model: str
    #: The columns that it took out, and those that it put in.
    dropped: tuple[Hashable, ...]
    added: tuple[Hashable, ...]

    @classmethod
    def between(cls, old: Setting, new: Setting) -> Change:
        before, after = _settings(old), _settings(new)
        if old.candidate.family is new.candidate.family:
            before |= _defaults_beyond(new.candidate, before)
        names = [n for n in before if n in after and freeze(before[n]) != freeze(after[n])]
        back = {name: before[name] for name in names}
        if old.candidate.family is not new.candidate.family:
            back |= _model(old) | old.candidate.params
            names = [name for name in names if name not in old.candidate.params]
        was, now = old.candidate.features, new.candidate.features
        changed = {name: after[name] for name in names}
        return cls(back, changed, new.candidate.family.label, _less(was, now), _less(now, was))

    def reversal(self, view: Setting) -> dict[str, Any]:
        """Return the settings that undo this change, except those changed by hand since."""
        if view.candidate.family.label != self.model and "edits" not in self.after:
            return {}
        now = _settings(view)
        gone = {n for n, v in self.after.items() if n not in now or freeze(now[n]) != freeze(v)}
        if gone and "edits" in self.after:  # edits mean nothing on other rows
            return {}
        back = {name: value for name, value in self.before.items() if name not in gone}
        return back | (self._columns_back(view.candidate) if "features" in gone else {})

    def for_other_class(self) -> Change:
        return replace(
            self, before=_for_other_class(self.before), after=_for_other_class(self.after)
        )

    def _columns_back(self, candidate: Candidate) -> dict[str, Any]:
        """Return the `features` that undo this change, keeping the columns chosen by hand since."""
        now, usual = set(candidate.features), set(candidate.space.features)
        wanted = now - set(self.added) | usual & set(self.dropped)
        if not wanted or wanted == now:
            return {}
        return {"features": None if wanted == usual else wanted}


@dataclass(frozen=True, eq=False)
class PathStep:
    remedy: str
    change: str
    #: The model that it led to, and all of its params.
    settings: Mapping[str, Any]
    #: What Improve measured; None once the data, the splits or the metric are no longer the same.
    measured: Step | None = None

    @classmethod
    def to(cls, view: Setting, step: Step) -> PathStep:
        settings = _model(view) | view.candidate.params | chosen(view.candidate)
        return cls(step.remedy, step.change, settings, step)

    def route(self, view: Setting) -> dict[str, Any]:
        """Return the settings that turn a view into this step; empty if it is there already."""
        if encode(self.settings["model"]) != encode(view.candidate.family.model):
            return dict(self.settings)
        wanted = {n: v for n, v in self.settings.items() if n not in _model(view)}
        wanted |= _defaults_beyond(view.candidate, wanted)
        now = _settings(view)
        return {n: v for n, v in wanted.items() if n not in now or freeze(now[n]) != freeze(v)}

    def for_other_class(self) -> PathStep:
        return replace(self, settings=_for_other_class(self.settings))


def _for_other_class(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the settings that give the same classifier once the other class is positive."""
    threshold = settings.get("threshold")
    return settings if threshold is None else {**settings, "threshold": mirrored(threshold)}


def _model(view: Setting) -> dict[str, Any]:
    return {"model": view.evaluator.options.model, "knobs": view.evaluator.options.knobs}


def _settings(view: Setting) -> dict[str, Any]:
    found = {**view.candidate.params, **chosen(view.candidate)}
    found["edits"] = view.evaluator.options.edits
    if (dataset := view.evaluator.given.dataset) is not None:
        found |= dict(zip(SAMPLE, (len(dataset.y), dataset.random_state), strict=True))
    return found


def _defaults_beyond(candidate: Candidate, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults of the candidate's params that are not in `settings`."""
    return {n: candidate.space.knob(n).default for n in candidate.params if n not in settings}


def _less(columns: tuple[Hashable, ...], others: tuple[Hashable, ...]) -> tuple[Hashable, ...]:
    left_out = set(others)
    return tuple(name for name in columns if name not in left_out)
