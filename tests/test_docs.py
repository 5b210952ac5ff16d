"""The manual's code runs, each page from top to bottom, and gives what the page says."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import bvwidget
from bvwidget import BiasVarianceExplorer, Evaluator, datasets, lessons
from bvwidget.core.options import DATA, NAMES, Options
from bvwidget.families import FAMILIES
from docs.cells import GUIDES, cells
from tests.tables import houses

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?:e-\d+)?")


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def run(source, folder):
    done = subprocess.run(
        [sys.executable, "-c", source], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if blocks(p) and p not in GUIDES and p.stem != "architecture"],
    ids=lambda page: page.stem,
)
def test_a_pages_code_runs(page, tmp_path):
    houses(200).assign(street=lambda table: table.index // 5).to_csv(tmp_path / "houses.csv")
    for lesson in blocks(page, "toml"):
        (tmp_path / "my_lesson.toml").write_text(lesson, encoding="utf-8")
        lessons.load(tmp_path / "my_lesson.toml").close()
    run("\n".join(blocks(page)), tmp_path)


def tutorial_claims(ev, improved, model, penguins, **_):
    deep, stump = ev.diagnose(depth=10), ev.diagnose(depth=1)
    yield f"is {deep.train:.1f} g on the first, and {deep.validation:.0f} g on the second"
    yield f"or has **{deep.name.lower()}**"
    assert stump.train > deep.validation
    yield f"down to 1. Both errors are now high, and the verdict is **{stump.name.lower()}**"
    trees = ev.validation_curve("depth").validation
    yield f"the best tree, at depth {trees.idxmin()}"
    assert improved.steps.error.iloc[-1] < trees.min()
    assert len(ev.test_rows) == round(penguins.body_mass_g.count() / 5)
    yield f"only {len(ev.test_rows)} test rows"
    source, exported = Path("penguin_model.py").read_text(encoding="utf-8"), {}
    assert "bvwidget" not in source
    exec(source, exported)
    rest = penguins.drop(index=ev.test_rows)
    exported["model"].fit(*exported["prepare"](rest, rest.body_mass_g))
    np.testing.assert_allclose(exported["model"].predict(penguins), model.predict(penguins))
    assert "Good fit" in Path("penguins.html").read_text(encoding="utf-8")
    yield "Python 3.14 or later"


def diagnose_claims(explorer, **_):
    found = explorer.evaluator.diagnose(alpha=1)
    assert found.verdict == "bias"
    assert 1.25 * found.floor < found.train < found.validation < 1.05 * found.train
    yield "The lasso underfits"


def more_data_claims(ev, forecast, penguins, **_):
    assert ev.diagnose().validation > 1.5 * ev.diagnose().floor
    assert ev.learning_curve().validation.tail(3).is_monotonic_decreasing
    yield "still falling, and is well above the floor"
    assert penguins.diagnose().verdict == "good"
    assert "80%" in inspect.getdoc(type(forecast))
    yield "an 80% range"


def rare_classes_claims(ev, X, y, **_):
    assert round(np.mean(y == "eight"), 1) == 0.1 and ev.metric == "balanced_accuracy"
    (found, missed), (false_alarms, _) = ev.confusion().to_numpy()
    yield f"finds {found} of the {found + missed} eights, at the price of {false_alarms} false"
    model = ev.fit(threshold=0.8)
    assert ((model.predict(X) == "eight") == (model.predict_proba(X)[:, 0] >= 0.8)).all()


def bad_labels_claims(worst, y, truth, **_):
    is_bad = (y != truth)[worst.index]
    yield f"spoil {is_bad.mean():.0%} of"
    found = is_bad[:200].sum()
    yield f"first 200 of {len(worst):,} rows, you would find {found} of the {is_bad.sum()} bad"
    assert not is_bad[:12].all()
    yield "a right label ranks high too, as in the picture"
    x = np.random.default_rng(0).normal(size=(30_000, 2))
    assert len(Evaluator(x, x[:, 0] > 0, test_size=0).mistakes()) < len(x)
    assert len(Evaluator(x, x[:, 0] > 0, test_size=0, cv=5, max_rows=None).mistakes()) == len(x)


def text_claims(ev, reviews, **_):
    error, ahead = ev.grid().validation[0], Evaluator(reviews[::2], "score").forecast(2)
    assert ahead.low < error < ahead.high
    yield f"forecast {ahead.error:.0%} for all of them, where the truth is {error:.0%}"
    yield f"{error:.0%} of the reviews are misclassified"
    yield f'"great" gets {(reviews.score != "great").mean():.0%} wrong'


def teach_claims(**_):
    assert "Why training error misleads" in Path("train_test.html").read_text(encoding="utf-8")
    yield "one HTML file"
    for name in "group_a_key.txt", "group_a.html":
        assert "round 4 of 4" in Path(name).read_text(encoding="utf-8").lower()
    assert inspect.signature(lessons.practice).parameters["rounds"].default == 10


#: Each takes the names that a page's code left, checks its outcomes, and yields its phrases.
CLAIMS = {
    "index": lambda **_: (),
    "tutorial": tutorial_claims,
    "diagnose": diagnose_claims,
    "more-data": more_data_claims,
    "rare-classes": rare_classes_claims,
    "bad-labels": bad_labels_claims,
    "text": text_claims,
    "teach": teach_claims,
}


def prose(page):
    """Return a page's words on one line, without its code, link targets and credits."""
    text = page.read_text(encoding="utf-8").partition("\nData: ")[0]
    return " ".join(re.sub(r"```.*?```|`.*?`|\]\(.*?\)", "", text, flags=re.DOTALL).split())


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guide_prints_and_says_what_its_code_gives(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, widgets = {}, []
    try:
        for cell in cells(page):
            printed, shown = cell.run(names)
            if hasattr(shown, "wait"):
                widgets.append(shown)
                assert shown.wait(120)
            assert printed == cell.printed
        unchecked = prose(page)
        for phrase in CLAIMS[page.stem](**names):
            assert phrase in unchecked
            unchecked = unchecked.replace(phrase, "")
        assert not NUMBER.findall(unchecked)
    finally:
        plt.close("all")
        for widget in widgets:
            widget.close()


def test_the_script_draws_every_picture_and_each_is_small():
    drawn = {cell.picture for page in GUIDES for cell in cells(page) if cell.picture}
    assert set((ROOT / "docs/pictures").iterdir()) == drawn | {ROOT / "docs/pictures/sum.svg"}
    for picture in drawn:
        assert picture.stat().st_size < (400_000 if picture.suffix == ".gif" else 60_000)


def test_the_readmes_figures_stand_in_the_pages_that_it_cites():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"\| \[.*\]\((.*?)\) \|(.*)", readme.partition("## Limits")[0])
    assert rows
    for page, claim in rows:
        stated = NUMBER.findall((ROOT / page).read_text(encoding="utf-8"))
        assert set(NUMBER.findall(claim)) <= set(stated)
    assert "eight families" in readme and len(FAMILIES) == 8
    assert "Fourteen lessons" in readme and len(lessons.names()) == 14


