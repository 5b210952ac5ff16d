"""A panel: a function from a view to plain data, and where that is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from bvwidget.charts.plot import Plot
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View
from bvwidget.core.errors import explain

#: A chart, a sheet, or a message that says why there is neither.
Content = Plot | Sheet | str

#: The places that are always on screen. Any other place is the name of a tab.
CHECKS, VERDICT, MODEL = "checks", "verdict", "model"
FIXED = CHECKS, VERDICT, MODEL
#: The tab that is there once Improve has been pressed.
PATH = "Path"


class Stage(Enum):
    #: From the fits that are ready. Nothing is fitted, and nothing is kept.
    PENDING = auto()
    #: Without the advice.
    DRAFT = auto()
    FINAL = auto()


@dataclass(frozen=True)
class Panel:
    name: str
    compute: Callable[[View], Content]
    place: str
    #: What to show while some of its fits are still to come.
    pending: Callable[[View], Content] | None = None
    #: Whether it is first drawn from a fraction of its fits; see rough.py.
    has_rough: bool = False
    #: Advice is computed after all the charts.
    is_advice: bool = False
    #: For advice: what to show in the meantime.
    draft: Callable[[View], Content] | None = None
    #: The settings that have a control in the panel.
    controls: tuple[str, ...] = ()
    #: Whether it has to be hidden while a class is guessing the validation error.
    spoils: bool = False
    #: The message shown while it is hidden.
    cover: str = "Hidden until you press Reveal."
    #: The heading used while its content is a message.
    title: str = ""

    def content(self, view: View, stage: Stage = Stage.FINAL) -> Content:
        if self.spoils and view.guess:
            return self.cover
        early = {Stage.PENDING: self.pending, Stage.DRAFT: self.draft}
        try:
            return (early.get(stage) or self.compute)(view)
        except Exception as error:
            return explain(error)
