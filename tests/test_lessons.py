"""Each step of each lesson says something about the numbers. Here the engine confirms it."""

import numpy as np
import pytest

from bvwidget import lessons
from bvwidget.analysis.baselines import constant_error
from bvwidget.analysis.mistakes import worst_first
from bvwidget.analysis.resampling import bayes_error
from bvwidget.charts.transitions import opened
from bvwidget.lessons.reading import read
from tests.ui.screen import one, text


class Step:
    def __init__(self, settings, data=(None, None)):
        self.view = view = opened(*data, settings)
        self.ev, self.params, problem = view.evaluator, view.params, view.problem
        self.train, self.validation = self.ev.grid(**self.params).iloc[0, :2]
        self.noise = problem.truth and bayes_error(problem, problem.metric)
        self.constant = constant_error(problem, view.candidate.space, problem.metric)

    def __getattr__(self, method):
        return lambda *arguments: getattr(self.ev, method)(*arguments, **self.params)


def train_test(line, wild, revealed, cubic, asked):
    assert [step.view.held_back for step in (line, wild, revealed)] == [False, False, True]
    assert asked.train == wild.train
    assert line.train > 3 * line.noise
    assert (np.diff(line.validation_curve("degree").train) < 0).all()
    assert wild.train < wild.noise / 10 and wild.view.guess and not revealed.view.guess
    assert [len(side) for side in line.ev.splits[0]] == [14, 6]
    assert revealed.validation > 100 * revealed.train
    assert cubic.train > wild.train and cubic.validation < wild.validation / 10


def choosing_degree(low, high, chosen, tested, _):
    assert [*map(len, low.ev.splits[0]), len(low.ev.test_rows)] == [30, 10, 10]
    assert min(low.train, low.validation) > 3 * low.noise
    curve = low.validation_curve("degree")
    assert curve.train.idxmin() == high.params["degree"] and high.validation > 10 * high.train
    assert curve.validation.idxmin() == chosen.params["degree"]
    assert tested.view.revealed and tested.test_error() > tested.validation


def regularisation(free, calm, flat, _):
    assert free.params["lam"] == 0 and free.validation > 10 * free.train
    assert free.train < calm.train < calm.noise and calm.validation < free.validation / 10
    assert flat.train > 0.8 * flat.constant and flat.validation == pytest.approx(
        flat.constant, rel=0.2
    )
    lams = np.array(free.ev.knobs["lam"])
    assert lams[1] == 0.01 and np.allclose(lams[2:] / lams[1:-1], 2)
    assert (np.diff(free.validation_curve("lam").train) > 0).all()


def learning_curves(few, line, starved, fed, asked):
    assert asked.validation == line.validation and not few.view.held_back
    assert few.train < line.train and few.validation > line.validation
    assert line.validation < 1.1 * line.train and line.train > 4 * line.noise
    assert abs(line.forecast(4).gain) < 0.05
    assert starved.train < starved.noise and starved.validation > 10 * starved.noise
    assert [fed.train, fed.validation] == pytest.approx([fed.noise] * 2, rel=0.2)


def baseline(line, noisy, expert, asked):
    assert asked.train < 0.08 < asked.validation / 4 and asked.diagnose().verdict == "variance"
    assert [line.validation, noisy.validation] == pytest.approx([0.2, 0.2], abs=0.015)
    assert line.noise == pytest.approx(0.02) and noisy.validation == pytest.approx(
        noisy.noise, rel=0.15
    )
    assert [step.diagnose().verdict for step in (line, noisy, expert)] == ["bias", "good", "bias"]


def remedies(first, first_answer, second, second_answer, asked):
    assert asked.validation == first.validation
    assert first_answer.diagnose().verdict == "variance" and first.validation > 5 * first.train
    assert first_answer.remedies().remedy[0] == "fewer features"
    assert first.ev.given.dataset.truth.weights.count(0) == 18
    assert second.validation < 1.1 * second.train and second.train > 4 * second.noise
    assert second_answer.diagnose().verdict == "bias"
    outcomes = second_answer.remedies().set_index("remedy").outcome
    assert outcomes.index[0] == "lower λ" and outcomes["more rows"] == "probably"
    assert abs(second.ev.forecast(degree=5, lam=0).gain) < 0.05
    assert 15 < first.ev.learning_curve(**first.view.candidate.params).validation.idxmax() < 25


