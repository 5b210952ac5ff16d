from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from bvwidget.analysis.changes import change_text
from bvwidget.analysis.paired import Outcome
from bvwidget.analysis.trials import Remedy
from bvwidget.charts.panels import verdict
from bvwidget.charts.transitions import changed, opened
from bvwidget.families.splines import SplineSolver
from tests.estimators import Gate, Mean
from tests.oracle import bands, wave
from tests.ui.screen import click, content, find, one, open_tab, pick, press, push, text


def test_the_top_remedy_is_applied_and_undone(explore):
    explorer = explore(*wave(200))
    assert "High bias" in text(one(explorer, "bv-verdict"))
    top = explorer.evaluator.remedies().params[0]
    push(explorer, "remedy", "Apply")
    assert explorer.params["degree"] == top["degree"] > 1
    push(explorer, "remedy", "Undo")
    assert explorer.params["degree"] == 1 and "Undo" not in [
        a.label for a in content(explorer, "remedy").buttons
    ]


def test_other_tabs_are_built_when_first_shown(explore):
    explorer = explore(*bands())
    assert not find(explorer, "bv-panel-map")
    open_tab(explorer, "Bias and variance")
    click(explorer, "map", 3, row_from_bottom=4)
    knobs = explorer.evaluator.knobs
    assert (explorer.params["degree"], explorer.params["lam"]) == (5, knobs["lam"][3])
    explorer.update(lam=1)
    explorer.wait()
    plot = content(explorer, "decomposition")
    assert "λ" in plot.x.label
    total = explorer.evaluator.decompose(degree=5, lam=1).total
    assert plot.layers["total"].y[knobs["lam"].index(1)] == pytest.approx(total, rel=1e-4)


def test_a_panel_shown_in_another_cell_stays_linked(explore):
    explorer = explore(*wave())
    before = content(explorer, "mistakes").rows
    explorer.update(degree=5)
    explorer.wait()
    assert explorer.panels.get("mistakes").content.rows != before


def test_the_charts_show_the_constant_a_typed_target_and_the_forecast(explore):
    X, y = wave(100)
    explorer = explore(X, y, metric="mse", degree=3)
    ev = explorer.evaluator
    constant = np.mean([np.mean((y[b] - y[a].mean()) ** 2) for a, b in ev.splits])
    assert content(explorer, "degree").layers["constant"].y[0] == pytest.approx(constant)
    ahead = content(explorer, "learning").layers["forecast"].y[1:]
    np.testing.assert_allclose(ahead, [ev.forecast(factor, degree=3).error for factor in (2, 4)])
    open_tab(explorer, "Advice")
    one(explorer, "bv-type-target_error").value = "0.16"
    assert content(explorer, "lam").layers["target"].y[0] == 0.16
    one(explorer, "bv-type-target_error").value = "low"
    assert "target_error must be" in text(explorer)
    pick(explorer, "metric", "root mean squared error")
    assert one(explorer, "bv-type-target_error").value == "0.4"


def test_a_click_on_the_matrix_lists_and_highlights_its_rows(explore):
    explorer = explore(*bands(classes=3), cv=5)
    click(explorer, "confusion", 1, row_from_bottom=0)
    count = explorer.evaluator.confusion().loc[2, 1]
    rows = content(explorer, "mistakes").rows
    assert len(rows) == count > 0 and {tuple(row[1:3]) for row in rows} == {("2", "1")}
    assert len(content(explorer, "fit").layers["chosen"].x) == count
    pick(explorer, "cell", "all")
    assert not len(content(explorer, "fit").layers["chosen"].x)


def test_the_threshold_moves_the_matrix_the_scores_and_the_curve(explore):
    explorer = explore(*bands(), tab="Classes")
    pick(explorer, "positive", "0")
    one(explorer, "bv-knob-threshold").value = 0.3
    ev = explorer.evaluator
    counts, scores = ev.confusion(0.3), ev.scores(0.3)
    assert content(explorer, "confusion").layers["counts"].text == list(
        map(str, counts.to_numpy().ravel())
    )
    assert counts[0].sum() > ev.confusion()[0].sum()
    assert content(explorer, "scores").rows[0][2] == f"{scores.precision[0]:.3f}"
    assert content(explorer, "precision_recall").layers["now"].x == [scores.recall[0]]


def test_the_test_error_is_sealed_and_looks_are_counted(explore):
    explorer = explore(*wave(), tab="Test set")

    def shown():
        return content(explorer, "test").rows[2][1]

    assert shown() == "sealed"
    push(explorer, "test", "Reveal test error")
    assert shown() == f"{explorer.evaluator.test_error():.3g}"
    assert "optimistic" not in text(explorer)
    explorer.update(degree=2)
    assert shown() == "sealed"
    push(explorer, "test", "Reveal test error")
    press(explorer, "reset")
    assert shown() == "sealed" and "2 settings" in text(explorer) and "optimistic" in text(explorer)
    explorer.restart(*wave(seed=1), tab="Test set")
    assert shown() == "sealed" and "You have looked" not in text(explorer)


def test_advice_comes_after_the_charts_and_gives_way_to_them(explore, monkeypatch):
    gate = Gate()
    fit = SplineSolver.fit
    monkeypatch.setattr(SplineSolver, "fit", lambda *a: Mean(3, gate).fit(*wave()) and fit(*a))
    explorer = explore(*wave(), wait=False)
    assert gate.reached.wait(60)
    gate.reached.clear()
    boxes = dict(dict.items(explorer.panels))
    assert all(boxes[name].content for name in ("fit", "degree", "lam", "learning"))
    assert boxes["verdict"].content is None
    before = boxes["fit"].content
    explorer.update(degree=3)
    assert gate.reached.wait(60)
    assert boxes["fit"].content is not before and not boxes["learning"].is_stale
    explorer.close()
    gate.open.set()


@pytest.mark.parametrize(
    ("dates", "words"),
    [(["a"], "add weekday, month"), (["a", "b"], "add 'a' (weekday, month), 'b' (weekday, month)")],
)
def test_a_calendar_remedy_names_each_date_column_at_most_once(dates, words):
    days = pd.date_range("2020-01-01", periods=300)
    table = pd.DataFrame({"a": days, "b": days[np.arange(300) * 7 % 300]})[dates]
    view = opened(table, np.random.default_rng(0).normal(size=300), {"time": None})
    assert change_text(view.candidate, changed(view, {"calendar": True}).candidate) == words


def test_a_long_change_is_named_beside_the_verdict_and_spelled_out_in_its_tip():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30))).add_prefix("a long name ")
    view = opened(X, X.iloc[:, :5].sum(axis=1), {})
    top = Remedy("fewer features", {"features": list(X)[:5]}, 0.3, 0, Outcome.HELPS, "")
    top = replace(top, change=change_text(view.candidate, changed(view, top.params).candidate))
    with patch.object(verdict, "remedies", return_value=[top]):
        sheet = verdict._top_remedy(view)
    assert sheet.lines == ["fewer features: error −30%"]
    assert all(name in sheet.tip for name in list(X)[:5])
