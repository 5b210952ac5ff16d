"""Sliders, pickers and buttons. Each writes to the state, and follows it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import ipywidgets as widgets

from bvwidget.analysis.best import best
from bvwidget.core.splits import HOLDOUT, Folds, share_name
from bvwidget.core.words import show
from bvwidget.ui.state import State
from bvwidget.ui.tree import assign, close_tree, styled
from bvwidget.ui.view import View

Choices = Sequence[tuple[str, Any]]


class Choice:
    """A widget with a list of options, tied to one name in the state."""

    def __init__(self, state: State, name: str, widget: Any) -> None:
        self.widget = widget
        self._values: list[Any] = []
        self._following = False

        def chosen(change: dict) -> None:
            with state.lock:
                if not self._following and change["new"] is not None:
                    state.attempt({name: self._values[change["new"]]})

        widget.observe(chosen, "index")

    def show(self, choices: Choices, index: int) -> None:
        self._following = True
        try:
            self._values = [value for _, value in choices]
            options = tuple((label, i) for i, (label, _) in enumerate(choices))
            with self.widget.hold_sync():
                assign(self.widget, options=options, disabled=len(choices) < 2)
                self.widget.index = index
        finally:
            self._following = False


class Slider(Choice):
    """The browser does not follow a change in a slider's options, so they are fixed."""

    def __init__(self, state: State, name: str) -> None:
        self._own, self._knob = state.view.study.knob(name), state.view.knob(name)
        slider = widgets.SelectionSlider(options=[("", 0)], description=self._knob.label)
        super().__init__(state, name, styled(slider, f"bv-knob-{name}"))

    def suits(self, view: View) -> bool:
        """A value off the grid keeps its place, as a new slider would end a drag."""
        own, name = view.study.knob(self._knob.name), self._knob.name
        return own is self._own and self._knob.including(view.params[name]) is self._knob

    def follow(self, view: View) -> None:
        choices = [(show(value), value) for value in self._knob.values]
        self.show(choices, self._knob.position(view.params[self._knob.name]))


class Picker(Choice):
    """`offer` gives the choices, and the label of the present one."""

    def __init__(
        self, state: State, name: str, label: str, offer: Callable[[View], tuple[Choices, str]]
    ) -> None:
        super().__init__(
            state, name, styled(widgets.Dropdown(description=label), f"bv-pick-{name}")
        )
        self._offer = offer

    def follow(self, view: View) -> None:
        choices, present = self._offer(view)
        self.show(choices, [label for label, _ in choices].index(present))


def button(label: str, tip: str, action: Callable[[], None]) -> widgets.Button:
    widget = widgets.Button(description=label, tooltip=tip)
    widget.on_click(lambda _: action())
    return styled(widget, "bv-button-" + label.lower().replace(" ", "-"))


class Controls:
    def __init__(self, state: State, search: Callable[[Callable[[View], View]], None]) -> None:
        self._state = state
        self._sliders: dict[str, Slider] = {}
        self._pickers = [
            Picker(state, "metric", "metric", self._metrics),
            Picker(state, "cv", "split", self._splits),
        ]
        self._reshuffle = button(
            "Reshuffle",
            "Split the rows afresh. The test set stays sealed.",
            lambda: state.attempt({"reshuffles": state.view.evaluator.options.reshuffles + 1}),
        )
        buttons = [
            button("Best", "Go to the lowest validation error.", lambda: search(_best)),
            self._reshuffle,
            button("Reset", "Go back to the start.", lambda: state.show(state.first)),
        ]
        self._buttons = styled(widgets.HBox(buttons), "bv-buttons")
        self.widget = styled(widgets.VBox(), "bv-controls")

    def follow(self) -> None:
        view = self._state.view
        before, self._sliders = self._sliders, {}
        for name in (*view.study.knobs, "rows"):
            kept = name in before and before[name].suits(view)
            self._sliders[name] = before.pop(name) if kept else Slider(self._state, name)
        controls: list[Slider | Picker] = [*self._sliders.values(), *self._pickers]
        for control in controls:
            control.follow(view)
        self._reshuffle.disabled = not view.study.splitting.ours
        assign(self.widget, children=(*(control.widget for control in controls), self._buttons))
        close_tree([slider.widget for slider in before.values()])

    def _metrics(self, view: View) -> tuple[Choices, str]:
        choices: dict[str, Any] = {m.label: name for name, m in view.study.metrics.items()}
        for known in self._state.first, view:
            if callable(known.evaluator.metric):
                choices[known.study.metric.label] = known.evaluator.metric
        return list(choices.items()), view.study.metric.label

    def _splits(self, view: View) -> tuple[Choices, str]:
        sealed, rows = len(view.study.test_rows), len(view.study.target.rows)
        choices: dict[str, Any] = {str(cv): cv for cv in (Folds(5, 3), Folds(5), Folds(10))}
        for share in HOLDOUT, 0.3 * (1 - sealed / rows):
            choices[share_name(share, sealed, rows)] = share
        for known in self._state.first, view:
            choices.setdefault(known.study.splitting.description, known.evaluator.options.cv)
        return list(choices.items()), view.study.splitting.description


def _best(view: View) -> View:
    return replace(view, setting=best(view.study, view.setting))
