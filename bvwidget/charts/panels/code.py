"""The present model as a scikit-learn program."""

from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View

TITLE = "This model in scikit-learn (click to select it all)"


def panels(view: View) -> list[Panel]:
    return [Panel("code", _sheet, "Code", title=TITLE)]


def _sheet(view: View) -> Sheet:
    return Sheet(TITLE, code=view.evaluator.code(**view.params))
