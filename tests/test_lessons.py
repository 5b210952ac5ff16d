"""Each step and answer of each lesson says something about the numbers. Here it is confirmed."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from bvwidget import datasets, lessons
from bvwidget.analysis.baselines import constant_error
from bvwidget.analysis.mismatch import train_dev
from bvwidget.analysis.mistakes import worst_first
from bvwidget.analysis.resampling import bayes_error, many_fits
from bvwidget.charts.panels import fit
from bvwidget.charts.theme import HIGHLIGHT
from bvwidget.charts.transitions import changed
from bvwidget.lessons.reading import read
from tests.ui.screen import one, text

#: Where the wave's curves are compared, short of its ends.
ACROSS = np.linspace(-2.5, 2.5, 51)[:, None]
WAVE = np.sin(1.3 * ACROSS[:, 0])


class Step:
    """A page of a lesson. It has the evaluator's methods, at the page's params."""

    def __init__(self, view):
        self.view, self.ev, self.params = view, view.evaluator, view.params
        self.train, self.validation = self.ev.grid(**self.params).iloc[0, :2]
        problem = view.problem
        self.noise = problem.truth and bayes_error(problem, problem.metric)
        self.constant = constant_error(problem, view.candidate.space, problem.metric)
        self.split = problem.plan(view.candidate).splits[0]

    def __getattr__(self, method):
        return lambda *arguments: getattr(self.ev, method)(*arguments, **self.params)

    def but(self, **settings):
        return Step(changed(self.view, settings))

    def rows(self, positions):
        return self.ev.given.X.iloc[positions], self.ev.given.y.iloc[positions].to_numpy()

    def model(self):
        """The pipeline that is drawn: the first split's."""
        return self.estimator().fit(*self.rows(self.split.train))

    def misses(self, positions):
        X, y = self.rows(positions)
        return np.abs(self.model().predict(X) - y)

    def curve(self):
        found = self.view.problem.engine.predict_at([self.split], self.view.candidate, ACROSS)
        return found.values[0]

    def layers(self):
        return fit.plot(self.view).layers

    def held_back(self):
        """How many validation rows are drawn."""
        layers = self.layers()
        return len(layers["validation"].x) + len(layers["outside"].x)

    def gains(self):
        return self.remedies().set_index("remedy").gain

    def train_dev(self):
        return train_dev(self.view.problem, self.view.candidate).error


def turns(curve):
    slopes = np.diff(curve)
    return np.count_nonzero(np.diff(np.sign(slopes[np.abs(slopes) > 1e-9])))


def off_wave(curve):
    """The root mean square distance. That of a flat line is 0.7."""
    return np.sqrt(np.mean((curve - WAVE) ** 2))


def train_test(line, wild, revealed, cubic, asked):
    assert line.train == pytest.approx(np.mean(line.misses(line.split.train) ** 2) / 2)
    assert 3 * line.noise < line.train < min(line.validation, line.constant)
    assert (np.diff(line.validation_curve("degree").train) < 0).all()
    assert wild.misses(wild.split.train).max() < 0.1
    assert [len(side) for side in line.ev.splits[0]] == [14, 6]
    assert revealed.held_back() == cubic.held_back() == 6
    assert np.median(revealed.misses(revealed.split.validation)) > 2 * 0.3  # twice the noise SD
    assert revealed.validation > 100 * revealed.train
    assert cubic.train > wild.train and cubic.validation < wild.validation / 10
    assert turns(cubic.curve()) == 2 and off_wave(cubic.curve()) < 0.25
    assert asked.train == wild.train < wild.noise / 10
    for hidden in line, wild, asked:  # Reveal shows the points, and Guess hides them again
        shown = hidden.but(guess=False)
        assert [step.held_back() for step in (hidden, shown, shown.but(guess=True))] == [0, 6, 0]


def choosing_degree(low, high, chosen, tested, _):
    sets = [*low.ev.splits[0], low.ev.test_rows]
    assert [*map(len, sets)] == [30, 10, 10] and len(set(np.concatenate(sets))) == 50
    assert min(low.train, low.validation) > 3 * low.noise
    curve = low.validation_curve("degree")
    assert curve.train.idxmin() == high.params["degree"] and high.validation > 10 * high.train
    assert curve.validation.idxmin() == chosen.params["degree"]
    assert tested.view.revealed and tested.test_error() > tested.validation

    fresh = datasets.load("wave", rows=2_000)

    def is_flattered(step):  # by the rows that chose the degree, whichever set they are
        degree = int(step.validation_curve("degree").validation.idxmin())
        best = step.but(degree=degree)
        return best.validation < np.mean((best.model().predict(fresh.X) - fresh.y) ** 2) / 2

    assert np.mean([is_flattered(low.but(sample=sample)) for sample in range(20)]) > 0.6


