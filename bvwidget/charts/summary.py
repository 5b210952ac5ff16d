"""The data and the model, in a line each."""

from bvwidget.charts.view import View
from bvwidget.charts.wording import threshold_label
from bvwidget.core.formatting import count, exact, show


def about_data(view: View) -> str:
    problem, target = view.problem, view.problem.target
    rows, sample = count(len(target.rows), "row"), view.sample
    parts = [
        (f"sample of {sample:,} from {rows}" if sample else rows)
        + f" × {count(len(view.candidate.features), 'column')}",
        ("log " if view.candidate.setup.transform else "")
        + f"{target.name}: "
        + (f"{len(target.classes)} classes" if target.has_classes else "regression")
        + (", Poisson loss" if view.candidate.params.get("loss") == "poisson" else ""),
        problem.splitting_of(view.candidate).description,
        f"{len(problem.test_rows):,} test rows" if len(problem.test_rows) else "no test set",
        problem.metric.label,
    ]
    return " · ".join(parts)


def about_model(view: View) -> dict[str, str]:
    """Return the settings that decide a prediction, as text by label."""
    problem, candidate = view.problem, view.candidate
    about = {candidate.space.knob(name).label: show(v) for name, v in candidate.params.items()}
    if problem.positive is not None:
        about["positive class"] = str(problem.target.classes[problem.positive])
        if candidate.family.has_scores:
            about[threshold_label(candidate.family)] = exact(candidate.threshold)
    elif candidate.decision is not None:
        about["decision"] = "classes weighed equally"
    if candidate.setup.transform:
        about["transform"] = candidate.setup.transform
    if candidate.setup.calendar:
        about["calendar"] = ", ".join(part.name for part in candidate.setup.calendar)
    return about
