import threading

from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.ui import snapshot


def test_the_picture_gives_way_to_any_explorer_and_is_drawn_later(monkeypatch):
    monkeypatch.setattr(snapshot, "QUIET", 0.2)
    shown, tries = threading.Event(), []
    monkeypatch.setattr(snapshot, "update_display", lambda *_, **__: shown.set())

    def draw():
        tries.append(1)
        if len(tries) == 1:
            snapshot.Snapshot(draw, bool, threads=True).give_way()
        checkpoint()
        return b"picture"

    picture = snapshot.Snapshot(draw, bool, threads=True)
    picture._shown = True
    picture.schedule()
    assert shown.wait(60) and len(tries) == 2
