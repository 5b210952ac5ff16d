"""The reliability diagram: how often a class occurs, against the probability given to it."""

from bvwidget.analysis.calibration import reliability
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Key, Layer, Line, Plot, Points
from bvwidget.charts.theme import GREY, VALIDATION
from bvwidget.charts.tradeoff import rate_axis
from bvwidget.charts.view import View
from bvwidget.charts.wording import positive_name, response_label
from bvwidget.core.formatting import count

#: The axes end at the first of these that holds every bin: those of a rare class all lie near 0.
TOPS = 0.01, 0.05, 0.2, 0.5, 1
TITLE = "Calibration"


def panels(view: View) -> list[Panel]:
    """Return the panel. Without probabilities it shows, with the reason, only if `panels=` asks."""
    is_wanted = view.candidate.family.has_probabilities or "calibration" in (view.panels or ())
    if not (view.problem.target.has_classes and is_wanted):
        return []
    return [Panel("calibration", plot, "Classes", spoils=True, title=TITLE)]


def plot(view: View) -> Plot:
    bins = reliability(view.problem, view.candidate)
    top = next(top for top in TOPS if top >= max(*bins.predicted, *bins.observed))
    if view.problem.positive is None:
        across, up = "probability of predicted class", "share right"
    else:
        across, up = response_label(view), f"share of {positive_name(view)}"
    layers: dict[str, Layer] = {
        "perfect": Line([0, top], [0, top], GREY, "dotted", 1.5),
        "curve": Line(bins.predicted, bins.observed, VALIDATION, width=2),
        "bins": Points(bins.predicted, bins.observed, VALIDATION, size=7),
    }
    size = f"{count(bins.rows, 'row')} in {count(len(bins.predicted), 'bin')}"
    return Plot(
        TITLE,
        rate_axis(across, top),
        rate_axis(up, top, grid=True),
        layers,
        [Key("●", size, VALIDATION)],
        remarks=[Key("┈", "perfect", GREY)],
    )
