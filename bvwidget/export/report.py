"""Reports: what is on screen, as HTML, PNG, SVG or PDF."""

import base64
import html
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bvwidget.analysis.checks import Check, findings
from bvwidget.analysis.final_model import baselines_on_test, error_on_test
from bvwidget.charts.panel import Content, Panel
from bvwidget.charts.panels import panels_for
from bvwidget.charts.plot import Plot
from bvwidget.charts.sheet import Sheet, table_html, words_html
from bvwidget.charts.summary import about_data, about_model
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import listing, number, show
from bvwidget.export.files import is_report, write_atomically

FORMS = "html", "png", "svg", "pdf"
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #212121 }
body { max-width: 1150px; margin: 2em auto; padding: 0 1em }
img { width: 365px; max-width: 100% } h2 { font-size: 1.15em; margin: 1.3em 0 0.4em }
table { border-collapse: collapse } .bv-badge { font-weight: 700 }
th, td { text-align: left; padding: 0.2em 1.2em 0.2em 0; border-bottom: 1px solid #e0e0e0 }
"""


def write_report(path: str | Path, view: View, on_screen: Sequence[Panel]) -> None:
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in FORMS:
        raise InputError(f"A report's name must end in one of {listing(FORMS)}; got {str(path)!r}.")
    panels = {panel.name: panel for panel in panels_for(view)}
    usual = [*(panel for panel in panels.values() if panel.place == "Curves"), panels["sum"]]
    charts = usual if view.panels is None else []
    shown = {panel.name: panel.content(view) for panel in (*on_screen, *charts)}
    if form != "html":
        write_atomically(path, still(view, list(shown.values()), form), is_report(form))
        return
    sheets = [panels[name].content(view) for name in ("diagnosis", "remedies", "test")]
    if (checked := panels.get("checks")) and (sheet := checked.content(view)) != Sheet():
        sheets.insert(1, replace(sheet, title="Checks") if isinstance(sheet, Sheet) else sheet)
    sheets += [panels["path"].content(view)] if "path" in panels else []
    sheets += [
        sheet
        for name, sheet in shown.items()
        if name in ("slices", "scores", "model_table") or isinstance(sheet, str)
    ]
    plots = [plot for plot in shown.values() if isinstance(plot, Plot)]
    write_atomically(path, _page(view, plots, sheets).encode(), is_report(form))


def still(view: View, contents: Sequence[Content | None], form: str, dpi: int = 150) -> bytes:
    """Return a picture of the charts in `contents`, headed by the data, findings and verdict."""
    from bvwidget.charts.picture import picture  # matplotlib is slow to import

    model = [view.candidate.family.label, *(f"{k} = {v}" for k, v in about_model(view).items())]
    sheets = [c for c in contents if isinstance(c, Sheet) and c.lines]
    lines = [f"{about_data(view)} · {', '.join(model)}"]
    lines += [Check(finding).message for finding in findings(view.problem, view.candidate)]
    lines += [
        f"{s.badge[0]}: {s.lines[0]}" for s in sheets if s.badge and s.badge[1] != "question"
    ][:1]
    if view.revealed and not view.guess and len(view.problem.test_rows):
        lines.append(_test_line(view))
    return picture([c for c in contents if isinstance(c, Plot)], lines, form, dpi)


def _test_line(view: View) -> str:
    """Return the test error and its baselines, each with its standard error."""
    errors = {"Test error": error_on_test(view.problem, view.candidate)}
    errors |= baselines_on_test(view.problem, view.candidate)
    return " · ".join(
        f"{name} {number(error)}" + (f" ± {number(se, 2)}" if se == se else "")
        for name, (error, se) in errors.items()
    )


def sections(sheets: Iterable[Content]) -> str:
    return "".join(map(_section, sheets))


def _page(view: View, plots: Sequence[Plot], sheets: Sequence[Content]) -> str:
    from bvwidget.charts.picture import picture

    def image(plot: Plot) -> str:
        svg = base64.b64encode(picture([plot], [], "svg")).decode()
        words = html.escape("; ".join([plot.title, *(key.text for key in plot.legend)]))
        return f'<img alt="{words}" src="data:image/svg+xml;base64,{svg}">'

    problem, options = view.problem, view.evaluator.options
    settings = {
        "model": view.candidate.family.label,
        "task": problem.target.task,
        **about_model(view),
        "training rows": show(view.candidate.rows),
        "features": listing(view.candidate.features, 200),
        "metric": problem.metric.label,
        "split": problem.splitting_of(view.candidate).description,
        **{
            name: show(getattr(options, name)) for name in ("scaling", "random_state", "reshuffles")
        },
    }
    verdict, *others = sheets
    others += [
        Sheet("Notes", problem.notes(view.candidate) or ["The data is used as it was given."]),
        Sheet("Settings", columns=("setting", "value"), rows=list(settings.items())),
    ]
    title = html.escape(f"Bias and variance: {problem.target.name}")
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{STYLE}</style></head><body><h1>{title}</h1><p>{html.escape(about_data(view))}</p>"
        f"{_section(verdict)}<h2>Charts</h2>{''.join(map(image, plots))}"
        f"{''.join(map(_section, others))}</body></html>\n"
    )


def _section(content: Content) -> str:
    if not isinstance(content, Sheet):
        return f"<p>{html.escape(str(content))}</p>"
    return f"<h2>{html.escape(content.title)}</h2>{words_html(content)}{table_html(content)}"
