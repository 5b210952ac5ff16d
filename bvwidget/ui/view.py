"""Everything that the screen depends on, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bvwidget.core.engine import Setting
from bvwidget.core.knob import Knob
from bvwidget.core.options import NAMES
from bvwidget.core.study import Study
from bvwidget.evaluator import Evaluator


@dataclass(frozen=True, eq=False)
class View:
    evaluator: Evaluator
    setting: Setting

    @classmethod
    def open(cls, X: Any, y: Any, settings: Mapping[str, Any]) -> "View":
        options, params = part(settings)
        evaluator = Evaluator(X, y, **options)
        return cls(evaluator, evaluator.study.setting(params, NAMES))

    @property
    def study(self) -> Study:
        return self.evaluator.study

    @property
    def params(self) -> dict[str, Any]:
        setting = self.setting
        return {**setting.params, "rows": setting.rows, "features": setting.features}

    def knob(self, name: str) -> Knob:
        """A knob, with a place for its present value."""
        return self.study.knob(name).including(self.params[name])

    def changed(self, changes: Mapping[str, Any]) -> "View":
        """The view after a change of any options and params. Raises ValueError if one is bad."""
        options, params = part(changes)
        if not options:
            return replace(self, setting=self.study.change(self.setting, params, NAMES))
        evaluator = self.evaluator.with_options(**options)
        setting = evaluator.study.setting({**self._carried(evaluator.study), **params}, NAMES)
        return replace(self, evaluator=evaluator, setting=setting)

    def _carried(self, study: Study) -> dict[str, Any]:
        """The params that keep their meaning in another study."""
        old, setting = self.study, self.setting
        same_model = type(study.family) is type(old.family) and study.target.task == old.target.task
        carried = {n: v for n, v in setting.params.items() if same_model and n in study.knobs}
        if setting.rows < min(old.subsets.most, study.subsets.most):
            carried["rows"] = setting.rows
        if setting.features != old.table.features:
            carried["features"] = setting.features
        return carried


def part(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options among these settings, and the rest: params."""
    options = {name: value for name, value in settings.items() if name in NAMES}
    return options, {name: value for name, value in settings.items() if name not in options}
