"""Writing a file so that it appears whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twovox.dsp.errors import TwovoxError


@contextmanager
def atomic(path: Path | str) -> Iterator[Path]:
    """Yield an empty temporary file with the same suffix, which replaces ``path`` on success."""
    path = Path(path)
    draft = path.parent / f".twovox-{secrets.token_hex(6)}{path.suffix}"
    try:
        if path.exists() and not path.is_file():
            raise TwovoxError(f"Cannot write {path}: it is not an ordinary file. Name a file.")
        # A file that its owner has made private stays so.
        mode = path.stat().st_mode & 0o666 | 0o600 if path.exists() else 0o666
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode, exist_ok=False)
        try:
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
