"""The demo: synthetic recordings that ship with twovox, and a library of their speakers."""

from pathlib import Path

import platformdirs

from twovox.dsp import Progress, asset_path
from twovox.models import Library, enroll_folders

SCENE = asset_path("demo/scene.flac")
TOUR = (
    "Two synthetic voices, named from other sentences. Press Space to listen, click where they"
    " overlap to see both periods, or drag and press Identify. F1 lists the keys."
)
_SPEAKERS = asset_path("demo/enroll")


def library() -> Library:
    return Library(platformdirs.user_data_path("twovox", appauthor=False) / "demo.sqlite")


def prepare(library: Library, progress: Progress) -> None:
    """Enroll the demo's speakers, unless they are all there from an earlier time."""
    enrolled = {speaker.name for speaker in library.speakers()}
    if not enrolled >= {folder.name for folder in _SPEAKERS.iterdir()}:
        enroll_folders(library, _SPEAKERS, progress)


def holds(path: Path) -> bool:
    return path.is_relative_to(SCENE.parent)
