"""How the likely speakers would sound in this recording's noise.

Powers add. So adding the recording's own noise to enrolled spectra gives examples of the scene,
and a general mixture is moved towards those.
"""

from collections.abc import Sequence

import numpy as np

from twovox.dsp import Frames
from twovox.dsp.features.level import DIGITAL_SILENCE_DB
from twovox.dsp.features.spectrum import BANDS
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.band import CONTEXT, Band
from twovox.models.methods.auto.mixtures import Mixtures, covariance_of_sum, regularised
from twovox.models.methods.auto.speaker import Spectra
from twovox.models.methods.protocol import Gallery

_NOISE_SHARE = 1 / 7
_GENERAL_PRIOR, _WEIGHT_PRIOR = 128, 12
"""Each counts as this many frames of a sound."""
_NOISE_SPREAD, _NOISE_LEVEL_VARIANCE, _LEAST_VARIANCE = 1.3, 0.1, 0.02
"""The quietest frames vary less than the noise does as a whole."""
_DRAWS = np.random.default_rng(0).integers(1 << 30, size=1 << 15)


class Scene:
    """Up to half a minute of a recording, with models of a shortlist of speakers in its noise."""

    def __init__(
        self,
        frames: Frames,
        band: Band,
        gallery: Gallery,
        shortlist: Sequence[int],
        background: Background,
    ) -> None:
        self.band, self.shortlist = band, np.array(shortlist, np.int64)
        power = np.exp(frames.mel, dtype=np.float32)
        quiet = _quietest(frames)
        noise, heard = band.level(power[quiet]), band.level(power[frames.speech])
        self.level = max(heard - noise, heard / 10)
        """The speech's mean power, by which spectra are divided before they are scored."""
        self.noise = power[quiet].mean(axis=0)
        self.noisiness = float(np.clip(1 + np.log10(noise / self.level) / 2, 0, 1.5))
        """0 where speech stands 20 dB or more above the noise, and 1 where they are level."""
        draws = _draw_noise(power[quiet] / self.level)
        speakers = [Spectra.fetch(gallery, speaker) for speaker in shortlist]
        self.mixtures = Mixtures(
            *self._adapt(speakers, draws, background),
            self._covariances(self.features(power)[quiet], draws, background),
        )

    def features(self, power: np.ndarray) -> np.ndarray:
        return self.band.all_features(power / self.level)

    def _adapt(
        self, speakers: list[Spectra], draws: np.ndarray, background: Background
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the log weights and the means of each speaker, and last of all together."""
        noisy = background.sounds + _beside(background.sounds, draws)
        prior = self.band.features(noisy).mean(axis=1).reshape(len(noisy), -1)
        sums = [speaker.sums_in(draws, self.band) for speaker in speakers]
        counts = [speaker.counts[:, None] for speaker in speakers]
        total = sum(counts, np.zeros((len(prior), 1), np.float32))
        general = (sum(sums) + _GENERAL_PRIOR * prior) / (total + _GENERAL_PRIOR)
        own = [
            general + speaker.smoother @ (summed - count * general)
            for speaker, summed, count in zip(speakers, sums, counts, strict=True)
        ]
        weights = np.hstack([*counts, total]) + _WEIGHT_PRIOR
        means = np.stack([*own, general], axis=-1).reshape(len(prior), 2, -1, len(own) + 1)
        return np.log(weights / weights.sum(axis=0)), means

    def _covariances(
        self, noise: np.ndarray, draws: np.ndarray, background: Background
    ) -> np.ndarray:
        offsets = (noise - noise.mean(axis=0)).transpose(1, 2, 0)
        spread = offsets @ offsets.mT / len(noise) + _LEAST_VARIANCE * np.eye(noise.shape[-1])
        spread = (_NOISE_SPREAD * regularised(spread, 0.8)).astype(np.float32)
        spread[0] += _NOISE_LEVEL_VARIANCE
        speech = background.sounds[:, :, CONTEXT]
        shares = np.mean(speech / (speech + _beside(speech, draws)), axis=1) @ self.band.pooling
        clean = np.ascontiguousarray(self.band.narrowed(background.covariances))
        noisy = np.empty_like(clean)
        for sound, share, out in zip(clean, shares, noisy, strict=True):
            covariance_of_sum(sound, spread, share, out)
        return noisy


def _draw_noise(quiet: np.ndarray) -> np.ndarray:
    """Return enough random frames of noise for the longest enrollment."""
    return quiet[_DRAWS % len(quiet)]


def _beside(spectra: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Return a frame of noise for each of ``spectra``."""
    return draws[: spectra.size // BANDS].reshape(spectra.shape)


def _quietest(frames: Frames) -> np.ndarray:
    """Take the quietest frames, but for digital silence, as the noise."""
    sounding = np.flatnonzero(frames.level > DIGITAL_SILENCE_DB + 1)
    order = frames.mel[sounding].mean(axis=1, dtype=np.float32).argsort()
    return sounding[order[: 1 + int(_NOISE_SHARE * len(order))]]
