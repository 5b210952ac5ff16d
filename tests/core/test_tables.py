import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bvwidget import Evaluator
from tests.oracle import expected, got, wave
from tests.tables import houses

CLEAN = houses()


def numbers(table, target="price"):
    return got(Evaluator(table, target, cv=3), degree=2, lam=1)


def noted(ev, *words):
    return any(all(word in note for word in words) for note in ev.notes)


def features(table, y="y", **options):
    return Evaluator(table, y, **options).space.features


def test_a_raw_table_equals_the_pipeline_an_analyst_would_write():
    ev = Evaluator(CLEAN, "price", cv=3)
    columns = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), ["area", "age"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["town", "garden"]),
    )
    by_hand = make_pipeline(columns, StandardScaler(), Ridge(1))
    np.testing.assert_allclose(got(ev, lam=1), expected(ev, CLEAN, CLEAN.price, model=by_hand))
    assert len(ev.test_rows) + sum(map(len, ev.splits[0])) == len(CLEAN)
    assert noted(ev, "median", "'age'") and noted(ev, "one-hot", "'town'")


def text(column, write, gap=np.nan):
    return CLEAN[column].map(lambda value: gap if pd.isna(value) else write(value))


def respelled(column):
    return [[cell, cell.lower(), f"{cell} "][i % 5 % 3] for i, cell in enumerate(column)]


FORMS = {
    "nullable": CLEAN.convert_dtypes(),
    "arrow": CLEAN.convert_dtypes(dtype_backend="pyarrow"),
    "categorical": CLEAN.astype({"town": "category", "garden": "category"}),
    "objects": CLEAN.astype(object),
    "booleans": CLEAN.assign(garden=CLEAN.garden == "Yes"),
    "polars": pl.from_pandas(CLEAN),
    "polars categorical": pl.from_pandas(CLEAN.astype({"town": "category"})),
    "question marks": CLEAN.assign(age=text("age", str, "?"), town=CLEAN.town.fillna("?")),
    "NA and a space": CLEAN.assign(age=text("age", str, "NA ")),
    "empty cells": CLEAN.assign(age=text("age", str, ""), town=CLEAN.town.fillna(" ")),
    "spellings": CLEAN.assign(garden=respelled(CLEAN.garden)),
    "decimal comma": CLEAN.assign(age=text("age", lambda v: str(v).replace(".", ","))),
    "dollars": CLEAN.assign(area=text("area", "${:,.0f}".format)),
    "european": CLEAN.assign(
        area=text("area", lambda v: f"{v:_.2f} €".translate({46: 44, 95: 46}))
    ),
    "percent": CLEAN.assign(age=text("age", "{}%".format)),
    "dates": CLEAN.assign(area=pd.to_datetime(CLEAN.area, unit="D")),
    "zoned dates": CLEAN.assign(area=pd.to_datetime(CLEAN.area, unit="D", utc=True)),
    "periods": CLEAN.assign(area=pd.to_datetime(CLEAN.area, unit="D").dt.to_period("D")),
    "durations": CLEAN.assign(age=pd.to_timedelta(CLEAN.age, unit="D")),
    "polars dates": pl.from_pandas(CLEAN).with_columns(pl.col("area").cast(pl.Int32).cast(pl.Date)),
    **{
        f"dates as {form}": CLEAN.assign(
            area=pd.to_datetime(CLEAN.area, unit="D").dt.strftime(form)
        )
        for form in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y")
    },
    "saved with its index": pd.read_csv(io.StringIO(CLEAN.to_csv())),
    "empty column": CLEAN.assign(blank=np.nan, nothing=None),
    "constant": CLEAN.assign(rate=14.62, country="UK"),
    "names": CLEAN.assign(owner=[f"owner {i}" for i in range(90)]),
    "lists": CLEAN.assign(tags=[[i] for i in range(90)]),
}


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_tables_numbers(table):
    np.testing.assert_allclose(numbers(table), numbers(CLEAN))
    ev = Evaluator(table, "price", cv=3)
    np.testing.assert_allclose(expected(ev, table, CLEAN.price, degree=2, lam=1), numbers(CLEAN))


def test_what_was_done_is_noted():
    for form, words in {
        "question marks": ("read as numbers", "'age'"),
        "spellings": ("Spellings", "'garden'"),
        "constant": ("constant", "'rate'"),
        "saved with its index": ("counters", "Unnamed: 0"),
    }.items():
        assert noted(Evaluator(FORMS[form], "price"), *words)


@pytest.mark.parametrize("classes", [False, True])
def test_only_rows_with_no_target_are_dropped(classes):
    clean = houses(classes=classes)
    written = respelled(clean.price) if classes else clean.price.astype(str)
    messy = clean.assign(price=written).reindex([0, -1, *range(1, 50), -2, -3, *range(50, 90)])
    messy.loc[-2] = [1.0, 2.0, "Ash", "No", "?"]
    np.testing.assert_allclose(numbers(messy), numbers(clean))
    assert noted(Evaluator(messy, "price"), "3 rows with no value")
    assert not classes or Evaluator(messy, "price").confusion().index.tolist() == ["cheap", "dear"]


