"""Published tables, each with what it is known for."""

import numpy as np
import pytest

from bvwidget import Evaluator
from tests.oracle import expected, got
from tests.tables import real
from tests.ui.screen import content


def test_penguins_are_sorted_by_class_and_full_of_ids():
    ev = Evaluator(*real("penguins"))
    assert got(ev)[1] < 0.05
    assert ev.learning_curve().notna().all(axis=None)
    assert not {"Sample Number", "Region"} & set(ev.space.features)


def test_credit_data_has_a_flat_learning_curve_and_gains_a_little_from_boosting():
    ev = Evaluator(*real("credit_data"), metric="roc_auc")
    curve = ev.learning_curve().validation
    assert 1 - curve.iloc[-1] == pytest.approx(0.83, abs=0.012)
    assert curve.iloc[-3] - curve.iloc[-1] < 0.006
    boosted = ev.with_options(model="boosting").grid(leaves=[4, 8], rounds=100)
    assert 0 < curve.iloc[-1] - boosted.validation.min() < 0.02


def test_ames_loses_no_row_and_has_several_degrees():
    table, target = real("ames")
    ev = Evaluator(table, target, cv=2)
    assert len(ev.test_rows) + sum(map(len, ev.splits[0])) == len(table)
    assert "Order" not in ev.space.features
    curve = ev.validation_curve("degree")
    assert len(curve) >= 3
    np.testing.assert_allclose(
        curve.loc[2].iloc[:2], expected(ev, table, table.price, degree=2), 1e-6
    )


def test_nci60_names_its_rare_classes():
    ev = Evaluator(*real("NCI60"))
    assert any("too rare" in note and "K562A-repro" in note for note in ev.notes)
    assert ev.confusion().shape == (14, 14)


def test_diamonds_are_regression_without_their_counter():
    ev = Evaluator(*real("diamonds"))
    assert ev.task == "regression"
    assert ev.space.features == (
        "carat",
        "cut",
        "color",
        "clarity",
        "depth",
        "table",
        *"xyz",
    )


def test_caravan_opens_on_a_metric_that_always_no_cannot_win():
    assert Evaluator(*real("Caravan")).metric == "balanced_accuracy"


def test_no_chick_is_on_two_sides():
    table, target = real("ChickWeight")
    ev = Evaluator(table, target, groups="Chick")
    for sides in ev.splits:
        assert sum(table.Chick[rows].nunique() for rows in (*sides, ev.test_rows)) == 50


def test_the_minimum_for_mammals_is_readable(explore):
    plot = content(explore(*real("mammals")), "degree")
    line = plot.layers["validation"].y
    assert len(plot.layers["off scale"].x)
    assert np.sort(line)[1] - line.min() > 0.05 * (plot.y.high - plot.y.low)
