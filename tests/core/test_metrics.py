from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)

from bvwidget import Evaluator
from bvwidget.charts.curve.overlays import pinned_view
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.pooling import pooled_errors
from bvwidget.core.metrics.metric import MSE, jackknife, macro_average
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.splitting.splits import Split
from tests.oracle import bands, got, wave
from tests.ui.screen import pick

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")


def positive_wave(rows=60):
    X, y = wave(rows)
    return X, y + 5


def theirs(ev, X, y, scoring, top, **params):
    found = cross_validate(
        ev.estimator(**params),
        X,
        y,
        cv=ev.splits,
        scoring=scoring,
        return_train_score=True,
        error_score="raise",
    )
    return top - np.mean([found["train_score"], found["test_score"]], axis=1)


def of_numbers(name):
    return name.endswith(("error", "deviance", "error_score", "r2", "variance"))


@pytest.mark.parametrize("name", [n for n in sk.get_scorer_names() if not n.endswith("_samples")])
def test_every_scoring_name_is_scored_as_scikit_learn_does(name):
    many = name.endswith(("macro", "weighted", "ovo", "ovr")) or name.startswith("top_k")
    X, y = positive_wave() if of_numbers(name) else bands(classes=4 if many else 2)
    ev = Evaluator(X, y, metric=name, cv=2, positive=None if many or of_numbers(name) else 1)
    expected = theirs(ev, X, y, name, 0 if name.startswith("neg_") else 1, degree=2)
    np.testing.assert_allclose(got(ev, degree=2), expected, atol=1e-6)


def cost(y_true, y_pred):
    return 3 + np.mean(5 * (y_true > y_pred) + (y_true < y_pred))


def hits(y_true, y_pred):
    return np.mean(y_true == y_pred)


def of_probabilities(function, **how):
    return sk.make_scorer(function, response_method="predict_proba", **how)


F2 = sk.make_scorer(sk.fbeta_score, beta=2)
HINGE = sk.make_scorer(sk.hinge_loss, greater_is_better=False, response_method="decision_function")
COST = sk.make_scorer(cost, greater_is_better=False)


@pytest.mark.parametrize(
    ("metric", "scoring", "top"),
    [
        (F2, F2, 1),
        (COST, COST, 0),
        (sk.make_scorer(partial(cost), greater_is_better=False), COST, 0),
        (sk.make_scorer(partial(sk.fbeta_score, beta=2)), F2, 1),
        (partial(sk.fbeta_score, beta=2), F2, 1),
        (
            partial(sk.roc_auc_score, max_fpr=0.5),
            of_probabilities(sk.roc_auc_score, max_fpr=0.5),
            1,
        ),
        (partial(sk.log_loss, labels=[0, 1]), "neg_log_loss", 0),
        (sk.accuracy_score, "accuracy", 1),
        (sk.roc_auc_score, "roc_auc", 1),
        (sk.average_precision_score, "average_precision", 1),
        (sk.matthews_corrcoef, "matthews_corrcoef", 1),
        (sk.log_loss, "neg_log_loss", 0),
        (sk.brier_score_loss, "neg_brier_score", 0),
        (sk.zero_one_loss, "accuracy", 1),
        (sk.hinge_loss, HINGE, 0),
        ("f1_macro", "f1_macro", 1),
        ("recall_macro", "recall_macro", 1),
        (hits, "accuracy", 1),
        (cost, COST, 0),
        (lambda y, y_proba: np.mean((y - y_proba) ** 2), "neg_brier_score", 0),
        (lambda model, X, y: model.score(X, y), "accuracy", 1),
    ],
)
def test_scorers_and_functions_of_classes(metric, scoring, top):
    X, y = bands()
    ev = Evaluator(X, y, metric=metric, cv=2)
    np.testing.assert_allclose(got(ev), theirs(ev, X, y, scoring, top), atol=1e-6)


@pytest.mark.parametrize(
    "score", [sk.r2_score, partial(sk.r2_score), lambda a, b: sk.r2_score(a, b), "r2"]
)
def test_a_score_is_never_minimised(score):
    X, y = wave()
    ev = Evaluator(X, y, metric=score, cv=2, knobs={"degree": [1, 5, 12], "lam": [0]})
    assert ev.best()["degree"] == 5
    np.testing.assert_allclose(got(ev, degree=5), theirs(ev, X, y, "r2", 1, degree=5), atol=1e-6)
    assert ev.problem.metric.label.startswith("1 − ")


def test_a_signed_error_is_not_taken_for_a_score():
    ev = Evaluator(*wave(), metric=lambda y, said: np.mean(said - y), cv=2)
    assert got(ev)[0] == pytest.approx(0, abs=1e-9)


