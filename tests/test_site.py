"""The script that builds the site. CI runs the build itself."""

import re
import tomllib

from docs.site import build


def test_every_page_is_in_the_navigation():
    config = tomllib.loads((build.HERE / "zensical.toml").read_text(encoding="utf-8"))
    listed = set(re.findall(r"[\w/-]+\.md", str(config["project"]["nav"])))
    pages = {page.relative_to(build.DOCS).as_posix() for page in build.DOCS.rglob("*.md")}
    assert listed == pages | {"changelog.md"}


def test_links_follow_the_files_to_their_places_on_the_site(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "PAGES", tmp_path)
    assert "](checks.md)" in build.adapted(build.CHANGELOG)
    reference = build.adapted(build.DOCS / "reference.md")
    assert "](files/bvwidget/evaluator.py)" in reference and "](#metrics)" in reference
    assert (tmp_path / "files/bvwidget/evaluator.py").is_file()
    assert "\n::: bvwidget.Evaluator\n" in reference and "<!--" not in reference


def test_broken_links_and_remote_resources_are_found(tmp_path):
    (tmp_path / "b.html").write_text('<h1 id="top"></h1><a href="#top"></a>')
    (tmp_path / "a.html").write_text(
        '<a href="b.html#top"></a><a href="https://example.org"></a><img src="data:,">'
        '<a href="b.html#end"></a><a href="c.html"></a><a href="later/d.html"></a>'
        '<script src="https://example.org/e.js"></script>'
    )
    assert list(build.faults(tmp_path, excused=tmp_path / "later")) == [
        "a.html links to b.html#end, which is no anchor",
        "a.html links to c.html, which is no file",
        "a.html needs the network for https://example.org/e.js",
    ]
