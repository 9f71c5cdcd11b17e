"""Keeping an output that the user names from replacing what cannot be made again."""

from contextlib import suppress
from pathlib import Path

from twovox.dsp import AUDIO_SUFFIXES, AudioFile, TwovoxError
from twovox.models.project import SUFFIX

_SQLITE = b"SQLite format 3\0"


def check_replaceable(path: Path | str) -> None:
    """Refuse the name of a speaker library, of saved edits or of a recording."""
    if kind := _precious(Path(path)):
        raise TwovoxError(f"{path} would replace {kind}. Choose another name for the output.")


def _precious(path: Path) -> str:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if suffixes[-1:] == [SUFFIX] or (SUFFIX in suffixes and suffixes[-1] == ".bak"):
        return "saved edits"
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return "a recording"
    with suppress(OSError, TwovoxError):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_SQLITE)) == _SQLITE:
                    return "a speaker library"
            AudioFile(path)
            return "a recording"
    return ""
