import json
import stat

import pytest

from bvwidget.core.errors import InputError
from bvwidget.export.files import is_report, is_settings, write_atomically

SETTINGS = json.dumps({"format": "bvwidget settings", "version": 1}, indent=1)
PAGE = '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("data.csv", "format,x\nbvwidget settings,1\n"),
        ("notebook.ipynb", json.dumps({"cells": [SETTINGS]})),
        ("other.json", '{"format": "other", "inner": {"format": "bvwidget settings"}}'),
        ("index.html", PAGE + "Home</title>"),
        *((f"notes.{form}", "notes") for form in ("png", "pdf", "svg")),
    ],
)
def test_someone_elses_file_is_left_whole(explore, tmp_path, name, text):
    path, explorer = tmp_path / name, explore()
    path.write_text(text)
    is_picture = path.suffix in (".html", ".png", ".pdf", ".svg")
    with pytest.raises(InputError, match=f"{name}.*another name"):
        (explorer.report if is_picture else explorer.save)(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]


@pytest.mark.parametrize("form", ["html", "png", "pdf", "svg"])
def test_a_report_is_known_as_its_own_form_only(explore, tmp_path, form):
    explore().report(path := tmp_path / f"report.{form}")
    assert [other for other in ("html", "png", "pdf", "svg") if is_report(other)(path)] == [form]


@pytest.mark.parametrize(
    "old", ["", SETTINGS, SETTINGS[:-9], SETTINGS[:18], '{"a": 1, "format": "bvwidget settings"}']
)
def test_our_file_is_replaced_through_a_link_and_keeps_its_permissions(tmp_path, old):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text(old)
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, b"new", is_settings)
    assert link.is_symlink() and real.read_text() == "new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_errors_name_the_path_as_it_was_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    (locked := tmp_path / "locked.json").write_text(SETTINGS)
    locked.chmod(0o444)
    for path, kind in {
        "locked.json": PermissionError,
        "folder": IsADirectoryError,
        "nowhere/a.json": FileNotFoundError,
        "long" * 100: OSError,
    }.items():
        with pytest.raises(kind) as caught:
            write_atomically(path, b"new", is_settings)
        assert caught.value.filename == path and caught.value.filename2 is None
    assert locked.read_text() == SETTINGS and len(list(tmp_path.iterdir())) == 2
