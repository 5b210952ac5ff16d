"""What a fitted estimator, and exported code, make of rows that arrive later."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from bvwidget import Evaluator
from tests.oracle import wave
from tests.tables import houses

DAYS = pd.Series(pd.date_range("2021-01-01", periods=60, freq="5D"))
AMOUNTS = np.arange(60) * 37.5 + 0.25


@pytest.fixture(params=["estimator", "code"])
def fit(request):
    def fitted(X, y, **options):
        ev, defined = Evaluator(X, y, **options), {}
        exec(ev.code(), defined)
        return (defined["model"] if request.param == "code" else ev.estimator()).fit(X, y)

    return fitted


@pytest.fixture
def trained(fit):
    """A model that predicts y exactly from one column, as a function of that column's cells."""

    def train(cells, y):
        model = fit(pd.DataFrame({"size": cells}), y, task="regression")
        return lambda cells: model.predict(pd.DataFrame({"size": cells}))

    return train


def commas(form):
    return [form.format(amount).translate({46: 44, 95: 46}) for amount in AMOUNTS]


@pytest.mark.parametrize("given", [["2", "007"], [2, 7], [2.0, 7.0, np.nan], ["2.0", 7, "3+"]])
def test_categories_that_look_like_numbers_match_in_any_type(trained, given):
    predict = trained(["1", "2", "3+", "007"] * 15, [0, 10, 3, 50] * 15)
    np.testing.assert_allclose(predict(given)[:2], [10, 50])


def test_categories_held_as_numbers_match_in_any_type(trained):
    predict = trained(pd.Categorical([1, 2, 3] * 20), [0, 10, 3] * 20)
    assert predict([2.0, np.nan])[0] == pytest.approx(10)
    predict = trained([1.0, np.nan] * 30, [10, 2] * 30)
    np.testing.assert_allclose([*predict([1]), *predict(["1", "?"])], [10, 10, 2])


def test_versions_that_are_the_same_number_stay_apart(trained):
    predict = trained(["1.1", "1.10", "beta"] * 20, [1, 10, 3] * 20)
    np.testing.assert_allclose(predict(["1.1", "1.10"]), [1, 10])


@pytest.mark.parametrize(
    ("cells", "text_is"),
    [
        (commas("{:.2f}"), 12.125),
        (commas("{:_.2f}"), 12_125),
        ([f"${amount:,.2f}" for amount in AMOUNTS], 12.125),
        ([f"{amount} kg" for amount in AMOUNTS], 12.125),
    ],
)
def test_a_real_number_stays_that_number(trained, cells, text_is):
    predict = trained(cells, AMOUNTS)
    np.testing.assert_allclose(predict([12.125, 1_200.0]), [12.125, 1_200])
    np.testing.assert_allclose(predict([12.125, "12.125", cells[-1]]), [12.125, text_is, 2_212.75])


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA, "?", " NA", ""])
def test_a_model_that_saw_no_gap_takes_one(fit, trained, gap):
    predict = trained(AMOUNTS, AMOUNTS)
    np.testing.assert_allclose(predict([gap, 5]), [np.median(AMOUNTS), 5])
    np.testing.assert_allclose(predict([gap]), [np.median(AMOUNTS)])
    X, y = wave(60, 2)
    model = fit(X, y)
    assert model.predict([[gap, 1]]) == pytest.approx(model.predict([[np.median(X[:, 0]), 1]]))


def test_an_estimator_that_takes_gaps_gets_them(fit):
    model = fit(*wave(), model=HistGradientBoostingRegressor(max_iter=2))
    assert np.isnan(model[:-1].transform([["?"]])).all()


@pytest.mark.parametrize("cells", [AMOUNTS, AMOUNTS.astype(object), ["?", *map(str, AMOUNTS[1:])]])
def test_a_word_among_plain_numbers_is_refused(trained, cells):
    with pytest.raises(ValueError, match=r"Column 'size'.*'large'"):
        trained(cells, AMOUNTS)(["5", "large"])


@pytest.mark.parametrize("cells", [DAYS, DAYS.astype(str), DAYS.dt.date])
def test_text_dates_are_read_one_by_one_or_refused(trained, cells):
    predict = trained(cells, np.arange(60) * 5)
    given = ["25/01/2021", "01/26/2021", "2021-02-03T02:00+02:00", "2021-02-03 00:00", "4 Feb 2021"]
    np.testing.assert_allclose(
        predict([*given, "02/02/2021", "?"]), [24, 25, 33, 33, 34, 32, 147.5]
    )
    np.testing.assert_allclose(predict(DAYS[1:3]), [5, 10])
    with pytest.raises(ValueError, match="Column 'size' holds '03/04/2021'"):
        predict(["25/01/2021", "03/04/2021"])


@pytest.mark.parametrize("word", ["soon", "12:30", "March"])
def test_a_word_among_datetimes_is_refused(trained, word):
    with pytest.raises(ValueError, match=f"Column 'size' holds '{word}'"):
        trained(DAYS, np.arange(60))([word])


@pytest.mark.parametrize("test_rows", [[0], [1]])
def test_an_ambiguous_cell_among_iso_dates_is_a_gap(test_rows):
    table = pd.DataFrame({"day": ["03/04/2021", *DAYS[1:].astype(str)]})
    model = Evaluator(table, AMOUNTS, test_rows=test_rows).estimator()
    assert np.isnan(model[0].fit_transform(table)[0]).tolist() == [True] + [False] * 59


