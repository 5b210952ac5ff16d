"""The fitted model over its rows: a curve, decision regions, or its predictions."""

from dataclasses import replace

from bvwidget.charts.panel import MODEL, Panel
from bvwidget.charts.panels.fit import one_column, predictions, two_columns
from bvwidget.charts.plot import Plot
from bvwidget.charts.scatter import shown_rows
from bvwidget.charts.view import View


def panels(view: View) -> list[Panel]:
    return [Panel("fit", plot, MODEL, has_rough=True, title="Fitted model")]


def plot(view: View) -> Plot:
    inputs, classes = view.problem.solver(view.candidate).inputs, view.problem.target.has_classes
    columns = len(inputs.features) if inputs.continuous else 0
    if columns == 1:
        draw = one_column.probabilities if classes else one_column.curve
    elif columns == 2 and (classes or view.tool):
        draw = two_columns.regions if classes else two_columns.surface
    else:
        draw = predictions.probabilities if classes else predictions.against_actual
    return replace(draw(shown_rows(view)), tool=view.tool)
