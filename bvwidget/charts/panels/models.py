"""Every model, tuned: as a chart, and as a table."""

from dataclasses import replace
from functools import partial

import numpy as np

from bvwidget.analysis.baselines import without_rounding
from bvwidget.analysis.changes import change_text, model_text, params_between
from bvwidget.analysis.comparison import Entry, best_first, compare, entrants
from bvwidget.analysis.improvement import OPTIMISM
from bvwidget.analysis.paired import paired_comparison
from bvwidget.charts.actions import Apply
from bvwidget.charts.advice import gain_text, undo
from bvwidget.charts.axes import around, shorten
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Axis, Cells, Key, Layer, Line, Plot, Points
from bvwidget.charts.sheet import Button, Sheet
from bvwidget.charts.theme import GREY, INK, TRAIN, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.formatting import number

CHART, TABLE = "Models, each tuned", "Against the model on screen"
TUNING = "Tuning the models…"


def panels(view: View) -> list[Panel]:
    panel = partial(Panel, place="Models", spoils=True, is_advice=True)
    return [
        panel("models", plot, pending=partial(plot, fit=False), title=CHART),
        panel("model_table", sheet, pending=partial(sheet, fit=False), title=TABLE),
    ]


def _entries(view: View, fit: bool) -> tuple[list[Entry], list[str]]:
    """Return the entries that are ready, best first, and the labels of the families to come."""
    firsts = entrants(view.problem, view.candidate, own=view.own.family if view.own else None)
    found = compare(view.problem, view.candidate, firsts, fit)
    waiting = [first.family.label for first, entry in zip(firsts, found, strict=True) if not entry]
    return [_as_shown(view, entry) for entry in best_first(found)], waiting


def _as_shown(view: View, entry: Entry) -> Entry:
    errors = entry.train, entry.validation
    train, validation = without_rounding(view.problem, view.candidate.space, errors).tolist()
    return replace(entry, train=train, validation=validation)


def plot(view: View, fit: bool = True) -> Plot | str:
    entries, waiting = _entries(view, fit)
    entries = [entry for entry in entries if np.isfinite([entry.train, entry.validation]).all()]
    if not entries:
        return TUNING if waiting else "No model could be scored on these splits."
    labels = [entry.candidate.family.label for entry in entries] + waiting
    heights = len(labels) - 1.0 - np.arange(len(entries))
    train, validation = np.array([(entry.train, entry.validation) for entry in entries]).T
    reach = np.array([_reach(view, entries[0], entry) if fit else 0 for entry in entries])
    low, high = validation - reach, validation + reach
    x = around(view.problem.metric.label, np.r_[train, validation, np.fmax(low, 0), high], True)
    ticks = tuple(shorten(label, 18) for label in reversed(labels))
    y = Axis("", -0.5, len(labels) - 0.5, tuple(range(len(labels))), ticks)
    levels = np.outer(heights, [1, 1, np.nan]).ravel()
    layers: dict[str, Layer] = {
        "gap": Line(np.c_[train, validation, train].ravel(), levels, GREY, "dotted", 1),
        "se": Line(np.c_[np.fmax(low, x.low), high, high].ravel(), levels, INK, width=1.5),
        "train": Points(train, heights, TRAIN, size=8),
        "validation": Points(validation, heights, VALIDATION, "diamond", 9),
    }
    legend = [Key("●", "train", TRAIN), Key("◆", "validation", VALIDATION)]
    legend.append(Key("━", "± SE, paired with the best", INK))
    tips = [
        f"{model_text(e.candidate)}\ntrain {number(e.train)}\nvalidation {number(e.validation)}\n"
        "Click to switch to it."
        for e in entries
    ]
    changes = [params_between(view.candidate, entry.candidate) for entry in entries]
    tips, changes = tips + [TUNING] * len(waiting), changes + [{}] * len(waiting)
    cells = Cells(len(labels), tips, changes, is_undoable=True)
    remarks = [Key("", f"{len(waiting)} to come", INK)] if waiting else []
    return Plot(CHART, x, y, layers, legend, cells, remarks)


def _reach(view: View, best: Entry, entry: Entry) -> float:
    se = paired_comparison(view.problem, best.candidate, entry.candidate).gain_se
    return float(np.nan_to_num(se * abs(best.validation)))


def sheet(view: View, fit: bool = True) -> Sheet:
    entries, rows, buttons = _entries(view, fit)[0], [], []
    for entry in entries:
        candidate, changes = entry.candidate, params_between(view.candidate, entry.candidate)
        gain = gain_text(entry.gain, entry.gain_se) if changes else "on screen"
        rows.append((model_text(candidate), entry.failure or number(entry.validation), gain))
        usable = changes and not entry.failure
        tip = change_text(view.candidate, candidate)
        buttons.append(Button("Apply", Apply(changes), tip) if usable else None)
    return Sheet(
        TABLE,
        [OPTIMISM],
        ("model", "validation", "change in error"),
        rows,
        buttons,
        undo(view),
    )
