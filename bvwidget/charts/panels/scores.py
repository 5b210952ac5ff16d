"""Precision, recall and F1 of each class, with the threshold and the positive class."""

from bvwidget.analysis import confusion
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View
from bvwidget.ui.controls import choices
from bvwidget.ui.controls.bindings import Control, Picker, Range
from bvwidget.ui.state import State


def panels(view: View) -> list[Panel]:
    return [
        Panel(
            "scores",
            _sheet,
            "Classes",
            spoils=True,
            controls=_controls,
            needs_controls=lambda v: v.study.positive is not None,
        )
    ] * view.study.target.has_classes


def _controls(state: State) -> list[Control]:
    return [
        Range(state, "threshold", "threshold", (0, 1, 0.01), lambda view: view.threshold),
        Picker(state, "positive", "positive class", choices.positives),
    ]


def _sheet(view: View) -> Sheet:
    table = confusion.by_class(view.study, view.setting, view.threshold)
    rows = [
        (
            str(label),
            f"{size:,}",
            *("undefined" if score != score else f"{score:.3f}" for score in scores),
        )
        for label, size, *scores in table.itertuples(name=None)
    ]
    moved = "The threshold moves the matrix and these scores. Error curves keep to 0.5."
    return Sheet(
        "Scores by class (validation)",
        [] if view.threshold == 0.5 else [moved],
        ("class", "rows", "precision", "recall", "F1"),
        rows,
    )
