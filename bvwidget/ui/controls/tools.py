"""The choice of data, the buttons beside the tabs, and the controls inside panels."""

import ipywidgets as widgets

from bvwidget.charts.actions import Undo
from bvwidget.charts.view import View
from bvwidget.charts.wording import threshold_label
from bvwidget.core.formatting import abridged, digits_of
from bvwidget.params import THRESHOLDS
from bvwidget.ui.controls import choices
from bvwidget.ui.controls.bindings import Group, Makers, NumberBox, Picker, Press, Steps, Switch
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import styled

DATASET_ROWS = 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1_000, 2_000, 5_000
NOISES = tuple(step / 20 for step in range(41))
THRESHOLD_STEPS = sorted({*THRESHOLDS, *(step / 100 for step in range(101))})


class ThresholdSlider(Steps):
    """The threshold's slider, whose label says if it applies to a score and not a probability."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "threshold", "", THRESHOLD_STEPS, lambda v: v.candidate.threshold)

    def follow(self, view: View) -> None:
        self.put(description=threshold_label(view.candidate.family))
        super().follow(view)


class PlaySwitch(Switch):
    """The Play button, whose label names the knob that it sweeps."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "playing", "Play", "Pause", "Sweep the knob that was moved last.")

    def label(self, view: View, on: bool) -> str:
        return f"{super().label(view, on)} {abridged(view.knob(view.focus).label, 18)}"


def data_tools(state: State) -> Group:
    def new_sample() -> None:
        assert state.view.dataset is not None
        state.attempt({"sample": state.view.dataset.random_state + 1})

    def noise(view: View) -> float:
        return view.dataset.truth.noise if view.dataset and view.dataset.truth else 0

    makers: Makers = {
        "dataset": lambda: Picker(state, "dataset", "data", choices.datasets),
        "noise": lambda: Steps(state, "noise", "noise SD", NOISES, noise),
        "dataset_rows": lambda: Steps(
            state, "dataset_rows", "rows", DATASET_ROWS, lambda view: len(view.evaluator.given.y)
        ),
        "new_sample": lambda: Press("New sample", "Draw the data again.", new_sample),
    }
    return Group(styled(widgets.HBox(), "bv-data"), makers)


def chart_tools(state: State) -> Group:
    many = "Overlay twenty fits on fresh or resampled rows, and their mean."
    makers: Makers = {
        "points": lambda: Picker(state, "points", "", choices.tools),
        "undo": lambda: Press(
            "Undo edit", "Take back the last edit.", lambda: state.dispatch(Undo())
        ),
        "many_fits": lambda: Switch(state, "many_fits", "Many fits", "One fit", many),
        "play": lambda: PlaySwitch(state),
        "pin": lambda: Switch(
            state, "pinned", "Pin", "Unpin", "Keep these curves, to compare with."
        ),
        "guess": lambda: Switch(
            state, "guess", "Guess", "Reveal", "Hide the validation rows and errors."
        ),
    }
    return Group(styled(widgets.HBox(), "bv-tools"), makers, {"undo": _has_edit})


def _has_edit(view: View) -> bool:
    return (place := view.undoable) is not None and "edits" in view.undo[place].after


def panel_controls(state: State) -> Group:
    def goal(view: View) -> str:
        error = view.problem.scoring.target_error
        return "" if error is None else digits_of(error, 6).replace(",", "")

    makers: Makers = {
        "threshold": lambda: ThresholdSlider(state),
        "positive": lambda: Picker(state, "positive", "positive class", choices.positives),
        "cell": lambda: Picker(state, "cell", "predictions", choices.cells),
        "column": lambda: Picker(state, "column", "column", choices.columns),
        "target_error": lambda: NumberBox(
            state, "target_error", "target error", "such as an expert's", goal
        ),
    }
    return Group(styled(widgets.VBox(), "bv-controls"), makers)
