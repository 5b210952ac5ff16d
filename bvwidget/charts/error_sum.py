"""The verdict as a chart: steps from the floor up to the validation error."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from bvwidget.analysis.baselines import baselines, without_rounding
from bvwidget.analysis.diagnosis import diagnose
from bvwidget.analysis.final_model import error_on_test
from bvwidget.analysis.parts import Parts, as_shown, highest_good_error, parts
from bvwidget.analysis.remedies import by_part
from bvwidget.charts.advice import gain_text
from bvwidget.charts.axes import linear, shorten
from bvwidget.charts.curve.levels import COLOURS
from bvwidget.charts.plot import Axis, Band, Cells, Key, Layer, Line, Plot, Points, Shape, Text
from bvwidget.charts.theme import GREY, INK, MISMATCH, TRAIN, TRUTH, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.formatting import number

TITLE = "The sum"
BARS = {
    "floor": GREY,
    "bias": TRAIN,
    "variance": VALIDATION,
    "mismatch": MISMATCH,
    "validation": INK,
}
SHAPES: dict[str, Shape] = {"▲": "triangle-up", "◆": "diamond"}
#: A bar lies under the words of its row, between these heights from the row's middle.
BAR, WORDS = (-0.38, -0.02), 0.22
#: A level beyond so many times the validation error is only in the legend.
REACH = 1.6
#: Errors to compare with, by name, each with its symbol and colour.
type Levels = dict[str, tuple[float, str, str]]


def plot(view: View) -> Plot | str:
    if view.is_mystery:
        return _mystery_plot(view)
    found = as_shown(view.problem, view.candidate, diagnose(view.problem, view.candidate))
    if not np.isfinite(found.validation):
        return found.summary
    cures, words, tips, changes = by_part(view.problem, view.candidate), {}, [], []
    for name, value in _written(view, found).items():
        remedies = cures.get(name, [])
        brief = [f"{min(r.change, r.remedy, key=len)}: {gain_text(r.gain)}" for r in remedies]
        full = [f"{shorten(r.change, 60)}: error {gain_text(r.gain)}" for r in remedies]
        first = ["train on rows like them"] * (name == "mismatch" and value != "0")
        words[name] = " · ".join([f"{name} {value}", *first, *brief][:2])
        tips.append("\n".join([f"{name} {value}", *first, *full]))
        changes.append((remedies[0].params or {}) if remedies and name != "mismatch" else {})
    cells = Cells(len(words), tips, changes, is_undoable=True)
    return replace(_steps(view, found, words, _levels(view)), cells=cells)


def sum_of(view: View) -> Parts:
    """Return the parts of a view's error, above its known floor if it has one."""
    return parts(view.problem, view.candidate, view.known_floor)


def _mystery_plot(view: View) -> Plot:
    """Return the sum with no advice, on the scale of the pinned one and beside its numbers."""
    before, found = sum_of(view.pinned or view), sum_of(view)
    was, words = _written(view, before), {}
    for name, value in _written(view, found).items():
        has_moved = value != was[name] and name != "floor"  # only its rounding can differ
        words[name] = f"{name} {was[name]} → {value}" if has_moved else f"{name} {value}"
    return _steps(view, found, words, {"train": (found.train, "▲", TRAIN)}, before.validation)


def _written(view: View, found: Parts) -> dict[str, str]:
    """Return each row's number as text. Shuffled splits have no row for mismatch."""
    written = found.as_written() | {"validation": number(found.validation)}
    if view.problem.splitting.is_random:
        del written["mismatch"]
    return written


def _steps(
    view: View, found: Parts, words: dict[str, str], levels: Levels, reach: float = 0
) -> Plot:
    """Return a bar for each row of `words`, on an axis that goes at least as far as `reach`."""
    edges = np.cumsum([0, *(getattr(found, name) for name in words if name != "validation")])
    spans = [*pairwise(edges), (0, found.validation)]
    near = {n: e for n, (e, _, _) in levels.items() if abs(e) <= REACH * abs(found.validation)}
    low, high = min(*edges, *near.values()), max(*edges, *near.values(), reach)
    x = linear(view.problem.metric.label, low, high + 0.03 * (high - low), steps=4)
    signs = "=", *"+" * (len(words) - 2), " "
    y = Axis("", -0.9, len(words) - 0.45, tuple(range(len(signs))), signs)
    heights = np.arange(len(signs))[::-1]
    layers: dict[str, Layer] = {
        name: Band(span, [height + BAR[0]] * 2, [height + BAR[1]] * 2, BARS[name], 0.75)
        for name, height, span in zip(words, heights, spans, strict=True)
    }
    for name, error in near.items():
        _, symbol, colour = levels[name]
        if symbol in SHAPES:
            layers[name] = Points([error], [-0.62], colour, SHAPES[symbol], 9)
        else:
            layers[name] = Line([error] * 2, [y.low, 0], colour, "dotted", 2)
    left = [x.low + 0.015 * (x.high - x.low)] * len(words)
    layers["words"] = Text(left, heights + WORDS, list(words.values()), INK, "start")
    keys = {n: Key(symbol, f"{n} {number(e)}", colour) for n, (e, symbol, colour) in levels.items()}
    legend = [keys.pop(name) for name in ("train", "good up to", "test") if name in keys]
    return Plot(TITLE, x, y, layers, legend, remarks=list(keys.values()))


def _levels(view: View) -> Levels:
    problem, candidate = view.problem, view.candidate
    levels = {
        "train": (diagnose(problem, candidate).train, "▲", TRAIN),
        "good up to": (highest_good_error(problem, candidate), "┊", TRUTH),
    }
    for name, error in baselines(problem, candidate.space).items():
        levels[name] = error, "┊", COLOURS[name]
    if problem.scoring.target_error is not None:
        levels["target"] = problem.scoring.target_error, "┊", COLOURS["target"]
    if view.revealed and len(problem.test_rows):
        levels["test"] = error_on_test(problem, candidate)[0], "◆", INK
    return {
        name: (float(without_rounding(problem, candidate.space, error)), symbol, colour)
        for name, (error, symbol, colour) in levels.items()
        if np.isfinite(error)
    }
