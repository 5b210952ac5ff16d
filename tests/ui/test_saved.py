import json
import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import RepeatedKFold, TimeSeriesSplit
from sklearn.tree import DecisionTreeRegressor

from bvwidget import BiasVarianceExplorer, datasets
from tests.oracle import bands, expected, got, wave
from tests.tables import houses
from tests.ui import released, released_2
from tests.ui.released import state_of
from tests.ui.screen import content, coordinates, press, text

VERSION_1 = Path(__file__).with_name("version_1.json")


@pytest.mark.parametrize(
    ("data", "settings", "changes"),
    [
        ((), {"dataset": "moons", "noise": 0.4}, {"threshold": 0.3, "pinned": True, "sample": 4}),
        (
            (houses(), "price"),
            {"groups": "town", "test_size": 0.3},
            {"features": ["age"], "rows": 9},
        ),
        (bands(classes=3), {"cv": RepeatedKFold(n_splits=2, n_repeats=2)}, {"task": "regression"}),
        (wave(), {"cv": TimeSeriesSplit(3), "target_error": 0.1}, {"model": "knn", "k": 4}),
        (wave(), {"cv": [(range(30), range(30, 50))], "test_rows": range(50, 60)}, {"lam": 0.037}),
        (wave(), {"knobs": {"degree": np.arange(1, 4)}, "panels": ["fit"]}, {"reshuffles": 2}),
    ],
)
def test_a_saved_explorer_opens_as_it_was(explore, tmp_path, data, settings, changes):
    explorer = explore(*data, **settings)
    explorer.update(**changes)
    explorer.wait()
    explorer.save(tmp_path / "state.json")
    again = explore(*data, state=tmp_path / "state.json")
    assert again.params == explorer.params
    assert again.evaluator.test_rows.tolist() == explorer.evaluator.test_rows.tolist()
    for name in {"fit", "learning"} & set(explorer.panels):
        drawn = (np.sort(coordinates(e.panels[name])) for e in (again, explorer))
        np.testing.assert_allclose(*drawn, atol=1e-8)


def test_a_file_holds_no_data_and_asks_again_for_what_it_cannot_hold(explore, tmp_path):
    (X, y), path = wave(), tmp_path / "state.json"
    own = {"model": DecisionTreeRegressor(), "groups": np.arange(60) % 10 + 123456}
    explorer = explore(X, y, max_depth=3, **own)
    explorer.save(path)
    assert "12345" not in path.read_text() and f"{X[0, 0]:.4f}"[:5] not in path.read_text()
    with pytest.raises(ValueError, match="Pass model= again"):
        BiasVarianceExplorer(X, y, state=path)
    with pytest.raises(ValueError, match="another model"):
        BiasVarianceExplorer(
            X, y, state=path, **own | {"model": DecisionTreeRegressor(splitter="random")}
        )
    assert explore(X, y, state=path, **own).params == explorer.params
    assert explore(X, y, state=path, max_depth=5, **own).params["max_depth"] == 5


def test_a_version_1_file_opens_whole(explore):
    explorer = explore(state=VERSION_1)
    ev = explorer.evaluator
    assert (explorer.params["degree"], explorer.params["lam"], ev.metric) == (6, 0.037, "rmse")
    assert ev.problem.table.values[40, 0] == 0.5 and ev.test_rows.tolist() == [
        5,
        7,
        14,
        15,
        29,
        31,
        33,
        39,
    ]
    assert got(ev, **explorer.params) == pytest.approx([0.43372614, 0.50522513])
    assert "pinned" in content(explorer, "fit").layers
    assert content(explorer, "test").rows[2][1] == "sealed" and "2 settings" in text(
        explorer.panels["test"]
    )
    press(explorer, "reset")
    assert explorer.params["degree"] == 6


