import threading

from bvwidget.core.progress import checkpoint
from bvwidget.ui.files import keepsake


def test_the_picture_gives_way_to_any_explorer_and_is_drawn_later(monkeypatch):
    monkeypatch.setattr(keepsake, "QUIET", 0.2)
    shown, tries = threading.Event(), []
    monkeypatch.setattr(keepsake, "update_display", lambda *_, **__: shown.set())

    def draw():
        tries.append(1)
        if len(tries) == 1:
            keepsake.Keepsake(draw, bool, threads=True).give_way()
        checkpoint()
        return b"picture"

    picture = keepsake.Keepsake(draw, bool, threads=True)
    picture._shown = True
    picture.schedule()
    assert shown.wait(60) and len(tries) == 2