def test_stray_words_among_numbers_are_named():
    table = CLEAN.astype({"age": object, "price": object})
    table.loc[3, "age"] = "new {build}"
    assert noted(Evaluator(table, "price", test_size=0), "'age'", "new {build}", "gaps")
    table.loc[4, "price"] = "ask"
    with pytest.raises(ValueError, match="mostly numbers, but also holds 'ask'"):
        Evaluator(table, "price")


def test_files_read_the_wrong_way_name_the_cause():
    with pytest.raises(ValueError, match="sep=';'"):
        Evaluator(pd.read_csv(io.StringIO(CLEAN.to_csv(sep=";", index=False))), "price")
    with pytest.raises(ValueError, match="skiprows"):
        Evaluator(pd.read_csv(io.StringIO("Houses,,,,\n" + CLEAN.to_csv(index=False))), "price")


def test_dates_that_could_be_read_two_ways_are_not_guessed():
    table = CLEAN.assign(sold=[f"0{1 + i % 9}/0{1 + i % 7}/2024" for i in range(90)])
    assert noted(Evaluator(table, "price"), "either way round", "'sold'")


def test_case_is_kept_where_it_is_the_meaning():
    assert Evaluator(wave()[0], ["AA", "Aa", "aa"] * 20).confusion().shape == (3, 3)
    assert Evaluator(wave()[0], ["EU", "NA", "AS"] * 20).confusion().shape == (3, 3)


@pytest.mark.parametrize(("levels", "width"), [(30, 30), (31, 1), (1_100, 1)])
def test_many_categories_neither_blow_up_nor_leak(levels, width):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"shop": rng.integers(levels, size=3_000), "y": rng.normal(size=3_000)})
    table["shop"] = "shop " + table.shop.astype(str)
    ev = Evaluator(table, "y", metric="mse")
    assert ev.estimator()[:-1].fit_transform(table, table.y).shape[1] == width
    np.testing.assert_allclose(got(ev), expected(ev, table, table.y))
    assert got(ev)[1] > 0.98 * table.y.var()


def test_gaps_in_test_rows_alone_change_only_the_test_error():
    X, y = wave(50, 2)
    gappy = X.copy()
    gappy[0, 0] = np.nan
    whole, ev = Evaluator(X, y, test_rows=range(5)), Evaluator(gappy, y, test_rows=range(5))
    assert ev.learning_curve().equals(whole.learning_curve())
    residuals = ev.estimator().fit(gappy[5:], y[5:]).predict(gappy[:5]) - y[:5]
    assert ev.test_error() == pytest.approx(np.mean(residuals**2) / 2)


RNG = np.random.default_rng(0)
SORTED = pd.DataFrame({"x": RNG.normal(size=200), "y": np.sort(RNG.normal(size=200))})


@pytest.mark.parametrize(
    "counter",
    [
        np.arange(200),
        np.arange(1.0, 201),
        np.arange(200)[::-1],
        np.arange(50_001, 50_201),
        np.sort(RNG.choice(260, 200, replace=False)),
        np.sort(RNG.choice(2_000, 200, replace=False)),
        RNG.permutation(200),
        np.arange(200).astype(str),
    ],
)
def test_a_counter_never_reaches_the_model(counter):
    assert features(SORTED.assign(n=counter)) == ("x",)
    assert features(np.column_stack([counter.astype(float), SORTED.x]), SORTED.y) == (1,)


def test_ids_go_but_years_measurements_and_a_lone_number_stay():
    table = SORTED.assign(
        year=np.arange(1820, 2020),
        dose=RNG.permutation(np.arange(0, 1_000, 5)),
        income=RNG.choice(90_000, 200, replace=False),
        CustomerID=90_000 + RNG.permutation(200),
    )
    assert features(table) == ("x", "year", "dose", "income")
    assert features(table, table.y) == features(table)  # the target is no feature
    assert features(SORTED.assign(x=np.arange(200))) == ("x",)
    assert features(pd.DataFrame({"rownames": range(1, 201), "x": range(200)}), SORTED.y) == ("x",)
    assert features(SORTED.assign(x=np.arange(200), kind=["a", "b"] * 100)) == ("kind",)
    assert got(Evaluator(table, "y"), features=["CustomerID"])[1] > 0.4  # it can be put back


@pytest.mark.parametrize("cv", [None, 3, "holdout", GroupKFold(3)])
@pytest.mark.parametrize("classes", [False, True])
def test_a_group_is_never_on_two_sides(cv, classes):
    table = houses(classes=classes).assign(street=RNG.integers(20, size=90))
    ev = Evaluator(table, "price", groups="street", cv=cv)
    assert "street" not in ev.space.features
    assert 10 <= len(ev.test_rows) <= 26
    for train, validation in ev.splits:
        sides = [set(table.street[rows]) for rows in (train, validation, ev.test_rows)]
        assert sum(map(len, sides)) == table.street.nunique()
        assert len(train) + len(validation) + len(ev.test_rows) == 90


