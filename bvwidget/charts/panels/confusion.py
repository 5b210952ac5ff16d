"""The confusion matrix of the validation rows."""

from dataclasses import replace
from itertools import product

import numpy as np

from bvwidget.analysis import confusion
from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.predictions import out_of_fold
from bvwidget.charts.axes import named, short, upright
from bvwidget.charts.panel import MODEL, Panel
from bvwidget.charts.plot import Cells, Key, Layer, Line, Plot, Raster, Text
from bvwidget.charts.theme import INK, TRAIN, VALIDATION, shades
from bvwidget.charts.view import View
from bvwidget.core.formatting import abridged, count, exact
from bvwidget.core.metrics.metric import ERROR
from bvwidget.core.model.decision import Threshold

#: The most classes for which the cells show percentages, show counts, and respond to the pointer.
MOST_SHARED, MOST_COUNTED, MOST_HOVERED = 5, 15, 30
TITLE = "Confusion matrix"


def panels(view: View) -> list[Panel]:
    if not view.problem.target.has_classes:
        return []
    return [Panel("confusion", plot, MODEL, has_rough=True, spoils=True, title=TITLE)]


def plot(view: View) -> Plot:
    table = confusion.confusion(view.problem, view.candidate)
    counts, names = table.to_numpy(), [abridged(str(label)) for label in table.index]
    order = view.problem.target.order.tolist()
    size = len(names)
    right = np.eye(size, dtype=bool)
    share = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    strength = np.where(right, share, np.sqrt(share))  # so that a few mistakes can be seen
    pixels = np.where(right[..., None], shades(strength, TRAIN), shades(strength, VALIDATION))
    layers: dict[str, Layer] = {"cells": Raster(pixels, smooth=False)}
    if size <= MOST_COUNTED:
        true, predicted = np.nonzero((counts > 0) | (size <= 5))
        layers["counts"] = Text(
            predicted,
            size - 1 - true,
            [str(n) if size <= 5 else short(n) for n in counts[true, predicted].tolist()],
            np.where(strength[true, predicted] > 0.7, "#ffffff", "#111111").tolist(),
            size=min(20, 110 / size),
        )
    if size <= MOST_SHARED:
        counted = layers["counts"]
        assert isinstance(counted, Text)
        shares = list(map(_percent, share[true, predicted]))
        layers["counts"] = replace(counted, lift=counted.size / 3, size=min(20, 80 / size))
        layers["shares"] = replace(
            counted, text=shares, size=min(12, 55 / size), lift=-counted.size / 2
        )
    if view.cell is not None:
        across, up = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2
        row, column = map(order.index, view.cell)
        layers["chosen"] = Line(column + across, size - 1 - row + up, INK, width=3)
    cells = None
    if size <= MOST_HOVERED:
        tips = [
            f"true {names[i]}\npredicted {names[j]}\n"
            f"{count(int(counts[i, j]), 'prediction')}, {share[i, j]:.0%} of the class"
            for i, j in np.ndindex(size, size)
        ]
        cells = Cells(
            size, tips, [{"cell": cell, "tab": "Errors"} for cell in product(order, repeat=2)]
        )
    correct, total = int(np.trace(counts)), int(counts.sum())
    legend = [
        Key("■", f"{correct:,} right", TRAIN),
        Key("■", f"{total - correct:,} wrong ({_error(view, 1 - correct / total)})", VALIDATION),
    ]
    if isinstance(decision := view.candidate.decision, Threshold):
        legend.append(Key("", f"threshold {exact(decision.threshold)}", INK))
    x, y = named("predicted class", names), upright("true class", names[::-1])
    return Plot(TITLE, x, y, layers, legend, cells, [Key("", _scope(view, total), INK)])


def _error(view: View, share_wrong: float) -> str:
    """Return the mean error rate over splits as text, labelled so if the pooled rate differs."""
    mean = f"{mean_errors(view.problem, [view.candidate], ERROR)[1, 0]:.1%}"
    return mean if mean == f"{share_wrong:.1%}" else f"split mean {mean}"


def _scope(view: View, predictions: int) -> str:
    """Return a caption for what is counted: a row counts once for each split that validates it."""
    times, rest = divmod(predictions, len(out_of_fold(view.problem, view.candidate).rows))
    if rest:
        return f"sum of {count(len(view.problem.plan(view.candidate).splits), 'split')}"
    return "validation" if times == 1 else f"each row {times} times"


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
