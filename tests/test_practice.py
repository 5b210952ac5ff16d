"""The practice: its rounds are mixed and clear, and its marks are what scikit-learn measures."""

import re
from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone

from bvwidget import lessons
from bvwidget.analysis.diagnosis import diagnose
from bvwidget.lessons.rounds import practice_lesson
from tests.oracle import error
from tests.ui.screen import click, content, text

VERDICTS = {
    "high bias": "bias",
    "high variance": "variance",
    "good fit": "good",
    "mismatch": "mismatch",
}


def by_scikit_learn(view):
    """The validation error, from fits to the same rows."""
    ev, errors = view.evaluator, []
    X, y = ev.given.X, ev.given.y
    for split in view.problem.plan(view.candidate).splits:
        model = clone(ev.estimator(**view.params)).fit(X.iloc[split.train], y.iloc[split.train])
        errors.append(error(ev.metric, model, X.iloc[split.validation], y.iloc[split.validation]))
    return np.mean(errors)


def test_rounds_are_mixed_and_every_remedy_that_helps_is_right():
    *pages, score = practice_lesson(10, 1).pages
    diagnoses, remedies = pages[::2], pages[1::2]
    assert score.is_score and sorted(Counter(p.topic for p in diagnoses).values()) == [2, 2, 3, 3]
    assert len({(p.topic, p.view.evaluator.task) for p in diagnoses}) == 8
    by_family = {page.view.candidate.family.label: page for page in remedies}
    assert len(by_family) >= 3
    for page in diagnoses:
        assert [c.text.lower() for c in page.choices if c.is_right] == [page.topic]
    for page in remedies:
        *six, none = page.choices
        assert len(six) == 6 and none.is_right == (not any(c.is_right for c in six))
        assert none.is_right == (page.topic in ("good fit", "mismatch"))
    for label, page in by_family.items():
        before = by_scikit_learn(page.view)
        for choice in page.choices[: 2 if label == "neural network" else 6]:  # it is slow
            after = by_scikit_learn(choice.view)
            written = re.search(r"from (\S+) to (\S+) ", choice.reply).groups()
            assert [*map(float, written)] == pytest.approx([before, after], rel=0.006)
            assert 1 - after / before >= 0.15 if choice.is_right else 1 - after / before < 0.05


@pytest.mark.slow
def test_the_explorers_own_verdict_agrees_with_the_key():
    for page in practice_lesson(4, 2).pages[:-1:2]:
        assert diagnose(page.view.problem, page.view.candidate).verdict == VERDICTS[page.topic]


def test_a_seed_gives_the_same_rounds_and_a_round_shows_only_its_curves():
    lesson = lessons.practice(rounds=2, seed=5, background=False)
    assert lesson.answer_key() == practice_lesson(2, 5).answer_key()
    assert (
        lesson.answer_key().splitlines()[1:] != practice_lesson(2, 6).answer_key().splitlines()[1:]
    )
    explorer, params = lesson.explorer, lesson.explorer.params
    assert list(explorer.panels) == ["learning"]
    layers = content(explorer, "learning").layers
    assert max(layers["validation"].x) == layers["now"].x[0] and not len(layers["forecast"].x)
    assert len(layers["train-dev"].y) == 1
    click(explorer, "learning", 0)
    assert explorer.params == params

    lesson.go(2)
    assert "→" not in "".join(content(explorer, "sum").layers["words"].text)
    lesson.choose(1)  # more rows
    moved = content(explorer, "learning").layers
    assert list(moved["pinned validation"].x) == list(layers["validation"].x)
    assert max(moved["validation"].x) > max(layers["validation"].x)
    lesson.choose(3)  # fewer features
    was, now = re.search(r"from (\S+) to (\S+) ", text(lesson).partition("With ")[2]).groups()
    assert content(explorer, "sum").layers["words"].text[-1] == f"validation {was} → {now}"
    explorer.update(cv=2)  # its floor was of other validation rows
    assert "good up to" in content(explorer, "sum").layers
    lesson.close()


@pytest.mark.parametrize("bad", [{"rounds": 0}, {"rounds": 41}, {"rounds": 2.5}, {"seed": -1}])
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be a whole number"):
        lessons.practice(**bad)
