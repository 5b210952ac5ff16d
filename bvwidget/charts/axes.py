"""Axes: their limits, ticks and tick labels."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from bvwidget.charts.plot import Axis
from bvwidget.core.formatting import number, show
from bvwidget.core.model.knob import Knob, is_number

#: About how many characters of tick labels fit under a chart.
TICK_CHARACTERS = 34


def round_step(span: float, steps: int) -> float:
    """Return the least of 1, 2 or 5 times a power of ten that covers `span` in `steps` steps."""
    power = 10.0 ** math.floor(math.log10(span / steps))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * steps >= span)


def linear(label: str, low: float, high: float, grid: bool = False, steps: int = 5) -> Axis:
    low, high = float(low), float(high)
    if not high - low > 1e-9 * abs(high):
        low, high = low - max(abs(low) / 100, 0.5), high + max(abs(high) / 100, 0.5)
    step = round_step(high - low, steps)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(label, low, high, tuple(float(f"{i * step:.12g}") for i in counts), grid=grid)


def around(label: str, values: np.ndarray, grid: bool = False, margin: float = 0.05) -> Axis:
    """Return a linear axis that spans the values, with a margin."""
    margin *= np.ptp(values)
    return linear(label, values.min() - margin, values.max() + margin, grid, steps=6)


def dates(label: str, days: np.ndarray) -> Axis:
    """Return an axis for days since 1970, with ticks at whole years, months or days."""
    axis, span = around(label, days, margin=0.04), np.ptp(days)
    unit: Any = "Y" if span > 1_000 else "M" if span > 90 else "D"
    ends = np.array([math.ceil(axis.low), math.floor(axis.high)], dtype="datetime64[D]")
    first, last = ends.astype(f"datetime64[{unit}]")
    every = np.arange(first, last + np.timedelta64(1, unit))
    every = every[every >= ends[0]]
    every = every[:: max(1, math.ceil(len(every) / (6 if unit == "Y" else 4)))]
    if not len(every):  # they lie within one day
        return replace(axis, label=f"{label} (days since 1970)")
    ticks = every.astype("datetime64[D]").astype(np.int64).tolist()
    return replace(axis, ticks=tuple(ticks), names=tuple(map(str, every)))


def named(label: str, names: Sequence[str], first: Sequence[int] = (), room: float = 1) -> Axis:
    """Return a categorical axis with the names at 0, 1, 2, …, labelled where there is room.

    If `first` is given, only those positions are labelled, in that order of priority.
    """
    per_place = room * TICK_CHARACTERS / len(names)
    names = shorten_apart(names, max(9, int(per_place) - 1))
    ticks: list[int] = []
    for i in first or range(len(names)):
        if all(abs(i - j) * per_place >= (len(names[i]) + len(names[j])) / 2 + 0.7 for j in ticks):
            ticks.append(i)
    ticks.sort()
    return Axis(label, -0.5, len(names) - 0.5, tuple(ticks), tuple(names[i] for i in ticks))


def upright(label: str, names: Sequence[str]) -> Axis:
    """Return a vertical categorical axis, with the first name at the bottom."""
    places = range(len(names) - 1, -1, -math.ceil(len(names) / 14))[::-1]
    labels = tuple(shorten_apart([names[place] for place in places], 11))
    return Axis(label, -0.5, len(names) - 0.5, tuple(places), labels)


def knob_axis(knob: Knob, room: float = 1) -> Axis:
    """Return an axis with a knob's values evenly spaced, so that 0 can stand beside a log range."""
    label = knob.label
    if knob.flexibility and len(knob.values) > 1:
        left, right = ("underfit", "overfit")[:: knob.flexibility]
        before, after = f"← {left}\u2003\u2003", f"\u2003\u2003{right} →"
        if room < 0.5:  # there is room for one end only
            before, after = ("", after) if right == "overfit" else (before, "")
        label = before + label + after
    decades = [
        i
        for i, value in enumerate(knob.values)
        if is_number(value) and value > 0 and math.log10(value) % 1 == 0
    ]
    first: list[int] = []
    if len(decades) > 3:  # 0, then every decade, or every other one counted from 1
        stride = 1 if len(decades) <= max(4, 5 * room) else 2
        first = [i for i, value in enumerate(knob.values) if value == 0]
        first += [i for i in decades if math.log10(knob.values[i]) % stride == 0]
    elif len(knob.values) > 10 * room:
        first = list(range(1 - len(knob.values) % 2, len(knob.values), 2))
    return named(label, [short(value) for value in knob.values], first, room)


def tick_words(axis: Axis) -> tuple[str, ...] | None:
    """Return tick labels where d3 cannot format them (names, or 2B for its 2G); else None."""
    if axis.names is not None:
        return axis.names
    largest = max(map(abs, axis.ticks), default=0)
    step = axis.ticks[1] - axis.ticks[0] if len(axis.ticks) > 1 else largest
    is_large = 1e4 <= largest < 1e15 and step >= largest / 100
    return tuple(map(short, axis.ticks)) if is_large else None


def tick_format(axis: Axis) -> str:
    """Return the d3 format for ticks that have no `tick_words`."""
    largest = max(map(abs, axis.ticks), default=0)
    return "~e" if largest >= 1e15 or 0 < largest < 1e-3 else ".12~r"


def tick_names(axis: Axis) -> tuple[str, ...]:
    """Return the ticks as they are printed."""
    form = "g" if tick_format(axis) == "~e" else ".15g"
    return tick_words(axis) or tuple(format(tick, form) for tick in axis.ticks)


def short(value: Any) -> str:
    """Return a value as a short tick label."""
    if is_number(value) and abs(value) >= 1_000:
        return number(float(value), suffix_from=1_000)
    return "1e-4" if value == 1e-4 else show(value)


def shorten_apart(names: Sequence[str], most: int) -> list[str]:
    """Return distinct names of at most `most` characters: "Tw…iPhone" and "Tw…Android"."""
    names = [" ".join(name.split()) for name in names]
    cut, head = [shorten(name, most) for name in names], most // 4
    for alike in _alike(cut):
        letters = zip(*(names[i] for i in alike), strict=False)
        shared = "".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, letters))
        # From the start of the word in which they part, if that leaves room to see them part.
        word = re.sub(r".*[\W_]", "", shared)
        start = len(shared) - len(word) * (len(word) < most - head - 2)
        for i in alike:
            if start > head and len(names[i]) > most:
                cut[i] = shorten(f"{names[i][:head]}…{names[i][start:]}", most)
    for alike in _alike(cut):
        for order, i in enumerate(alike, 1):
            cut[i] = f"{shorten(cut[i], most - len(f' #{order}'))} #{order}"
    return cut


def _alike(texts: Sequence[str]) -> list[list[int]]:
    """Return the indices of each text that occurs more than once."""
    places = defaultdict(list)
    for i, text in enumerate(texts):
        places[text].append(i)
    return [alike for alike in places.values() if len(alike) > 1]


def shorten(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def centres(axis: Axis, cells: int) -> np.ndarray:
    """Return the centre of each of `cells` equal parts of an axis."""
    return axis.low + (np.arange(cells) + 0.5) / cells * (axis.high - axis.low)
