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
from bvwidget.export.handout.slide import Choice, Slide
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
    """Write the slides as one page. `links` maps the names of files beside it to their labels."""
    from tqdm.auto import tqdm  # it is slow to import

    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A hand-out's name must end in '.html'; got {str(path)!r}.")
    check_writable(path, is_handout)
    scenes, pool = _Scenes(controls), Pool()
    pages = [_page(slide, scenes) for slide in slides]
    total = sum(count_states(dials) for _, dials, _ in scenes.found.values())
    with tqdm(total=total, desc="Hand-out", unit=" states", leave=False, delay=1) as bar, quietly():
        drawn = [
            _scene(view, dials, chosen) | {"states": drawn_states(view, dials, pool, bar.update)}
            for view, dials, chosen in scenes.found.values()
        ]
    pool.add({"title": title, "pages": pages, "scenes": drawn, "size": [svg.WIDTH, svg.HEIGHT]})
    packed = base64.b64encode(gzip.compress("\n".join(pool.lines).encode(), 6, mtime=0)).decode()
    sections = []
    for slide in (slide for slide in slides if not slide.is_score):
        number, dials = scenes.add(slide)
        pieces = first_state(drawn[number]["states"], dials, pool)
        sections.append(still_section(slide, dials, drawn[number]["panels"], pieces))
    # The script comes first, to hide the still page before it is painted.
    body = (
        f'<script>{SCRIPT}</script><main class="bv-explorer">{still_page(title, sections)}</main>'
        + (f"<nav><ul>{_items(links)}</ul></nav>" if links else "")
        + f'<script type="text/plain" id="states">{packed}</script>'
    )
    write_atomically(path, _document(title, body), is_handout)


def write_index(path: Path, titles: Mapping[str, str]) -> None:
    """Write a page of links. `titles` maps each file's name to its title."""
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


class _Scenes:
    """What to draw: a view, its dials and controls. Views that differ only in dials share one."""

    def __init__(self, controls: Sequence[str] | None) -> None:
        self._controls = controls
        self.found: dict[Hashable, tuple[View, list[Dial], list[str]]] = {}

    def add(self, shown: Slide | Choice) -> tuple[int, list[Dial]]:
        """Return the number of its scene, and its dials as they start."""
        view = replace(shown.view.halted(), undo=(), tool="", enlarged="")
        chosen = controls_of(view, self._controls)
        dials = dials_of(view, chosen)
        key: Hashable = shown.view
        if shown.settings is not None:
            turned = {dial.name for dial in dials}
            fixed = sorted(item for item in shown.settings.items() if item[0] not in turned)
            key = repr((fixed, [dial.values for dial in dials], id(view.pinned)))
        self.found.setdefault(key, (view, dials, chosen))
        return list(self.found).index(key), dials


def _page(slide: Slide, scenes: _Scenes) -> dict[str, Any]:
    """Return a slide as the script reads it."""

    def shown(one: Slide | Choice) -> dict[str, Any]:
        scene, dials = scenes.add(one)
        return {"scene": scene, "start": {d.name: d.start for d in dials}, "words": one.words}

    return shown(slide) | {
        "place": slide.place,
        "choices": [shown(c) | {"text": c.text, "isRight": c.is_right} for c in slide.choices],
        "topic": slide.topic,
        "isScore": slide.is_score,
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
