"""The confusion matrix of the validation rows."""

import numpy as np

from bvwidget.analysis import confusion
from bvwidget.charts.axes import named, short, upright
from bvwidget.charts.panel import MODEL, Panel
from bvwidget.charts.plot import Cells, Key, Layer, Line, Plot, Raster, Text
from bvwidget.charts.theme import INK, TRAIN, VALIDATION, shades
from bvwidget.charts.view import View
from bvwidget.core.decision import Threshold
from bvwidget.core.formatting import count, exact

#: With more classes than these, cells are too small for counts, and then for the pointer.
MOST_COUNTED, MOST_HOVERED = 15, 30


def panels(view: View) -> list[Panel]:
    return [Panel("confusion", plot, MODEL, spoils=True)] if view.problem.target.has_classes else []


def plot(view: View) -> Plot:
    counts = confusion.counts(view.problem, view.candidate)
    names = [str(label) for label in view.problem.target.classes]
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
    if view.cell is not None:
        across, up = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2
        layers["chosen"] = Line(view.cell[1] + across, size - 1 - view.cell[0] + up, INK, width=3)
    cells = None
    if size <= MOST_HOVERED:
        tips = [
            f"true {names[i]}\npredicted {names[j]}\n"
            f"{count(int(counts[i, j]), 'row')}, {share[i, j]:.0%} of the class"
            for i, j in np.ndindex(size, size)
        ]
        cells = Cells(
            size, tips, [{"cell": cell, "tab": "Errors"} for cell in np.ndindex(size, size)]
        )
    correct = int(np.trace(counts))
    legend = [
        Key("■", f"{correct:,} right", TRAIN),
        Key("■", f"{counts.sum() - correct:,} wrong", VALIDATION),
    ]
    if isinstance(decision := view.candidate.decision, Threshold):
        legend.append(Key("", f"threshold {exact(decision.threshold)}", INK))
    x, y = named("predicted class", names), upright("true class", names[::-1])
    return Plot("Confusion matrix (validation)", x, y, layers, legend, cells)
