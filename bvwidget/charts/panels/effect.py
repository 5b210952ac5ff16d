"""Partial dependence on one column, drawn over the rows' partial residuals or classes."""

from dataclasses import dataclass, replace

import numpy as np

from bvwidget.analysis.dependence import partial_dependence
from bvwidget.charts.axes import around, dates, linear, shorten, shorten_apart
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Axis, Key, Layer, Line, Plot, Points
from bvwidget.charts.scatter import Shown, jitter, shown_rows
from bvwidget.charts.theme import GREY, INK, class_colours
from bvwidget.charts.view import View
from bvwidget.charts.wording import response_label
from bvwidget.core.data.column import Column
from bvwidget.core.data.scores import Scorer, is_scored
from bvwidget.core.model.decision import Threshold

#: The categories that are drawn, and the characters that their names share.
MOST_LEVELS, CHARACTERS = 8, 56
#: Half the width of a category, whose neighbours are 1 away.
HALF = 0.36
TITLE = "Prediction by column"


@dataclass(frozen=True)
class Effect:
    """For each shown row: its place on the axis, and the partial dependence there by output."""

    shown: Shown
    column: Column
    x: Axis
    places: np.ndarray
    dependence: np.ndarray

    @property
    def has_levels(self) -> bool:
        """Whether the axis names categories."""
        return not (self.column.is_number or is_scored(self.column))

    def line(self, output: int, y: Axis, colour: str) -> Layer:
        """Return one output's partial dependence: a curve, points, or a bar for each category."""
        places, first = np.unique(self.places, return_index=True)
        reach = 10 * (y.high - y.low)  # far enough outside to be cut off at the true slope
        heights = self.dependence[first, output].clip(y.low - reach, y.high + reach)
        calendar = self.shown.view.candidate.setup.calendar
        if is_scored(self.column) or any(part.source == self.column.name for part in calendar):
            # It can jump from one place to the next, and a line would paint over the rows.
            return Points(places, heights.clip(y.low, y.high), colour, size=3)
        if self.column.is_number:
            return Line(places, heights, colour, width=2)
        across = np.add.outer(places, [-HALF, HALF, HALF]).ravel()
        return Line(across, np.outer(heights, [1, 1, np.nan]).ravel(), colour, width=3)

    def points(self, heights: np.ndarray, y: Axis) -> dict[str, Layer]:
        # Another irrational step than jitter's, which may be moving the same rows up and down.
        spread = 2 * (self.shown.predicted.rows * 2**0.5 % 1) - 1 if self.has_levels else 0
        across, by_class = self.places + 0.8 * HALF * spread, self.dependence.shape[1] > 1
        return dict(self.shown.layers(across, heights, (self.x, y), by_class))


def panels(view: View) -> list[Panel]:
    return [Panel("effect", plot, "Columns", controls=("column",), spoils=True, title=TITLE)]


def plot(view: View) -> Plot | str:
    problem, column = view.problem, view.problem.table.column(view.chosen_column)
    if column.name not in view.candidate.setup.columns:
        return f"The model does not use {column.label!r}. Choose another column."
    shown = shown_rows(view)
    cells = problem.table.values[shown.predicted.rows, problem.table.positions[column.name]]
    if np.isnan(cells).all():
        return f"{column.label!r} has only gaps in the rows that are drawn. Choose another column."
    places, x = _scores(shown, column, cells) if is_scored(column) else _places(column, cells)
    kept = ~np.isnan(places)
    shown, places = _only(shown, kept), places[kept]
    rows = shown.predicted.rows
    dependence = partial_dependence(problem, view.candidate, shown.split, column.name, rows)
    draw = _probabilities if problem.target.has_classes else _over_residuals
    return draw(Effect(shown, column, x, places, dependence))


def _scores(shown: Shown, column: Column, cells: np.ndarray) -> tuple[np.ndarray, Axis]:
    """Return positions and an axis for text or many categories, by their learned score.

    Of several scores, the one with the largest variance is used.
    """
    problem = shown.view.problem
    scorer = Scorer(problem.data, problem.engine.arrays, shown.split.train)
    scores = scorer.by_level(column)[cells.astype(int)]
    places = scores[:, scores.var(axis=0).argmax()] * (-1 if problem.positive == 0 else 1)
    return places, around(f"{shorten(column.label, 24)} (learned score)", places, margin=0.04)


def _places(column: Column, cells: np.ndarray) -> tuple[np.ndarray, Axis]:
    """Return the cells' positions and their axis; NaN if missing, or of a category not drawn."""
    label = shorten(column.label, 36)
    if column.is_number:
        known = cells[~np.isnan(cells)]
        return cells, dates(label, known) if column.is_date else around(label, known, margin=0.04)
    assert column.spellings is not None
    codes, counts = np.unique(cells.astype(int), return_counts=True)
    common = np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
    label += f" (the {MOST_LEVELS} commonest)" if len(codes) > MOST_LEVELS else ""
    places = np.where(np.isin(cells, common), np.searchsorted(common, cells), np.nan)
    names = tuple(shorten_apart([*map(str, column.spellings[common])], CHARACTERS // len(common)))
    return places, Axis(label, -0.5, len(names) - 0.5, tuple(range(len(names))), names)


def _only(shown: Shown, kept: np.ndarray) -> Shown:
    trained = int(kept[: shown.trained].sum())
    predicted, chosen = shown.predicted[kept], shown.chosen[kept]
    return replace(shown, predicted=predicted, trained=trained, chosen=chosen)


def _over_residuals(effect: Effect) -> Plot:
    """Return the plot for regression: the partial dependence, and each row's partial residual."""
    shown = effect.shown
    heights = effect.dependence[:, 0] + shown.predicted.y - shown.predicted.values
    # The training rows set the scale, which one wild prediction for another row would flatten.
    scale = heights[: shown.trained] if shown.trained else heights
    y = around(shorten(shown.view.problem.target.name, 18), scale, grid=True, margin=0.15)
    layers = effect.points(heights, y) | {"model": effect.line(0, y, INK)}
    legend = [
        Key("━", "mean prediction", INK),
        *shown.legend(),
        Key("", "(partial residuals)", INK),
    ]
    return Plot(TITLE, effect.x, y, layers, legend)


def _probabilities(effect: Effect) -> Plot:
    shown, x, view = effect.shown, effect.x, effect.shown.view
    y = linear(response_label(view), -0.08, 1.08, grid=True, steps=6)
    positive, codes = view.problem.positive, np.arange(len(view.problem.target.classes))
    if positive is None:
        heights = (shown.predicted.y + 0.5) / len(codes)
        colours = dict(enumerate(class_colours(codes)))
    else:
        heights, colours = shown.predicted.y == positive, {positive: INK}
    layers = effect.points(heights + 0.04 * jitter(shown), y)
    if isinstance(decision := view.candidate.decision, Threshold):
        layers["threshold"] = Line([x.low, x.high], [decision.threshold] * 2, GREY, width=1.5)
    layers |= {f"model {code}": effect.line(code, y, ink) for code, ink in colours.items()}
    legend = [Key("━", "mean prediction", INK), *shown.legend(by_class=True)]
    return Plot(TITLE, x, y, layers, legend)
