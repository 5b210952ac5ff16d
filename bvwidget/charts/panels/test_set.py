"""The sealed test set, opened only on request."""

from bvwidget.analysis.baselines import without_rounding
from bvwidget.analysis.curves import sweep
from bvwidget.analysis.final_model import baselines_on_test, error_on_test, final_rows
from bvwidget.charts.actions import Update
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Button, Sheet
from bvwidget.charts.view import View
from bvwidget.core.formatting import count, number
from bvwidget.core.notes import SEEN_TEST_ROWS

TITLE = "Test set"


def panels(view: View) -> list[Panel]:
    return [Panel("test", _sheet, TITLE, spoils=True, title=TITLE)]


def _sheet(view: View) -> Sheet:
    problem, looks = view.problem, view.times_looked
    if not len(problem.test_rows):
        return Sheet(TITLE, ["No rows are sealed. Give test_size above 0 to keep a test set."])
    train, validation = sweep(problem, view.candidate, {}).numbers.reshape(2, 2).T
    rows = [_row(view, "train", *train), _row(view, "validation", *validation)]
    rows += _revealed_rows(view) if view.revealed else [("test", "sealed", "")]
    lines = [
        f"{count(len(problem.test_rows), 'row')} took no part in any fit, chart or advice. "
        "Look once, when you have chosen the model."
    ]
    if view.is_test_seen:
        lines = [SEEN_TEST_ROWS]
    if view.sample:
        fitted = len(final_rows(problem, view.candidate))
        lines.append(f"For the test, the model is fitted on {count(fitted, 'row')}.")
    if looks == 1:
        lines.append("You have looked at the test error of 1 setting.")
    elif looks:
        lines.append(
            f"You have looked at the test error of {looks} settings. Choosing among them by it "
            "makes it optimistic: it then works as one more validation set."
        )
    buttons = [] if view.revealed else [Button("Reveal test error", Update({"revealed": True}))]
    return Sheet(
        TITLE, lines, ("set", problem.metric.label, "standard error"), rows, buttons=buttons
    )


def _revealed_rows(view: View) -> list[tuple[str, str, str]]:
    errors = {"test": error_on_test(view.problem, view.candidate)}
    for name, error in baselines_on_test(view.problem, view.candidate).items():
        errors[f"{name} on test"] = error
    return [_row(view, name, *error) for name, error in errors.items()]


def _row(view: View, name: str, error: float, se: float) -> tuple[str, str, str]:
    error, se = without_rounding(view.problem, view.candidate.space, [error, se])
    return name, number(error), "" if se != se else f"± {number(float(f'{se:.2g}'), 2)}"
