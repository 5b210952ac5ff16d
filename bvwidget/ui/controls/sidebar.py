"""The column of controls beside the charts."""

from collections.abc import Callable

import ipywidgets as widgets

from bvwidget.analysis.search.best import best
from bvwidget.charts.actions import Improve
from bvwidget.charts.transitions import reset
from bvwidget.charts.view import View
from bvwidget.core.model.candidate import Candidate
from bvwidget.ui.controls import choices
from bvwidget.ui.controls.bindings import Group, Picker, Press, Slider
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, close_tree, flag, styled


class Sidebar:
    def __init__(self, state: State, search: Callable[[Callable[[View], Candidate]], None]) -> None:
        def reshuffle() -> None:
            state.attempt({"reshuffles": state.view.evaluator.options.reshuffles + 1})

        self._state = state
        self._sliders: dict[str, Slider] = {}
        self._knobs = widgets.VBox()
        model = {"model": lambda: Picker(state, "model", "model", choices.models)}
        pickers = {
            "metric": lambda: Picker(state, "metric", "metric", choices.metrics),
            "cv": lambda: Picker(state, "cv", "split", choices.splits),
        }
        buttons = {
            "best": lambda: Press(
                "Best", "Go to the lowest validation error.", lambda: search(_best)
            ),
            "improve": lambda: Press(
                "Improve",
                "Race the models, and go to the best.",
                lambda: state.dispatch(Improve()),
            ),
            "reshuffle": lambda: Press(
                "Reshuffle", "Split again. The test set stays sealed.", reshuffle
            ),
            "reset": lambda: Press(
                "Reset", "Go back to the start.", lambda: state.show(reset(state.view, state.first))
            ),
        }
        when = dict.fromkeys(("best", "improve"), lambda view: not view.guess)
        self.groups = [
            Group(widgets.VBox(), model),
            Group(widgets.VBox(), pickers),
            Group(styled(widgets.HBox(), "bv-buttons"), buttons, when),
        ]
        first, *rest = (group.widget for group in self.groups)
        self.widget = styled(widgets.VBox([first, self._knobs, *rest]), "bv-controls")

    def follow(self, view: View) -> None:
        before, self._sliders = self._sliders, {}
        for name in filter(view.shows, (*view.candidate.knobs, "rows")):
            kept = name in before and before[name].suits(view)
            self._sliders[name] = before.pop(name) if kept else Slider(self._state, name)
            self._sliders[name].follow(view)
        assign(self._knobs, children=tuple(slider.widget for slider in self._sliders.values()))
        close_tree([slider.widget for slider in before.values()])
        for group in self.groups:
            group.follow(view)
        flag(self.widget, "bv-hidden", not self._sliders and not any(g.shown for g in self.groups))


def _best(view: View) -> Candidate:
    return best(view.problem, view.candidate)
