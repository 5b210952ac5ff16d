"""The Columns tab, and the error in plain units."""

import numpy as np
import pandas as pd
import pytest

from bvwidget.charts.axes import dates
from bvwidget.charts.panels import effect, residuals
from bvwidget.charts.plot import Points
from bvwidget.charts.transitions import opened
from bvwidget.core.formatting import number, show
from tests.oracle import wave
from tests.tables import houses
from tests.ui.screen import click, content, one, pick


def test_a_click_or_the_picker_chooses_the_column_and_the_file_keeps_it(explore, tmp_path):
    explorer = explore(houses(), "price", tab="Columns", cv=3)
    names = content(explorer, "importance").y.names[::-1]
    assert list(names) == explorer.evaluator.importance().index.tolist()
    assert content(explorer, "effect").x.label == names[0] == "area"
    click(explorer, "importance", 0, row_from_bottom=0)
    assert content(explorer, "effect").x.label == one(explorer, "bv-pick-column").label == "garden"
    pick(explorer, "column", "town")
    explorer.save(tmp_path / "settings.json")
    again = explore(houses(), "price", state=tmp_path / "settings.json")
    assert set(content(again, "effect").x.names) >= {"Ash", "Birch", "Cedar"}
    again.update(features=["area"])
    assert "does not use 'town'" in content(again, "effect")
    with pytest.raises(ValueError, match="town"):
        again.update(column="twon")


def test_another_dataset_forgets_the_column(explore):
    explorer = explore(column="x", panels=["effect"])
    explorer.update(dataset="iris")
    assert content(explorer, "effect").x.label.startswith("petal")


@pytest.mark.slow
def test_reports_hold_both_charts_and_guess_hides_them(explore, tmp_path):
    explorer, page = explore(houses(), "price", tab="Columns", cv=3), tmp_path / "report.html"
    for guess in False, True:
        explorer.update(guess=guess)
        explorer.report(page)
        for title in "What the model uses", "Prediction by column":
            assert (title in page.read_text(encoding="utf-8")) is not guess


def test_on_one_column_the_points_are_the_data():
    X, y = wave()
    view = opened(X, y, {"model": "knn", "k": 2})
    points, train = effect.plot(view).layers["train"], view.evaluator.splits[0][0]
    np.testing.assert_allclose([points.x, points.y], [X[train, 0], y[train]])


def test_on_many_columns_underfitting_shows_as_a_curve_that_misses_the_points():
    X = np.random.default_rng(0).uniform(-2, 2, (300, 4))
    y = X[:, 0] ** 2 + 5 * X[:, 1:].sum(axis=1)
    straight, bent = (effect.plot(opened(X, y, {"degree": d, "column": 0})) for d in (1, 2))
    for plot in straight, bent:
        points = plot.layers["train"]
        assert np.std(points.y - points.x**2) < 0.3
    assert np.ptp(bent.layers["model"].y - bent.layers["model"].x ** 2) < 1e-6
    assert np.ptp(straight.layers["model"].y) < 1


@pytest.mark.parametrize("column", ["area", "age", "town"])
def test_classes_are_drawn_as_the_probability_of_the_positive_one(column):
    settings = {"column": column, "positive": "dear"}
    plot = effect.plot(opened(houses(300, classes=True), "price", settings))
    (line,) = [layer for name, layer in plot.layers.items() if name.startswith("model")]
    highest = line.x[np.nanargmax(line.y)]
    if column == "town":
        assert plot.x.names[round(highest)] == "Ash"
    else:
        assert highest == (max if column == "area" else min)(line.x)


@pytest.mark.parametrize(
    ("days", "names"),
    [
        (1_500, ("1970", "1971", "1972", "1973", "1974")),
        (100, ("1970-01", "1970-02", "1970-03", "1970-04")),
        (2, ("1970-01-01", "1970-01-02", "1970-01-03")),
    ],
)
def test_dates_are_written_as_dates(days, names):
    axis = dates("day", np.array([0.0, days]))
    assert axis.names == names
    assert list(axis.ticks) == [(pd.Timestamp(name) - pd.Timestamp(0)).days for name in names]


def test_a_date_with_its_calendar_is_drawn_as_dots_that_follow_the_week():
    day = pd.Series(pd.date_range("2021-01-04", periods=140))
    settings = {"calendar": True, "time": None}
    view = opened(day.to_frame("day"), 5.5 * (day.dt.day_of_week > 4) + day.index / 100, settings)
    dots = effect.plot(view).layers["model"]
    weekend = pd.to_datetime(dots.x, unit="D").day_of_week > 4
    assert isinstance(dots, Points) and ((dots.y > 3) == weekend).all()


def test_the_residuals_give_the_typical_miss_and_r2_unless_the_class_is_guessing():
    table = houses(200).assign(price=lambda table: 5_000 * table.price)
    view = opened(table, "price", {"cv": 4})
    squared = 2 * view.evaluator.grid().validation[0]
    r2 = 1 - squared / table.price.drop(view.evaluator.test_rows).var(ddof=0)
    (remark,) = residuals.plot(view).remarks
    assert remark.text == f"typical miss {round(squared**0.5, -2):,.0f} · R² {r2:.2f}"
    assert not residuals.plot(opened(table, "price", {"guess": True})).remarks


def test_large_errors_are_written_without_an_exponent_and_knob_values_with_one():
    values = 2.78e9, -2.784e7, 999.9e6, 1.5e12, 9_999_999, 2e15, np.inf
    assert [*map(number, values)] == ["2.78B", "-27.8M", "1B", "1.5T", "9,999,999", "2e15", "inf"]
    assert show(1e7) == "1e7"
