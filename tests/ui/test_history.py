"""One history, through changes of metric and columns and through a settings file."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegressionCV, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from bvwidget.analysis.curves import validation_error
from bvwidget.charts.actions import Apply, EditPoint, Improve, Undo
from bvwidget.charts.history import PathStep
from bvwidget.charts.panels import learning, path
from bvwidget.charts.transitions import after, changed, next_improvement, opened, reset
from bvwidget.core.formatting import number
from bvwidget.export.settings import restore, save
from tests.oracle import bands, expected, wave
from tests.ui.screen import one, pick, text


def improved(view):
    view = after(view, Improve())
    while view.improving:
        view = next_improvement(view)
    return view


def reopened(view, folder, *data, **settings):
    save(folder / "saved.json", view)
    return restore(folder / "saved.json", *(data or (None, None)), settings)


def largest_miss(y_true, y_pred):
    return np.abs(y_true - y_pred).max()


def test_the_path_is_measured_again_under_another_metric_and_from_a_file(tmp_path):
    data = wave(60)
    first = opened(*data, {"cv": 2})
    view = improved(first)
    before = path.sheet(view)
    view = changed(view, {"metric": "mae"})
    for later in view, reopened(view, tmp_path, *data), changed(view, {"reshuffles": 1}):
        sheet, undone = path.sheet(later), after(later, Undo())
        assert [row[:2] for row in sheet.rows] == [row[:2] for row in before.rows]
        ends = [expected(v.evaluator, *data, **v.params)[1] for v in (undone, later)]
        assert [sheet.rows[i][2] for i in (0, -1)] == list(map(number, ends))
        assert sheet.columns[2] == "mean absolute error" and sheet.row_buttons[-1] is None
        assert undone.params == first.params and undone.evaluator.metric == "mae"
    shown = after(view, path.sheet(view).row_buttons[0].action)
    assert shown.params == first.params and after(shown, Undo()).params == view.params
    assert reset(view, first).undoable is None and not reset(view, first).path


def test_edits_models_and_remedies_are_undone_in_turn_from_a_file(tmp_path):
    views = [opened(None, None, {"dataset": "moons"})]
    views[0] = changed(views[0], {"pen": 1})
    for action in (
        EditPoint(None, (0.0, 0.5)),
        Apply({"degree": 3}),
        Apply({"model": "knn", "k": 5}),
        EditPoint(None, (1.0, 0.5)),
    ):
        views.append(after(views[-1], action))
    view = reopened(changed(views.pop(), {"pinned": True, "guess": True}), tmp_path)
    for earlier in reversed(views):
        view = after(view, Undo())
        assert view.params == earlier.params
        assert view.evaluator.options.edits == earlier.evaluator.options.edits
    assert view.undoable is None and view.pinned.params["k"] == 5


@pytest.mark.parametrize("model", ["polynomial", "tree"])
def test_undo_puts_columns_back_and_spares_those_changed_by_hand(model, tmp_path):
    data = wave(60, 5)
    first = opened(*data, {})
    a, b, c, d, e = first.candidate.features
    view = after(first, Apply({"model": model, "features": [a, b]}))
    for ticked, left in ([a], (a, c, d, e)), ([a, b, c], (a, b, c, d, e)):
        later = reopened(changed(view, {"features": ticked}), tmp_path, *data)
        assert after(later, Undo()).params == first.params | {"features": left}


@pytest.mark.parametrize(
    ("settings", "applied"),
    [
        ({"model": "knn", "k": 50}, {"model": "tree"}),
        ({"model": "knn", "k": 40}, {"k": 1}),
        ({"model": KNeighborsRegressor(), "n_neighbors": 50}, {"model": "tree"}),
        ({"rows": 60}, {"rows": None}),
    ],
)
def test_undo_and_the_path_lead_to_a_model_that_fits_on_smaller_data(settings, applied):
    first = opened(None, None, {"dataset_rows": 200, "cv": 2, **settings})
    step = PathStep.to(first, SimpleNamespace(remedy="", change=""))
    view = replace(after(first, Apply(applied)), path=(step,))
    assert after(changed(view, {"noise": 0.5}), Undo()).params == first.params
    for rows in 100, 20:
        view, first = (changed(each, {"dataset_rows": rows}) for each in (view, first))
    for back in after(view, Undo()), changed(view, view.path[0].route(view)):
        assert back.params == first.params
        assert np.isfinite(validation_error(back.problem, back.candidate))


def test_a_reopened_file_offers_the_users_pipeline_or_asks_for_it(explore, tmp_path):
    data, model = wave(60), make_pipeline(StandardScaler(), Ridge())
    knobs = {"ridge__alpha": [1, 9], "standardscaler": [StandardScaler(), MinMaxScaler()]}
    given = {"model": model, "knobs": knobs, "metric": largest_miss}
    first = opened(*data, given | {"panels": [], "ridge__alpha": 9})
    first = changed(first, {"standardscaler": knobs["standardscaler"][1]})
    view = after(first, Apply({"model": "tree"}))
    view = reopened(view, tmp_path, *data, metric=largest_miss)

    explorer = explore(*data, metric=largest_miss, state=tmp_path / "saved.json")
    pick(explorer, "model", "Ridge")
    assert "Pass model= again" in text(explorer)
    assert one(explorer, "bv-pick-model").label == "decision tree"

    view = reopened(view, tmp_path, *data, **given)
    assert repr(after(view, Undo()).params) == repr(first.params)
    explorer = explore(*data, **given, state=tmp_path / "saved.json")
    assert explorer.evaluator.options.model == "tree"
    pick(explorer, "model", "Ridge")
    assert explorer.evaluator.knobs["ridge__alpha"] == [1, 9]


def test_added_points_take_their_share_of_each_subset():
    view = changed(opened(None, None, {"dataset": "moons"}), {"pen": 1})
    unedited = view.evaluator.splits
    for x in np.linspace(0, 1, 8):
        view = after(view, EditPoint(None, (x, 0.5)))
    assert not view.evaluator.learning_curve(lam=1).attrs["marks"]
    for (train, _), (before, _) in zip(view.evaluator.splits, unedited, strict=True):
        is_added = ~np.isin(train, before)
        assert is_added.sum() == 8 and 3 <= is_added[: len(train) // 2].sum() <= 5
        assert set(view.problem.target.values[train[:2]]) == {0, 1}


def test_the_history_keeps_its_classifiers_when_the_positive_class_changes():
    first = opened(*bands(), {"cv": 2, "threshold": 0.2, "positive": 1})
    view = replace(
        after(first, Apply({"model": "knn"})),
        path=(PathStep.to(first, SimpleNamespace(remedy="", change="")),),
    )
    view = changed(view, {"positive": 0})
    assert view.path[0].route(view)["threshold"] == pytest.approx(0.8)
    assert after(view, Undo()).candidate.threshold == pytest.approx(0.8)


def test_a_learning_curve_starts_at_the_first_size_that_can_be_fitted():
    view = opened(*bands(80), {"cv": 3, "model": LogisticRegressionCV(Cs=1, cv=5, max_iter=5)})
    sizes, curve = view.knob("rows").values, view.evaluator.learning_curve()
    assert curve.index[0] > sizes[0] and np.isfinite(curve.validation).all()
    plot = learning.plot(view, with_forecast=False)
    assert "failed" not in [key.text for key in plot.remarks]
    assert plot.legend[1].text == f"validation {number(curve.validation.iloc[-1])}"
    fewest = learning.plot(changed(view, {"rows": sizes[0]}), with_forecast=False)
    assert "failed" in [key.text for key in fewest.remarks]
