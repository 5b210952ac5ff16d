"""Multiple-choice steps in a teacher's own file, and the hints for a file with a mistake."""

import pytest

from bvwidget import lessons
from tests.ui.screen import find, one, text

QUIZ = """
title = "Quiz"
[preset]
cv = 2
panels = ["fit"]
controls = ["degree"]
knobs = { degree = [1, 5, 12] }

[[steps]]
text = "Which way?"
topic = "variance"
set = { degree = 12 }
choices = [
  { text = "Lower <b>", right = true, reply = "It <i> calms down.", set = { degree = 5 } },
  { text = "Stay" },
  { text = "A penalty", right = true, set = { lam = 0.1 } },
]

[[steps]]
text = "And now?"
topic = "bias"
[[steps.choices]]
text = "Up"
[[steps.choices]]
text = "Down"
right = true

[question]
text = "Why?"
answer = "Because."
"""


@pytest.fixture
def load(tmp_path):
    loaded = []

    def load_text(toml):
        (tmp_path / "quiz.toml").write_text(toml, encoding="utf-8")
        loaded.append(lessons.load(tmp_path / "quiz.toml", background=False))
        return loaded[-1]

    yield load_text
    for lesson in loaded:
        lesson.close()


def choices(lesson):
    """The buttons on screen, in order."""
    buttons = one(lesson, "bv-choices").children[:-1]
    return [button for button in buttons if "bv-hidden" not in button._dom_classes]


def marked(lesson, mark):
    return [b.description for b in choices(lesson) if f"bv-{mark}" in b._dom_classes]


def test_a_choice_is_marked_and_tried_and_only_the_first_counts(load):
    lesson = load(QUIZ)
    assert not find(lesson, "bv-right") and "calms" not in text(lesson)
    one(lesson, "bv-button-next").click()
    assert lesson.step == 1  # it waits for a choice
    lesson.explorer.update(degree=1)
    choices(lesson)[1].click()
    assert lesson.explorer.params["degree"] == 1  # it has no picture of its own
    assert marked(lesson, "wrong") == ["Stay"] and "<b>No.</b>" in text(lesson)
    assert marked(lesson, "right") == ["Lower <b>", "A penalty"]
    assert lesson.choose(1) and lesson.explorer.params["degree"] == 5
    assert "<b>Right.</b> It &lt;i&gt; calms down." in text(lesson)
    assert lesson.choose(3)
    assert [lesson.explorer.params[name] for name in ("degree", "lam")] == [12, 0.1]

    one(lesson, "bv-button-next").click()  # that follows from the step, and not from the choice
    assert lesson.explorer.params["lam"] == 0 and not marked(lesson, "right")
    one(lesson, "bv-choices").children[2].click()  # a late click on the page before
    assert [b.description for b in choices(lesson)] == ["Up", "Down"]
    lesson.go(4)
    assert "0 of 2." in text(lesson) and "Not answered: 1." in text(lesson)
    assert "Most often missed: variance." in text(lesson)
    lesson.go(2)
    lesson.choose(2)
    lesson.go(1)
    assert marked(lesson, "chosen") == ["Stay"]
    lesson.go(4)
    assert "1 of 2." in text(lesson) and "Not answered" not in text(lesson)
    one(lesson, "bv-button-start-again").click()
    assert lesson.step == 1 and not marked(lesson, "right")
    with pytest.raises(ValueError, match="choice must be a whole number from 1 to 3"):
        lesson.choose(0)
    lesson.go(3)
    with pytest.raises(ValueError, match="Step 3 asks no multiple-choice question"):
        lesson.choose(1)


def test_the_answer_key_has_every_right_answer(load):
    assert load(QUIZ).answer_key() == (
        "Quiz\n\nStep 1 of 2: Which way?\n  - Lower <b>: It <i> calms down.\n  - A penalty\n\n"
        "Step 2 of 2: And now?\n  - Down\n\nQuestion: Why?\n  - Because."
    )


def test_pages_share_their_fits_and_a_choices_picture_does_not_play_on(load):
    pages = load(QUIZ.replace("degree = 12 }", "degree = 12, playing = true }")).lesson.pages
    assert len({id(shown.view.evaluator) for shown in (*pages, *pages[0].choices)}) == 1
    lower = pages[0].choices[0].view
    assert pages[0].view.playing and (lower.playing, lower.params["degree"]) == (False, 5)


def test_one_question_gets_no_score(load):
    assert load(QUIZ.partition('[[steps]]\ntext = "And now?"')[0]).pages == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Down"\nright = true', '"Down"', "step 2 needs two choices or more, and right = true"),
        ("right = true\n", 'right = "yes"\n', "step 2, choice 2 needs 'right', as true or false"),
        ('{ text = "Stay" }', '"Stay"', "step 1, choice 2 must be a table of keys"),
        ("reply =", "replay =", "step 1, choice 1: 'replay'. Did you mean 'reply'"),
        ("right = true\n", "right = True\n", "line 26.* in lower case"),
        ('topic = "bias"', "options = []", r"'options'\. Choose from .*'choices'"),
        ("lam = 0.1", "lam = -1", "step 1, choice 3: lam must be"),
        ("cv = 2", 'guess = "yes"', r"\[preset\]: guess must be true or false, without quotes"),
        ("degree = 12 }", 'model = "kmn" }', r"Did you mean 'knn'\? Choose from [^.]*\.$"),
        ("cv = 2", 'table = "a.csv"', r"\[preset\]: 'table' belongs at the top of the file"),
        ("degree = 12 }", 'target = "y" }', "step 1: 'target' belongs at the top of the file"),
        ('"Because."', '"Because."\ntable = "a.csv"', r"\[question\]: 'table' belongs at the top"),
        ('topic = "bias"', "degree = 3", "step 2: 'degree'.* settings go inside set"),
        ('"Quiz"', '"Quiz"\nmodel = "knn"', r"'model'.* settings go under \[preset\]"),
        ("degree = 12 }", 'topic = "a" }', "step 1: 'topic' belongs to a step"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_its_cure(load, old, new, message):
    assert old in QUIZ
    with pytest.raises(ValueError, match=message):
        load(QUIZ.replace(old, new))
