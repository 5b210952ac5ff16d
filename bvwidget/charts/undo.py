"""Taking one change back, and leaving alone whatever has been changed by hand since."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from bvwidget.analysis.changes import chosen
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.knob import freeze
from bvwidget.evaluator import Evaluator

#: What a change of the built-in data takes with it, beside the points edited by hand.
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

    @classmethod
    def between(cls, old: Setting, new: Setting) -> Change:
        before, after = _settings(old), _settings(new)
        if old.candidate.family is new.candidate.family:  # a param with no slider may be unset
            unset = new.candidate.params.keys() - before.keys()
            before |= {name: old.candidate.space.knob(name).default for name in unset}
        names = [n for n in before if n in after and freeze(before[n]) != freeze(after[n])]
        back = {name: before[name] for name in names}
        if old.candidate.family is not new.candidate.family:
            options = old.evaluator.options
            back |= {"model": options.model, "knobs": options.knobs, **old.candidate.params}
            names = [name for name in names if name not in old.candidate.params]
        return cls(back, {name: after[name] for name in names}, new.candidate.family.label)

    def reversal(self, view: Setting) -> dict[str, Any]:
        """The settings that take it back; none if nothing of it is left."""
        if view.candidate.family.label != self.model and "edits" not in self.after:
            return {}
        now = _settings(view)
        gone = {n for n, v in self.after.items() if n not in now or freeze(now[n]) != freeze(v)}
        if gone and "edits" in self.after:  # edits mean nothing on other rows
            return {}
        return {name: value for name, value in self.before.items() if name not in gone}


def _settings(view: Setting) -> dict[str, Any]:
    found = {**view.candidate.params, **chosen(view.candidate)}
    found["edits"] = view.evaluator.options.edits
    if (dataset := view.evaluator.given.dataset) is not None:
        found |= dict(zip(SAMPLE, (len(dataset.y), dataset.random_state), strict=True))
    return found
