from bvwidget import Evaluator
from tests.oracle import bands
from tests.tables import houses
from tests.ui.screen import one, pick, press, text


def test_notes_expand_and_columns_go_out_and_back(explore):
    explorer = explore(houses().assign(id=range(90)), "price", cv=2)
    assert "bv-hidden" in one(explorer, "bv-details")._dom_classes
    one(explorer, "bv-notes-toggle").value = True
    assert "bv-hidden" not in one(explorer, "bv-details")._dom_classes
    assert "Left out as row counters" in text(one(explorer, "bv-notes"))
    one(explorer, "bv-columns-used").label = ("age (number)", "town (category)")
    press(explorer, "take-out")
    one(explorer, "bv-columns-unused").label = ("id (row counters or ID numbers)",)
    press(explorer, "put-back")
    assert explorer.params["features"] == ("area", "garden", "id")


def test_the_task_can_be_switched(explore):
    explorer = explore(*bands(classes=4), metric="f1", cv=2)
    pick(explorer, "task", "regression")
    assert explorer.evaluator.metric == "half_mse"
    assert "residuals" in explorer.panels and "confusion" not in explorer.panels


def test_a_metric_that_the_model_cannot_give_is_not_offered(explore):
    explorer = explore(*bands(), metric="log_loss", cv=2)
    pick(explorer, "model", "SVM")
    assert explorer.evaluator.metric == "error"
    assert "log loss" not in dict(one(explorer, "bv-pick-metric").options)


def test_the_picker_says_how_a_column_is_read_and_changes_it(explore, tmp_path):
    table = houses().assign(floor=[1, 2, 3] * 30)
    explorer = explore(table, "price", cv=2)
    sealed = explorer.evaluator.test_rows.tolist()
    one(explorer, "bv-notes-toggle").value = True
    one(explorer, "bv-columns-used").label = ("floor (number)",)
    assert one(explorer, "bv-columns-reason").value == "floor: numbers"
    pick(explorer, "type", "category")
    assert one(explorer, "bv-columns-used").label == ("floor (category)",)
    declared = Evaluator(table, "price", cv=2, types={"floor": "category"})
    assert explorer.evaluator.grid().equals(declared.grid())
    pick(explorer, "type", "ignore")
    assert one(explorer, "bv-columns-unused").label == ("floor (ignored, as you asked)",)
    explorer.save(tmp_path / "state.json")
    again = explore(table, "price", state=tmp_path / "state.json")
    assert again.evaluator.schema.equals(explorer.evaluator.schema)
    press(explorer, "put-back")
    assert "floor" in explorer.params["features"]
    assert explorer.evaluator.test_rows.tolist() == sealed
    one(explorer, "bv-columns-used").label = ("town (category)",)
    pick(explorer, "type", "date")
    assert "'town' cannot be read as a date" in text(explorer).replace("&#x27;", "'")
    assert one(explorer, "bv-pick-type").label == "category"