def test_what_equals_one_of_ours_is_ours():
    def accuracy_score(y_true, y_pred):
        return hits(y_true, y_pred) / 2

    ev = Evaluator(*bands())
    for metric in "accuracy", sk.get_scorer("accuracy"), sk.accuracy_score:
        assert ev.with_options(metric=metric).problem.metric is ev.problem.metric
    namesake = ev.with_options(metric=sk.make_scorer(accuracy_score))
    np.testing.assert_allclose(got(namesake), 1 - (1 - got(ev)) / 2)
    assert Evaluator(*wave(), metric="neg_mean_squared_error").problem.metric is MSE


@pytest.mark.parametrize("metric", ["average_precision", sk.average_precision_score])
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_the_positive_class_can_have_any_label(metric, positive):
    X, y = bands()
    y = np.array(["no", "yes"])[y]
    ev = Evaluator(X, y, metric=metric, positive=positive, cv=2)
    scorer = of_probabilities(sk.average_precision_score, pos_label=positive)
    np.testing.assert_allclose(got(ev), theirs(ev, X, y, scorer, 1), atol=1e-6)


def test_a_model_without_probabilities_can_be_ranked():
    X, y = bands()
    ev = Evaluator(X, y, model="svm", metric="average_precision", cv=2)
    np.testing.assert_allclose(got(ev), theirs(ev, X, y, "average_precision", 1), atol=1e-6)
    with pytest.raises(InputError, match="needs probabilities"):
        ev.with_options(metric=of_probabilities(sk.roc_auc_score))


def test_the_decision_applies_to_a_scorer():
    X, y = bands(200, classes=5)
    ev = Evaluator(X, y := y // 4, metric=F2, cv=2)
    np.testing.assert_allclose(got(ev, threshold=0.1), theirs(ev, X, y, F2, 1, threshold=0.1))
    assert got(ev, threshold=0.1)[1] < got(ev)[1]
    ours = got(ev.with_options(metric="balanced_accuracy"))
    for adjusted in False, True:
        scorer = sk.make_scorer(sk.balanced_accuracy_score, adjusted=adjusted)
        np.testing.assert_allclose(got(ev.with_options(metric=scorer)), ours * (1 + adjusted))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (wave(), {"scoring": "r2"}, "called metric="),
        (wave(), {"metric": "accuracy"}, "cannot score this regression target"),
        (wave(), {"metric": "explained_varianc"}, "Did you mean 'explained_variance'"),
        (wave(), {"metric": ["r2", "mae"]}, "one scikit-learn scoring name"),
        (wave(), {"metric": sk.make_scorer(sk.mean_squared_error)}, "greater_is_better"),
        (wave(), {"metric": lambda model, X, y: model.coef_[0]}, "predictions alone"),
        (wave(), {"metric": lambda model, X, y: X[:, 0] @ y}, "predictions alone"),
        (bands(classes=3), {"metric": "average_precision"}, "response_method='predict_proba'"),
    ],
)
def test_what_cannot_be_scored_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        Evaluator(*data, **options)


@pytest.mark.parametrize("cv", [2, LeaveOneOut()])
def test_a_score_goes_through_every_analysis(cv):
    X, y = wave(40, columns=2)
    ev = Evaluator(X, y, metric="r2", cv=cv, knobs={"degree": [1, 4], "lam": [0, 1]})
    assert ev.diagnose().verdict in ("bias", "both")
    remedies = ev.remedies().set_index("remedy")
    gain = 1 - got(ev, degree=4)[1] / got(ev)[1]
    assert remedies.gain["more polynomial terms"] == pytest.approx(gain)
    assert np.isfinite(remedies.gain["fewer features"])
    assert 0 < ev.forecast(degree=4).error < got(ev, degree=4)[1]
    said = ev.fit(degree=4).predict(X[ev.test_rows])
    assert ev.test_error(degree=4) == pytest.approx(1 - sk.r2_score(y[ev.test_rows], said))


@pytest.mark.parametrize("metric", ["average_precision", F2])
def test_the_explorer_keeps_a_scorer(explore, tmp_path, metric):
    data, small = bands(), {"cv": 2, "panels": ["learning"], "background": False}
    explorer = explore(*data, metric=metric, **small)
    label = explorer.evaluator.problem.metric.label
    pick(explorer, "metric", "log loss")
    explorer.update(pinned=True)
    pick(explorer, "metric", label)
    explorer.update(model="svm")
    assert explorer.evaluator.metric is metric
    assert pinned_view(explorer._state.view).problem.metric.label == label
    explorer.save(tmp_path / "saved.json")
    again = {} if isinstance(metric, str) else {"metric": metric}
    opened = explore(*data, state=tmp_path / "saved.json", background=False, **again)
    np.testing.assert_allclose(got(opened.evaluator), got(explorer.evaluator))


def test_a_scorer_of_probabilities_is_dropped_for_a_model_without(explore):
    explorer = explore(*bands(), metric=sk.log_loss, cv=2, panels=["learning"])
    explorer.update(model="svm")
    assert explorer.evaluator.metric == "error"


