"""The column of controls beside the charts."""

from collections.abc import Callable

import ipywidgets as widgets

from bvwidget.analysis.best import best
from bvwidget.ui import offers
from bvwidget.ui.inputs import Picker, Slider, button
from bvwidget.ui.state import State
from bvwidget.ui.tree import assign, close_tree, styled
from bvwidget.ui.view import View


class Controls:
    def __init__(self, state: State, search: Callable[[Callable[[View], View]], None]) -> None:
        self._state = state
        self._sliders: dict[str, Slider] = {}
        self._model = Picker(state, "model", "model", offers.models)
        self._pickers = [
            Picker(state, "metric", "metric", offers.metrics),
            Picker(state, "cv", "split", offers.splits),
        ]
        self._reshuffle = button(
            "Reshuffle",
            "Split the rows afresh. The test set stays sealed.",
            lambda: state.attempt({"reshuffles": state.view.evaluator.options.reshuffles + 1}),
        )
        buttons = [
            button("Best", "Go to the lowest validation error.", lambda: search(_best)),
            self._reshuffle,
            button(
                "Reset", "Go back to the start.", lambda: state.show(state.view.reset(state.first))
            ),
        ]
        self._buttons = styled(widgets.HBox(buttons), "bv-buttons")
        self.widget = styled(widgets.VBox(), "bv-controls")

    def follow(self) -> None:
        view = self._state.view
        before, self._sliders = self._sliders, {}
        for name in (*view.study.knobs, "rows"):
            kept = name in before and before[name].suits(view)
            self._sliders[name] = before.pop(name) if kept else Slider(self._state, name)
        controls: list[Slider | Picker] = [self._model, *self._sliders.values(), *self._pickers]
        for control in controls:
            control.follow(view)
        self._reshuffle.disabled = not view.study.splitting.ours
        assign(self.widget, children=(*(control.widget for control in controls), self._buttons))
        close_tree([slider.widget for slider in before.values()])


def _best(view: View) -> View:
    return view.at(best(view.study, view.setting))
