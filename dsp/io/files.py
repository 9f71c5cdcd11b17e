"""Finding audio files in folders, and writing them."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import soundfile

from twovox.dsp.audio import Audio, Progress, no_progress
from twovox.dsp.errors import AudioError
from twovox.dsp.io.atomic import atomic
from twovox.dsp.spans import Excerpts

AUDIO_SUFFIXES = frozenset(
    {".3gp", ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".avi", ".bwf"}
    | {".caf", ".flac", ".m4a", ".m4b", ".m4v", ".mka", ".mkv", ".mov", ".mp2", ".mp3", ".mp4"}
    | {".mpg", ".nist", ".oga", ".ogg", ".opus", ".rf64", ".sph", ".w64", ".wav", ".webm"}
    | {".wma", ".wmv", ".wv"}
)
"""What a search of a folder picks up. A file given by name is read whatever it is called."""

Paths = Iterable[Path | str] | Path | str
"""Files and folders, or just one."""

_WAV_BYTES = 2**32 - 2**10


def find_audio(paths: Paths, skip: Callable[[Path], bool] = lambda _: False) -> list[Path]:
    """Replace each folder by the audio files at any depth inside it, in name order.

    The search leaves out hidden files, and those to ``skip``. A folder with no other audio stays
    in the list, as does a missing file, so that reading reports it like any other bad input.
    """
    found: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, Path | str) else paths):
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in AUDIO_SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and not file.is_dir()
            and not skip(file)
        ]
        found += inside or [path]
    return list(dict.fromkeys(found))


def write_audio(
    path: Path | str, audio: Audio | Excerpts, progress: Progress = no_progress
) -> None:
    """Write 24-bit WAV or FLAC, as the suffix says. The file appears whole or not at all."""
    kind = Path(path).suffix[1:].upper()
    if kind not in ("WAV", "FLAC"):
        raise AudioError(f"Cannot write {path}: end its name in .wav or .flac.")
    if kind == "WAV" and 3 * audio.duration * audio.rate * audio.channels > _WAV_BYTES:
        kind = "RF64"
    with atomic(path) as draft:
        try:
            with soundfile.SoundFile(
                draft, "w", audio.rate, audio.channels, "PCM_24", format=kind
            ) as file:
                for block in audio.blocks(progress):
                    file.write(np.where(np.isfinite(block), block, np.float32(0)))
        except soundfile.LibsndfileError as error:
            raise AudioError(
                f"Cannot write {path}: {error.error_string} "
                "Check that the disk has room; FLAC holds at most 8 channels."
            ) from error
