"""Learning from free text, from many categories, and from the fact that a number is missing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.linear_model import Ridge

from bvwidget import Evaluator
from bvwidget.analysis import feature_selection
from bvwidget.analysis.resampling import resamples
from bvwidget.charts.plot import Plot
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.steps import MOST_SCORES, CategoryScores, TextScores
from bvwidget.families import FAMILIES
from bvwidget.params import start
from tests.export.test_handout import states_of
from tests.oracle import expected, got
from tests.ui.screen import content

SHUFFLED = {"groups": None, "time": None}


def reviews(rows=400, classes=0, seed=0):
    """The shop, the text's tone and whether there is a rating each move the target."""
    rng = np.random.default_rng(seed)
    shop, tone, rated = rng.integers(40, size=rows), *rng.integers(2, size=(2, rows))
    words = rng.integers(60, size=(rows, 6))
    X = pd.DataFrame(
        {
            "shop": [f"shop_{code}" for code in shop],
            "review": [
                " ".join([*(f"word{n}" for n in some), ["dull", "superb"][liked]])
                for some, liked in zip(words, tone, strict=True)
            ],
            "rating": np.where(rated, rng.integers(1, 6, rows), np.nan),
            "colour": rng.choice(["red", "blue"], rows),
        }
    )
    X.loc[::25, ["shop", "review"]] = None
    y = 10 + 2 * (shop % 2 + tone + rated) + rng.normal(0, 0.3, rows)
    return X, pd.qcut(y, classes, labels=False) if classes else y


def noise(rows=3_000):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "x": rng.normal(size=rows),
            "code": [f"c{code}" for code in rng.integers(1_500, size=rows)],
            "text": [" ".join(f"w{n}" for n in some) for some in rng.integers(500, size=(rows, 9))],
        }
    )
    return X, 0.5 * X.x + rng.normal(size=rows)


def inputs_of(ev):
    return ev.problem.solver(start(ev.problem, ev.space, {})).inputs


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("model", [*FAMILIES, Ridge()], ids=str)
def test_errors_equal_scikit_learns(model, classes):
    X, y = reviews(classes=classes)
    ev = Evaluator(X, y, model=model, cv=2, **SHUFFLED)
    np.testing.assert_allclose(got(ev), expected(ev, X, y), rtol=1e-6)


@pytest.mark.parametrize("model", FAMILIES)
def test_every_family_learns_from_all_three(model):
    X, y = reviews(1_200)
    ev = Evaluator(X, y, model=model, cv=2, metric="mse", **SHUFFLED)
    assert got(ev)[1] < 0.75  # without any one of them, it is over 1


CASES = {
    "log": (0, lambda y: np.exp(y / 3), {"transform": "log"}),
    "float32": (0, lambda y: y.astype("float32"), {"transform": "log", "degree": 3, "lam": 1}),
    "calendar": (0, lambda y: y, {"calendar": True, "lam": 1}),
    "threshold": (2, lambda y: np.array(["yes", "no"])[y], {"threshold": 0.3}),
    "awkward labels": (3, lambda y: np.array([2.5, 0.5, 1.5])[y], {}),
    "many classes": (20, lambda y: y, {}),
}


@pytest.mark.parametrize(("classes", "written", "params"), CASES.values(), ids=CASES)
def test_the_curves_the_fit_and_the_code_agree(classes, written, params):
    X, y = reviews(classes=classes)
    X["day"] = pd.Timestamp("2020") + pd.to_timedelta(np.arange(len(X)) * 37 % 200, "D")
    y, task = written(y), "classification" if classes else "regression"
    ev = Evaluator(X, y, cv=2, task=task, metric="error" if classes else "mse", **SHUFFLED)
    got(ev)  # so that scores of the plain target are cached
    fitted, defined, test = pickle.loads(pickle.dumps(ev.fit(**params))), {}, ev.test_rows
    predicted = fitted.predict(X.iloc[test])
    losses = predicted != y[test] if classes else (predicted - y[test]) ** 2
    assert ev.test_error(**params) == pytest.approx(losses.mean())
    source, rows = ev.code(**params), ev.problem.splitting.rows
    assert "bvwidget" not in source and "scipy" not in source
    exec(source, defined)
    again = defined["model"].fit(X.iloc[rows], y[rows]).predict(X.iloc[test])
    np.testing.assert_array_equal(again, predicted)
    if y.dtype.kind != "f" or not classes:  # the oracle's metrics refuse fractions as labels
        ours = ev.grid(**params).iloc[0, :2]
        np.testing.assert_allclose(ours, expected(ev, X, y, **params), rtol=1e-6)
    assert len(inputs_of(ev).scored) == 2 and inputs_of(ev).width <= 5 + 2 * MOST_SCORES


