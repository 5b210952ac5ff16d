"""A hand-out's file: its slides, their states, its style sheet and its script."""

import base64
import gzip
import hashlib
import html
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bvwidget.charts import svg
from bvwidget.charts.panel import CHECKS, VERDICT
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.quiet import quietly
from bvwidget.export.files import HANDOUT_START, check_writable, is_handout, write_atomically
from bvwidget.export.handout.dials import Dial, controls_of, dials_of, panels_of
from bvwidget.export.handout.slide import Slide
from bvwidget.export.handout.states import Pool, count_states, drawn_states, first_state
from bvwidget.export.handout.still import still_page, still_section

SCRIPT, STYLE = (files(__package__).joinpath(n).read_text("utf-8") for n in ("page.js", "page.css"))


def write_handout(
    path: str | Path,
    title: str,
    slides: Sequence[Slide],
    controls: Sequence[str] | None = None,
    links: Mapping[str, str] | None = None,
) -> None:
    """Write the slides as one page. `links` go from the names of files beside it to their words."""
    from tqdm.auto import tqdm  # it is slow to import

    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A hand-out's name must end in '.html'; got {str(path)!r}.")
    check_writable(path, is_handout)
    scenes: dict[Hashable, tuple[View, list[Dial], list[str]]] = {}
    pages, starts, pool = [], [], Pool()
    for slide in slides:
        view = replace(slide.view.halted(), undo=(), tool="", enlarged="")
        chosen = controls_of(view, controls)
        dials = dials_of(view, chosen)
        turned = {dial.name for dial in dials}
        fixed = sorted(item for item in (slide.settings or {}).items() if item[0] not in turned)
        key = repr((fixed, [dial.values for dial in dials], id(view.pinned)))
        scenes.setdefault(key, (view, dials, chosen))
        pages.append(_page(slide, list(scenes).index(key), dials))
        starts.append(dials)
    total = sum(count_states(dials) for _, dials, _ in scenes.values())
    with tqdm(total=total, desc="Hand-out", unit=" states", leave=False, delay=1) as bar, quietly():
        drawn = [
            _scene(view, dials, chosen) | {"states": drawn_states(view, dials, pool, bar.update)}
            for view, dials, chosen in scenes.values()
        ]
    pool.add({"title": title, "pages": pages, "scenes": drawn, "size": [svg.WIDTH, svg.HEIGHT]})
    packed = base64.b64encode(gzip.compress("\n".join(pool.lines).encode(), 6, mtime=0)).decode()
    sections = []
    for slide, page, dials in zip(slides, pages, starts, strict=True):
        scene = drawn[page["scene"]]
        pieces = first_state(scene["states"], dials, pool)
        sections.append(still_section(slide, dials, scene["panels"], pieces))
    # The script comes first, to hide the still page before it is painted.
    body = (
        f'<script>{SCRIPT}</script><main class="bv-explorer">{still_page(title, sections)}</main>'
        + (f"<nav><ul>{_items(links)}</ul></nav>" if links else "")
        + f'<script type="text/plain" id="states">{packed}</script>'
    )
    write_atomically(path, _document(title, body), is_handout)


def write_index(path: Path, titles: Mapping[str, str]) -> None:
    """A page of links, from each file's name to its title."""
    body = f'<main class="bv-index"><h1>Bias and variance</h1><ol>{_items(titles)}</ol></main>'
    write_atomically(path, _document("Bias and variance: lessons", body), is_handout)


def _items(links: Mapping[str, str]) -> str:
    return "".join(f'<li><a href="{quote(n)}">{html.escape(t)}</a></li>' for n, t in links.items())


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
        "words": slide.words,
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