def regularisation(free, calm, flat, asked):
    assert free.params["lam"] == asked.params["lam"] == 0 and free.validation > 10 * free.train
    assert free.train < calm.train < calm.noise and calm.validation < free.validation / 10
    assert turns(free.curve()) > turns(calm.curve()) == 2
    costs = []
    for rows, _ in calm.ev.splits:
        X, y = calm.rows(rows)
        costs.append(np.mean((calm.estimator().fit(X, y).predict(X) - y) ** 2) / 2)
    assert calm.train == pytest.approx(np.mean(costs))  # without the price
    largest = [np.abs(step.model()[-1].coef_).max() for step in (free, calm, flat)]
    assert largest[0] > 10 * largest[1] > 100 * largest[2] and np.ptp(flat.curve()) < 0.2
    assert [flat.train, flat.validation] == pytest.approx([flat.constant] * 2, rel=0.2)
    lams = np.array(free.ev.knobs["lam"])
    assert lams[1] == 0.01 and np.allclose(lams[2:] / lams[1:-1], 2)
    assert (np.diff(free.validation_curve("lam").train) > 0).all()


def learning_curves(few, line, starved, fed, asked):
    assert [len(step.layers()["train"].x) for step in (few, starved)] == [6, 16]
    assert few.held_back() == starved.held_back() == 0
    assert few.train < line.train and few.validation > line.validation
    assert line.validation < 1.1 * line.train and line.train > 4 * line.noise
    assert abs(line.forecast(4).gain) < 0.05
    assert starved.train < starved.noise and starved.validation > 10 * starved.noise
    assert [fed.train, fed.validation] == pytest.approx([fed.noise] * 2, rel=0.2)
    assert asked.validation == line.validation > 4 * asked.but(degree=5).validation
    assert asked.but(dataset_rows=2_000).validation > 0.85 * asked.validation


def baseline(line, summed, noisy, expert, asked):
    steps = summed, noisy, expert, asked
    stiff, good, outdone, wild = found = [step.diagnose() for step in steps]
    assert [each.verdict for each in found] == ["bias", "good", "bias", "variance"]
    assert [line.validation, noisy.validation] == pytest.approx([0.2, 0.2], abs=0.015)
    assert [line.noise, stiff.floor] == pytest.approx([0.02, 0.02], abs=0.002)
    assert stiff.mismatch == 0 and stiff.bias > 0.95 * (line.validation - stiff.floor)
    endless = line.but(dataset_rows=5_000).validation
    assert endless == pytest.approx(stiff.floor + stiff.bias, rel=0.1)
    assert off_wave(noisy.curve()) < 0.6 / 3 and good.floor > 0.95 * noisy.validation
    assert outdone.floor == 0.08 < expert.noise
    assert outdone.bias - good.bias == pytest.approx(good.floor - 0.08)
    assert asked.train < 0.08 < asked.validation / 4 and wild.variance > 5 * (
        wild.floor + wild.bias
    )


def remedies(first, first_sum, first_tried, second, second_sum, second_tried, asked):
    assert 15 < first.ev.learning_curve(**first.view.candidate.params).validation.idxmax() < 25
    found, gains = first_sum.diagnose(), first_tried.gains()
    assert found.verdict == "variance" and found.bias == 0
    assert found.variance / first.validation == pytest.approx(2 / 3, abs=0.03)
    assert (1 - gains.max()) * first.validation > found.floor
    assert gains.idxmax() == "fewer features" and min(gains[["more rows", "higher λ"]]) > 0.3
    assert first.ev.given.dataset.truth.weights.count(0) == 18

    assert second.validation < 1.1 * second.train and second.train > 4 * second.noise
    found, gains = second_sum.diagnose(), second_tried.gains()
    assert found.verdict == "bias" and found.variance < 0.02 * second.validation
    assert found.bias / second.validation == pytest.approx(4 / 5, abs=0.02)
    assert gains["lower λ"] * second.validation == pytest.approx(found.bias, rel=0.05)
    assert 0 < gains["more polynomial terms"] < 0.1 and 0.05 < gains["more rows"] < 0.2
    assert abs(second.but(lam=0).forecast().gain) < 0.05

    assert asked.validation == first.validation
    assert asked.but(dataset_rows=100).validation < 0.7 * asked.validation
    wider = asked.but(degree=2).diagnose()
    assert wider.bias == 0 and wider.variance > 2 * asked.diagnose().variance


