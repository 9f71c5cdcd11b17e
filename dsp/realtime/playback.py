"""Playing recordings, chosen stretches of them, and pitch tracks as a hum."""

import time
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np
import soxr

from twovox.dsp.audio import RATE, Audio, Sound
from twovox.dsp.errors import AudioError
from twovox.dsp.frames import FRAME_RATE
from twovox.dsp.realtime.devices import PATIENCE, StreamThread

_BLOCK_SECONDS = 0.02
_BUFFER_SECONDS = 0.15
# PortAudio drops what is still on its way out when a stream closes.
_TAIL_SECONDS = 0.25
# Long enough to keep a cut from clicking, too short to hide any speech.
_FADE_SECONDS = 0.002
_HUM_HARMONICS = np.arange(1, 9)


class Hum:
    """Pitch tracks as sound, made only when a stretch is asked for."""

    rate = RATE

    def __init__(self, f0: np.ndarray, start: float = 0.0) -> None:
        """``f0`` is (frames,) or (frames, tracks) in Hz, NaN for none; ``start`` is in seconds."""
        f0 = f0.reshape(len(f0), -1).astype(np.float64)
        self.start = start
        self.duration = len(f0) / FRAME_RATE
        # A silent frame at either end, so that every sample lies between two frames.
        self._f0 = np.pad(f0, ((1, 2), (0, 0)), constant_values=np.nan)
        steps = np.nan_to_num(_mean_of_voiced(self._f0[:-1], self._f0[1:])) / FRAME_RATE
        self._cycles = np.cumsum(steps, axis=0) - steps

    def between(self, start: float, end: float) -> Audio:
        """Return the sound of a stretch, given in seconds of the whole recording."""
        edges = np.clip(np.array([start, end]) - self.start, 0, self.duration)
        first, last = np.round(edges * RATE).astype(int)
        frame, share = np.divmod(np.arange(first, last) * FRAME_RATE / RATE + 1, 1)
        frame, share = frame.astype(int), share[:, None]
        before, after = self._f0[frame], self._f0[frame + 1]
        gain = ~np.isnan(before) * (1 - share) + ~np.isnan(after) * share
        hertz = np.nan_to_num(_mean_of_voiced(before, after))
        phase = 2 * np.pi * (self._cycles[frame] + hertz * share / FRAME_RATE)
        # Small loudspeakers cannot play a low fundamental, so harmonics have to carry the pitch.
        wave = np.sin(phase[..., None] * _HUM_HARMONICS) @ _HUM_HARMONICS**-1.5
        samples = 0.15 * (gain * wave).sum(axis=1)
        return Audio(samples.astype(np.float32), RATE, self.start + first / RATE)


def _mean_of_voiced(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return (np.fmin(before, after) + np.fmax(before, after)) / 2


class Player:
    """Plays one sound at a time on the default output. No call waits for the device."""

    def __init__(self) -> None:
        self._playback: _Playback | None = None

    def play(
        self,
        sound: Sound,
        spans: Sequence[tuple[float, float]] | None = None,
        *,
        loop: bool = False,
    ) -> None:
        """Play the whole sound, or only ``spans`` of it (seconds of the recording) back to back."""
        self.stop()
        whole = (sound.start, sound.start + sound.duration)
        edges = np.clip(np.reshape([whole] if spans is None else spans, (-1, 2)), *whole)
        edges = edges[edges[:, 1] - edges[:, 0] >= 2 * _FADE_SECONDS]
        if len(edges):
            self._playback = _Playback(sound, edges, loop)

    def stop(self) -> None:
        if self._playback:
            self._playback.thread.ending.set()
        self._playback = None

    @property
    def position(self) -> float | None:
        """The second of the recording that is being heard, or None once nothing is playing."""
        if self._playback and self._playback.thread.is_alive() and not self.error:
            return self._playback.position()
        return None

    @property
    def error(self) -> str | None:
        """Why the last sound could not be played to its end, in plain words."""
        return self._playback.error() if self._playback else None


class _Playback:
    """One sound on its way to the device, read a block at a time so that its length is free."""

    def __init__(self, sound: Sound, spans: np.ndarray, loop: bool) -> None:
        self._sound, self._spans, self._loop = sound, spans, loop
        self._span_ends = np.cumsum(spans[:, 1] - spans[:, 0])
        self._heard = (0.0, time.monotonic())  # Seconds heard, and when that was true.
        failure = "The sound could not be played ({}). Check that a loudspeaker is connected."
        self.thread = StreamThread(self._open, self._feed, failure)
        self.thread.start()

    def position(self) -> float:
        heard, when = self._heard
        if heard > 0:
            heard += min(time.monotonic() - when, _BLOCK_SECONDS)
        total = self._span_ends[-1]
        heard = max(heard, 0) % total if self._loop else np.clip(heard, 0, total)
        span = np.searchsorted(self._span_ends, heard)
        return float(self._spans[span, 1] - (self._span_ends[span] - heard))

    def error(self) -> str | None:
        if self.thread.is_alive() and time.monotonic() - self._heard[1] > PATIENCE:
            self.thread.ending.set()
            self.thread.error = "The loudspeaker stopped responding. Reconnect it and play again."
        return self.thread.error

    @staticmethod
    def _open(sounddevice: ModuleType) -> Any:
        if sounddevice.default.device[1] < 0:
            raise AudioError("No loudspeaker or headphones were found. Connect some to listen.")
        channels = min(2, sounddevice.query_devices(kind="output")["max_output_channels"])
        return sounddevice.OutputStream(channels=channels, latency=_BUFFER_SECONDS)

    def _feed(self, stream: Any) -> None:
        written = 0
        for block in self._at_rate(stream.samplerate, stream.channels):
            if self.thread.ending.is_set():
                return
            stream.write(block)
            written += len(block)
            self._heard = (written / stream.samplerate - stream.latency, time.monotonic())

    def _at_rate(self, rate: float, channels: int) -> Iterator[np.ndarray]:
        resampler = soxr.ResampleStream(self._sound.rate, rate, channels)
        for block in self._blocks():
            yield resampler.resample_chunk(_fold(block, channels))

    def _blocks(self) -> Iterator[np.ndarray]:
        while True:
            for start, end in self._spans:
                yield from self._span(start, end)
            if not self._loop:
                break
        for _ in np.arange(0, _BUFFER_SECONDS + _TAIL_SECONDS, _BLOCK_SECONDS):
            yield np.zeros((round(_BLOCK_SECONDS * self._sound.rate), 1))

    def _span(self, start: float, end: float) -> Iterator[np.ndarray]:
        edges = np.append(np.arange(start, end, _BLOCK_SECONDS), end)
        for piece in map(self._sound.between, edges[:-1], edges[1:]):
            times = piece.start + np.arange(len(piece.samples)) / piece.rate
            fade = np.clip(np.minimum(times - start, end - times) / _FADE_SECONDS, 0, 1)
            yield np.nan_to_num(piece.samples, posinf=0, neginf=0) * fade[:, None]


def _fold(block: np.ndarray, channels: int) -> np.ndarray:
    """Deal any number of channels out to the loudspeakers, so that none goes unheard."""
    if block.shape[1] < channels:
        block = np.repeat(block, channels, axis=1)
    sides = [block[:, side::channels].sum(axis=1) for side in range(channels)]
    return np.clip(np.column_stack(sides), -1, 1).astype(np.float32)
