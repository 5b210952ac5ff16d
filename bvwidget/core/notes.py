"""The sentences that say what was done to the data."""

from collections import defaultdict

import numpy as np

from bvwidget.core.data.calendar import Calendar, by_source
from bvwidget.core.data.table import Features, Table
from bvwidget.core.data.target import Target
from bvwidget.core.formatting import count, exact, listing
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.decision import Threshold
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splitting import Splitting

SEEN_TEST_ROWS = (
    "The split was changed, so these test rows have been seen in earlier fits and charts. "
    "Their error may be optimistic."
)


def left_out(table: Table, features: Features, usual: Features) -> list[str]:
    """Return a note on the unused columns for each reason. `usual` are the default features."""
    used, by_reason = set(features), defaultdict(list)
    taken_out = set(usual) - used
    for column in table.columns:
        if column.name in taken_out:
            by_reason["Taken out"].append(column.name)
        elif column.name not in used:
            by_reason[f"Left out as {column.left_out or 'of no use to this model'}"].append(
                column.name
            )
    return [f"{reason}: {listing(names, 20)}." for reason, names in by_reason.items()]


def on_calendar(calendar: Calendar) -> list[str]:
    return [
        f"The date {listing([source])} gives these categories: {', '.join(units.values())}."
        for source, units in by_source(calendar).items()
    ]


def on_predictions(target: Target, candidate: Candidate) -> list[str]:
    notes, decision, family = [], candidate.decision, candidate.family
    if target.has_classes and family.has_scores and not family.has_probabilities:
        notes.append(
            "This model has no probabilities. Its scores are its decision function, squeezed "
            "between 0 and 1 by a sigmoid."
        )
    if isinstance(decision, Threshold):
        why = "" if candidate.asked_threshold is not None else ", which weighs the classes equally"
        notes.append(
            f"A row is called {target.classes[decision.positive]!r} from a {family.response_name} "
            f"of {exact(decision.threshold)}{why}."
        )
    elif decision is not None:
        notes.append("Probabilities are divided by the classes' shares, to weigh them equally.")
    if candidate.setup.is_balanced:
        notes.append("The fit gives each class the same total weight.")
    if candidate.setup.transform:
        fitted = "1 + " * (candidate.setup.transform == "log1p") + repr(target.name)
        notes.append(f"The logarithm of {fitted} is fitted. Errors are on its own scale.")
    return notes


def on_rows(groups: Groups, sample: int | None, n_rows: int, edits: int) -> list[str]:
    notes = []
    if groups.codes is not None:
        kept = count(len(np.unique(groups.codes)), "group")
        notes.append(f"Each of {kept} stays on one side of a split.")
    if sample:
        notes.append(
            f"Using a seeded sample of {sample:,} of the {n_rows:,} rows outside the "
            "test set for the curves and the advice; max_rows=None uses them all."
        )
    if edits:
        notes.append(f"{count(edits, 'edit')} by hand, on a copy. Added points only train.")
    return notes


def on_splits(splitting: Splitting, is_test_seen: bool) -> list[str]:
    notes = [SEEN_TEST_ROWS] if is_test_seen else []
    if splitting.in_time:
        notes.append("Nothing is trained on later rows than it is scored on; the test set is last.")
    return notes


def on_repeats(usual: Splitting, used: Splitting) -> list[str]:
    if used.folds == usual.folds:
        return []
    return [
        f"To answer sooner, this model is validated on the first {len(used.splits)} of the "
        f"{len(usual.splits)} splits. The split picker offers them all."
    ]


def rare_classes(target: Target, rows: np.ndarray) -> list[str]:
    if not target.has_classes:
        return []
    rare = [target.classes[code] for code in np.flatnonzero(target.counts(rows) < 2)]
    if not rare:
        return []
    return [
        f"{count(len(rare), 'class')} too rare to validate, with at most one row outside the "
        f"test set: {listing(rare, 20)}."
    ]
