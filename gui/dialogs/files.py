"""File dialogs that start where the last one ended."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from twovox.dsp import AUDIO_SUFFIXES
from twovox.gui.state.settings import settings


def ask_file(parent: QWidget, title: str, kind: str, suffixes: Iterable[str]) -> Path | None:
    return _remember(
        QFileDialog.getOpenFileName(parent, title, str(last_folder()), _filter(kind, suffixes))[0]
    )


def ask_recordings(parent: QWidget, title: str) -> list[Path]:
    names = QFileDialog.getOpenFileNames(
        parent, title, str(last_folder()), _filter("Recordings", AUDIO_SUFFIXES)
    )[0]
    return [path for name in names if (path := _remember(name))]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getExistingDirectory(parent, title, str(last_folder())))


def ask_new_file(parent: QWidget, title: str, name: str) -> Path | None:
    """Ask where to write a file, whose suffix is that of the proposed name."""
    suffix = Path(name).suffix
    dialog = QFileDialog(parent, title, str(last_folder() / name), f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    return _remember(dialog.selectedFiles()[0]) if dialog.exec() else None


def _filter(kind: str, suffixes: Iterable[str]) -> str:
    return f"{kind} ({' '.join(f'*{suffix}' for suffix in sorted(suffixes))});;All files (*)"


def last_folder() -> Path:
    return Path(str(settings().value("folder", Path.home())))


def _remember(name: str) -> Path | None:
    if not name:
        return None
    settings().setValue("folder", str(Path(name).parent))
    return Path(name)