def test_a_text_format_also_takes_datetimes_and_iso_text(trained):
    predict = trained(DAYS.dt.strftime("%d/%m/%Y"), np.arange(60) * 5)
    given = ["03/02/2021", "2021-02-03", pd.Timestamp("2021-02-03")]
    np.testing.assert_allclose([*predict(given), *predict(DAYS[1:2])], [33, 33, 33, 5])


def test_durations_take_text_and_gaps(trained):
    predict = trained(pd.to_timedelta(AMOUNTS, unit="D"), AMOUNTS)
    np.testing.assert_allclose(predict(["2 days", "?"]), [2, np.median(AMOUNTS)])
    np.testing.assert_allclose(predict([np.nan]), [np.median(AMOUNTS)])


def test_true_and_false_match_beside_gaps(trained):
    predict = trained([True, False] * 30, [10, 2] * 30)
    for given in [True, False, None], pd.array([True, False, None]), ["TRUE", "false"]:
        np.testing.assert_allclose(predict(given)[:2], [10, 2])


def test_rows_may_come_in_another_kind_of_table(fit):
    table = houses()
    model = fit(table, table.price)
    for other in pl.from_pandas(table), table.to_dict("records"), table.convert_dtypes():
        np.testing.assert_array_equal(model.predict(other), model.predict(table))


PRICES = [f"${amount:,.2f}" for amount in AMOUNTS]
UNLIKE = {
    "prices": (PRICES, ["$9k", "€9,000", "R$9", "9 EUR", "12%", "9 kg", "1,5", "ask", "unknown"]),
    "weights": ([f"{amount} kg" for amount in AMOUNTS], ["300 g", "$5", "5%"]),
    "shares": ([f"{amount}%" for amount in AMOUNTS], ["$5", "5‰"]),
    "commas": (commas("{:.2f}"), ["5 €", "1,200.50"]),
    "heights": ([f"{4 + i // 12}'{i % 12}" for i in range(60)], ["180 cm", 76]),
    "laps": ([f"{i}:30" for i in range(60)], ["1:02:10", "12h30", "noon"]),
    "named months": (DAYS.dt.strftime("%d %b %Y"), ["20 August 2021", "03/04/2021", "soon"]),
    "day first": (DAYS.dt.strftime("%d/%m/%Y"), ["01/25/2021", "25/01/21", "25/01/2021 10:00"]),
    "written": (DAYS.dt.strftime("%b %d %Y"), ["03/04/2021", "soon"]),
    "ISO": (DAYS.astype(str), ["soon"]),
    "ISO and a word": (["never", *DAYS[1:].astype(str)], ["soon"]),
    "durations": (pd.to_timedelta(AMOUNTS, unit="D"), ["soon", 5, "5"]),
}


@pytest.mark.parametrize("kind", UNLIKE)
def test_a_cell_unlike_the_training_table_is_refused_and_a_gap_is_not(trained, kind):
    cells, others = UNLIKE[kind]
    predict = trained(cells, AMOUNTS)
    for other in others:
        for given in [other], [cells[1], other]:
            with pytest.raises(ValueError, match=f"Column 'size' holds .*{re.escape(str(other))}"):
                predict(given)
    gaps = predict([cells[1], None, "", "?", " NA"])
    np.testing.assert_allclose(gaps, [*predict([cells[1]]), *predict([np.nan] * 4)])


@pytest.mark.parametrize("test_rows", [range(4), range(50, 60)])
def test_the_tables_own_odd_cells_pass_wherever_they_stand(fit, test_rows):
    table = pd.DataFrame({"price": ["Ask | call {us}", "unknown", "$9k x", "-", *PRICES[4:]]})
    clean = fit(table, AMOUNTS, test_rows=test_rows)[0]
    np.testing.assert_array_equal(clean.transform(table)[0], [*[np.nan] * 4, *AMOUNTS[4:]])
    assert clean.transform(pd.DataFrame({"price": [" UNKNOWN"]}))[0].isna().all()
    with pytest.raises(ValueError, match="Column 'price' holds 'sold'"):
        clean.transform(pd.DataFrame({"price": ["sold"]}))


@pytest.mark.parametrize("calendar", [False, True])
@pytest.mark.parametrize("lacking", [["day"], ["a", "b"]])
def test_missing_columns_are_named(calendar, lacking):
    table = pd.DataFrame({"day": DAYS, "a": np.sin(AMOUNTS), "b": np.cos(AMOUNTS)})
    ev, defined = Evaluator(table, AMOUNTS, time=None), {}
    params = {"calendar": calendar, "features": list(table)}
    exec(ev.code(**params), defined)
    for model in ev.fit(**params), defined["model"].fit(table, AMOUNTS):
        with pytest.raises(ValueError, match=re.escape(f"lacks the columns {lacking}")):
            model.predict(table.drop(columns=lacking))


def test_missing_columns_of_an_array_are_named(fit):
    X, y = wave(60, 3)
    with pytest.raises(ValueError, match=r"lacks the columns \[2\]"):
        fit(X, y).predict(X[:, :2])