@pytest.mark.parametrize("classes", [0, 6])
@pytest.mark.parametrize("model", ["polynomial", "tree"])
def test_a_few_rows_that_lack_classes_are_enough(model, classes):
    X, y = reviews(classes=classes)
    params = {"lam": 1} if model == "polynomial" else {}
    ev = Evaluator(X, y, model=model, cv=2, **SHUFFLED)
    curve = ev.learning_curve([4, 9, 30], shuffle=False, **params)
    for size in curve.index:
        theirs = expected(ev, X, y, first=size, **params)
        np.testing.assert_allclose(curve.loc[size].iloc[:2], theirs, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("step", [CategoryScores, TextScores])
@pytest.mark.parametrize("cells", [["a"], ["", "", ""], list("abcdefgh")], ids=str)
def test_cells_with_nothing_in_common_score_nothing(step, cells):
    step = step()
    assert not step.fit_transform(cells, np.arange(len(cells)) ** 2).any()
    assert not step.transform(["new"]).any()


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("这个很差的东西", "这个很好的东西"),
        ("well :(", "well :)"),
        ("not good, bad", "not bad, good"),
    ],
)
def test_characters_signs_and_pairs_count(bad, good):
    step = TextScores("classes").fit(
        [f"{t}{i}" for i in range(30) for t in (bad, good)], [0, 1] * 30
    )
    low, high = step.transform([bad, good])
    assert low < -0.3 and high > 0.3


@pytest.mark.parametrize("column", ["code", "text"])
def test_noise_gains_nothing_and_gets_no_weight(column):
    X, y = noise()
    ev = Evaluator(X[["x", column]], y, cv=5, **SHUFFLED)
    assert ev.space.features == ("x", column)
    for model in "polynomial", "boosting":
        both, alone = (ev.with_options(model=model), Evaluator(X[["x"]], y, model=model, cv=5))
        assert 0.995 < got(both)[1] / got(alone)[1] < 1.03
    real, of_noise = np.abs(ev.fit()[-1].coef_)
    assert of_noise < 0.1 * real and ev.diagnose().verdict == "good"


def test_copies_in_a_resample_do_not_predict_each_other():
    X, y = noise()
    ev = Evaluator(X, y, cv=2, **SHUFFLED)
    (split,) = resamples(ev.problem, ev.problem.splitting.splits[0], 1)
    scores = inputs_of(ev).encoded(split, "train")[:, 1:]
    assert (np.corrcoef(y[split.train], scores.T)[0, 1:] < 0.1).all()


def test_fewer_features_go_by_out_of_fold_scores():
    X, y = noise()
    rows, ev = np.arange(len(y)), Evaluator(X, y, test_size=0, **SHUFFLED)
    assert feature_selection.keep(ev.problem, tuple(X), rows, 1) == ("x",)
    for column, effect in ("code", X.code > "c5"), ("text", X.text.str.contains(r"w1\d ")):
        ev = Evaluator(X, y + 4 * effect, test_size=0, **SHUFFLED)
        assert feature_selection.keep(ev.problem, tuple(X), rows, 1) == (column,)


def test_a_missing_number_tells_something_and_the_curve_is_still_drawn(explore):
    rng = np.random.default_rng(0)
    rating, absent = rng.normal(size=1_000), rng.random(1_000) < 0.5
    X = pd.DataFrame({"rating": np.where(absent, np.nan, rating)})
    y = np.where(absent, 3, rating) + rng.normal(size=1_000)
    explorer = explore(X, y, metric="rmse", cv=3)
    ev = explorer.evaluator
    assert got(ev)[1] < 1.06 and content(explorer, "fit").x.label == "rating"
    model = ev.fit(degree=3)
    assert model[-1].n_features_in_ == 4
    assert model.predict(pd.DataFrame({"rating": [None]})) == pytest.approx(3, abs=0.15)


def test_text_is_read_once_and_each_split_is_scored_once_for_all_models(monkeypatch):
    calls = []
    for name in "read", "cross_fit":
        method = getattr(TextScores, name)
        monkeypatch.setattr(
            TextScores, name, lambda *a, m=method: calls.append(m.__name__) or m(*a)
        )
    ev = Evaluator(*reviews(), cv=3, **SHUFFLED)
    for params in {}, {"model": "tree"}, {"model": "knn"}, {"features": ["review", "shop"]}:
        ev.grid(**params)
    assert calls == ["read", *["cross_fit"] * 3]


def test_a_worker_and_pandas_output_give_the_same_rows():
    X, y = reviews()
    ev = Evaluator(X, y, cv=2, **SHUFFLED)
    split, data = ev.problem.splitting.splits[0], ev.problem.data.for_workers(raw=False)
    setup, wanted = start(ev.problem, ev.space, {}).setup, inputs_of(ev).encoded(split, "train")
    remote = setup.solver(pickle.loads(pickle.dumps(data)), Cache(2**20)).inputs
    with config_context(transform_output="pandas"):
        np.testing.assert_array_equal(remote.encoded(split, "train"), wanted)
        np.testing.assert_allclose(got(ev), expected(ev, X, y))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("column", ["review", "shop"])
def test_the_screen_shows_them_and_a_handout_holds_no_cell(explore, tmp_path, column, classes):
    X, y = reviews(classes=classes)
    panels = ["effect", "importance"]
    explorer = explore(X, y, cv=2, column=column, panels=panels, **SHUFFLED)
    ev, effect = explorer.evaluator, content(explorer, "effect")
    assert isinstance(effect, Plot) and effect.x.label == f"{column} (learned score)"
    assert ev.importance().index[-1] == "colour" and "column" in ev.slices()
    notes = " ".join(ev.notes)
    assert all(words in notes for words in ("mean target", "pairs of words", "marked in"))
    explorer.handout(tmp_path / "page.html", controls=["guess"])
    held = states_of(tmp_path / "page.html")
    assert "learned score" in held
    assert not any(word in held for word in ("shop_", "word1", "superb", "dull"))
