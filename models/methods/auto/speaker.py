"""An enrolled speaker: their spectra, from which a model of any scene is quickly made."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from twovox.dsp import FRAME_RATE, Frames
from twovox.dsp.frames import widen
from twovox.dsp.kernel import kernel
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.band import CONTEXT, TELEPHONE, WIDE, Band, lacks_treble
from twovox.models.methods.auto.levels import to_levels, to_power
from twovox.models.methods.auto.mixtures import Mixtures
from twovox.models.methods.auto.voiceprints import frame_vectors, voiceprint
from twovox.models.methods.protocol import Gallery, Model

_MOST_FRAMES = 60 * FRAME_RATE
"""Spectra kept of one speaker, spread over all their takes. Voiceprints hear everything."""
_PIECE = 4 * FRAME_RATE
_MEAN_PRIOR = 7
"""The general voice counts as this many frames of each sound."""
_SHARES = 4
"""How many sounds a stored frame counts towards."""


def enroll(takes: Sequence[Frames], background: Background) -> Model:
    """Model one speaker."""
    spectra = [_speech_power(take) for take in takes]
    # A telephone take would only blur what wideband ones show.
    wide = [power for power in spectra if not lacks_treble(power.mean(axis=0))]
    band = WIDE if wide else TELEPHONE
    pieces = [
        piece
        for power in wide or spectra
        for piece in np.array_split(power, -(-len(power) // _PIECE))
    ]
    sums = [
        sum(frame_vectors(piece, view, background).sum(axis=0) for piece in pieces)
        for view in (WIDE, TELEPHONE)
    ]
    kept = np.linspace(0, len(pieces) - 1, min(len(pieces), _MOST_FRAMES // _PIECE + 5)).round()
    power = np.concatenate([pieces[int(index)] for index in kept])
    power = np.pad(power / band.level(power), ((CONTEXT, CONTEXT), (0, 0)), mode="edge")
    sounds, shares = _sounds_of(band.features(power), band, background)
    counts = np.bincount(sounds.ravel(), shares.ravel(), len(background.sounds)).astype(np.float32)
    # A Gaussian process over sounds: one that the speaker seldom made follows those akin to it.
    kinship = background.kinship / _MEAN_PRIOR
    smoother = np.linalg.solve(np.eye(len(counts), dtype=np.float32) + kinship * counts, kinship)
    return {
        "voiceprints": voiceprint(np.array(sums), background),
        "telephone": np.array([not wide]),
        "counts": counts,
        "levels": to_levels(power),
        "sounds": sounds,
        "shares": shares,
        "smoother": smoother,
    }


def _sounds_of(
    features: np.ndarray, band: Band, background: Background
) -> tuple[np.ndarray, np.ndarray]:
    """Return the few sounds that each frame belongs to, and their shares of it."""
    shares = _general_voice(band, background).fit(features).shares.T
    sounds = np.argpartition(-shares, _SHARES, axis=1)[:, :_SHARES]
    shares = np.take_along_axis(shares, sounds, axis=1)
    return sounds.astype(np.uint8), shares / shares.sum(axis=1, keepdims=True)


@cache
def _general_voice(band: Band, background: Background) -> Mixtures:
    means = band.features(background.sounds).mean(axis=(1, 2))[..., None]
    weights = np.zeros((len(means), 1), np.float32)
    return Mixtures(weights, means, band.narrowed(background.covariances))


def _speech_power(take: Frames) -> np.ndarray:
    # A stored take must still open if a later tracker should find no pitch in it.
    rows = widen(take.voiced, FRAME_RATE // 5) | (not take.voiced.any())
    power = np.exp(take.mel[rows], dtype=np.float32)
    return power / power.mean()


@dataclass(frozen=True, eq=False)
class Spectra:
    """A speaker's mel power, and the speech sounds that all but its outer frames belong to."""

    levels: np.ndarray
    sounds: np.ndarray
    shares: np.ndarray
    counts: np.ndarray
    """How many frames each sound has."""
    smoother: np.ndarray
    """(sounds, sounds): from summed offsets to the speaker's likeliest mean offsets."""

    @classmethod
    def fetch(cls, gallery: Gallery, speaker: int) -> "Spectra":
        return cls(*(np.array(gallery.fetch(gallery.names[speaker], f.name)) for f in fields(cls)))

    def sums_in(self, noise: np.ndarray, band: Band) -> np.ndarray:
        """Return each sound's summed features, had the speaker enrolled in this noise."""
        power = to_power(self.levels)
        power /= band.level(power)
        power += noise[: len(power)]
        features = band.features(power).reshape(len(self.sounds), -1)
        sums = np.zeros((len(self.counts), features.shape[1]), np.float32)
        _add_frames(features, self.sounds, self.shares, sums)
        return sums


@kernel
def _add_frames(
    features: np.ndarray, sounds: np.ndarray, shares: np.ndarray, sums: np.ndarray
) -> None:
    """Add each frame's features to the rows of its few sounds, by its shares."""
    for t in range(len(features)):
        for k in range(sounds.shape[1]):
            sound, share = sounds[t, k], shares[t, k]
            for d in range(features.shape[1]):
                sums[sound, d] += share * features[t, d]
