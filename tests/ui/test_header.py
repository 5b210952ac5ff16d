from tests.oracle import bands
from tests.tables import houses
from tests.ui.screen import one, pick, press, text


def test_notes_expand_and_columns_go_out_and_back(explore):
    explorer = explore(houses().assign(id=range(90)), "price", cv=2)
    assert "bv-hidden" in one(explorer, "bv-details")._dom_classes
    one(explorer, "bv-notes-toggle").value = True
    assert "bv-hidden" not in one(explorer, "bv-details")._dom_classes
    assert "Left out as row counters" in text(one(explorer, "bv-notes"))
    one(explorer, "bv-columns-used").label = ("age", "town")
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
