import numpy as np
import pytest
from sklearn.metrics import mean_squared_error

from bvwidget.charts.panel import Stage
from bvwidget.charts.panels import panels_for
from bvwidget.charts.rough import rough_content, rough_view
from bvwidget.charts.transitions import changed, opened
from bvwidget.ui.box import PanelBox
from bvwidget.ui.work import painter
from tests.estimators import Gate, Mean
from tests.oracle import wave
from tests.ui.screen import content, one


@pytest.fixture
def shown(monkeypatch):
    """Each panel's name and content, in the order in which they come on screen."""
    found, show = [], PanelBox.show
    monkeypatch.setattr(painter, "HELD_BACK", 0)
    monkeypatch.setattr(painter, "INTERVAL", 600)
    monkeypatch.setattr(
        PanelBox,
        "show",
        lambda box, *a, **k: found.append((box._panel.name, a[0])) or show(box, *a, **k),
    )
    return found


def marks(plot):
    return [key.text for key in plot.remarks if key.symbol == "◌"]


def panel(view, name):
    return next(panel for panel in panels_for(view) if panel.name == name)


def test_every_curve_of_a_small_table_is_whole_and_rough_before_any_is_final(explore, shown):
    explore(*wave(), model="svm")
    curves = [plot for name, plot in shown if name in ("C", "sigma", "learning")]
    assert len({plot.title for plot in curves[:3]}) == 3
    for plot in curves[:3]:
        assert np.isfinite(plot.layers["validation"].y).all() and marks(plot) == ["rough"]
        assert not len(plot.layers["best"].x) and plot.layers["validation"].opacity < 1
    assert not marks(curves[-1])


def test_a_large_table_has_every_chart_and_a_verdict_from_few_rows_first(explore, shown):
    explorer = explore(*wave(20_000), degree=1)
    first = dict(shown[:6])
    assert list(first) == ["fit", "residuals", "degree", "lam", "learning", "verdict"]
    verdict = first.pop("verdict")
    assert all(marks(plot) == ["rough: 2,000 rows"] for plot in first.values())
    assert verdict.badge[0] == "High bias?" and "2,000 rows" in verdict.lines[0]
    assert content(explorer, "verdict").badge[0] == "High bias"
    assert not any(marks(content(explorer, name)) for name in first)


@pytest.mark.parametrize("options", [{}, {"cv": 3}, {"time": "t"}, {"max_rows": 9_000}])
def test_a_rough_error_is_that_of_a_sample_whose_rows_keep_their_sides(options):
    X, y = wave(12_000)
    table = {"x": np.ravel(X), "t": np.random.default_rng(0).permutation(12_000) / 7}
    view = opened(table, y, {"model": "tree", "metric": "mse", "depth": 3, **options})
    rough = rough_view(view)
    (split,), whole = rough.problem.splitting.splits, view.problem.splitting.splits
    whole = whole[-1 if "time" in options else 0]
    assert len(split.train) == len(split.validation) == rough.candidate.rows <= 1_000
    assert set(split.train) < set(whole.train) and set(split.validation) < set(whole.validation)
    columns = np.column_stack([table[name] for name in view.candidate.features])
    model = view.problem.solver(view.candidate).steps(view.candidate.params)[-1][1]
    said = model.fit(columns[split.train], y[split.train]).predict(columns[split.validation])
    legend = rough_content(panel(view, "depth"), rough, Stage.DRAFT).legend[1].text
    error = mean_squared_error(y[split.validation], said)
    assert float(legend.split()[-1]) == pytest.approx(error, rel=5e-3)


@pytest.mark.parametrize(("rows", "time"), [(13_000, None), (300, "t")])
def test_a_rough_look_changes_no_final_result(rows, time):
    X, y = wave(rows)
    table = {"x": np.ravel(X)} | ({"t": np.arange(rows)} if time else {})
    seen, fresh = (opened(table, y, {"model": "tree", "time": time}) for _ in range(2))
    names = "depth", "learning", "verdict"
    for name in names:
        assert rough_content(panel(seen, name), rough_view(seen), Stage.DRAFT)
    assert panel(seen, "verdict").content(seen) == panel(fresh, "verdict").content(fresh)
    for name in names[:2]:
        tips = [panel(view, name).content(view).cells.tips for view in (seen, fresh)]
        assert tips[0] == tips[1]


def test_the_rough_verdict_allows_for_the_rows_that_it_has_not_seen():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(13_000, 2))
    view = opened(X, np.sign(X[:, 0]) + rng.normal(size=13_000), {"model": "tree", "depth": 6})
    rough = rough_view(view)
    assert rough.evaluator.diagnose(depth=6).name == "High variance"
    assert view.evaluator.diagnose(depth=6).name == "Good fit"
    assert panel(view, "verdict").content(rough).badge[0] == "Good fit?"


def test_a_curve_that_is_filling_in_shows_no_mean_of_only_some_splits():
    view = opened(*wave(), {"model": "tree"})
    rough_content(panel(view, "depth"), rough_view(view), Stage.DRAFT)
    view.problem.score([view.candidate])
    drawn = panel(view, "depth").content(view, Stage.PENDING).layers["validation"].y
    assert np.isfinite(drawn).sum() <= 1


def test_guess_hides_the_rough_validation_error_too():
    view = changed(opened(*wave(20_000), {}), {"guess": True})
    rough = rough_view(view)
    assert rough_content(panel(view, "verdict"), rough, Stage.DRAFT) is None
    plot = rough_content(panel(view, "degree"), rough, Stage.DRAFT)
    assert np.isnan(plot.layers["validation"].y).all()


def test_stop_leaves_rough_charts_marked_and_faded(explore, shown):
    class Large(Mean):
        def fit(self, X, y):
            if len(X) > 1_000:
                gate.reached.set()
                gate.open.wait(60)
            return super().fit(X, y)

    gate = Gate()
    explorer = explore(*wave(12_000), model=Large(), knobs={"level": [0, 1]}, wait=False)
    assert gate.reached.wait(60)
    one(explorer, "bv-stop").click()
    gate.open.set()
    for name in "level", "verdict":
        assert "bv-stale" in explorer.panels[name]._dom_classes
    assert marks(explorer.panels["level"].content) == ["rough: 1,000 rows"]
