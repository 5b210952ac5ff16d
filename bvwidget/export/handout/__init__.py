"""One HTML file that stays interactive with no kernel. Its script only looks up what to show."""

from bvwidget.export.handout.page import Slide, write_handout, write_index

__all__ = ["Slide", "write_handout", "write_index"]
