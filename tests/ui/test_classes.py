"""The Classes tab, and what is shown of a model that has no probabilities."""

import base64
import gzip
import json
import re

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.multiclass import OutputCodeClassifier

from bvwidget.charts.panels import panels_for
from bvwidget.charts.summary import about_model
from bvwidget.charts.tradeoff import spaced
from bvwidget.charts.transitions import changed, opened
from tests.oracle import bands
from tests.ui.screen import click, content, find, one

CURVES = "precision_recall", "roc", "calibration"
FOLDS = KFold(3, shuffle=True, random_state=0)
BARE = OutputCodeClassifier(RidgeClassifier(), code_size=4, random_state=0)


def view_of(data, model, **settings):
    return opened(*data, {"model": model, "cv": FOLDS, "test_size": 0, **settings})


def drawn(view, name):
    return next(panel for panel in panels_for(view) if panel.name == name).content(view)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(
    ("model", "method"),
    [(LogisticRegression(), "predict_proba"), (RidgeClassifier(), "decision_function")],
)
def test_the_roc_curve_and_its_areas_are_scikit_learns(model, method, positive):
    X, y = bands()
    view = view_of((X, y), model, positive=positive, metric="roc_auc")
    plot = drawn(view, "roc")
    scores = cross_val_predict(model, X, y, cv=FOLDS, method=method).reshape(len(y), -1)[:, -1]
    scores = scores if positive else -scores
    false, true, _ = roc_curve(y == positive, scores, drop_intermediate=False)
    curve, now = plot.layers["curve"], plot.layers["now"]
    np.testing.assert_allclose([curve.x[::-1], curve.y[::-1]], [false, true])
    called = cross_val_predict(model, X, y, cv=FOLDS) == positive
    assert (*now.x, *now.y) == (called[y != positive].mean(), called[y == positive].mean())
    area = roc_auc_score(y == positive, scores)
    mean = cross_val_score(model, X, y, cv=FOLDS, scoring="roc_auc").mean()
    assert plot.legend[0].text == f"area {area:.3f} (split mean {mean:.3f})"
    assert view.problem.score([view.candidate]).errors[1].mean() == pytest.approx(1 - mean)


def test_one_split_has_one_area():
    view = view_of(bands(), "polynomial", cv=[(np.arange(80), np.arange(80, 120))])
    assert re.fullmatch(r"area 0\.\d{3}", drawn(view, "roc").legend[0].text)


@pytest.mark.parametrize("model", ["polynomial", "knn", "svm"])
def test_every_cell_of_the_roc_curve_leads_to_the_point_that_it_describes(model):
    view = view_of(bands(60), model)
    cells = drawn(view, "roc").cells
    for tip, changes in dict(zip(cells.tips, cells.changes, strict=True)).items():
        now = drawn(changed(view, changes), "roc").layers["now"]
        assert tip.endswith(f"rate {now.y[0]:.3f}\nfalse positive rate {now.x[0]:.3f}")


def test_a_steep_start_is_not_thinned_away():
    x, y = np.r_[np.zeros(50), np.linspace(0, 1, 50_000)], np.r_[np.arange(50) / 50, [1] * 50_000]
    kept = spaced(x, y)
    assert len(kept) <= 400 and set(range(50)) < set(kept) and kept[-1] == len(x) - 1


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (3, None)])
def test_calibration_is_scikit_learns(classes, positive):
    X, y = bands(classes=classes)
    view = view_of((X, y), LogisticRegression(), positive=positive)
    shares = cross_val_predict(LogisticRegression(), X, y, cv=FOLDS, method="predict_proba")
    about = shares.argmax(axis=1) if positive is None else positive
    observed, predicted = calibration_curve(
        y == about, shares[np.arange(len(y)), about], n_bins=5, strategy="quantile"
    )
    plot = drawn(view, "calibration")
    np.testing.assert_allclose(
        [plot.layers["bins"].x, plot.layers["bins"].y], [predicted, observed]
    )
    assert plot.legend[0].text == "120 rows in 5 bins"


