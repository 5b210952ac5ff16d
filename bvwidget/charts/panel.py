"""A panel: a compute step that touches no widget, and where its result is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bvwidget.charts.plot import Plot
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View
from bvwidget.core.errors import reason
from bvwidget.ui.controls.bindings import Control
from bvwidget.ui.state import State

#: A chart, a sheet, or a sentence on why there is neither.
Content = Plot | Sheet | str

#: The places that are always on screen. Any other place is the name of a tab.
VERDICT, MODEL = "verdict", "model"


@dataclass(frozen=True)
class Panel:
    name: str
    compute: Callable[[View], Content]
    place: str
    #: Whether it is worth drawing while some of its fits are still to come.
    fills_in: bool = False
    #: Advice is computed after all the charts.
    is_advice: bool = False
    #: For advice: what to show in the meantime.
    draft: Callable[[View], Content] | None = None
    #: Makes the controls that stand in the panel.
    controls: Callable[[State], Sequence[Control]] | None = None
    needs_controls: Callable[[View], bool] = bool
    #: Whether it has to be hidden while a class is guessing the validation error.
    spoils: bool = False
    #: What stands in its place then.
    cover: str = "Hidden until you press Reveal."

    def content(self, view: View, draft: bool = False) -> Content:
        if self.spoils and view.guess:
            return self.cover
        try:
            return (self.draft if draft and self.draft else self.compute)(view)
        except Exception as error:
            return reason(error)