def test_a_new_family_and_a_new_panel_take_one_file_and_one_line_each(tmp_path):
    """A block is the file that its first line names or, if that exists, a line to add to it."""
    shutil.copytree(ROOT / "bvwidget", tmp_path / "bvwidget")
    *files, use = blocks(ROOT / "docs/architecture.md")
    for block in files:
        path = tmp_path / re.match(r"# (\S+)", block)[1]
        if path.exists():
            (line,) = block.splitlines()[1:]
            closing = "\n}\n" if "families" in str(path) else "\n)\n"
            before, _, after = path.read_text().partition(closing)
            path.write_text(f"{before}\n{line}{closing}{after}")
        else:
            path.write_text(block)
    assert len(files) == 4
    run(
        f"import bvwidget\nassert bvwidget.__file__.startswith({os.fspath(tmp_path)!r})\n{use}",
        tmp_path,
    )


def test_links_lead_somewhere():
    for page in PAGES:
        shown = re.sub(r"<!--.*?-->", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!http)([^)#]+)", shown):
            assert (page.parent / target).exists(), (page.name, target)


METHODS = [
    method
    for kind in (Evaluator, BiasVarianceExplorer)
    for name, method in vars(kind).items()
    if inspect.isfunction(method) and not name.startswith("_") and name != "close"
]


@pytest.mark.parametrize(
    "public",
    [Evaluator, BiasVarianceExplorer, datasets.load, lessons.load, *METHODS],
    ids=lambda public: f"{public.__module__}.{public.__qualname__}",
)
def test_a_docstring_names_every_parameter_and_its_example_runs(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(public)
    listed = " ".join(line.partition(" : ")[0] for line in text.splitlines() if line[:1] != " ")
    names = set(inspect.signature(public).parameters) - {"self", "others"}
    assert names <= set(re.findall(r"\w+", listed))
    example = doctest.DocTestParser().get_doctest(text, dict(vars(bvwidget)), "example", None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("kind", [Evaluator, BiasVarianceExplorer])
def test_the_signature_lists_every_option_with_its_default(kind):
    parameters = inspect.signature(kind).parameters
    options = set(NAMES) - {"edits", "saved"}
    assert {name: parameters[name].default for name in options} == {
        name: getattr(Options(), name) for name in options
    }
    assert kind is Evaluator or set(DATA) < set(parameters)
