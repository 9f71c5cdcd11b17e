"""Remembering where voices are being exported, so that a killed export leaves no hidden copy."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from twovox.dsp.io.atomic import clear_drafts


@contextmanager
def noted(draft: Path) -> Iterator[None]:
    note = _notes() / draft.name
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(os.fsencode(draft.parent.absolute()))
    try:
        yield
    finally:
        with suppress(OSError):
            note.unlink()


def clear_abandoned() -> None:
    for note in _notes().glob("*"):
        with suppress(OSError):
            if clear_drafts(Path(os.fsdecode(note.read_bytes()))):
                note.unlink()


def _notes() -> Path:
    return platformdirs.user_state_path("twovox", appauthor=False) / "exports"
