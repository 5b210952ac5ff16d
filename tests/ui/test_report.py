import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from tests.oracle import bands
from tests.tables import houses


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_pictures_need_no_browser(explore, tmp_path, suffix, start):
    explore(*bands(), wait=False).report(tmp_path / f"slide.{suffix}")
    data = (tmp_path / f"slide.{suffix}").read_bytes()
    assert data.startswith(start) and len(data) > 20_000
    assert suffix != "SVG" or b"Error against degree" in data


def test_the_page_is_self_contained_and_keeps_the_test_error_sealed(explore, tmp_path):
    explorer, path = explore(houses(), "price", degree=2, lam=5), tmp_path / "report.html"
    ev = explorer.evaluator
    secret = f">{ev.test_error(**explorer.params):.3g}<"
    explorer.report(path)
    page = path.read_text()
    assert page.count('src="data:image/svg+xml') == 6 and not re.search(
        "https?:|<script|<link", page
    )
    for words in (
        ev.diagnose(**explorer.params).summary,
        "higher λ",
        "Gaps are filled",
        "5 folds × 3",
    ):
        assert words in page
    assert secret not in page and ">sealed<" in page
    explorer.update(revealed=True)
    explorer.report(path)
    assert secret in path.read_text()
    with pytest.raises(ValueError, match="must end in"):
        explorer.report(tmp_path / "report.docx")


@pytest.mark.parametrize("form", ["pdf", "png", "svg"])
def test_only_our_own_picture_is_replaced(explore, tmp_path, form):
    explorer, theirs, ours = explore(panels=["fit"]), tmp_path / f"a.{form}", tmp_path / f"b.{form}"
    Figure().savefig(theirs)
    before = theirs.read_bytes()
    with pytest.raises(ValueError, match="already holds something else"):
        explorer.report(theirs)
    explorer.report(ours)
    first = ours.read_bytes()
    explorer.update(degree=4)
    explorer.report(ours)
    assert theirs.read_bytes() == before and ours.read_bytes() != first


def test_a_control_character_in_a_class_leaves_an_svg_that_parses(explore, tmp_path):
    X, y = bands(60)
    explorer = explore(X, np.where(y == y[0], "a\x0bb", "c\x01"), panels=["fit", "confusion"])
    explorer.report(tmp_path / "report.svg")
    assert ElementTree.parse(tmp_path / "report.svg").getroot().tag.endswith("svg")
