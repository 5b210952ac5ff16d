"""A hand-out's file: its slides, their states, its style sheet and its script."""

import base64
import gzip
import hashlib
import html
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

from bvwidget.charts import svg
from bvwidget.charts.panel import CHECKS, VERDICT
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.quiet import quietly
from bvwidget.export.files import HANDOUT_START, check_writable, is_handout, write_atomically
from bvwidget.export.handout.dials import Dial, controls_of, dials_of, panels_of
from bvwidget.export.handout.states import Pool, count_states, drawn_states

SCRIPT, STYLE = (files(__package__).joinpath(n).read_text("utf-8") for n in ("page.js", "page.css"))


@dataclass(frozen=True)
class Slide:
    view: View
    #: Where it stands among the others, such as "step 2 of 4".
    place: str = ""
    text: str = ""
    #: In LaTeX.
    formula: str = ""
    answer: str = ""
    #: What made its view. Slides that differ only in what their dials set share their states.
    settings: Mapping[str, Any] | None = None


def write_handout(
    path: str | Path, title: str, slides: Sequence[Slide], controls: Sequence[str] | None = None
) -> None:
    from tqdm.auto import tqdm  # it is slow to import

    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A hand-out's name must end in '.html'; got {str(path)!r}.")
    check_writable(path, is_handout)
    scenes: dict[Hashable, tuple[View, list[Dial], list[str]]] = {}
    pages, pool = [], Pool()
    for slide in slides:
        view = replace(slide.view.halted(), undo=(), tool="", enlarged="")
        chosen = controls_of(view, controls)
        dials = dials_of(view, chosen)
        turned = {dial.name for dial in dials}
        fixed = sorted(item for item in (slide.settings or {}).items() if item[0] not in turned)
        key = repr((fixed, [dial.values for dial in dials], id(view.pinned)))
        scenes.setdefault(key, (view, dials, chosen))
        pages.append(_page(slide, list(scenes).index(key), dials))
    total = sum(count_states(dials) for _, dials, _ in scenes.values())
    with tqdm(total=total, desc="Hand-out", unit=" states", leave=False, delay=1) as bar, quietly():
        drawn = [
            _scene(view, dials, chosen) | {"states": drawn_states(view, dials, pool, bar.update)}
            for view, dials, chosen in scenes.values()
        ]
    pool.add({"title": title, "pages": pages, "scenes": drawn, "size": [svg.WIDTH, svg.HEIGHT]})
    packed = base64.b64encode(gzip.compress("\n".join(pool.lines).encode(), 6, mtime=0)).decode()
    body = (
        '<main class="bv-explorer"><noscript>This page needs JavaScript.</noscript></main>'
        f'<script type="text/plain" id="states">{packed}</script><script>{SCRIPT}</script>'
    )
    write_atomically(path, _document(title, body), is_handout)


def write_index(path: Path, titles: Mapping[str, str]) -> None:
    """A page of links, from each file's name to its title."""
    links = (f'<li><a href="{html.escape(n)}">{html.escape(t)}</a></li>' for n, t in titles.items())
    body = f'<main class="bv-index"><h1>Bias and variance</h1><ol>{"".join(links)}</ol></main>'
    write_atomically(path, _document("Bias and variance: lessons", body), is_handout)


def _document(title: str, body: str) -> bytes:
    ours = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{ours}'"
    )
    return (
        f'{HANDOUT_START}<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{STYLE}</style></head><body>{body}</body></html>\n"
    ).encode()


def _page(slide: Slide, scene: int, dials: Sequence[Dial]) -> dict[str, Any]:
    return {
        "scene": scene,
        "start": {dial.name: dial.start for dial in dials},
        "place": slide.place,
        "text": slide.text,
        "formula": slide.formula and _mathml(slide.formula),
        "answer": slide.answer,
    }


def _scene(view: View, dials: Sequence[Dial], controls: Sequence[str]) -> dict[str, Any]:
    knobs = {name: view.knob(name) for name in (*view.candidate.knobs, "rows") if name in controls}
    about = [
        {"name": d.name, "label": d.label, "labels": d.labels, "slider": d.is_slider} for d in dials
    ]
    # Play stays on each value for so many milliseconds.
    frames = {name: 70 if knob.is_time else 500 for name, knob in knobs.items()}
    frames = dict(sorted(frames.items(), key=lambda item: item[0] != view.focus))
    return {
        "dials": about,
        "panels": [(panel.name, panel.place in (CHECKS, VERDICT)) for panel in panels_of(view)],
        "play": frames if "play" in controls else {},
    }


def _mathml(latex: str) -> str:
    """Written out by us, as the converter's own text would let `<` through."""
    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(latex, display="block")
    except Exception:  # it has an error of its own for each mistake
        return f"<code>{html.escape(latex)}</code>"
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib.pop("href", None)
        if element.tag == "mi":  # an operator that it does not know, such as \arg
            element.text = element.text and element.text.removeprefix("\\")
    return tostring(root, encoding="unicode")
