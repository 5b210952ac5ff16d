"""The sentences that say what was done to the data."""

from collections import defaultdict

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.family import Family
from bvwidget.core.formatting import count, listing
from bvwidget.core.splitting.groups import Groups


def left_out(family: Family) -> list[str]:
    used, by_reason = set(family.features), defaultdict(list)
    for column in family.table.columns:
        if column.name not in used:
            by_reason[column.left_out or "of no use to this model"].append(column.name)
    return [f"Left out as {reason}: {listing(names, 20)}." for reason, names in by_reason.items()]


def on_rows(groups: Groups, sample: int | None, unsealed: int, edits: int) -> list[str]:
    notes = []
    if groups.labels is not None:
        notes.append(f"Each of {count(len(groups.labels), 'group')} stays on one side of a split.")
    if sample:
        notes.append(
            f"Using a seeded sample of {sample:,} of the {unsealed:,} rows outside the "
            "test set; max_rows=None uses them all."
        )
    if edits:
        notes.append(f"{count(edits, 'edit')} by hand, on a copy. Added points only train.")
    return notes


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
