"""Reading and using an explorer's widgets without a browser."""

import bqplot as bq
import numpy as np

from bvwidget.ui.widget_tree import walk


def find(root, css):
    return [widget for widget in walk(root) if css in getattr(widget, "_dom_classes", ())]


def one(root, css):
    (widget,) = find(root, css)
    return widget


def press(explorer, name):
    one(explorer, f"bv-button-{name}").click()
    assert explorer.wait(60)


def pick(explorer, name, label):
    one(explorer, f"bv-pick-{name}").label = label
    assert explorer.wait(60)


def content(explorer, panel):
    box = explorer.panels[panel]
    assert explorer.wait(60)
    return box.content


def open_tab(explorer, label):
    one(explorer, "bv-tabs").label = label
    assert explorer.wait(60)


def push(explorer, panel, label):
    """Press the first button with this label in a panel."""
    content(explorer, panel)
    next(w for w in walk(explorer.panels[panel]) if getattr(w, "description", "") == label).click()
    assert explorer.wait(60)


def click(explorer, panel, column, row_from_bottom=0):
    (bars,) = [w for w in walk(explorer.panels[panel]) if isinstance(w, bq.Bars)]
    data = {"index": column, "subIndex": row_from_bottom}
    bars._handle_custom_msg({"event": "element_click", "data": data}, [])
    assert explorer.wait(60)


def text(root):
    """All the HTML on screen, less the style sheet."""
    shown = (w for w in walk(root) if type(w).__name__ == "HTML" and "<style>" not in w.value)
    return "\n".join(widget.value for widget in shown)


def coordinates(root):
    """The data of every mark, in order."""
    marks = [w for w in walk(root) if isinstance(w, bq.Lines | bq.Scatter | bq.Label)]
    return np.concatenate([np.r_[np.ravel(mark.x), np.ravel(mark.y)] for mark in marks])
