"""The rows that the charts of one fitted model show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.analysis.mistakes import worst_first
from bvwidget.analysis.predictions import Predicted, at_places
from bvwidget.charts.axes import shorten_apart
from bvwidget.charts.plot import Axis, Key, Points, RowTips
from bvwidget.charts.theme import GREY, HIGHLIGHT, INK, PAPER, TRAIN, VALIDATION, class_colours
from bvwidget.charts.view import View
from bvwidget.core.splitting.splits import Split

MOST_TRAIN, MOST_VALIDATION, MOST_CHOSEN = 600, 150, 100
#: The characters that the class names share in a legend.
LEGEND_CHARACTERS = 26


@dataclass(frozen=True)
class Shown:
    """A seeded sample of the first split's rows, training rows first, with their predictions."""

    view: View
    split: Split
    predicted: Predicted
    #: How many of the rows are training rows.
    trained: int
    #: Whether each row is in the chosen cell of the confusion matrix.
    chosen: np.ndarray

    def layers(
        self,
        x: np.ndarray,
        y: np.ndarray,
        axes: tuple[Axis, Axis],
        by_class: bool = False,
        colours: Sequence[str] = (),
    ) -> dict[str, Points]:
        """Return a point for each row. One outside the axes is a triangle at their edge."""
        inside = np.clip([x, y], [[axis.low] for axis in axes], [[axis.high] for axis in axes])
        outside = (inside != [x, y]).any(axis=0)
        is_train = np.arange(len(x)) < self.trained
        by_side = np.where(is_train, TRAIN, VALIDATION)
        inks = np.array(colours or (class_colours(self.predicted.y) if by_class else by_side))
        size = (7 if len(x) < 100 else 6 if len(x) < 300 else 5) + 2 * bool(self.view.tool)

        def points(kept: np.ndarray, **style: Any) -> Points:
            tips = None if self.view.tool else self._tips(np.flatnonzero(kept))
            rows = self.predicted.rows[kept].tolist() if self.view.tool else None
            return Points(
                inside[0, kept], inside[1, kept], inks[kept].tolist(), tips=tips, rows=rows, **style
            )

        edge = INK if by_class else PAPER
        rings = inside[:, self.chosen]
        layers = {
            "train": points(is_train & ~outside, size=size, opacity=0.8),
            "validation": points(
                ~is_train & ~outside, shape="diamond", size=size + 1.5, outline=edge
            ),
            "outside": points(outside, shape="triangle-up", size=7),
            "chosen": Points(rings[0], rings[1], HIGHLIGHT, size=size + 9, outline=INK),
        }
        return layers | {
            "on chosen": Points(rings[0], rings[1], inks[self.chosen].tolist(), size=size)
        }

    def legend(self, by_class: bool = False) -> list[Key]:
        sides = [Key("●", "train", GREY if by_class else TRAIN)]
        if self.trained < len(self.chosen):
            sides.append(Key("◆", "validation", INK if by_class else VALIDATION))
        if self.chosen.any():
            sides.append(Key("◉", "chosen cell", HIGHLIGHT))
        if not by_class:
            return sides
        classes = self.view.problem.target.classes
        colours = class_colours(np.arange(len(classes)))
        names = shorten_apart([*map(str, classes)], max(11, LEGEND_CHARACTERS // len(classes)))
        keys = [Key("■", name, colour) for name, colour in zip(names, colours, strict=True)]
        keys = [keys[code] for code in self.view.problem.target.order]
        return [*sides, *keys]

    def _tips(self, points: np.ndarray) -> RowTips:
        problem, predicted, share = self.view.problem, self.predicted[points], None
        if problem.target.has_classes and self.view.candidate.family.has_probabilities:
            share = predicted.prediction.shares[0, np.arange(len(points)), predicted.values]
        rows = list(map(str, problem.table.frame.index.take(predicted.rows).tolist()))
        classes = list(map(str, problem.target.classes))
        return RowTips(rows, points < self.trained, predicted.y, predicted.values, classes, share)


def shown_rows(view: View) -> Shown:
    """Return the rows to draw. Validation rows give their error away, so Guess hides them."""
    problem, split = view.problem, view.problem.plan(view.candidate).splits[0]
    listed = split.train[:0]
    is_hidden = view.guess or not view.held_back
    if view.cell is not None and not view.guess:
        listed = worst_first(problem, view.candidate, view.cell).rows[:MOST_CHOSEN]
    kept = (
        _sample(split.train, MOST_TRAIN, listed),
        _sample(split.validation[: 0 if is_hidden else None], MOST_VALIDATION, listed),
    )
    predicted = at_places(problem, view.candidate, split, *kept)
    return Shown(view, split, predicted, len(kept[0]), np.isin(predicted.rows, listed))


def _sample(rows: np.ndarray, most: int, wanted: np.ndarray) -> np.ndarray:
    if len(rows) <= most:
        return np.arange(len(rows))
    places = np.random.default_rng(0).choice(len(rows), most, replace=False)
    return np.union1d(places, np.flatnonzero(np.isin(rows, wanted))) if len(wanted) else places


def known_values(view: View, values: np.ndarray) -> np.ndarray:
    """Return a sample of the non-missing, non-test `values`, for axes that do not follow knobs."""
    sample = values[view.problem.table.sample]
    return np.zeros(1) if np.isnan(sample).all() else sample[~np.isnan(sample)]


def jitter(shown: Shown) -> np.ndarray:
    """Return an offset from −1 to 1 for each row, always the same for that row."""
    return 2 * (shown.predicted.rows * 0.6180339887 % 1) - 1
