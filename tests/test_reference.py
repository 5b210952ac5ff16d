"""Published values: Andrew Ng's course exercises and NIST's certified regressions."""

import json

import numpy as np
import pandas as pd
import pytest

from bvwidget import Evaluator


def evaluator(path, **options):
    table = pd.read_csv(path)
    if "split" not in table:
        return Evaluator(table, "y", cv=[(np.arange(len(table)),) * 2], **options)
    split = table.pop("split")
    train, validation, test = (np.flatnonzero(split == s) for s in ("train", "validation", "test"))
    return Evaluator(table, "y", cv=[(train, validation)], test_rows=test, **options)


def test_every_published_case(shared):
    cases = json.loads((shared / "reference/cases.json").read_text())
    assert len(cases) >= 17
    for case in cases:
        ev = evaluator(shared / "reference" / case["file"], **case["options"])
        row = ev.grid(**case["params"]).iloc[0]
        for side, value in case["expect"].items():
            found = ev.test_error(**case["params"]) if side == "test" else row[side]
            assert found == pytest.approx(value, rel=case["rtol"], abs=case["atol"]), case["name"]


@pytest.mark.parametrize("scaling", ["standard", "terms", "none"])
def test_the_lab_chooses_degree_four_under_any_scaling(shared, scaling):
    ev = evaluator(shared / "reference/model_selection.csv", scaling=scaling)
    curve = ev.validation_curve("degree", range(1, 11), lam=0)
    assert curve.validation.idxmin() == 4
    assert curve.loc[4, "train"] == pytest.approx(47.15, abs=0.005)
