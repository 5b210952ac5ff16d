"""Which reading a column of text gets, what its note says, and which task a metric asks for."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from bvwidget import Evaluator
from bvwidget.core.data.cleaning import read_column
from bvwidget.core.data.reading import choose_reading
from bvwidget.core.data.task import task_of_metric
from bvwidget.core.metrics.metric import offered

SERIES = {
    "monthly": pd.date_range("2005-01-01", periods=60, freq="MS"),
    "one year": pd.date_range("2005-01-01", periods=12, freq="MS"),
    "quarterly": pd.date_range("2005-01-01", periods=30, freq="QS"),
    "yearly": pd.date_range("2005-07-01", periods=20, freq="YS-JUL"),
    "on the fifth": pd.date_range("2005-01-01", periods=60, freq="MS") + pd.Timedelta(days=4),
    "ten days": pd.date_range("2005-03-01", periods=10),
}


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y %H:%M"])
@pytest.mark.parametrize("kind", SERIES)
def test_dates_in_one_order_either_way_are_read_as_the_regular_series(kind, form):
    dates = pd.Series(SERIES[kind].repeat(2)).sample(frac=1, random_state=0)
    text = dates.dt.strftime(form)
    reading = choose_reading(text)
    assert not reading.ambiguous
    assert f"the {'day' if form[1] == 'd' else 'month'} first" in reading.remark
    np.testing.assert_array_equal(read_column(text, reading.how), read_column(dates, "date"))


def test_hours_of_early_january_are_not_months():
    text = pd.Series(pd.date_range("2005-01-01", periods=200, freq="h").strftime("%m/%d/%Y %H:%M"))
    assert choose_reading(text).how == "date %m/%d/%Y %H:%M"


def test_dates_whose_order_depends_on_the_reading_stay_ambiguous():
    assert choose_reading(pd.Series(["01/02/2005", "02/01/2005", "01/03/2005"])).ambiguous


def test_a_monthly_series_is_validated_forward():
    dates = pd.date_range("2005-01-01", periods=150, freq="MS")
    x, steps = np.random.default_rng(0).normal(size=(2, 150))
    table = pd.DataFrame({"month": dates.strftime("%d/%m/%Y"), "x": x, "y": steps.cumsum()})
    ev = Evaluator(table, "y")
    assert ev.test_rows.tolist() == list(range(120, 150))
    assert ev.grid().equals(Evaluator(table.assign(month=dates), "y").grid())


@pytest.mark.parametrize(
    ("form", "more", "done"),
    [
        ("${},800", [], ", without '$' and thousands separators"),
        ("{}.5", [], ""),
        ("{}%", ["?", "n/a"], ", without '%', with a gap for '?', 'n/a'"),
        ("{},5 kg", [], ", without 'kg', with a decimal comma"),
        ("£{}k", [], ", without '£', with 'k' as 1,000"),
        ("{}", ["<5"], ", with each bound or estimate as its number"),
        ("${}", ["($5)", "$ -"], ", without '$', with brackets as a minus sign, with a dash as 0"),
    ],
)
def test_the_note_on_amounts_says_what_was_done(form, more, done):
    cells = [*map(form.format, np.arange(60) * 37 % 61 + 700), *more]
    ev = Evaluator(pd.DataFrame({"a": cells}), np.sin(np.arange(len(cells))), test_size=0)
    assert f"Text is read as numbers{done}: 'a'." in ev.notes


def test_the_name_of_a_users_metric_decides_nothing():
    def absolute_cost(y_true, y_pred):
        return np.abs(y_true - y_pred).mean()

    x = np.sin(np.arange(80))
    assert Evaluator(x, np.arange(80) % 4, metric=absolute_cost).task == "classification"
    for name in "mae", "mean_absolute_error", "f1_score":
        absolute_cost.__name__ = name
        for metric in absolute_cost, partial(absolute_cost), sk.make_scorer(absolute_cost):
            assert task_of_metric(metric) is None


@pytest.mark.parametrize("y", [np.arange(40) / 3, np.arange(40) % 2])
def test_each_of_our_metrics_has_its_task(y):
    ev = Evaluator(np.sin(np.arange(40)), y)
    assert {*map(task_of_metric, offered(ev.problem.target, np.arange(2), 1))} == {ev.task}


@pytest.mark.parametrize(
    ("task", "names", "function"),
    [
        ("regression", ["r2", "neg_mean_poisson_deviance"], sk.mean_pinball_loss),
        ("classification", ["f1_macro", "roc_auc_ovr", "rand_score"], sk.matthews_corrcoef),
    ],
)
def test_scikit_learns_metrics_have_their_task(task, names, function):
    scorers = *map(sk.get_scorer, names), sk.make_scorer(partial(function))
    assert {*map(task_of_metric, [*names, *scorers, function, partial(function)])} == {task}
