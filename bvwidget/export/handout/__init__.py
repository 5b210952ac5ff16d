"""One HTML file that stays interactive with no kernel. Its script only looks up what to show."""

from bvwidget.export.handout.formulas import mathml
from bvwidget.export.handout.page import write_handout, write_index
from bvwidget.export.handout.slide import Choice, Slide

__all__ = ["Choice", "Slide", "mathml", "write_handout", "write_index"]
