import threading
from unittest.mock import Mock

from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.ui import snapshot


def test_the_picture_gives_way_to_any_explorer_and_is_drawn_later(monkeypatch):
    monkeypatch.setattr(snapshot, "QUIET", 0.2)
    shown, tries, updates = threading.Event(), [], []
    monkeypatch.setattr(
        snapshot, "update_display", lambda *_, **__: updates.append(_) or shown.set()
    )

    def draw():
        tries.append(1)
        if len(tries) == 1:
            snapshot.Snapshot(draw, str, bool, True, Mock()).give_way()
        checkpoint()
        return b"picture"

    picture = snapshot.Snapshot(draw, str, bool, True, Mock())
    picture._shown = True
    picture.schedule()
    assert shown.wait(60) and len(tries) == 2
    picture.give_way()
    assert snapshot.OUT_OF_DATE in updates[-1][0]["text/html"]
