"""Words for what a classifier gives, so that only probabilities are called probabilities."""

from bvwidget.charts.axes import shorten_apart
from bvwidget.charts.view import View
from bvwidget.core.model.family import Family


def positive_name(view: View) -> str:
    """Return the positive class, shortened and in quotes."""
    problem = view.problem
    assert problem.positive is not None
    names = shorten_apart([str(label) for label in problem.target.classes], 14)
    return f"“{names[problem.positive]}”"


def response_label(view: View) -> str:
    """Return the label of an axis of the model's output, such as 'score of “yes”'."""
    word = view.candidate.family.response_name
    return word if view.problem.positive is None else f"{word} of {positive_name(view)}"


def threshold_label(family: Family) -> str:
    """Return "threshold", or "score threshold" where it is not a probability."""
    return "threshold" if family.has_probabilities else "score threshold"
