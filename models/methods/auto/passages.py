"""Cutting speech into passages short enough to hold two talkers at most."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from twovox.dsp import FRAME_RATE, Frames
from twovox.dsp.features.level import DIGITAL_SILENCE_DB
from twovox.dsp.frames import runs, smooth, widen
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.band import Band
from twovox.models.methods.auto.voiceprints import frame_vectors

_LONGEST = int(4.2 * FRAME_RATE)
_SHORTEST_CUT = int(1.2 * FRAME_RATE)
_PAUSE = int(0.8 * FRAME_RATE)
_SCENE = 24 * FRAME_RATE
_SURE_PITCH, _CLEAR_DB = 0.95, 20


@dataclass(frozen=True, eq=False)
class Passage:
    """A few seconds of speech."""

    frames: Frames
    speech: np.ndarray
    power: np.ndarray
    vectors: np.ndarray
    """(frames, size) the encoder's, and zero where there is no speech."""

    @classmethod
    def of(cls, whole: Frames, rows: slice, band: Band, background: Background) -> "Passage":
        frames, context = whole[rows], around(whole, [rows])
        speech = context.speech[frames.first - context.first :][: len(frames)]
        power = np.exp(frames.mel, dtype=np.float32)
        return cls(frames, speech, power, frame_vectors(power, band, background) * speech[:, None])


def cut(frames: Frames) -> list[slice]:
    """Return the rows of each passage: speech between pauses, divided at its quietest moments."""
    speech, found = frames.speech, []
    for start, end in runs(widen(speech, _PAUSE // 2)).tolist():
        first, last = start + np.flatnonzero(speech[start:end])[[0, -1]]
        while last + 1 - first > _LONGEST:
            window = frames.level[
                first + _SHORTEST_CUT : min(first + _LONGEST, last - _SHORTEST_CUT)
            ]
            # Later cuts are slightly preferred, as longer passages give surer voiceprints.
            quiet = smooth(window, 15) - np.arange(len(window)) * 3 / FRAME_RATE
            middle = first + _SHORTEST_CUT + int(quiet.argmin())
            found.append(slice(first, middle))
            first = middle
        found.append(slice(first, last + 1))
    pitched = [rows for rows in found if frames.voiced[rows].sum() >= 5] or found[:1]
    return [rows for rows in pitched if not _is_breath(frames, rows)] or pitched


def _is_breath(frames: Frames, rows: slice) -> bool:
    """Breath on a microphone gets a pitch here and there but, unlike a clear voice, no sure one."""
    own = frames[rows]
    if np.sum(own.confidence > _SURE_PITCH) >= 3 or not own.voiced.any():
        return False
    loudness, levels = np.median(own.level[own.voiced]), around(frames, [rows]).level
    faint = (levels > DIGITAL_SILENCE_DB + 1) & (levels < loudness - _CLEAR_DB)
    return bool(faint.mean() > 0.1)


def by_scene(passages: list[slice]) -> Iterator[list[slice]]:
    """Group passages that lie close enough to share one noise."""
    group: list[slice] = []
    for rows, following in zip(passages, [*passages[1:], None], strict=True):
        group.append(rows)
        if following is None or following.stop - group[0].start > _SCENE:
            yield group
            group = []


def around(frames: Frames, passages: list[slice]) -> Frames:
    """Return the frames from a second before some passages to a second after."""
    return frames[max(0, passages[0].start - FRAME_RATE) : passages[-1].stop + FRAME_RATE]
