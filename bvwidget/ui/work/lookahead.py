"""Filling the cache for where a slider is likely to go next."""

import time
from collections.abc import Sequence
from contextlib import suppress

from bvwidget.core.progress import Cancelled, watched
from bvwidget.ui.changes import changed
from bvwidget.ui.panel import Panel
from bvwidget.ui.view import View
from bvwidget.ui.work.worker import Ticket

#: The most seconds to spend after one move. Then the explorer rests.
BUDGET = 0.4


def look_ahead(before: View | None, view: View, panels: Sequence[Panel], ticket: Ticket) -> None:
    """Compute, and draw nothing. Any request cancels it between two fits."""
    name, study = view.moved, view.study
    if before is None or before.study is not study or name not in (*study.knobs, "rows"):
        return
    knob, value = view.knob(name).including(before.params[name]), view.params[name]
    here = knob.position(value)
    onward = 1 if here > knob.position(before.params[name]) else -1
    if before.params[name] is value or not study.solver(view.setting).is_quick(view.setting.rows):
        return
    end = time.monotonic() + BUDGET

    def watch(_: float | None) -> None:
        ticket.check()
        if time.monotonic() > end:
            raise Cancelled

    with watched(watch), suppress(ValueError):  # a neighbour may be past a limit
        for place in here + onward, here + 2 * onward, here - onward:
            for panel in panels if 0 <= place < len(knob.values) else ():
                watch(None)
                panel.content(changed(view, {name: knob.values[place]}))
