"""A script says exactly what a trial's audio holds. A scene is that audio, made on demand."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from twovox.dsp import RATE, Audio, PitchSettings, Recording, scenes
from twovox.dsp.spans import Excerpts, Spans
from twovox.models.evaluation.acoustics import Noise, Room
from twovox.models.evaluation.corpus import Clip

Result = TypeVar("Result")

_SENSOR_NOISE_DB = 40
"""Real microphones never agree exactly, which a two-microphone feature could lean on."""


@dataclass(frozen=True)
class Voice:
    """One person's clips end to end, or some spans of them."""

    name: str
    clips: tuple[Clip, ...]
    spans: Spans = ()
    onset: int = 0
    """The sample of the scene at which they begin."""
    below_db: float = 0.0
    """How much weaker they are than the scene's first voice."""
    azimuth: int = 0

    @property
    def samples(self) -> np.ndarray:
        whole = np.concatenate([clip.samples for clip in self.clips])
        if not self.spans:
            return whole
        return np.concatenate(list(Excerpts(Audio(whole), self.spans).blocks()))[:, 0]


@dataclass(frozen=True)
class Script:
    """Voices, in a room or in one channel, with noises at a ratio measured at the microphones."""

    voices: tuple[Voice, ...]
    room: Room | None = None
    noises: tuple[tuple[Noise, int], ...] = ()
    """Each with its azimuth."""
    snr_db: float = 0.0
    gain_db: float = 0.0
    seed: tuple[int, ...] = (0,)


class Scene:
    """A script's audio and whatever is measured from it, each worked out once for all methods."""

    def __init__(self, script: Script, settings: PitchSettings = PitchSettings()) -> None:
        self.script, self._settings = script, settings
        self._measured: dict[Hashable, Any] = {}

    @property
    def names(self) -> list[str]:
        return [voice.name for voice in self.script.voices]

    @cached_property
    def audio(self) -> Audio:
        script, rng = self.script, np.random.default_rng(self.script.seed)
        heard = [self._place(voice.samples, voice.azimuth) for voice in script.voices]
        levelled = [
            scenes.scale_below(heard[0], samples, voice.below_db)
            for samples, voice in zip(heard, script.voices, strict=True)
        ]
        samples = scenes.overlay(levelled, [voice.onset for voice in script.voices])
        if script.room:
            hiss = rng.standard_normal(samples.shape, np.float32)
            samples = scenes.mix(samples, hiss, _SENSOR_NOISE_DB)
        if script.noises:
            noises = [
                self._place(scenes.excerpt(noise.samples, len(samples), rng), azimuth)
                for noise, azimuth in script.noises
            ]
            samples = scenes.add_noise(samples, noises, script.snr_db)
        return Audio(samples * np.float32(10 ** (script.gain_db / 20)), RATE)

    @cached_property
    def recording(self) -> Recording:
        return Recording(self.audio, self._settings)

    def measured(self, key: Hashable, measure: Callable[[Audio], Result]) -> Result:
        if key not in self._measured:
            self._measured[key] = measure(self.audio)
        return self._measured[key]

    def _place(self, samples: np.ndarray, azimuth: int) -> np.ndarray:
        room = self.script.room
        return scenes.convolve(samples, room.response(azimuth)) if room else samples