def bias_variance(*steps):
    stiff, wild, right, asked = (step.decompose() for step in steps)
    assert asked == wild and steps[-1].params["degree"] == 15
    assert stiff.bias2 > 20 * stiff.variance
    assert wild.variance > 20 * wild.bias2 and wild.variance > 10 * stiff.variance
    assert right.noise > 0.7 * right.total


def svm_and_network(stiff, bent, islands, small, large, cured, asked):
    assert (asked.train, asked.validation) == (islands.train, islands.validation)
    assert stiff.diagnose().verdict == "bias"
    assert bent.train < stiff.train / 2 and bent.validation < stiff.validation / 2
    assert islands.train == 0 and islands.validation > 3 * bent.validation
    assert small.train > 1.5 * small.noise
    assert large.train < large.noise / 2 and large.validation > 5 * large.train
    assert cured.validation < large.validation / 2


def skewed_classes(first, scored, lowered, missed, asked):
    assert asked.validation == pytest.approx(0.06) and asked.scores().recall[1] == 0
    assert first.ev.given.y.mean() == pytest.approx(0.06) == first.constant
    assert first.validation == pytest.approx(0.05, abs=0.01)
    before, after = (
        step.scores(step.view.candidate.threshold).loc[1] for step in (scored, lowered)
    )
    assert before.recall < 0.5 < after.recall and after.precision < before.precision
    view = missed.view
    rows = worst_first(view.problem, view.candidate, view.cell).rows
    assert view.problem.truth.mean(view.problem.table.values[rows])[:, 0].min() > 0.8


def early_stopping(young, ripe, old, stopped, asked):
    assert min(young.train, young.validation) > 2 * young.noise
    curve = young.validation_curve("epochs")
    assert curve.validation.idxmin() == ripe.params["epochs"] == stopped.params["epochs"]
    assert old.train < old.noise and old.validation > 2 * ripe.validation
    assert asked.train < curve.train[800] and asked.validation > curve.validation[500]


def averaging(tree, five, forest, parts, asked):
    assert tree.train == forest.train == 0
    assert forest.validation < five.validation < 2 / 3 * tree.validation
    one, many = tree.decompose(), parts.decompose()
    assert 0 < many.variance < one.variance / 4 and many.bias2 < 0.01
    curve = asked.validation_curve("trees").validation
    assert np.ptp(curve.loc[30:]) < 0.05 * curve[1]


def leakage(shuffled, looked, apart, asked):
    patients = apart.ev.given.frame.patient
    assert (patients.value_counts() == 5).all() and len(patients) == 200
    assert shuffled.validation == looked.validation < 0.1
    assert apart.validation == asked.validation == pytest.approx(0.5, abs=0.05)
    assert apart.validation_curve("k").validation.min() > 0.44
    assert all(not set(patients[a]) & set(patients[b]) for a, b in apart.ev.splits)


def double_descent(few, level, many, calmed, asked):
    X, y = few.ev.given.X, few.ev.given.y
    terms = [s.ev.estimator(**s.params).fit(X, y)[-1].n_features_in_ for s in (few, level, many)]
    assert terms == [20, 40, 80] and few.params["rows"] == 40
    assert max(level.train, many.train) < 1e-12 and asked.validation == level.validation
    assert few.validation < many.validation < level.validation / 20
    assert calmed.validation_curve("degree").validation.is_monotonic_increasing


@pytest.mark.parametrize("name", lessons.names())
def test_what_a_lesson_says_is_so(name):
    lesson = read(name)
    globals()[name](*(Step(page.settings, lesson.data) for page in lesson.pages))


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
    answer = lesson.lesson.answer.split("'")[0][:25]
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
    for step in read(name).steps:
        view = opened(*read(name).data, step.settings)
        curve = "learning" if view.focus == "rows" else view.focus
        assert not view.shows("play") or {curve, "decomposition"} & set(view.panels)
