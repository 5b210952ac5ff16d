"""Filling the cache for where the sliders are likely to go next."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from bvwidget.charts.panel import Panel
from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.progress import Cancelled, watched
from bvwidget.ui.work.worker import CancelToken

#: The most seconds to spend after one change. Then the explorer rests.
BUDGET = 0.4
#: Seconds to let the last change reach the screen first, which needs this process too.
PAUSE = 0.02


def look_ahead(
    before: View | None, view: View, panels: Sequence[Panel], token: CancelToken
) -> None:
    """Cache the panels for nearby slider values. Any new request cancels it between two fits."""
    if not view.problem.is_quick(view.candidate):
        return
    token.sleep(PAUSE)
    end = time.monotonic() + BUDGET

    def watch(_: float | None) -> None:
        token.check()
        if time.monotonic() > end:
            raise Cancelled

    with watched(watch):
        for change in _likely(before, view):
            with suppress(InputError):  # a neighbour may be past a limit; nobody has asked for it
                ahead = changed(view, change)
                for panel in panels:
                    watch(None)
                    panel.content(ahead)


def _likely(before: View | None, view: View) -> Iterator[dict[str, Any]]:
    """Yield likely next settings: two steps on for the moving slider, then one each way for all."""
    moves = [(name, by) for by in (+1, -1) for name in (*view.candidate.knobs, "rows")]
    name = view.moved
    if before is not None and before.problem is view.problem and name == view.focus:
        knob = view.knob(name).including(before.params[name])
        onward = knob.position(view.params[name]) - knob.position(before.params[name])
        if onward:
            moves = [(name, by if onward > 0 else -by) for by in (1, 2)] + moves
    for name, by in dict.fromkeys(moves):
        knob = view.knob(name)
        place = knob.position(view.params[name]) + by
        if view.shows(name) and 0 <= place < len(knob.values):
            yield {name: knob.values[place]}
