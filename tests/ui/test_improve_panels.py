import pytest
from sklearn.linear_model import Ridge

from bvwidget.families import FAMILIES
from tests.analysis.test_improve import steps_and_slopes
from tests.estimators import Gate, Mean
from tests.oracle import got, wave
from tests.ui.screen import click, content, one, press, push, text

PANELS = {"panels": ["verdict", "remedy", "path"]}


def test_improve_shows_its_path_and_one_undo_takes_it_back(explore, tmp_path):
    explorer = explore(dataset="moons")
    start, found = explorer.params, explorer.evaluator.improve()
    press(explorer, "improve")
    assert explorer.params | found.params == explorer.params | {"model": found.params["model"]}
    sheet = content(explorer, "path")
    assert [row[1] for row in sheet.rows] == list(found.steps.change) and len(sheet.rows) > 2
    assert [sheet.rows[i][3] for i in (0, -1)] == ["High bias", "Good fit"]
    assert "optimistic" in sheet.lines[0] and one(explorer, "bv-tabs").label == "Path"
    explorer.report(tmp_path / "report.html")
    assert "The path of Improve" in (tmp_path / "report.html").read_text()
    explorer.save(tmp_path / "saved.json")
    assert explore(state=tmp_path / "saved.json").params == explorer.params
    push(explorer, "path", "Undo")
    assert explorer.params == start
    explorer.update(dataset="circles")
    assert "path" not in explorer.panels


def test_a_step_of_the_path_is_revisited_across_models(explore):
    explorer = explore(*steps_and_slopes(200), model=Ridge(), knobs={"alpha": [1, 9]}, **PANELS)
    press(explorer, "improve")
    assert explorer.evaluator.options.model in FAMILIES
    assert content(explorer, "path").row_buttons[-1] is None
    push(explorer, "path", "Show")
    assert explorer.evaluator.knobs == {"alpha": [1, 9]}


def test_stop_ends_improve_and_keeps_the_model(explore):
    gate = Gate()
    explorer = explore(*wave(), model=Mean(3, gate), panels=["path"])
    one(explorer, "bv-button-improve").click()
    assert gate.reached.wait(60)
    one(explorer, "bv-stop").click()
    gate.open.set()
    assert explorer.wait(60) and isinstance(explorer.evaluator.options.model, Mean)
    assert "Stopped." in text(explorer) and "Trying" not in text(explorer)


def test_a_click_on_the_models_switches_and_the_users_own_stays_among_them(explore):
    explorer = explore(*wave(), model=Ridge(), cv=2, panels=["models", "model_table"])
    table, plot = explorer.evaluator.compare(), content(explorer, "models")
    assert list(plot.layers["validation"].x) == list(table.validation)
    click(explorer, "models", 0, row_from_bottom=len(table) - 1)
    assert explorer.evaluator.options.model == table.model[0]
    assert got(explorer.evaluator, **explorer.params)[1] == pytest.approx(table.validation[0])
    assert content(explorer, "models").y.names[0] == "Ridge"
    assert content(explorer, "model_table").rows[0][2] == "on screen"
    push(explorer, "model_table", "Undo")
    assert isinstance(explorer.evaluator.options.model, Ridge)


def test_the_screen_has_plain_words_for_no_effect_and_no_signal(explore):
    X, y = wave(150, 2)
    explorer = explore(X, y[::-1], tab="Advice")
    assert content(explorer, "verdict").badge[0] == "No signal"
    outcomes = {row[3] for row in content(explorer, "remedies").rows}
    assert "no clear effect" in outcomes and "not shown" not in outcomes


def test_guess_hides_what_would_give_the_answer_away(explore):
    explorer = explore(*wave(), guess=True, tab="Models")
    assert "Reveal" in content(explorer, "models")
    shown = [b for b in one(explorer, "bv-buttons").children if "bv-hidden" not in b._dom_classes]
    assert [button.description for button in shown] == ["Reshuffle", "Reset"]


def test_guess_ends_improve_and_best_before_they_move_a_slider(explore):
    for button in "improve", "best":
        gate = Gate()
        explorer = explore(*wave(), model=Mean(3, gate), knobs={"level": [0, 3]}, panels=[])
        one(explorer, f"bv-button-{button}").click()
        assert gate.reached.wait(60)
        explorer.update(guess=True)
        gate.open.set()
        assert explorer.wait(60) and explorer.params["level"] == 3


def test_a_file_saved_after_improve_opens_beside_the_estimator_that_it_began_with(
    explore, tmp_path
):
    explorer = explore(*wave(), model=Ridge(), panels=[])
    press(explorer, "improve")
    explorer.save(tmp_path / "saved.json")
    assert explore(*wave(), model=Ridge(), state=tmp_path / "saved.json").params == explorer.params
    other = explore(*wave(), model=Ridge(alpha=3), state=tmp_path / "saved.json")
    assert other.params["alpha"] == 3


def test_a_tab_that_was_drawn_before_guess_is_not_shown_as_it_was(explore, monkeypatch):
    explorer = explore(*wave())
    explorer.update(tab="Code")
    explorer.update(guess=True)
    monkeypatch.setattr(explorer._refresher, "_submit", lambda *_: None)
    explorer.update(tab="Curves")
    assert one(explorer, "bv-panel-degree").content == "Computing…"