@pytest.mark.parametrize(("label", "words"), [(0, "No validation row"), (1, "Every validation")])
def test_validation_rows_of_one_class_get_a_sentence(label, words):
    X, y = bands()
    held = np.flatnonzero(y == label)[:20]
    view = view_of((X, y), "tree", cv=[(np.setdiff1d(np.arange(120), held), held)], positive=1)
    assert words in drawn(view, "roc")
    assert set(drawn(view, "calibration").layers["bins"].y) == {label}


@pytest.mark.parametrize(
    ("model", "classes", "curves"),
    [
        ("tree", 2, CURVES),
        ("tree", 3, CURVES[2:]),
        ("svm", 2, CURVES[:2]),
        ("svm", 3, ()),
        (RidgeClassifier(), 2, CURVES[:2]),
        (BARE, 2, ()),
    ],
)
def test_a_model_gets_only_the_curves_that_it_can_have(model, classes, curves):
    view = view_of(bands(classes=classes), model, guess=True)
    assert [p.name for p in panels_for(view) if p.place == "Classes"] == ["scores", *curves]
    assert all("Hidden" in drawn(view, name) for name in curves)


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(("model", "heading"), [("svm", "1 − score"), (BARE, "wrong")])
def test_nothing_is_called_a_probability_that_is_not_one(model, heading, columns):
    view = view_of(bands(60, columns), model)
    for name in "fit", "effect", "decomposition":
        plot = drawn(view, name)
        assert not re.search("probab|Brier", f"{plot.title} {plot.x.label} {plot.y.label}")
        assert model == "svm" or "threshold" not in plot.layers
    assert "%" not in drawn(view, "fit").layers["validation"].tips.text(0)
    assert drawn(view, "mistakes").columns[3] == heading
    assert "threshold" not in about_model(view)


def test_the_screen_follows_the_model(explore):
    explorer = explore(*bands(), cv=2, panels=["scores", *CURVES])
    slider = one(explorer, "bv-knob-threshold")
    assert slider.description == "threshold"
    explorer.update(model="svm")
    assert "no predict_proba" in content(explorer, "calibration")
    assert slider.description == "score threshold"
    assert content(explorer, "roc").cells.tips[0].startswith("score threshold")
    explorer.update(model=BARE)
    assert all("has neither" in content(explorer, name) for name in CURVES[:2])
    assert slider in find(explorer, "bv-hidden")


def test_a_click_on_the_roc_curve_reaches_reports_and_settings(explore, tmp_path):
    explorer = explore(*bands(), cv=2, tab="Classes", enlarged="roc")
    plot = content(explorer, "roc")
    click(explorer, "roc", 0, 8)
    assert explorer.params["threshold"] > 0.5
    assert content(explorer, "roc").layers["now"].y < plot.layers["now"].y
    explorer.update(enlarged="", panels=["roc", "calibration"])
    for name in "report.html", "report.svg":
        explorer.report(tmp_path / name)
        page = (tmp_path / name).read_text()
        assert all(words in page for words in ("ROC curve", plot.legend[0].text, "Calibration"))
    explorer.save(tmp_path / "state.json")
    again = explore(*bands(), state=tmp_path / "state.json")
    assert list(again.panels) == ["roc", "calibration"] and again.params == explorer.params


def test_every_click_on_a_handouts_roc_curve_moves_its_slider(explore, tmp_path):
    explorer = explore(*bands(), cv=2, panels=["roc", "calibration"])
    explorer.handout(tmp_path / "page.html", controls=["threshold"])
    packed = re.search('id="states">(.*?)<', (tmp_path / "page.html").read_text())[1]
    text = gzip.decompress(base64.b64decode(packed)).decode()
    assert all(words in text for words in ("ROC curve", "Calibration", "Hidden until"))
    pool = [json.loads(line) for line in text.split("\n")]
    cells = pool[pool[pool[-1]["scenes"][0]["states"][0][0]][0]]
    moves = pool[cells[-1]]
    assert all(moves) and len({move["threshold"] for move in moves}) > 5
