"""The present model as a scikit-learn program."""

from bvwidget.export.code import code
from bvwidget.ui.drawing.sheet import Sheet
from bvwidget.ui.panel import Panel
from bvwidget.ui.view import View


def panels(view: View) -> list[Panel]:
    return [Panel("code", _sheet, "Code")]


def _sheet(view: View) -> Sheet:
    return Sheet(
        "This model in scikit-learn (click to select it all)", code=code(view.study, view.setting)
    )