def mismatch(first, probed, summed, few, cured, asked):
    days = first.ev.given.frame
    cool, summer = (days.temperature.iloc[rows] for rows in first.ev.splits[0])
    assert (len(cool), len(summer)) == (270, 90) and cool.max() < 25 < summer.min()
    assert first.params["k"] == 10 and first.validation > 20 * first.train
    by_k = first.validation_curve("k")
    assert (by_k.validation > 5 * by_k.train).all()
    assert probed.train < probed.train_dev() < 1.5 * probed.train
    found = summed.diagnose()
    assert (found.verdict, found.name) == ("mismatch", "Drift")
    assert found.mismatch == pytest.approx(summed.validation - summed.train_dev())
    assert few.params["rows"] == 50 and few.validation <= first.validation
    assert max(first.forecast(factor).gain for factor in (2, 4)) <= 0

    train, validation = cured.ev.splits[0]
    assert (len(train), len(validation)) == (270 + 45, 45) and cured.params["k"] == 10
    assert cured.diagnose().verdict == "good" and cured.diagnose().mismatch == 0
    assert np.mean(first.misses(validation) ** 2) / 2 > 20 * cured.validation  # on the same days

    assert asked.params["k"] == 2 and asked.train < first.train_dev() < asked.train_dev()
    assert asked.validation - asked.train_dev() > 10 * (asked.train_dev() - asked.train)
    assert asked.but(cv=0.125).validation < by_k.validation.min() / 10


def bias_variance(*steps):
    stiff, wild, right, asked = (step.decompose() for step in steps)
    assert asked == wild and steps[-1].params["degree"] == 15
    assert np.isnan(steps[0].layers()["20 fits"].y).sum() == 20  # a break ends each line
    assert stiff.bias2 > 20 * stiff.variance
    assert wild.variance > 20 * wild.bias2 and wild.variance > 10 * stiff.variance
    assert right.noise > 0.7 * right.total
    view = steps[-1].view
    fits = many_fits(view.problem, view.candidate, ACROSS, 400).values
    averages = fits.reshape(20, 20, -1).mean(axis=1)
    assert fits.var(axis=0).mean() / averages.var(axis=0, ddof=1).mean() == pytest.approx(
        20, rel=0.25
    )
    assert off_wave(averages.mean(axis=0)) < 0.05


def svm_and_network(stiff, bent, islands, small, large, cured, asked):
    def straightness(step):
        X, _ = step.rows(step.split.train)
        predicted = step.model().predict(X)
        return SVC(kernel="linear", C=100).fit(X, predicted).score(X, predicted)

    assert stiff.diagnose().verdict == "bias" and straightness(stiff) > 0.97 > straightness(bent)
    assert bent.train < stiff.train / 2 and bent.validation < stiff.validation / 2
    assert islands.train == 0 and islands.validation > 3 * bent.validation
    sea = islands.model().predict(islands.rows(islands.split.validation)[0])
    assert np.bincount(sea).max() > 0.75 * len(sea)
    assert turns(small.curve()) == 0 and small.train > 1.5 * small.noise
    assert large.train < large.noise / 2 and large.validation > 5 * large.train
    assert turns(large.curve()) > 5 and turns(cured.curve()) == 2
    assert cured.validation < large.validation / 2
    assert cured.validation <= small.validation_curve("width").validation.min()
    assert asked.train == 0 and asked.validation == pytest.approx(0.4)
    assert asked.but(sigma=1).validation < 0.1
    assert asked.validation_curve("C").validation.min() == pytest.approx(asked.validation)


def skewed_classes(first, scored, lowered, missed, asked):
    assert first.ev.given.y.mean() == pytest.approx(0.06) == first.constant
    assert first.validation == pytest.approx(0.05, abs=0.01)
    (_, false_alarms), (not_found, found) = first.confusion().to_numpy()
    before, after = (
        step.scores(step.view.candidate.threshold).loc[1] for step in (scored, lowered)
    )
    assert before.precision == pytest.approx(found / (found + false_alarms))
    assert before.recall == pytest.approx(found / (found + not_found))
    assert before.recall < 0.5 < after.recall and after.precision < before.precision
    assert after.f1 == pytest.approx(2 / (1 / after.precision + 1 / after.recall))
    view, marks = missed.view, missed.layers()["chosen"]
    rows = worst_first(view.problem, view.candidate, view.cell).rows
    assert marks.colour == HIGHLIGHT and len(marks.x) == len(rows)
    assert view.problem.truth.mean(view.problem.table.values[rows])[:, 0].min() > 0.8
    assert asked.validation == pytest.approx(0.06) and asked.scores().recall[1] == 0
    assert not asked.confusion().to_numpy()[:, 1].any()


