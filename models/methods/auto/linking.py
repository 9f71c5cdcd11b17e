"""Joining the voices of passages into talkers, and the strangers of recordings into people."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import FRAME_RATE
from twovox.models.methods.auto.direction import ONE_SEAT, gap
from twovox.models.methods.auto.naming import Namer
from twovox.models.methods.auto.voice import Voice
from twovox.models.methods.auto.voiceprints import reliability, unit, voiceprint

_SAME_TALKER = 0.58
_SAME_PERSON = 0.68
"""Stricter, since a wrong link between recordings spreads a name over a whole folder."""
_NAME_WORTH = 0.35
_ODDS_WORTH, _SEAT_WORTH = 0.1, 1.5
_SLIGHT_SECONDS, _SLIGHT_SHARE, _LEEWAY = 4.0, 0.3, 0.8
"""The less an unnamed voice is heard, the likelier it is a slip, and the less alike it need be."""
_MASKING = 2.5
"""How much less a frame tells of a voice when the noise is as loud."""


def likeness(
    prints: np.ndarray, frames: np.ndarray | float, other: np.ndarray, count: float
) -> np.ndarray:
    """Return the cosines that voiceprints would have with another if all were of long speech."""
    return prints @ other / (reliability(frames) * reliability(count))


@dataclass(frozen=True, eq=False)
class _Member:
    voice: Voice
    print: np.ndarray
    names: np.ndarray
    passages: frozenset[int]


class Talkers:
    """The talkers so far. Voices are added a scene at a time, so the work stays linear."""

    def __init__(self, namer: Namer, expected: int | None) -> None:
        self._namer, self._expected = namer, expected
        self._members: list[_Member] = []
        self._affinity = np.zeros((0, 0))

    def add(self, voices: list[Voice]) -> None:
        for voice in voices:
            self._append(voice)
        while len(self._members) > (self._expected or 1) and self._affinity.max() > 0:
            self._merge(*np.unravel_index(self._affinity.argmax(), self._affinity.shape))

    def finish(self) -> list[Voice]:
        """Return the talkers, once the slightest have joined those most like them."""
        while len(self._members) > (self._expected or 1):
            frames = np.array([member.voice.frames for member in self._members])
            nearest = self._affinity.max(axis=1)
            if self._expected:
                urge = 1 / (frames * (1.1 - nearest.clip(max=1)))
            else:
                slight = 1 - frames / min(
                    _SLIGHT_SECONDS * FRAME_RATE, _SLIGHT_SHARE * frames.sum()
                )
                unnamed = np.array([member.names.max(initial=0) < 0.9 for member in self._members])
                urge = nearest + _LEEWAY * slight.clip(min=0) * unnamed
            if urge.max() <= 0:
                break
            self._merge(urge.argmax(), self._affinity[urge.argmax()].argmax())
        return [member.voice for member in self._members]

    def _append(self, voice: Voice) -> None:
        names = self._namer.probabilities(self._namer.ratios(voice))[:-1]
        passages = frozenset(first for first, _ in voice.parts)
        new = _Member(voice, voiceprint(voice.vector, self._namer.background), names, passages)
        self._affinity = np.pad(self._affinity, (0, 1), constant_values=-np.inf)
        self._affinity[-1, :-1] = self._affinity[:-1, -1] = [
            _affinity(new, m) for m in self._members
        ]
        self._members.append(new)

    def _merge(self, a: np.intp, b: np.intp) -> None:
        joined = self._members[a].voice + self._members[b].voice
        self._members = [member for k, member in enumerate(self._members) if k not in (a, b)]
        self._affinity = np.delete(np.delete(self._affinity, [a, b], axis=0), [a, b], axis=1)
        self._append(joined)


def _clear_frames(voice: Voice) -> float:
    return voice.frames / (1 + _MASKING * voice.noisiness / voice.frames)


def _affinity(a: _Member, b: _Member) -> float:
    agree = a.names @ b.names
    differ = a.names.sum() * b.names.sum() - agree
    together = len(a.passages & b.passages) / min(len(a.passages), len(b.passages))
    alike = likeness(a.print, _clear_frames(a.voice), b.print, _clear_frames(b.voice))
    odds = min(voice.apart / voice.frames for voice in (a.voice, b.voice))
    apart = _ODDS_WORTH * odds * together
    moved = _SEAT_WORTH * max(0, gap(a.voice.bearing, b.voice.bearing) - ONE_SEAT)
    return float(alike - _SAME_TALKER + _NAME_WORTH * (agree - differ) - apart - moved)


def link_voiceprints(
    voiceprints: np.ndarray, seconds: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Give the same label to the same stranger. Two of one recording (``groups``) stay apart."""
    labels = np.full(len(voiceprints), -1)
    sums, frames = np.zeros_like(voiceprints), np.zeros(len(voiceprints))
    for index in np.argsort(-seconds):
        count, known = seconds[index] * FRAME_RATE, labels.max() + 1
        alike = likeness(unit(sums[:known]), frames[:known], voiceprints[index], count)
        alike[labels[(groups == groups[index]) & (labels >= 0)]] = 0
        label = labels[index] = np.append(alike, _SAME_PERSON).argmax()
        sums[label] += count * voiceprints[index]
        frames[label] += count
    return labels
