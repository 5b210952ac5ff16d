"""The table of slices that hold far more than their share of the error."""

from bvwidget.analysis.slices import slices
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View

TITLE = "Where the error gathers"


def panels(view: View) -> list[Panel]:
    return [Panel("slices", _sheet, "Errors", spoils=True, title=TITLE)]


def _sheet(view: View) -> Sheet:
    found = slices(view.problem, view.candidate)
    none = "No category or range of a column holds far more than its share of the error."
    return Sheet(
        TITLE,
        lines=[] if found else [none],
        columns=("slice", "of rows", "of error"),
        rows=[(s.slice, f"{s.row_share:.0%}", f"{s.error_share:.0%}") for s in found],
    )