def test_a_damaged_newer_or_foreign_file_gets_a_clear_error(explore, tmp_path):
    path, (X, y) = tmp_path / "state.json", wave()
    explore(X, y).save(path)
    whole = path.read_text()
    with pytest.raises(ValueError, match="for other data"):
        BiasVarianceExplorer(X, np.r_[0, y[1:]], state=path)
    with pytest.raises(ValueError, match="Pass that data too"):
        BiasVarianceExplorer(state=path)
    broken = [
        "",
        "[]",
        whole[:200],
        whole.replace('"params"', '"p"'),
        whole.replace('rows": "', 'rows": "AA'),
    ]
    for damaged in broken:
        path.write_text(damaged)
        with pytest.raises(ValueError, match="damaged"):
            BiasVarianceExplorer(X, y, state=path)
    path.write_text(json.dumps(json.loads(whole) | {"version": 4}))
    with pytest.raises(ValueError, match="newer bvwidget"):
        BiasVarianceExplorer(X, y, state=path)


def test_a_failed_write_leaves_the_old_file(explore, tmp_path, monkeypatch):
    def full(_):
        raise OSError("disk full")

    explorer = explore()
    explorer.save(tmp_path / "state.json")
    old = (tmp_path / "state.json").read_text()
    explorer.update(degree=7)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"disk full.*state\.json"):
        explorer.save(tmp_path / "state.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == [old]


def test_what_ordinary_clicks_leave_behind_still_opens(explore, tmp_path):
    path, moons = tmp_path / "state.json", datasets.load("moons")
    explorer = explore(moons, tab="Classes", enlarged="degree", cv=2)
    explorer.update(sample=3, task="regression", model="knn", k=50)
    explorer.save(path)
    again = explore(moons, state=path)
    again.update(dataset_rows=15)
    assert again.params["k"] == again.evaluator.knobs["k"][-1] < 10

    tree = DecisionTreeRegressor()
    explorer = explore(*wave(), model=tree, pinned=True, cv=2)
    explorer.update(model="polynomial", degree=5)
    explorer.save(path)
    assert explore(*wave(), state=path, model=tree).params["degree"] == 5


@pytest.mark.parametrize(
    ("release", "case"), [(r, case) for r in (released, released_2) for case in r.CASES]
)
def test_a_released_file_has_the_rows_and_columns_that_it_had(explore, tmp_path, release, case):
    saved = json.loads(Path(release.__file__).with_suffix(".json").read_text())[case]
    path, (X, y, settings) = tmp_path / "state.json", release.CASES[case]()
    path.write_text(json.dumps(saved["file"]))
    again = released_2.passed_again(settings)
    explorer, had = explore(X, y, state=path, **again), saved["had"]
    now = state_of(explorer)
    assert now | {"validation": None} == had | {"validation": None}
    if case == "slow family":  # the network is trained another way, on the same 15 splits
        had["validation"] = expected(explorer.evaluator, X, y, **explorer.params)[1]
    if not any("read better" in note for note in explorer.evaluator.notes):
        assert now["validation"] == pytest.approx(had["validation"], rel=1e-3)
    explorer.save(path)
    assert state_of(explore(X, y, state=path, **again)) == now


def test_a_file_holds_its_schema_and_nothing_is_guessed_again(explore, tmp_path, monkeypatch):
    path, (X, y, _) = tmp_path / "state.json", released_2.CASES["zip codes"]()
    X = X.assign(cents=X.price * 100, area=X.area.map("${:,.0f}".format))
    explorer = explore(X, y, panels=["fit"])
    explorer.save(path)
    for guess in "infer_target", "find_leaks", "clocks", "find_codes", "find_structure":
        monkeypatch.setattr(f"bvwidget.core.schema.inference.{guess}", None)
    monkeypatch.setattr("bvwidget.core.schema.columns.choose_reading", None)
    again = explore(X, y, state=path)
    assert again.evaluator.schema.type[["zip", "cents"]].tolist() == ["category", "ignore"]
    assert state_of(again) == state_of(explorer)
    assert again.evaluator.notes == explorer.evaluator.notes
