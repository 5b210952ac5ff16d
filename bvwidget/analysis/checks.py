"""Findings about leaks, copies, groups and time, each with the error if acted on and if not."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bvwidget.analysis.curves import validation_error
from bvwidget.analysis.mistakes import row_losses
from bvwidget.analysis.predictions import out_of_fold
from bvwidget.analysis.shift import shifted_on_test
from bvwidget.core.build import resplit
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import count, listing, number
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import change, portable, start

#: Dominant rows: the most to name, their largest share of the rows, their least of the error.
MOST_NAMED, FEW, MOST_OF = 3, 0.04, 0.5
_EXPOSED = {
    Kind.COPIES: "the training rows hold copies of {rows}",
    Kind.GROUPS: "the training rows hold the {names} of {rows}",
    Kind.TIME: "the training rows go on past the {names} of {rows}",
}


class _Words(NamedTuple):
    fact: str
    #: Phrases for acting on the finding, and for ignoring it.
    action: str
    naive: str
    #: When to trust the careful error, phrased as a question and as a condition.
    question: str
    condition: str


@dataclass(frozen=True)
class Check:
    finding: Finding
    #: The validation error if it is acted on, and if not. NaN if that is not known.
    careful: float = np.nan
    naive: float = np.nan

    @property
    def message(self) -> str:
        """The sentences for the user: what was found, and which error to trust."""
        finding, rows = self.finding, count(self.finding.test_rows, "test row")
        if finding.kind is Kind.SHIFT:
            return (
                f"The test rows differ from the training rows in {listing(finding.columns, 3)}, "
                "so the test error may be far from the validation error."
            )
        if finding.removed_rows:
            removed = count(finding.removed_rows, "training row")
            return f"The test set repeats training rows. Left out {removed}, so that it stays fair."
        if finding.test_rows:
            cause = _EXPOSED[finding.kind].format(rows=rows, names=listing(finding.columns, 3))
            return f"The test error may be optimistic: {cause}."
        words, careful, naive = _words(finding), number(self.careful), number(self.naive)
        is_known, flatters = not np.isnan(self.careful + self.naive), self.naive < self.careful
        if finding.acted:
            errors = f" Trust {careful}; {words.naive}, the error would look like {naive}"
            errors += ", which is too good." if flatters else "."
            return f"{words.fact}, so {words.action}.{errors * is_known}"
        asked = words.question if finding.is_doubt else words.condition
        if not is_known and finding.kind is Kind.LEAK and finding.is_clear and finding.is_doubt:
            return f"{words.fact}. Add other columns to predict from."
        if not is_known:
            return f"{words.fact}. {words.question}" if finding.is_doubt else f"{words.fact}."
        shown = f"the {naive} on screen is too good" if flatters else f"not the {naive} on screen"
        then = "Then trust" if finding.is_doubt else "trust"
        return f"{words.fact}. {asked} {then} {careful}{':' if flatters else ','} {shown}."


def findings(problem: Problem, candidate: Candidate) -> list[Finding]:
    """Return all findings. A leak counts as acted on if the candidate uses none of its columns."""
    found, used = [], set(candidate.features)
    for leak in problem.schema.leaks or ():
        columns = [problem.table.column(name) for name in leak.columns]
        kept = [column for column in columns if column.name in used]
        # The user has given it a type, or has put it back.
        is_settled = all(c.is_declared or c.name not in candidate.space.features for c in kept)
        names = tuple(column.name for column in kept or columns)
        found.append(replace(leak, columns=names, acted=not kept, is_settled=is_settled))
    return [*found, *problem.structure, *_shift(problem)]


def _shift(problem: Problem) -> list[Finding]:
    """Return a finding if the user chose test rows that are unlike the training rows."""
    is_chosen = problem.options.test is not None or problem.options.test_rows is not None
    columns = shifted_on_test(problem) if is_chosen else ()
    return [Finding(Kind.SHIFT, columns, is_clear=True, is_settled=True)] if columns else []


def checks(problem: Problem, candidate: Candidate) -> list[Check]:
    found = []
    for finding in findings(problem, candidate):
        if finding.is_about_test_set or is_incidental(problem, finding):
            found.append(Check(finding))
            continue
        errors = _error(problem, candidate), _error_otherwise(problem, candidate, finding)
        found.append(Check(finding, *errors[:: 1 if finding.acted else -1]))
    return found


def is_incidental(problem: Problem, finding: Finding) -> bool:
    """Whether this is a finding of copies that splitting by groups or time already handles."""
    others = any(f.acted and f.kind is not Kind.COPIES for f in problem.structure)
    return finding.kind is Kind.COPIES and finding.acted and others


def as_table(found: list[Check]) -> pd.DataFrame:
    rows = [(c.finding.kind.value, c.finding.columns, c.finding.acted, c.message) for c in found]
    table = pd.DataFrame(rows, columns=["kind", "columns", "acted", "message"])
    return table.astype({"acted": bool})


def _features_otherwise(problem: Problem, candidate: Candidate, finding: Finding) -> list:
    """Return the candidate's columns with the decision on the finding reversed."""
    own = finding.columns if finding.kind in (Kind.LEAK, Kind.GROUPS) else ()
    own = tuple(name for name in own if name in problem.table.positions)  # not of the index
    kept = [name for name in candidate.features if name not in own]
    if finding.kind is Kind.GROUPS and finding.acted:  # an ID may have been left out anyway
        return kept + [name for name in own if not problem.schema.fields[name].left_out]
    return [*kept, *own] if finding.acted else kept


