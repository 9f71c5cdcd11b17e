"""Every export format, as one entry each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from twovox.models.export import writers
from twovox.models.export.writers import Subject


@dataclass(frozen=True)
class Format:
    about: str
    ending: str
    """What follows the stem. With ``{talker}`` in it, each talker gets a file."""
    write: Callable[[Path, Subject], None]
    applies: Callable[[Subject], object] = lambda subject: True
    needs_talkers: bool = True


FORMATS = {
    "csv": Format(
        "Pitches, states and talkers every 10 ms (CSV)",
        ".csv",
        writers.write_csv,
        needs_talkers=False,
    ),
    "textgrid": Format(
        "Talkers and states for Praat (TextGrid)", ".TextGrid", writers.write_textgrid
    ),
    "pitchtier": Format(
        "Each talker's pitch for Praat (PitchTier)", ".{talker}.PitchTier", writers.write_pitchtier
    ),
    "rttm": Format("Who spoke when (RTTM)", ".rttm", writers.write_rttm),
    "audacity": Format("Who spoke when, as Audacity labels", ".labels.txt", writers.write_audacity),
    "usable-wav": Format(
        "Each talker's usable speech (WAV)",
        ".{talker}.usable.wav",
        writers.write_usable_speech,
        applies=lambda subject: writers.usable_speech(subject).spans,
    ),
    "png": Format("The lanes as a picture (PNG)", ".png", writers.write_picture),
}
