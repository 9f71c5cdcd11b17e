"""Sharing the frames of a passage between two talkers by how they sound."""

from dataclasses import dataclass

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, State
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.direction import ONE_SEAT, leading_axis
from twovox.models.methods.auto.passages import Passage, smooth
from twovox.models.methods.auto.voiceprints import reliability, unit, voiceprint

_COSINE_WORTH = 7.0
"""Nats per frame that a voiceprint's cosine counts for, beside the mixtures' ratios."""
_SELF_MATCH = 0.6
"""A stranger's voiceprint comes from the very frames that it is compared with, so counts less."""


@dataclass(frozen=True, eq=False)
class Split:
    """The best way to share a passage between two talkers."""

    fits: np.ndarray
    """(shortlist and strangers, frames) how well each explains each frame."""
    rows: tuple[int, int]
    """Those of ``fits`` that stand for the two talkers."""
    gain: float
    """Nats per frame by which the two beat the best one alone."""

    @property
    def first(self) -> np.ndarray:
        """Which frames the first talker dominates."""
        return self.fits[self.rows[0]] > self.fits[self.rows[1]]


def best_split(
    passage: Passage,
    scores: np.ndarray,
    prints: np.ndarray,
    background: Background,
    closed_set: bool,
) -> Split:
    """Search all pairs of the shortlist and two strangers for the best frame-by-frame cover."""
    local = voiceprint(smooth(passage.vectors.T, 3).T, background).T
    fits = scores + _COSINE_WORTH * prints @ local
    if not closed_set or len(fits) < 2:
        strangers = voiceprint(_unlike_halves(passage) @ passage.vectors, background)
        fits = np.concatenate([fits, _SELF_MATCH * _COSINE_WORTH * strangers @ local])
    fits = smooth(fits * passage.speech, 5)
    spoken = fits[:, passage.speech][:, ::2]
    a, b = np.triu_indices(len(fits), 1)
    joint = np.maximum(spoken[a], spoken[b]).mean(axis=1)
    best = joint.argmax()
    return Split(fits, (int(a[best]), int(b[best])), joint[best] - spoken.mean(axis=1).max())


def signs_of_two(
    passage: Passage, split: Split, noisiness: float, spread: float, background: Background
) -> np.ndarray:
    """Return the cues that `Background.split_weights` turns into the log odds of two talkers."""
    halves = np.array([split.first, ~split.first]) & passage.speech
    counts, sums = halves.sum(axis=1), halves.astype(np.float32) @ passage.vectors
    lesser, prints = min(1, counts.min() / FRAME_RATE), voiceprint(sums, background)
    unlike = lesser * max(0, 1 - prints[0] @ prints[1] / reliability(counts).prod())
    clarity = np.log(np.linalg.norm(sums.sum(axis=0)) / counts.sum())
    pitch = np.log(np.fmax(*passage.frames.f0.T))
    pitches = [pitch[half & (passage.frames.state == State.USABLE)] for half in halves]
    leap = abs(np.median(pitches[0]) - np.median(pitches[1])) if all(map(len, pitches)) else 0
    return np.r_[
        _two_pitches(passage.frames),
        lesser * min(leap, 0.7),
        np.clip(spread - ONE_SEAT, 0, 0.5),
        [split.gain, lesser, unlike, clarity],
        [noisiness, noisiness * unlike, np.log(counts.sum() / FRAME_RATE), 1],
    ]


def _two_pitches(frames: Frames) -> np.ndarray:
    """Say how often there are two sure pitches, and two that no echo or octave slip explains."""
    weaker = frames.confidence.min(axis=1)
    octaves = np.abs(np.log2(frames.f0[:, 0] / frames.f0[:, 1]))
    unrelated = (weaker > 0.6) & (octaves > 0.25) & (np.abs(octaves - 1) > 0.08)
    return np.sqrt(np.sum([weaker > 0.8, unrelated], axis=1) / max(1, frames.voiced.sum()))


def _unlike_halves(passage: Passage) -> np.ndarray:
    """Return (2, frames) weights of the two halves of a passage that sound least alike."""
    local = unit(smooth(passage.vectors.T, 31).T)
    local -= local[passage.speech].mean(axis=0)
    first = local @ leading_axis(local[passage.speech]) > 0
    return np.array([first, ~first], np.float32)
