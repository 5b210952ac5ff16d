"""The verdict as a chart: steps from the floor up to the validation error."""

from itertools import pairwise

import numpy as np

from bvwidget.analysis.baselines import baselines, without_rounding
from bvwidget.analysis.diagnosis import diagnose
from bvwidget.analysis.final_model import error_on_test
from bvwidget.analysis.parts import as_shown, highest_good_error
from bvwidget.analysis.remedies import by_part
from bvwidget.analysis.trials import Remedy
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


def plot(view: View) -> Plot | str:
    found = as_shown(view.problem, view.candidate, diagnose(view.problem, view.candidate))
    if not np.isfinite(found.validation):
        return found.summary
    parts = {"floor": found.floor, **found.avoidable}
    if view.problem.splitting.is_random:
        del parts["mismatch"]
    edges, levels = np.cumsum([0, *parts.values()]), _levels(view)
    spans = [*pairwise(edges), (0, found.validation)]
    near = {n: e for n, (e, _, _) in levels.items() if abs(e) <= REACH * abs(found.validation)}
    low, high = min(*edges, *near.values()), max(*edges, *near.values())
    x = linear(view.problem.metric.label, low, high + 0.03 * (high - low), steps=4)
    signs = "=", *"+" * (len(parts) - 1), " "
    y = Axis("", -0.9, len(parts) + 0.55, tuple(range(len(signs))), signs)
    rows, heights = parts | {"validation": found.validation}, np.arange(len(signs))[::-1]
    layers: dict[str, Layer] = {
        name: Band(span, [height + BAR[0]] * 2, [height + BAR[1]] * 2, BARS[name], 0.75)
        for name, height, span in zip(rows, heights, spans, strict=True)
    }
    for name, error in near.items():
        _, symbol, colour = levels[name]
        if symbol in SHAPES:
            layers[name] = Points([error], [-0.62], colour, SHAPES[symbol], 9)
        else:
            layers[name] = Line([error] * 2, [y.low, 0], colour, "dotted", 2)
    cures = by_part(view.problem, view.candidate)
    written = found.as_written() | {"validation": number(found.validation)}
    lines = [_lines(name, written[name], cures.get(name, [])) for name in rows]
    words = [" · ".join(each[:2]) for each in lines]
    left = [x.low + 0.015 * (x.high - x.low)] * len(rows)
    layers["words"] = Text(left, heights + WORDS, words, INK, "start")
    firsts = (cures.get(name, [])[:1] * (name != "mismatch") for name in rows)
    changes = [next((remedy.params or {} for remedy in first), {}) for first in firsts]
    cells = Cells(len(rows), ["\n".join(each) for each in lines], changes, is_undoable=True)
    keys = {n: Key(symbol, f"{n} {number(e)}", colour) for n, (e, symbol, colour) in levels.items()}
    legend = [keys.pop(name) for name in ("train", "good up to", "test") if name in keys]
    return Plot(TITLE, x, y, layers, legend, cells, list(keys.values()))


def _lines(name: str, value: str, cures: list[Remedy]) -> list[str]:
    """Return a row's name and number, and then its remedies."""
    advice = ["train on rows like them"] * (name == "mismatch" and value != "0")
    advice += [f"{shorten(r.change, 26)}: error {gain_text(r.gain)}" for r in cures]
    return [f"{name} {value}", *advice]


def _levels(view: View) -> dict[str, tuple[float, str, str]]:
    """Return the errors to compare with, each with its symbol and colour."""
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