def dominant_rows(problem: Problem, candidate: Candidate) -> str:
    """Return a sentence naming the few rows that hold most of the error, or "" if none do.

    The knobs are set to their defaults, since an unstable fit makes outliers of its own.
    """
    if problem.target.has_classes or problem.table.given.dataset is not None:
        return ""
    defaults = {name: knob.default for name, knob in candidate.knobs.items()}
    return _dominant_rows(problem, change(problem, candidate, defaults | {"rows": None}))


@memoized()
def _dominant_rows(problem: Problem, candidate: Candidate) -> str:
    try:
        predicted = out_of_fold(problem, candidate)
    except InputError:
        return ""
    losses = row_losses(problem, predicted)
    most = min(MOST_NAMED, int(FEW * len(losses)))
    if not most or not losses.sum() > 1e-20 * np.abs(predicted.y).max() ** 2:
        return ""
    worst = np.argpartition(-losses, most)[:most]
    worst = worst[np.argsort(-losses[worst])]
    worst = worst[losses[worst] >= max(0.1 * losses.sum(), 25 * np.quantile(losses, 0.9))]
    if (share := losses[worst].sum() / losses.sum()) < MOST_OF:
        return ""
    names = listing(problem.table.frame.index[predicted.rows[worst]].tolist())
    rows = f"Row {names} holds" if len(worst) == 1 else f"Rows {names} hold"
    return f"{rows} {share:.0%} of the error. Look for a total or a typing error."


def _error(problem: Problem, candidate: Candidate) -> float:
    try:
        return validation_error(problem, candidate)
    except InputError:
        return np.nan


def _error_otherwise(problem: Problem, candidate: Candidate, finding: Finding) -> float:
    features = _features_otherwise(problem, candidate, finding)
    try:
        if finding.kind is Kind.LEAK:
            return _error(problem, change(problem, candidate, {"features": features}))
        other = _resplit(problem, finding)
        space = other.space(candidate.family)
        params = candidate.params | portable(candidate, space) | {"features": features}
        params["threshold"] = candidate.asked_threshold
        return _error(other, start(other, space, params))
    except InputError:
        return np.nan


@memoized()
def _resplit(problem: Problem, finding: Finding) -> Problem:
    return resplit(problem, finding)


def _words(finding: Finding) -> _Words:
    names, many = listing(finding.columns, 3), len(finding.columns) > 1
    match finding.kind:
        case Kind.LEAK:
            it = "them" if many else "it"
            how = "the target away" if finding.is_clear else "nearly all of the target away"
            return _Words(
                f"{names} {'give' if many else 'gives'} {how}",
                f"the model does not get {it}",
                f"with {it}",
                f"Will new rows lack {it}?",
                f"If new rows lack {it},",
            )
        case Kind.COPIES:
            return _Words(
                "Some rows are copies of others",
                "copies stay on one side of a split",
                "with rows shuffled",
                "Is the model for new rows?",
                "For new rows,",
            )
        case Kind.GROUPS:
            return _Words(
                f"Rows of the same {names} give each other away",
                "the model is scored on new ones",
                "with rows shuffled",
                "Is the model for new ones?",
                "For new ones,",
            )
        case _:
            return _Words(
                f"Rows that are near in {names} give each other away",
                "the model is scored on later rows",
                "with rows shuffled",
                "Is the model for later rows?",
                "For later rows,",
            )
