"""How 0.1.0 read text, which still holds for the settings files that it saved."""

import numpy as np

from bvwidget.core.data.cells import Cells, Reading
from bvwidget.core.data.cleaning import reader
from bvwidget.core.data.dates import one_format
from bvwidget.core.data.readers import UNIT


def rule_in_version_1(cells: Cells) -> Reading | None:
    units = cells.text.str.extract(rf"\d\s*({UNIT})$")[0]
    if not cells.are_few and units.nunique() == 1 and units.notna().mean() > 0.5:
        how = "number and unit"
    else:
        how = min(
            "text number", "decimal comma", key=lambda h: np.isnan(reader(h)(cells.text)).sum()
        )
    if found := cells.accept(how):
        return found
    if cells.mostly_match(r"\d{4}[-/]\d\d?([-/]\d\d?([T ].*)?)?$"):
        return cells.accept("date ISO8601")
    found = one_format(cells)
    return None if found is None or "%Z" in found.how else found
