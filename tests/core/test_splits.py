import numpy as np
import pytest
from sklearn.model_selection import KFold, PredefinedSplit, ShuffleSplit

from bvwidget import Evaluator
from tests.oracle import bands, got, wave


def sizes(ev):
    return [*map(len, ev.splits[0]), len(ev.test_rows)]


@pytest.mark.parametrize(
    ("options", "splits", "shares"),
    [
        ({}, 15, [64, 16, 20]),
        ({"cv": 4}, 4, [60, 20, 20]),
        ({"cv": "holdout"}, 1, [60, 20, 20]),
        ({"cv": 0.3, "test_size": 0}, 1, [70, 30, 0]),
        ({"cv": 0.15, "test_size": 0.35}, 1, [50, 15, 35]),
        ({"cv": KFold(2), "test_rows": range(10)}, 2, [45, 45, 10]),
        ({"cv": PredefinedSplit([0] * 30 + [-1] * 70)}, 1, [70, 30, 0]),
        ({"cv": PredefinedSplit([0] * 30 + [-1] * 70), "test_rows": range(10)}, 1, [70, 20, 10]),
    ],
)
@pytest.mark.parametrize("data", [wave, bands])
def test_the_three_sets_share_out_the_rows(data, options, splits, shares):
    ev = Evaluator(*data(100), **options)
    assert (len(ev.splits), sizes(ev)) == (splits, shares)
    for train, validation in ev.splits:
        assert sorted([*train, *validation, *ev.test_rows]) == list(range(100))


def test_fewer_fits_as_rows_grow():
    assert [len(Evaluator(*wave(rows)).splits) for rows in (200, 5_000, 200_000)] == [15, 5, 1]


def test_explicit_rows_are_used_as_given():
    ev = Evaluator(*wave(30), cv=iter([([5, 1, 1, 9, 3], [9, 2])]))
    assert [side.tolist() for side in ev.splits[0]] == [[5, 1, 1, 9, 3], [9, 2]]
    assert sizes(ev)[2] == 0


def test_a_rare_class_is_in_every_set_and_every_subset():
    X, y = wave(400)[0], np.r_[np.zeros(380), np.ones(20)]
    ev = Evaluator(X, y)
    assert y[ev.test_rows].sum() == 4
    assert {y[validation].sum() for _, validation in ev.splits} == {3, 4}
    assert ev.metric == "balanced_accuracy"
    assert any("cannot win" in note for note in ev.notes)
    for evaluator in ev, Evaluator(X, y, cv=[(np.arange(390), np.arange(370, 400))]):
        curve = evaluator.learning_curve()
        assert curve.notna().all(axis=None)
        assert not curve.attrs["marks"]


@pytest.mark.parametrize("cv", [None, 0.25, ShuffleSplit(3)])
def test_the_same_call_gives_the_same_numbers(cv):
    curves = [Evaluator(*wave(), cv=cv, random_state=seed).learning_curve() for seed in (0, 0, 1)]
    assert curves[0].equals(curves[1])
    assert not curves[0].equals(curves[2])


@pytest.mark.parametrize("data", [wave, bands])
@pytest.mark.parametrize("rows", [80, 2_000])
def test_test_rows_reach_nothing_but_the_test_error(data, rows):
    X, y = data(rows, 3)
    X[:, 2] = 1
    test = Evaluator(X, y).test_rows
    X2, y2 = X.copy(), y.copy()
    X2[test], y2[test] = 1e6 * X[test] + np.arange(len(test))[:, None], y[test][::-1]
    one, two = Evaluator(X, y, test_rows=test), Evaluator(X2, y2, test_rows=test)
    assert one.validation_curve("degree").equals(two.validation_curve("degree"))
    assert one.learning_curve(degree=2).equals(two.learning_curve(degree=2))
    assert (one.notes, one.knobs) == (two.notes, two.knobs)
    assert one.test_error() != two.test_error()


def test_other_splits_keep_the_test_set():
    ev = Evaluator(*bands())
    for changes in {"reshuffles": 1}, {"cv": 0.3}, {"task": "regression"}, {"max_rows": 30}:
        other = ev.with_options(**changes)
        assert other.test_rows.tolist() == ev.test_rows.tolist()
        assert not np.isin(np.concatenate(other.splits[0]), ev.test_rows).any()
        assert got(other)[1] != got(ev)[1]


def test_max_rows_takes_a_sample_and_says_so():
    ev = Evaluator(*wave(500), max_rows=100)
    assert sum(sizes(ev)[:2]) == 100
    assert any("sample of 100" in note for note in ev.notes)


@pytest.mark.parametrize("metric", ["brier", "f1", "roc_auc"])
def test_a_third_class_in_the_test_rows_changes_nothing(metric):
    X, y = bands()
    other = np.r_[2, y[1:]]
    one, two = (Evaluator(X, labels, test_rows=range(9), metric=metric) for labels in (y, other))
    np.testing.assert_allclose(got(one), got(two))
