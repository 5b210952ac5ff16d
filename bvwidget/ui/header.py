"""The line about the data, and the line that says why an action failed."""

import html

import ipywidgets as widgets

from bvwidget.core.words import count
from bvwidget.ui.state import State
from bvwidget.ui.tree import styled
from bvwidget.ui.view import View


class Header:
    def __init__(self, state: State) -> None:
        self._state = state
        self._summary = styled(widgets.HTML(), "bv-summary")
        self._problem = styled(widgets.HTML(), "bv-verdict")
        self.widget = widgets.VBox(
            [styled(widgets.HBox([self._summary]), "bv-header"), self._problem]
        )

    def follow(self) -> None:
        line = html.escape(summary(self._state.view))
        self._summary.value = f'<div class="bv-line" title="{line}">{line}</div>'
        problem = html.escape(self._state.problem)
        self._problem.value = problem and f'<div class="bv-message" role="alert">{problem}</div>'


def summary(view: View) -> str:
    study, target = view.study, view.study.target
    task = f"{len(target.classes)} classes" if target.has_classes else "regression"
    sealed = (
        f"{count(len(study.test_rows), 'test row')} sealed"
        if len(study.test_rows)
        else "no test set"
    )
    parts = [
        f"{count(len(target.rows), 'row')} × {count(len(view.setting.features), 'column')}",
        f"{target.name}: {task}",
        study.splitting.description,
        sealed,
        study.metric.label,
    ]
    return " · ".join(parts)
