"""Sound as it happens: from a microphone, or from a recording at its own pace."""

import threading
import time
from collections.abc import Iterator, Sequence
from queue import Empty, SimpleQueue
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from twovox.dsp.audio import Source
from twovox.dsp.errors import AudioError
from twovox.dsp.realtime.devices import PATIENCE, Device, StreamThread, choose_device, input_devices

_BLOCK_SECONDS = 0.03
# Room for the callback to be late. More would make PortAudio deliver in visible bursts.
_BUFFER_SECONDS = 0.085
# A Bluetooth headset can take several seconds to wake.
_START_PATIENCE = 10.0


class MicrophoneError(AudioError):
    """The device went away or stalled while it was in use."""


class Feed(Protocol):
    """Audio that arrives in real time, once."""

    rate: int
    channels: int
    gaps: int
    """How many times the device has dropped samples."""

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 blocks shaped (samples, channels) as they arrive, until `stop`."""

    def stop(self) -> None:
        """End `blocks` after what has arrived. Any thread may call this, and it never waits."""


class Microphone:
    """One or two channels of an input device, at the device's own rate."""

    def __init__(self, device: Device, channels: Sequence[int] | None = None) -> None:
        """``channels`` are counted from 0, and default to the first pair."""
        self._picks = list(channels or device.pairs[0])
        if not all(0 <= pick < device.channels for pick in self._picks):
            raise AudioError(f'"{device.name}" has only channels 1 to {device.channels}.')
        self.rate, self.channels, self.gaps = device.rate, len(self._picks), 0
        self._name = device.name
        self._arrived: SimpleQueue[np.ndarray] = SimpleQueue()
        self._stopped = False
        failure = "The microphone could not be opened ({}). Another program may be using it."
        self._thread = StreamThread(self._open, lambda _: self._thread.ending.wait(), failure)

    def blocks(self) -> Iterator[np.ndarray]:
        self._thread.start()
        deadline = time.monotonic() + _START_PATIENCE
        try:
            while not (self._stopped and self._arrived.empty()):
                try:
                    block = self._arrived.get(timeout=_BLOCK_SECONDS)
                except Empty:
                    self._check(deadline)
                else:
                    yield block[:, self._picks]
                    deadline = time.monotonic() + PATIENCE
        finally:
            self.stop()

    def stop(self) -> None:
        self._stopped = True
        self._thread.ending.set()

    def _check(self, deadline: float) -> None:
        if self._stopped:
            return
        if self._thread.error:
            raise AudioError(self._thread.error)
        if not self._thread.is_alive():
            raise MicrophoneError(f'The microphone "{self._name}" was unplugged or switched off.')
        if time.monotonic() > deadline:
            raise MicrophoneError(f'The microphone "{self._name}" stopped sending sound.')

    def _open(self, sounddevice: ModuleType) -> Any:
        return sounddevice.InputStream(
            device=choose_device(input_devices(), self._name).index,
            samplerate=self.rate,
            channels=max(self._picks) + 1,
            blocksize=round(_BLOCK_SECONDS * self.rate),
            latency=_BUFFER_SECONDS,
            callback=self._on_block,
            finished_callback=self._thread.ending.set,  # The only sign of unplugging.
        )

    def _on_block(self, block: np.ndarray, count: int, times: object, status: Any) -> None:
        self.gaps += status.input_overflow
        self._arrived.put(block.copy())


class Replay:
    """A recording, delivered as a microphone would have."""

    def __init__(self, source: Source) -> None:
        self.rate, self.channels, self.gaps = source.rate, source.channels, 0
        self._source = source
        self._stopped = threading.Event()

    def blocks(self) -> Iterator[np.ndarray]:
        due, size = time.monotonic(), round(_BLOCK_SECONDS * self.rate)
        for stretch in self._source.blocks():
            for block in np.split(stretch, range(size, len(stretch), size)):
                due += len(block) / self.rate
                if self._stopped.wait(due - time.monotonic()):
                    return
                yield block

    def stop(self) -> None:
        self._stopped.set()
