"""Doubts about new takes: that they are someone else's, or hold a second voice."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from twovox.dsp import Progress, Recording
from twovox.models.identification import MIN_SPEECH_SECONDS
from twovox.models.methods import METHODS
from twovox.models.methods.protocol import Gallery, Model
from twovox.models.results import Options

_SURE = 0.9
_SECOND_VOICE_SECONDS = 1.0
_ONE_PERSON = 0.3
"""Voiceprints more alike than this are one person in two moods, more often than two people."""
_HEARD_SECONDS = 60.0
"""Of a longer take, only the beginning is checked."""


def doubts(
    name: str, takes: Sequence[tuple[str, Recording]], gallery: Gallery, progress: Progress
) -> Iterator[str]:
    """Yield warnings about titled takes that are about to be enrolled under ``name``."""
    excerpts = [(title, _beginning(take)) for title, take in takes]
    excerpts = [one for one in excerpts if one[1].frames.speech_seconds >= MIN_SPEECH_SECONDS]
    halves = (excerpts[::2], excerpts[1::2])
    for number, (half, rest) in enumerate((halves, halves[::-1])):
        rivals = gallery
        if half and rest and name not in gallery.names:
            # A newcomer's nearest neighbour would pass for them, so their other takes compete too.
            own = METHODS["auto"].enroll([take for _, take in rest])
            rivals = Gallery([*gallery.names, name], partial(_fetch, gallery, name, own))
        for done, (title, take) in enumerate(half):
            progress((number + done / len(half)) / 2)
            yield from _doubts_about(name, title, take, rivals)


def _doubts_about(name: str, title: str, take: Recording, gallery: Gallery) -> Iterator[str]:
    talkers = METHODS["auto"].identify(take, gallery, Options()).talkers
    voices = [talker for talker in talkers if talker.seconds >= _SECOND_VOICE_SECONDS]
    prints = np.array([voice.embedding for voice in voices])
    if len(voices) > 1 and (prints @ prints.T).min() < _ONE_PERSON:
        yield (
            f"{title} seems to hold more than one voice. Listen to it, and if so "
            f"replace it with a stretch where {name} speaks alone."
        )
    elif len(voices) == 1 and voices[0].name not in (None, name) and voices[0].confidence >= _SURE:
        yield (
            f"{title} sounds like {voices[0].name}, who is already enrolled. "
            "Remove the take if it is theirs, or merge the two if they are one person."
        )


def _beginning(take: Recording) -> Recording:
    start = take.frames.times[take.frames.speech.argmax()]
    stretch = (start, start + _HEARD_SECONDS)
    return Recording(take.source, take.settings, take.frames.between(*stretch))


def _fetch(gallery: Gallery, newcomer: str, own: Model, name: str, part: str) -> np.ndarray:
    return own[part] if name == newcomer else gallery.fetch(name, part)
