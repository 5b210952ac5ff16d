"""The practice: each mystery model as two multiple-choice steps, in words."""

from dataclasses import replace

from bvwidget.analysis.changes import change_text
from bvwidget.charts.advice import gain_text
from bvwidget.charts.error_sum import sum_of
from bvwidget.charts.view import View
from bvwidget.core.formatting import number, show
from bvwidget.core.model.knob import whole
from bvwidget.core.quiet import quietly
from bvwidget.export.handout import Choice, Slide
from bvwidget.lessons.lesson import Lesson
from bvwidget.lessons.mysteries import GAIN, Mystery, gain, levels_of, moved_part, mysteries

#: Its name among the lessons.
PRACTICE = "practice"
MOST_ROUNDS = 40
#: By kind: its name, and the two errors that show it, with how the first stands to the second.
KINDS = {
    "bias": ("High bias", "train", "far above", "floor"),
    "variance": ("High variance", "train-dev", "far above", "train"),
    "mismatch": ("Mismatch", "validation", "far above", "train-dev"),
    "good": ("Good fit", "validation", "close to", "floor"),
}
NONE = "None of these"


def practice_lesson(rounds: int = 10, seed: int = 0) -> Lesson:
    from tqdm.auto import tqdm  # it is slow to import

    rounds, seed = whole(1, MOST_ROUNDS)("rounds", rounds), whole(0)("seed", seed)
    pages = []
    drawn = tqdm(mysteries(rounds, seed), "Practice", rounds, leave=False, unit=" rounds", delay=1)
    with quietly():
        for n, mystery in enumerate(drawn, 1):
            topic = KINDS[mystery.kind][0].lower()
            for page in _diagnosis(mystery), _remedy(mystery):
                pages.append(replace(page, place=f"round {n} of {rounds}", topic=topic))
    return Lesson.of(f"Practice {seed}" if seed else "Practice", pages)


def _diagnosis(mystery: Mystery) -> Slide:
    errors = {name: number(error) for name, error in levels_of(mystery.view).items()}
    explained, choices = _with_sum(mystery.view), []
    for kind, (name, upper, relation, lower) in KINDS.items():
        sign = f"{name} means {upper} {relation} {lower}."
        reply = f"{sign} Here {upper} is {errors[upper]} and {lower} is {errors[lower]}."
        choices.append(Choice(name, kind == mystery.kind, reply, explained))
    text = (
        f"What is the diagnosis? The floor, {errors['floor']}, is the error of a perfect model. "
        "Train-dev is on new rows like the training rows."
    )
    view = replace(mystery.view, panels=("learning",), controls=())
    return Slide(view, text=text, choices=tuple(choices))


def _remedy(mystery: Mystery) -> Slide:
    before, cures, choices = _with_sum(mystery.view), mystery.cures, []
    for name, after in mystery.tried.items():
        reply = f"With {_change(before, after)}, {_outcome(mystery, after)}"
        choices.append(Choice(name, name in cures, reply, _with_sum(after, before)))
    if mystery.matched:
        reply = f"Train on rows like the validation rows, and {_outcome(mystery, mystery.matched)}"
        choices.append(Choice(NONE, True, reply, _with_sum(mystery.matched, before)))
    else:
        reply = f"Here {mystery.cause}." + " Try a remedy that has a tick." * bool(cures)
        choices.append(Choice(NONE, not cures, reply, before))
    text = (
        f"{KINDS[mystery.kind][0]}: {_model(mystery)}. "
        f"Which remedy would cut the validation error by {GAIN:.0%} or more?"
    )
    return Slide(before, text=text, choices=tuple(choices))


def _with_sum(view: View, pinned: View | None = None) -> View:
    return replace(view, panels=("learning", "sum"), controls=(), pinned=pinned)


def _model(mystery: Mystery) -> str:
    """Return words such as "SVM (C 3, σ 1) on 3 of 10 features and 60 rows"."""
    candidate, tried = mystery.view.candidate, mystery.tried.values()
    moved = [n for n in candidate.knobs if any(v.params[n] != candidate.params[n] for v in tried)]
    knobs = ", ".join(f"{candidate.knobs[n].label} {show(candidate.params[n])}" for n in moved)
    features = f"{len(candidate.features)} of {len(candidate.space.features)} features"
    return f"{candidate.family.label} ({knobs}) on {features} and {candidate.rows} rows"


def _change(before: View, after: View) -> str:
    was, now = (len(view.candidate.features) for view in (before, after))
    return change_text(before.candidate, after.candidate) if was == now else f"features → {now}"


def _outcome(mystery: Mystery, after: View) -> str:
    """Return the change in the validation error, and its reason."""
    was, now, saved = sum_of(mystery.view), sum_of(after), gain(mystery.view, after)
    errors = f"{number(was.validation)} to {number(now.validation)}"
    if saved >= GAIN:
        why = f"The {moved_part(mystery.view, after)} has shrunk."
    elif saved <= -GAIN:
        why = f"It adds {moved_part(mystery.view, after)}."
    else:
        why = f"It cannot help much, as {mystery.cause}."
    return f"the error goes from {errors} ({gain_text(saved)}). {why}"
