import numpy as np
import pytest

from bvwidget import Evaluator, datasets
from bvwidget.analysis.resampling import bayes_error
from tests.oracle import expected, got


@pytest.mark.parametrize("name", datasets.names())
def test_every_dataset_is_seeded_and_stands_for_x_and_y(name):
    one, same, other = (datasets.load(name, rows=60, random_state=seed) for seed in (1, 1, 2))
    assert len(one.X) == 60 and one.X.equals(same.X) and not one.X.equals(other.X)
    ev = Evaluator(one, cv=2, metric=None if one.y.dtype.kind == "f" else "error")
    np.testing.assert_allclose(got(ev, lam=1), expected(ev, one.X, one.y, lam=1), atol=1e-9)


@pytest.mark.parametrize("name", ["moons", "circles", "xor", "spiral", "blobs", "rare_class"])
def test_the_true_probabilities_are_calibrated(name):
    data = datasets.load(name, rows=20_000, noise=0.5)
    shares = data.truth.mean(data.X.to_numpy())
    wrong = (shares.argmax(axis=1) != data.y).mean()
    assert wrong == pytest.approx(1 - shares.max(axis=1).mean(), abs=0.008)
    problem = Evaluator(data, metric="error").problem
    assert bayes_error(problem, problem.metric) == pytest.approx(wrong, abs=0.01)


def test_the_parts_match_the_closed_form_for_linear_regression():
    ev = Evaluator(datasets.load("irrelevant_columns", noise=2), metric="mse")
    rows = ev.learning_curve().index[-1]

    def variance(noise, columns):  # of least squares with an intercept, on normal columns
        return noise * (1 / rows + (1 + 1 / rows) * columns / (rows - columns - 2))

    whole = ev.decompose()
    assert (whole.noise, whole.bias2) == (4, 0)
    assert whole.variance == pytest.approx(variance(4, 20), rel=0.08)
    short = ev.decompose(features=["x1"])  # y = 2·x1 − x2, and x2 is missing
    assert short.bias2 == pytest.approx(1, rel=0.15)
    assert short.variance == pytest.approx(variance(4 + 1, 1), rel=0.12)
    assert short.total == pytest.approx(1 + variance(4 + 1, 1) + 4, rel=0.04)
    assert ev.with_options(metric="half_mse").decompose().noise == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["moon"], "Did you mean 'moons'"),
        (["wave", 3], "rows must"),
        (["iris", None, 1], "real data"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        datasets.load(*arguments)