def early_stopping(young, ripe, old, stopped, asked):
    curve = young.validation_curve("epochs")
    assert (np.diff(curve.train.loc[:10]) > 0).any() and (np.diff(curve.train.loc[30:]) < 0).all()
    assert turns(young.curve()) == 0 and min(young.train, young.validation) > 2 * young.noise
    assert turns(ripe.curve()) == 2 and off_wave(ripe.curve()) < 0.25
    assert curve.validation.idxmin() == ripe.params["epochs"] == stopped.params["epochs"]
    assert old.train < old.noise and old.validation > 2 * ripe.validation
    assert turns(old.curve()) > 5
    assert stopped.view.knob("epochs").is_nested
    assert asked.train < curve.train[800] and asked.validation > curve.validation[500]
    assert curve.validation[500] > 1.2 * ripe.validation


def averaging(tree, five, forest, parts, asked):
    X, y = forest.rows(forest.split.validation)
    assert set(tree.model().predict_proba(X)[:, 1]) == {0, 1} and tree.validation > 3 * tree.noise
    assert len(set(five.model().predict_proba(X)[:, 1])) > 2
    assert forest.validation < five.validation < 2 / 3 * tree.validation
    assert tree.train == forest.train == 0  # so each tree is right on every training row
    model = forest.model()
    inputs = np.asarray(model[:-1].transform(X) if len(model) > 1 else X)
    votes = np.array([each.predict(inputs) for each in model[-1].estimators_])
    assert len(votes) == 100 and (votes != y).any(axis=1).all()
    assert np.mean((votes.mean(axis=0) - y) ** 2) < 0.6 * np.mean(votes != y)
    one, some, many = tree.decompose(), five.decompose(), parts.decompose()
    assert 0 < many.variance < one.variance / 4 and many.bias2 < 0.01
    shared = (100 * many.variance - one.variance) / 99  # ρσ², by the formula
    assert shared > 0.9 * many.variance
    assert some.variance == pytest.approx(shared + (one.variance - shared) / 5, rel=0.15)
    curve = asked.validation_curve("trees").validation
    assert np.ptp(curve.loc[30:]) < 0.05 * curve[1]


def leakage(shuffled, looked, apart, asked):
    visits = apart.ev.given.frame
    patients = visits.patient.to_numpy()
    assert (visits.patient.value_counts() == 5).all() and len(patients) == 200
    assert shuffled.validation == looked.validation < 0.1
    places = visits[["pulse", "pressure"]].apply(lambda c: c / c.std()).to_numpy()
    train, held = looked.ev.splits[0]
    distances, is_own = cdist(places[held], places[train]), patients[held, None] == patients[train]
    assert np.where(is_own, distances, np.inf).min(axis=1).max() < np.median(distances) / 8
    assert apart.validation == asked.validation == pytest.approx(0.5, abs=0.05)
    assert apart.validation_curve("k").validation.min() > 0.44
    assert all(not set(patients[a]) & set(patients[b]) for a, b in apart.ev.splits)


def double_descent(few, level, many, calmed, asked):
    weights = [step.model()[-1].coef_ for step in (few, level, many, calmed)]
    assert [*map(len, weights)] == [20, 40, 80, 40] and few.params["rows"] == 40
    _, largest, spread, held = map(np.linalg.norm, weights)
    assert largest > 3 * max(spread, held)
    X, y = many.rows(many.split.train)
    shortest = np.linalg.pinv(many.model()[:-1].transform(X), rtol=1e-10) @ (y - y.mean())
    assert weights[2] == pytest.approx(shortest, abs=1e-8)
    assert max(level.train, many.train) < 1e-12 and asked.validation == level.validation
    assert 5 * many.validation < few.validation < few.constant < level.validation
    assert calmed.validation <= many.validation
    assert calmed.validation_curve("degree").validation.idxmax() == 1
    assert asked.but(dataset_rows=124).validation < few.validation / 5
    for sample in range(10):  # no lucky draw
        other = few.but(sample=sample)
        first, peak, _, second, _ = other.validation_curve("degree").validation
        assert 3 * second < first < min(peak, other.constant)


