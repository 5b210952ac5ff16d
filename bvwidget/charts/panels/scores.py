"""Precision, recall and F1 of each class, with the threshold and the positive class."""

from bvwidget.analysis import confusion
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View

TITLE = "Scores by class (validation)"


def panels(view: View) -> list[Panel]:
    if not view.problem.target.has_classes:
        return []
    of_two = ("threshold", "positive") if view.candidate.family.has_scores else ("positive",)
    controls = () if view.problem.positive is None else of_two
    return [Panel("scores", _sheet, "Classes", spoils=True, controls=controls, title=TITLE)]


def _sheet(view: View) -> Sheet:
    table = confusion.by_class(view.problem, view.candidate)
    rows = [
        (
            str(label),
            f"{size:,}",
            *("undefined" if score != score else f"{score:.3f}" for score in scores),
        )
        for label, size, *scores in table.itertuples(name=None)
    ]
    columns = "class", "rows", "precision", "recall", "F1"
    return Sheet(TITLE, columns=columns, rows=rows)
