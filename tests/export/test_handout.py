import base64
import gzip
import re
import subprocess
import sys
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest

from bvwidget.export.handout import mathml
from tests.oracle import wave


def states_of(path):
    packed = re.search(r'id="states">([^<]*)<', path.read_text(encoding="utf-8"))[1]
    return gzip.decompress(base64.b64decode(packed)).decode()


def test_it_holds_nothing_of_the_test_rows_or_of_what_is_not_drawn(explore, tmp_path):
    X, y = wave(60)
    table = pd.DataFrame({"x": X[:, 0], "y": y, "note": [f"secret {i}" for i in range(60)]})
    table.index = [f"name {i}" for i in range(60)]
    spoiled = table.copy()
    spoiled.iloc[:10, :2] = 9 * np.random.default_rng(0).normal(size=(10, 2))
    for name, rows in ("one.html", table), ("other.html", spoiled):
        explorer = explore(rows, "y", test_rows=range(10), tab="Errors", knobs={"degree": [1, 5]})
        explorer.handout(tmp_path / name, controls=["degree"])
    held = states_of(tmp_path / "one.html")
    assert held == states_of(tmp_path / "other.html") and "High bias" in held
    table.iloc[20, 1] = 1e3  # the screen names this row
    explorer = explore(table, "y", test_rows=range(10), panels=["checks", "fit", "mistakes"])
    assert "name 20" in explorer.panels["checks"].content.lines[0]
    explorer.handout(tmp_path / "one.html", controls=["guess"])
    held += states_of(tmp_path / "one.html")
    assert "secret" not in held and "name " not in held


def test_too_many_states_or_a_wrong_name_are_refused_before_any_work(explore, tmp_path):
    explorer, path = explore(model="neural", panels=[]), tmp_path / "a.html"
    with pytest.raises(
        ValueError, match=r"6,468 states .* controls=\['epochs', 'width', 'depth'\]"
    ):
        explorer.handout(path)
    with pytest.raises(ValueError, match="Did you mean 'epochs'"):
        explorer.handout(path, controls=["epoch"])
    with pytest.raises(ValueError, match="must end in"):
        explorer.handout(tmp_path / "a.csv")
    path.write_text("<p>My course page</p>")
    with pytest.raises(ValueError, match="already holds something else"):
        explorer.handout(path, controls=["epochs"])
    assert path.read_text() == "<p>My course page</p>"


@pytest.mark.parametrize(
    ("latex", "reads"),
    [
        (r"\begin{aligned} a &= b \\[2pt] c &= d \nonumber \end{aligned}", "a=bc=d"),
        (r"\text{a\,b\{c\}\ldots}", "ab{c}…"),
        (r"\text{for\(x>0\)}", "forx>0"),
        (r"\begin{equation} a \label{one} \end{equation}", "a"),
        (r"\operatorname*{arg\,min}_w \big\| w \big\| + \arg\max", "argminw‖w‖+argmax"),
        (r"\text{if $x_{1}<0$, 5\%} \& \textcolor{red}{y}", "if x1<0, 5%&y"),
        (r"\mathbf{Xw} \mathcal L \boldsymbol\theta", "𝐗𝐰ℒ𝜽"),
    ],
)
def test_a_formula_reads_as_it_does_in_the_notebook(latex, reads):
    assert "".join(fromstring(mathml(latex)).itertext()).replace("\xa0", " ") == reads


@pytest.mark.parametrize(
    ("latex", "fault"),
    [
        (r"\frac{a}{b", "braces"),
        (r"a} + {b", "braces"),
        (r"\frac{a}", "lacks a part"),
        (r"{x^}", "lacks a part"),
        (r"\sqrt", "lacks an argument"),
        (r"x_a_b", "double subscripts"),
        (r"\lamda", r"\lamda is unknown"),
        (r"a &= b", "& belongs"),
        (r"\begin{CD} a \end{CD}", r"\begin{CD} is not supported"),
    ],
)
def test_a_formula_that_would_come_out_wrong_is_refused(latex, fault):
    with pytest.raises(ValueError, match=re.escape(fault)):
        mathml(latex)


@pytest.mark.slow
def test_one_command_writes_lessons_and_their_index(tmp_path):
    names = "choosing_degree", "double_descent"
    command = [sys.executable, "-m", "bvwidget.lessons", "--handouts", tmp_path / "site", *names]
    for _ in range(2):  # it replaces its own files
        subprocess.run(command, check=True, capture_output=True)
    links = re.findall(r'href="([^"]*)"', (tmp_path / "site/index.html").read_text())
    assert links == [f"{name}.html" for name in names]
    assert "as many terms as rows" in states_of(tmp_path / "site" / links[1])
