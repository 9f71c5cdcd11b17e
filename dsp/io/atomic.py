"""Writing a file so that it appears whole or not at all, and is no more open than its source."""

import os
import platform
import re
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from twovox.dsp.errors import TwovoxError

_DRAFT = re.compile(r"\.twovox-(?:([0-9a-f]{8})-(\d{1,9})-)?[0-9a-f]{12}(?:[.-].*)?")
"""A draft's name tells the machine and the process that are writing it."""
_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"
_ABANDONED_SECONDS = 24 * 3600
_OWNER, _GROUP, _EVERYONE = 0o600, 0o060, 0o666


@contextmanager
def atomic(path: Path | str, like: Path | None = None) -> Iterator[Path]:
    """Yield an empty temporary file with the same suffix, which replaces ``path`` on success.

    Nobody can read it who cannot read what it replaces, or the file that it is made ``like``.
    """
    path = Path(path)
    name = f".twovox-{_MACHINE}-{os.getpid()}-{secrets.token_hex(6)}"
    draft = path.parent / f"{name}{path.suffix[:20]}"
    try:
        if path.exists() and not path.is_file():
            raise TwovoxError(f"Cannot write {path}: it is not an ordinary file. Name a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_now_and_then(path.parent.absolute(), time.monotonic() // 60)
        models = [model.stat() for model in (path, like) if model and os.path.exists(model)]  # noqa: PTH110
        mode = _OWNER if like and not os.path.exists(like) else _EVERYONE  # noqa: PTH110
        for model in models:
            mode &= model.st_mode | _OWNER
        draft.touch(mode, exist_ok=False)
        try:
            made = draft.stat()
            if not mode & 0o004 and any(model.st_gid != made.st_gid for model in models):
                draft.chmod(made.st_mode & ~_GROUP)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise TwovoxError(
            f"Cannot write {path}: {error.strerror}. Choose another place, or make room."
        ) from error


def clear_drafts(folder: Path) -> bool:
    """Remove the drafts that killed programs left in a folder. Return whether none is left."""
    left = False
    for path in folder.glob(".twovox-*"):
        if match := _DRAFT.fullmatch(path.name):
            with suppress(OSError):
                if _is_abandoned(path, *match.groups()):
                    path.unlink()
            left |= path.exists()
    return not left


@lru_cache(64)
def _clear_now_and_then(folder: Path, minute: float) -> None:
    """Listing a folder for each of its files would take quadratic time."""
    clear_drafts(folder)


def _is_abandoned(draft: Path, machine: str | None, process: str | None) -> bool:
    import psutil

    ended = machine == _MACHINE and process is not None and not psutil.pid_exists(int(process))
    return ended or time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS
