"""The manual's code runs, each page from top to bottom."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bvwidget
from bvwidget import BiasVarianceExplorer, Evaluator, datasets, lessons
from bvwidget.core.options import DATA, NAMES, Options
from tests.tables import houses

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def run(source, folder):
    done = subprocess.run(
        [sys.executable, "-c", source], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p) and p.stem != "architecture"], ids=lambda page: page.stem
)
def test_a_pages_code_runs(page, tmp_path):
    houses(200).assign(street=lambda table: table.index // 5).to_csv(tmp_path / "houses.csv")
    for lesson in blocks(page, "toml"):
        (tmp_path / "my_lesson.toml").write_text(lesson, encoding="utf-8")
        lessons.load(tmp_path / "my_lesson.toml").close()
    run("\n".join(blocks(page)), tmp_path)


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
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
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
