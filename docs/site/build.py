"""Build the manual as a static site in build/manual, with the lessons as hand-outs.

The pages are written to be read as plain Markdown, so Zensical gets adapted copies of them.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

HERE = Path(__file__).resolve().parent
DOCS, ROOT = HERE.parent, HERE.parents[1]
BUILD = ROOT / "build"
PAGES, SITE = BUILD / "pages", BUILD / "manual"
CHANGELOG = ROOT / "CHANGELOG.md"


def staged(path: Path) -> Path:
    """Return where a file of the repository goes among the site's pages."""
    if path == CHANGELOG:
        return PAGES / "changelog.md"
    if path.is_relative_to(DOCS):
        return PAGES / path.relative_to(DOCS)
    return PAGES / "files" / path.relative_to(ROOT)


def adapted(page: Path) -> str:
    """Return a page's text for the site, and stage the pictures and files that it links to."""

    def relink(match: re.Match[str]) -> str:
        target = (page.parent / match[0]).resolve()
        if target.is_file() and target.suffix != ".md":
            staged(target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(target, staged(target))
        return Path(os.path.relpath(staged(target), staged(page).parent)).as_posix()

    text = page.read_text(encoding="utf-8")
    text = re.sub(r"<!-- site\s(.*?)\s-->", r"\1", text, flags=re.DOTALL)
    text = re.sub(r"(?m)^<details>", '<details class="note" markdown>', text)
    return re.sub(r"(?<=\]\()[\w./-]+(?=[#)])", relink, text)


def stage() -> None:
    for folder in PAGES, SITE:
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / "assets", PAGES / "assets")
    shutil.copy(HERE / "zensical.toml", BUILD)
    for page in CHANGELOG, *DOCS.rglob("*.md"):
        staged(page).parent.mkdir(parents=True, exist_ok=True)
        staged(page).write_text(adapted(page), encoding="utf-8")


class Page(HTMLParser):
    """The ids of a built page, the addresses that it links to, and those that it loads."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids: set[str] = {""}
        self.links: set[str] = set()
        self.loads: set[str] = set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if name == "id":
                self.ids.add(value or "")
            elif name in ("href", "src"):
                (self.links if tag == "a" else self.loads).add(value or "")


def faults(site: Path, excused: Path | None = None) -> Iterator[str]:
    """Yield each broken link or anchor, but for links into `excused`, and each remote resource.

    Zensical's own check leaves out the navigation, the docstrings and the hand-outs.
    """
    pages = {path: Page(path) for path in sorted(site.rglob("*.html"))}
    for path, page in pages.items():
        name = path.relative_to(site)
        for address in sorted(page.links | page.loads):
            url = urlsplit(address)
            if url.netloc and address in page.loads:
                yield f"{name} needs the network for {address}"
            if url.scheme or url.netloc:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if not target.is_file() and target.parent != excused:
                yield f"{name} links to {address}, which is no file"
            elif target in pages and unquote(url.fragment) not in pages[target].ids:
                yield f"{name} links to {address}, which is no anchor"


def run(*module: str | Path) -> None:
    if code := subprocess.run([sys.executable, "-m", *module], cwd=ROOT).returncode:
        sys.exit(code)


def main() -> None:
    parser = argparse.ArgumentParser("python3 dev.py docs", description=__doc__)
    parser.add_argument("lessons", nargs="*", help="write only these lessons, which is quicker")
    lessons = parser.parse_args().lessons
    stage()
    run("zensical", "build", "--clean", "--strict", "--config-file", BUILD / "zensical.toml")
    (SITE / "404.html").unlink()  # only a server shows it, and its links start at a server's root
    print("Drawing every state of the lessons...", flush=True)
    run("bvwidget.lessons", "--handouts", SITE / "lessons", *lessons)
    if found := list(faults(SITE, SITE / "lessons" if lessons else None)):
        sys.exit("\n".join(found))
    print(f"The manual is built. Open {(SITE / 'index.html').as_uri()}")


if __name__ == "__main__":
    main()
