"""Everything that the screen depends on, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bvwidget.core.engine import Setting
from bvwidget.core.knob import Knob
from bvwidget.core.metrics import convert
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
        evaluator = self._with_options(options)
        setting = evaluator.study.setting({**self._carried(evaluator), **params}, NAMES)
        return replace(self, evaluator=evaluator, setting=setting)

    def _with_options(self, options: dict[str, Any]) -> Evaluator:
        """Options that were not named are kept for as long as they still make sense."""
        old = self.evaluator
        if not options.keys() & {"task", "model", "metric"}:
            return old.with_options(**options)
        unset = dict.fromkeys(("metric", "positive", "target_error"))
        new = old.with_options(**unset | options)
        kept = {name: getattr(old.options, name) for name in unset if name not in options}
        if new.task != old.task:
            return new
        if isinstance(kept.get("metric"), str) and kept["metric"] not in new.study.scoring.offered:
            del kept["metric"]
        goal = kept.pop("target_error", None)
        new = new.with_options(**kept)
        if goal is None:
            return new
        return new.with_options(target_error=convert(goal, old.study.metric, new.study.metric))

    def _carried(self, evaluator: Evaluator) -> dict[str, Any]:
        """The params that keep their meaning in another study."""
        old, setting, study = self.study, self.setting, evaluator.study
        model, before = evaluator.options.model, self.evaluator.options.model
        same_model = (model is before or model == before) and evaluator.task == self.evaluator.task
        carried = dict(setting.params) if same_model else {}
        if setting.rows < min(old.subsets.most, study.subsets.most):
            carried["rows"] = setting.rows
        if setting.features != old.family.features:
            carried["features"] = setting.features
        return carried


def part(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options among these settings, and the rest: params."""
    options = {name: value for name, value in settings.items() if name in NAMES}
    return options, {name: value for name, value in settings.items() if name not in options}
