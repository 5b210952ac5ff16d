"""What the checks found, each with the error that the other reading would give."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bvwidget.analysis.curves import sweep
from bvwidget.analysis.predictions import out_of_fold
from bvwidget.core.build import resplit
from bvwidget.core.candidate import Candidate
from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import count, listing, number
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import change, portable, start

#: So many rows are named, if they are under this share of all and hold this share of the error.
MOST_NAMED, FEW, MOST_OF = 3, 0.04, 0.5
_EXPOSED = {
    Kind.COPIES: "the training rows hold copies of {rows}",
    Kind.GROUPS: "the training rows hold the {names} of {rows}",
    Kind.TIME: "the training rows go on past the {names} of {rows}",
}


@dataclass(frozen=True)
class Check:
    finding: Finding
    #: The validation error if it is acted on, and if not. NaN if that is not known.
    careful: float = np.nan
    naive: float = np.nan
    #: Whether the splits are grouped or go forward, though not as the finding would have them.
    is_split_otherwise: bool = False

    @property
    def message(self) -> str:
        finding, careful, naive = self.finding, number(self.careful), number(self.naive)
        if finding.test_rows:
            rows, names = count(finding.test_rows, "test row"), listing(finding.columns, 3)
            cause = _EXPOSED[finding.kind].format(rows=rows, names=names)
            return f"The test error may be optimistic: {cause}."
        fact, action, with_care, without = _words(finding)
        without = "as the rows are split now" if self.is_split_otherwise else without
        known = not np.isnan(self.careful + self.naive)
        if finding.acted:
            return f"{fact}, so {action}." + (
                f" The error would be {naive} {without}." if known else ""
            )
        if finding.kind is Kind.LEAK and finding.is_clear and finding.is_doubt and not known:
            return f"{fact}. Add other columns to predict from."
        if not known:
            return f"{fact}."
        return f"{fact}: the error is {naive} {without}, and {careful} {with_care}."


def findings(problem: Problem, candidate: Candidate) -> list[Finding]:
    """Whether a leak is acted on is up to the candidate's columns."""
    found, used = [], set(candidate.features)
    for leak in problem.leaks:
        acted = not used.intersection(leak.columns)
        is_put_back = leak.is_clear and not set(candidate.space.features) & set(leak.columns)
        is_trusted = set(leak.columns) <= set(problem.options.trusted)
        found.append(replace(leak, acted=acted, is_settled=is_put_back or is_trusted))
    return [*found, *problem.structure]


def checks(problem: Problem, candidate: Candidate) -> list[Check]:
    found, is_shuffled = [], problem.groups.codes is None and not problem.splitting.in_time
    for finding in findings(problem, candidate):
        if finding.test_rows or is_incidental(problem, finding):
            found.append(Check(finding))
            continue
        now, otherwise = _error(problem, candidate), _error_otherwise(problem, candidate, finding)
        if finding.acted:
            found.append(Check(finding, now, otherwise))
        else:
            is_other = not is_shuffled and finding.kind in (Kind.TIME, Kind.COPIES)
            found.append(Check(finding, otherwise, now, is_other))
    return found


def is_incidental(problem: Problem, finding: Finding) -> bool:
    """Whether copies are kept together along with groups or times, whose undoing covers them."""
    others = any(f.acted and f.kind is not Kind.COPIES for f in problem.structure)
    return finding.kind is Kind.COPIES and finding.acted and others


def as_table(found: list[Check]) -> pd.DataFrame:
    rows = [(c.finding.kind.value, c.finding.columns, c.finding.acted, c.message) for c in found]
    table = pd.DataFrame(rows, columns=["kind", "columns", "acted", "message"])
    return table.astype({"acted": bool})


def features_otherwise(problem: Problem, candidate: Candidate, finding: Finding) -> list:
    """The candidate's columns, if the finding were taken the other way."""
    own = finding.columns if finding.kind in (Kind.LEAK, Kind.GROUPS) else ()
    own = tuple(name for name in own if name in problem.table.positions)  # not of the index
    kept = [name for name in candidate.features if name not in own]
    if finding.kind is Kind.GROUPS and finding.acted:  # an ID may have been left out anyway
        return kept + [name for name in own if not problem.table.column(name).would_be_left_out]
    return [*kept, *own] if finding.acted else kept


def dominant_rows(problem: Problem, candidate: Candidate) -> str:
    """A sentence that names the few rows that hold most of the error, if there are such.

    It is of the knobs' defaults: a wild fit has outliers of its own, which say nothing of the rows.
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
    losses = abs(predicted.values - predicted.y) ** (1 if problem.metric.name == "mae" else 2)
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
        return float(sweep(problem, candidate, {}).validation[0])
    except InputError:
        return np.nan


def _error_otherwise(problem: Problem, candidate: Candidate, finding: Finding) -> float:
    features = features_otherwise(problem, candidate, finding)
    try:
        if finding.kind is Kind.LEAK:
            return _error(problem, change(problem, candidate, {"features": features}))
        other = _resplit(problem, finding)
        space = other.space(candidate.family)
        params = candidate.params | portable(candidate, space) | {"features": features}
        return _error(other, start(other, space, params))
    except InputError:
        return np.nan


@memoized()
def _resplit(problem: Problem, finding: Finding) -> Problem:
    return resplit(problem, finding)


def _words(finding: Finding) -> tuple[str, str, str, str]:
    """What was found, what is done about it, and the two readings."""
    names, many = listing(finding.columns, 3), len(finding.columns) > 1
    match finding.kind:
        case Kind.LEAK:
            it = "them" if many else "it"
            fact = f"{names} {'are' if many else 'is'} the target in another form"
            if not finding.is_clear:
                fact = f"{names} {'predict' if many else 'predicts'} suspiciously well"
            return fact, f"the model does not get {it}", f"without {it}", f"with {it}"
        case Kind.COPIES:
            fact, action = "Some rows are copies of others", "copies stay on one side of a split"
            return fact, action, "with copies kept together", "with rows shuffled"
        case Kind.GROUPS:
            fact, action = f"Each {names} has several rows", "they stay on one side of a split"
            return fact, action, "for new ones", "for known ones"
    fact, action = f"Rows near in {names} are alike", "they are validated forward in time"
    return fact, action, "forward in time", "with rows shuffled"