def pooled(ev, X, y, score, method="predict"):
    said = cross_val_predict(ev.estimator(), X, y, cv=ev.splits, method=method)
    return 1 - score(y, said[:, 1] if said.ndim == 2 else said)


@pytest.mark.parametrize("cv", [LeaveOneOut(), KFold(6)])
@pytest.mark.parametrize(
    ("metric", "score", "method"),
    [
        ("roc_auc", sk.roc_auc_score, "predict_proba"),
        ("average_precision", sk.average_precision_score, "predict_proba"),
        ("balanced_accuracy", sk.balanced_accuracy_score, "predict"),
        ("f1", sk.f1_score, "predict"),
        (lambda a, b: 1 - sk.matthews_corrcoef(a, b), sk.matthews_corrcoef, "predict"),
    ],
)
def test_one_sided_splits_are_pooled(cv, metric, score, method):
    X = np.random.default_rng(0).normal(size=(18, 1))
    y = np.repeat([0, 1] * 3, 3)
    X += y[:, None]
    ev = Evaluator(X, y, model=LogisticRegression(), metric=metric, cv=cv, test_size=0, positive=1)
    curve = ev.learning_curve([10, len(ev.splits[0][0])], repeats=2)
    assert got(ev)[1] == pytest.approx(pooled(ev, X, y, score, method))
    assert curve.validation.iloc[-1] == pytest.approx(got(ev)[1])
    assert (curve.validation_se > 0).all() and not curve.attrs["marks"]
    assert any("pooled" in note for note in ev.notes)


@pytest.mark.parametrize("cv", [LeaveOneOut(), 15])
def test_r2_of_tiny_splits_is_pooled(cv):
    X, y = wave(30)
    ev = Evaluator(X, y, metric="r2", cv=cv, test_size=0)
    assert got(ev)[1] == pytest.approx(pooled(ev, X, y, sk.r2_score))


@pytest.mark.parametrize("cv", [LeaveOneOut(), 5])
def test_always_saying_no_is_chance_and_never_good(cv):
    X, y = wave(40)[0], np.arange(40) < (8 if cv != 5 else 3)
    ev = Evaluator(X, y, model=DummyClassifier(), metric="balanced_accuracy", cv=cv, test_size=0)
    assert got(ev)[1] == pytest.approx(0.5)
    assert ev.diagnose().verdict != "good"


def test_pooled_errors_spread_as_the_splits_own_would():
    y, said = np.random.default_rng(0).normal(size=(2, 15))
    splits = [Split(np.arange(0), np.array([j]), j) for j in range(15)]
    predictions = [Prediction(np.array([[value]])) for value in said]
    np.testing.assert_allclose(pooled_errors(MSE, splits, predictions, y), (y - said) ** 2)


def test_many_classes_are_judged_without_a_tree_for_each(monkeypatch):
    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", None)
    X = np.random.default_rng(0).uniform(size=(700, 5))
    y = (4 * X[:, 0]).astype(int) + 4 * (3 * X[:, 1]).astype(int)
    ev = Evaluator(X, y, model="tree", knobs={"depth": [1, 2]}, cv=2)
    assert ev.diagnose(depth=1).floor < 0.1


def separate_classes():
    y = np.arange(120) % 3 > 0
    return np.random.default_rng(0).normal(size=(120, 1)) + 8 * y[:, None], y


def test_one_split_of_one_class_has_no_balanced_accuracy():
    X, y = separate_classes()
    cv = [(np.arange(90), np.arange(90, 120, 3))]
    ev = Evaluator(X, y, metric="balanced_accuracy", cv=cv)
    assert np.isnan(got(ev)[1])
    assert ev.diagnose().verdict == "unsure"


@pytest.mark.parametrize("value", [np.nan, 0.3])
def test_an_error_that_shows_no_gain_on_the_constant_is_not_good(value):
    ev = Evaluator(*separate_classes(), cv=3)
    assert ev.diagnose().verdict == "good"
    assert ev.with_options(metric=lambda y, said: value).diagnose().verdict == "unsure"


def test_poisson_deviance_scores_counts_that_hold_a_zero():
    X = wave(80)[0]
    y, name = np.random.default_rng(0).poisson(np.exp(X[:, 0] / 2)), "neg_mean_poisson_deviance"
    ev = Evaluator(X, y, model=PoissonRegressor(), metric=name, cv=3)
    theirs = -cross_val_score(PoissonRegressor(), X, y, cv=ev.splits, scoring=name).mean()
    assert y.min() == 0 and ev.grid().validation.iloc[0] == pytest.approx(theirs)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_standard_error_of_f1_is_the_jackknife_of_scikit_learns(classes):
    rng = np.random.default_rng(0)
    y, said = rng.integers(classes, size=(2, 203))
    metric = macro_average("f1")
    ours = metric.standard_error(y, Prediction(said[None], np.eye(classes)[said][None]))
    theirs = jackknife(lambda kept: [sk.f1_score(y[kept], said[kept], average="macro")], len(y))
    assert ours == pytest.approx(theirs)