@pytest.mark.parametrize("name", lessons.names())
def test_what_a_lesson_says_is_so(name):
    globals()[name](*(Step(page.view) for page in read(name).pages))


def test_the_lecture_has_every_lesson_in_order():
    notebook = json.loads((Path(__file__).parents[1] / "examples/lecture.ipynb").read_bytes())
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    assert [s.split('"')[1] for s in sources if s.startswith("lessons.load")] == lessons.names()


@pytest.mark.slow
@pytest.mark.parametrize("name", lessons.names())
def test_every_step_draws_and_the_question_has_its_answer(name):
    lesson = lessons.load(name)
    for _ in range(lesson.pages - 1):
        assert lesson.wait(60)
        assert not [
            box for box in dict.values(lesson.explorer.panels) if isinstance(box.content, str)
        ]
        one(lesson, "bv-button-next").click()
    answer = lesson.lesson.pages[-1].answer.split("'")[0][:25]
    assert answer not in text(lesson)
    one(lesson, "bv-button-next").click()
    assert answer not in text(lesson)
    one(lesson, "bv-button-show-answer").click()
    assert answer in text(lesson)
    lesson.close()


OWN = """
title = "<Mine>"
table = "rows.csv"
target = "y"
[[steps]]
text = "Look & see."
set = { degree = 2 }
"""


def test_a_teacher_writes_a_lesson_in_a_file(tmp_path):
    (tmp_path / "rows.csv").write_text("x,y\n" + "".join(f"{i / 3},{i * i}\n" for i in range(30)))
    (tmp_path / "mine.toml").write_text(OWN)
    lesson = lessons.load(tmp_path / "mine.toml", background=False)
    assert "&lt;Mine&gt;" in text(lesson) and lesson.explorer.params["degree"] == 2
    lesson.close()
    for old, new, message in [
        ("degree", "degre", "step 1: Unknown param 'degre'. Did you mean 'degree'"),
        ("text =", "txt =", "Did you mean 'text'"),
        ("title", "# title", "needs 'title'"),
        ("[[steps]]", "[[steps", "mine.toml"),
        ("set =", 'formula = "J_\\text{train}"\nset =', "single quotes"),
        ("set =", "formula = 'x^{2'\nset =", "mine.toml': step 1: the formula .* braces"),
        ("2 }", '2 }\n[[steps]]\ntext = ""\nset.model = "knn"', "step 2.*unset list"),
        ("set =", 'unset = ["degre"]\nset =', "unset of step 1: 'degre'"),
        ("degree = 2", 'tool = "darg"', "step 1: Unknown tool 'darg'. Did you mean 'drag'"),
        ("degree = 2", 'controls = ["noise"]', "step 1: 'noise' in controls needs generated data"),
        ("degree = 2", "cell = 1", "step 1: cell must be"),
        ('target = "y"', "", "needs 'target' too"),
        ('target = "y"', 'target = "Y"', "target in 'rows.csv': 'Y'"),
        ("[[steps]]", "[preset]\nlam = -1\n[[steps]]", r"\[preset\]: lam must be"),
    ]:
        (tmp_path / "mine.toml").write_text(OWN.replace(old, new))
        with pytest.raises(ValueError, match=message):
            lessons.load(str(tmp_path / "mine.toml"))
    with pytest.raises(ValueError, match="Did you mean 'baseline'"):
        lessons.load("baselines")


def test_a_pin_holds_the_step_that_set_it(tmp_path):
    steps = [
        '[[steps]]\ntext = "a"\nset = { pinned = true }',
        '[[steps]]\ntext = "b"\nset.degree = 5',
    ]
    (tmp_path / "pin.toml").write_text("\n".join(['title = "Pin"', *steps]))
    lesson = lessons.load(tmp_path / "pin.toml", background=False)
    before = lesson.explorer.panels["lam"].content.layers["train"].y
    lesson.go(2)
    layers = lesson.explorer.panels["lam"].content.layers
    assert layers["pinned train"].y[0] == pytest.approx(before[0]) != layers["train"].y[0]
    lesson.close()


@pytest.mark.parametrize("name", lessons.names())
def test_play_sweeps_a_knob_whose_curve_is_on_screen(name):
    for view in (page.view for page in read(name).pages if not page.answer):
        curve = "learning" if view.focus == "rows" else view.focus
        assert not view.shows("play") or {curve, "decomposition"} & set(view.panels)
