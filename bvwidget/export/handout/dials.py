"""What a hand-out's reader can change, and how many states that makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from bvwidget.charts.panel import FIXED, Panel
from bvwidget.charts.panels import shown_panels
from bvwidget.charts.view import View
from bvwidget.charts.wording import threshold_label
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import show
from bvwidget.core.model.knob import Knob
from bvwidget.params import THRESHOLDS

#: The most combinations of the sliders' positions on one page.
MOST_STATES = 2_000
#: How many samples are drawn, and up to how many states, for a quick model and for a slow one.
SAMPLES, SAMPLED_STATES = 3, {True: 400, False: 40}
NOISES = 0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.5, 2.0
DATASET_ROWS = 20, 30, 50, 100, 200, 500
QUOTING_PANELS = "mistakes", "slices", "code"
BUTTONS = "new_sample", "many_fits", "play", "guess"


@dataclass(frozen=True)
class Dial:
    """A setting, and the values that are computed for it."""

    name: str
    label: str
    values: tuple[Any, ...]
    start: int
    is_slider: bool = True

    @classmethod
    def of(cls, knob: Knob, now: Any) -> Dial:
        knob = knob.including(now)
        return cls(knob.name, knob.label, knob.values, knob.position(now))

    @property
    def labels(self) -> list[str]:
        return [show(v) if self.is_slider else str(i) for i, v in enumerate(self.values)]


def panels_of(view: View) -> list[Panel]:
    """Return the panels named, or the first screen's, without any that quote the user's data."""
    panels = [
        p for p in shown_panels(view) if view.dataset is not None or p.name not in QUOTING_PANELS
    ]
    return [p for p in panels if view.panels is not None or p.place in (*FIXED, "Curves")]


def controls_of(view: View, asked: Sequence[str] | None) -> list[str]:
    """Return the controls asked for, or else those on screen that a hand-out can have."""
    possible = [*_sliders(view), *BUTTONS]
    if asked is None:
        in_panels = [name for panel in panels_of(view) for name in panel.controls]
        usual = (*view.candidate.knobs, *BUTTONS) if view.controls is None else view.controls
        return [name for name in (*usual, *in_panels) if name in possible]
    asked = [asked] if isinstance(asked, str) else list(asked)
    for name in asked:
        if name not in possible:
            raise unknown("control of a hand-out:", name, possible)
    # Naming only sliders does not take the buttons away.
    return list(dict.fromkeys([*asked, *(() if set(asked) & set(BUTTONS) else BUTTONS)]))


def dials_of(view: View, controls: Sequence[str]) -> list[Dial]:
    """Return the controls' dials: first those that change the data, and Many fits last."""
    sliders = [dial for name, dial in _sliders(view).items() if name in controls]
    states = prod(len(dial.values) for dial in sliders)
    if states > MOST_STATES:
        sizes = " × ".join(f"{len(dial.values)} of {dial.name}" for dial in sliders)
        raise InputError(
            f"This hand-out would have {states:,} states ({sizes}), and the limit is "
            f"{MOST_STATES:,}. Leave out a slider, as in controls={_fewer(sliders)}, or give it "
            "fewer values with knobs=."
        )
    dials, dataset = sliders, view.dataset
    is_few = states <= SAMPLED_STATES[view.problem.is_quick(view.candidate)]
    if "new_sample" in controls and dataset and dataset.truth and is_few:
        samples = tuple(range(dataset.random_state, dataset.random_state + SAMPLES))
        dials = [Dial("sample", "New sample", samples, 0, False), *dials]
    has_fit = "fit" in [panel.name for panel in panels_of(view)]
    for name, label in ("guess", "Guess"), ("many_fits", "Many fits"):
        if name in controls and (has_fit or name == "guess"):
            dials = [*dials, Dial(name, label, (False, True), int(getattr(view, name)), False)]
    return dials


def _sliders(view: View) -> dict[str, Dial]:
    candidate, dataset, dials = view.candidate, view.dataset, []
    if dataset and dataset.truth:
        dials.append(Dial.of(Knob("noise", "noise SD", NOISES), float(dataset.truth.noise)))
        dials.append(Dial.of(Knob("dataset_rows", "rows", DATASET_ROWS), len(dataset.y)))
    dials += [Dial.of(view.knob(name), view.params[name]) for name in (*candidate.knobs, "rows")]
    if view.problem.positive is not None and candidate.family.has_scores:
        knob = Knob("threshold", threshold_label(candidate.family), THRESHOLDS)
        dials.append(Dial.of(knob, candidate.threshold))
    return {dial.name: dial for dial in dials}


def _fewer(sliders: list[Dial]) -> list[str]:
    kept = list(sliders)
    while len(kept) > 1 and prod(len(dial.values) for dial in kept) > MOST_STATES:
        kept.pop()
    return [dial.name for dial in kept]
