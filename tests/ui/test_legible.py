"""Numbers, names and labels can be read, and agree with each other."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from bvwidget import Evaluator, datasets
from bvwidget.charts.axes import linear, shorten_apart, tick_names
from bvwidget.charts.curve import labels
from bvwidget.charts.panel import CHECKS, VERDICT
from bvwidget.charts.panels import panels_for
from bvwidget.core.formatting import number
from tests.estimators import Gate, Mean
from tests.oracle import bands, wave
from tests.ui.screen import click, content, one, text


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [
        (0, 2e9, "0 500M 1B 1.5B 2B"),
        (-4e4, 4e4, "-40k -20k 0 20k 40k"),
        (0, 4e12, "0 1T 2T 3T 4T"),
        (1e6, 1e6 + 2, "1000000 1000000.5 1000001 1000001.5 1000002"),
    ],
)
def test_axes_write_large_numbers_with_the_letters_of_legends(low, high, ticks):
    assert tick_names(linear("", low, high)) == tuple(ticks.split())
    assert number(1.52e9) == "1.52B"


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["Twitter for iPhone", "Twitter for Android", "Web"], ["Tw…iPhone", "Tw…Android", "Web"]),
        (["Twitter for iPhone", "TweetDeck for Mac"], ["Twitter fo…", "TweetDeck …"]),
        (["measurement10", "measurement11"], ["me…0", "me…1"]),
        (["a b", "a  b"], ["a b #1", "a b #2"]),
    ],
)
def test_names_that_are_cut_stay_apart(names, shown):
    assert shorten_apart(names, 11) == shown


def test_what_rounding_leaves_of_an_error_is_shown_as_zero(explore):
    x = np.linspace(-1, 1, 40)
    explorer = explore(x, 3 * x**2 + x / 7, degree=2, lam=0, cv=3)
    assert 0 < explorer.evaluator.grid(degree=2, lam=0).train.iloc[0] < 1e-20
    assert [key.text for key in content(explorer, "degree").legend] == ["train 0", "validation 0"]
    assert content(explorer, "test").rows[0] == ("train", "0", "± 0")
    assert content(explorer, "sum").legend[0].text == "train 0"
    why = content(explorer, "diagnosis").lines[0]
    assert why.startswith("Validation 0 ") and "Train is 0." in why
    assert content(explorer, "model_table").rows[0][1] == "0"


def test_the_screen_names_the_slider_and_python_the_argument(explore):
    explorer = explore(*wave(), panels=["fit"])
    explorer._state.attempt({"lam": -1})
    assert "λ must be a finite number, 0 or more; got -1." in text(explorer)
    with pytest.raises(ValueError, match=r"^lam must be"):
        explorer.update(lam=-1)


def test_ten_has_one_place_on_a_grid_but_a_count_is_not_a_share():
    costs = Evaluator(*bands(), model=SVC(C=10)).space.knobs["C"]
    assert costs.values.count(10) == 1 and costs.including(1).values.count(1) == 1
    columns = Evaluator(*bands(), model=RandomForestClassifier()).space.knob("max_features")
    assert list(map(repr, columns.over([0.5, 1.0]).including(1).values)) == ["0.5", "1.0", "1"]


def test_no_label_of_a_curve_covers_another(explore):
    # The best degree is then the first, where "noise" would stand.
    explorer = explore(datasets.load("wave"), degree=5, knobs={"degree": [5, 9, 10], "lam": [0, 1]})
    for name in "degree", "lam", "learning":
        plot = content(explorer, name)
        words = [each for key, each in plot.layers.items() if key.endswith("label") and each.text]
        boxes = [labels.box(each, plot.x, plot.y) for each in words]
        assert len(boxes) >= 3 and not any(a.overlap(b) for a, b in combinations(boxes, 2))


def test_the_matrix_its_cells_and_the_error_agree(explore):
    X, y = bands()
    explorer = explore(X, y, metric="error")
    ev, plot = explorer.evaluator, content(explorer, "confusion")
    counts, error = ev.confusion().to_numpy(), ev.grid().validation.iloc[0]
    assert plot.remarks[0].text == "each row 3 times"
    assert plot.legend[1].text.startswith(f"{counts[0, 1] + counts[1, 0]} wrong")
    assert plot.legend[1].text.endswith(f"{error:.1%})")
    assert plot.layers["shares"].text[1] == f"{counts[0, 1] / counts[0].sum():.0%}"
    assert (3 * ev.scores()["rows"]).tolist() == counts.sum(axis=1).tolist()
    missed = Counter(
        str(row)
        for a, b in ev.splits
        for row in b[(y[b] == 1) & (ev.estimator().fit(X[a], y[a]).predict(X[b]) == 0)]
    )
    click(explorer, "confusion", 0)
    listed = content(explorer, "mistakes")
    assert sorted(row[0] for row in listed.rows) == sorted(missed)
    assert listed.title.endswith(f", {missed.total()} times in all")
    assert missed.total() == counts[1, 0]


def test_a_panel_has_its_title_while_it_is_hidden_or_waiting(explore):
    explorer = explore(*bands(), guess=True, cv=2)
    hidden = text(one(explorer, "bv-panel-confusion"))
    assert "Confusion matrix" in hidden and "Hidden until" in hidden
    panels = panels_for(explorer._state.view)
    assert all(panel.title for panel in panels if panel.place not in (CHECKS, VERDICT))
    gate = Gate()
    slow = explore(*wave(), model=Mean(3, gate), knobs={"level": [3]}, cv=2, wait=False)
    assert gate.reached.wait(60)
    waiting = text(one(slow, "bv-panel-learning"))
    gate.open.set()
    assert "Learning curve" in waiting and "Computing…" in waiting