@pytest.mark.parametrize("options", [{"cv": KFold(3)}, {"test_rows": [0]}, {"cv": [([0], [9])]}])
def test_splits_that_part_a_group_are_refused(options):
    with pytest.raises(ValueError, match="on two sides"):
        Evaluator(*wave(90), groups=np.arange(90) % 9, **options)


def test_nothing_is_trained_on_the_future():
    ev = Evaluator(*wave(100), cv=TimeSeriesSplit(3), max_rows=50)
    assert ev.test_rows.tolist() == list(range(80, 100))
    assert all(train.max() < held.min() and held.max() < 80 for train, held in ev.splits)
    assert Evaluator(*wave(100)).with_options(cv=TimeSeriesSplit(3)).test_rows.min() == 80
    with pytest.raises(ValueError, match="future"):
        Evaluator(*wave(100), cv=TimeSeriesSplit(3), test_rows=[0])


BY_CLASS = pd.DataFrame({"a": RNG.normal(size=200), "y": ["p"] * 100 + ["q"] * 100})


@pytest.mark.parametrize("name", ["X", "S.No", "customerid", "Id_patient", 7])
def test_a_counter_stays_out_after_a_filter_or_a_sample(name):
    table = BY_CLASS.assign(n=range(1, 201)).rename(columns={"n": name})
    for part in table.iloc[40:].query("a > -1"), table.sample(120, random_state=0):
        assert features(part) == features(part.reset_index(drop=True)) == ("a",)


def test_counters_of_joined_files_go_and_whole_measurements_stay():
    assert features(BY_CLASS.assign(**{"Unnamed: 0": np.arange(200) % 50})) == ("a",)
    with pytest.raises(ValueError, match="No column of X is left"):
        Evaluator(BY_CLASS.assign(a=[f"note {i}" for i in range(200)], rownames=range(200)), "y")
    kept = {
        "price_index": RNG.integers(300, size=200),
        "year": range(800, 1_000),
        "age": range(20, 220),
    }
    assert features(SORTED.assign(y=RNG.normal(size=200), **kept)) == ("x", *kept)


@pytest.mark.parametrize("states", [[1, np.nan], ["10%", "none"]])
def test_a_flag_is_no_constant(states):
    on = RNG.integers(2, size=200)
    table = pd.DataFrame({"flag": pd.Series(states)[on].to_numpy(), "y": 5 * on + SORTED.x / 10})
    assert got(Evaluator(table, "y"))[1] < 0.01
    assert Evaluator(SORTED.x, np.array(["none", "1"])[on]).confusion().index.tolist() == [
        "1",
        "none",
    ]


def test_units_and_nested_cells_are_read():
    for table in (
        CLEAN.assign(age=text("age", "{} years".format)),
        CLEAN.assign(age=text("age", lambda age: f"<{age}" if age < 20 else str(age))),
        pl.from_pandas(CLEAN).with_columns(tags=pl.concat_list("area", pl.int_range(90))),
    ):
        np.testing.assert_allclose(numbers(table), numbers(CLEAN))
    mixed = CLEAN.rename(columns={"age": 0})
    np.testing.assert_allclose(
        expected(Evaluator(mixed, "price", cv=3), mixed, CLEAN.price, degree=2, lam=1),
        numbers(CLEAN),
    )


@pytest.mark.parametrize("first", [False, True], ids=["below", "above"])
@pytest.mark.parametrize("kind", ["prices", "zeros and ones", "labels"])
def test_a_row_of_totals_is_left_out(kind, first):
    table = houses(classes=kind != "prices")
    if kind == "zeros and ones":
        table["price"] = (table.price == "dear").astype(int)
    total = table.select_dtypes("number").sum().round().to_frame().T
    total = total.assign(price="Total") if kind == "labels" else total
    ev = Evaluator(pd.concat([total, table][:: 1 if first else -1], ignore_index=True), "price")
    np.testing.assert_allclose(ev.grid(lam=1), Evaluator(table, "price").grid(lam=1), rtol=1e-6)
    assert f"position {0 if first else len(table)}, which is the total" in " ".join(ev.notes)


def test_a_last_value_that_happens_to_be_the_sum_stays():
    ev = Evaluator(np.sqrt(np.arange(30.0)), 2.0 ** np.arange(30), test_size=0, cv=2)
    assert sum(map(len, ev.splits[0])) == 30


def test_an_accountants_dash_is_zero():
    amounts = np.arange(40.0) % 20 * 150
    typed = pd.DataFrame({"x": [f" ${x:,.2f} " if x else " $-   " for x in amounts]})
    y = np.sqrt(amounts)
    np.testing.assert_allclose(Evaluator(typed, y).grid(), Evaluator(amounts, y).grid())
