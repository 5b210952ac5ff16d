"""Writing a file so that neither a failure nor a mistyped name destroys what was there."""

import errno
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from bvwidget.charts.theme import CREATOR
from bvwidget.core.errors import InputError

SETTINGS_FORMAT = "bvwidget settings"
HANDOUT_START = (
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    '<meta name="generator" content="bvwidget hand-out">'
)
#: How each form of report begins.
_REPORTS = {
    "png": rb"\x89PNG",
    "pdf": rb"%PDF-",
    "svg": rb"<\?xml",
    "html": rb'<!doctype html>\s*<html lang="en"><head><meta charset="utf-8">'
    rb"<title>Bias and variance: ",
}
#: No report is larger, so no larger file is read to see whether it is one.
MOST_REPORT_BYTES = 50 * 2**20


def write_atomically(path: str | Path, data: bytes, is_same_kind: Callable[[Path], bool]) -> None:
    """Write a file, replacing only an empty one or one of which `is_same_kind` is true."""
    real = check_writable(path, is_same_kind)
    with _naming(path):
        _replace(real, data)


def check_writable(path: str | Path, is_same_kind: Callable[[Path], bool]) -> Path:
    """Return the resolved path, or raise if the file cannot be written or may not be replaced."""
    with _naming(path):
        real = Path(os.path.realpath(os.path.expanduser(path)))
        if not real.parent.is_dir():
            raise OSError(errno.ENOENT, f"There is no folder {str(real.parent)!r}. Make it first")
        if real.is_dir():
            raise OSError(errno.EISDIR, "This is a folder. Give the name of a file")
        if os.path.lexists(real):
            _check_replaceable(real, path, is_same_kind)
        return real


@contextmanager
def _naming(path: str | Path) -> Generator[None]:
    """Re-raise an OSError with the path that the user gave, not a resolved or temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise OSError(f"{error}: {str(path)!r}") from None
        raise OSError(error.errno, error.strerror, str(path)) from None


def is_handout(path: Path) -> bool:
    return _head(path).startswith(HANDOUT_START.encode())


def is_settings(path: Path) -> bool:
    """Whether `save` wrote this file, even if it has since been damaged or cut short."""
    head, ours = b"".join(_head(path).split()), f'{{"format":"{SETTINGS_FORMAT}"'.replace(" ", "")
    head = head.removeprefix(b"\xef\xbb\xbf")
    if head.startswith(ours.encode()) or (head and ours.encode().startswith(head)):
        return True
    try:  # an editor may have sorted its keys
        return head.startswith(b"{") and json.loads(path.read_bytes())["format"] == SETTINGS_FORMAT
    except ValueError, KeyError, RecursionError:
        return False


def is_report(form: str) -> Callable[[Path], bool]:
    """Return a function that tells whether a file is one of our reports in this format."""

    def is_ours(path: Path) -> bool:
        if not re.match(_REPORTS[form], _head(path)) or path.stat().st_size > MOST_REPORT_BYTES:
            return False
        return form == "html" or CREATOR.encode() in path.read_bytes()

    return is_ours


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4_096)


def _check_replaceable(real: Path, given: str | Path, is_same_kind: Callable[[Path], bool]) -> None:
    status = real.stat()
    if not real.is_file() or (status.st_size and not is_same_kind(real)):
        raise InputError(
            f"{str(given)!r} already holds something else, and was left as it is. "
            "Choose another name, or delete that file first."
        )
    # Renaming over a file needs no permission on it, and os.access allows the superuser anything.
    if not (status.st_mode & 0o222 and os.access(real, os.W_OK)):
        raise OSError(errno.EACCES, "The file is read-only. Choose another name")


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
