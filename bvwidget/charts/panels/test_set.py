"""The sealed test set, opened only on request."""

from bvwidget.analysis.curves import sweep
from bvwidget.analysis.final_model import error_on_test
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Action, Sheet
from bvwidget.charts.view import View
from bvwidget.core.formatting import count, number

TITLE = "Test set"


def panels(view: View) -> list[Panel]:
    return [Panel("test", _sheet, TITLE, spoils=True)]


def _sheet(view: View) -> Sheet:
    study, looks = view.study, view.times_looked
    if not len(study.test_rows):
        return Sheet(TITLE, ["No rows are sealed. Give test_size above 0 to keep a test set."])
    train, validation, train_se, validation_se = sweep(study, view.setting, {}).numbers[0]
    rows = [("train", *_cells(train, train_se)), ("validation", *_cells(validation, validation_se))]
    rows.append(
        (
            "test",
            *(_cells(*error_on_test(study, view.setting)) if view.revealed else ("sealed", "")),
        )
    )
    lines = [
        f"{count(len(study.test_rows), 'row')} took no part in any fit, chart or advice. "
        "Look once, when you have chosen the model."
    ]
    if looks == 1:
        lines.append("You have looked at the test error of 1 setting.")
    elif looks:
        lines.append(
            f"You have looked at the test error of {looks} settings. Choosing among them by it "
            "makes it optimistic: it then works as one more validation set."
        )
    buttons = [] if view.revealed else [Action("Reveal test error", {"revealed": True})]
    return Sheet(TITLE, lines, ("set", study.metric.label, "standard error"), rows, buttons=buttons)


def _cells(error: float, se: float) -> tuple[str, str]:
    return number(error), "" if se != se else f"± {number(float(f'{se:.2g}'), 2)}"
