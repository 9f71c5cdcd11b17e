"""Sound devices: finding them, and keeping their faults away from the calling thread.

PortAudio reports an unplugged device by falling silent, and any call on a stalled one blocks for
good. So each stream lives in a daemon thread of its own, which nobody waits for without a limit.
"""

import atexit
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from twovox.dsp.errors import AudioError

PATIENCE = 3.0
"""Seconds after which a device that does nothing counts as stalled."""

_NOT_RESPONDING = "The sound system is not responding. Reconnect the device, then try again."

# PortAudio cannot open, close and list from several threads at once.
_lock = threading.RLock()
_streams: set["StreamThread"] = set()


@dataclass(frozen=True)
class Device:
    """An input device. Its name is unique and, unlike its index, survives replugging."""

    name: str
    index: int
    channels: int
    rate: int
    is_default: bool

    @property
    def pairs(self) -> list[tuple[int, ...]]:
        """The channels two by two, counted from 0. An odd one out stands alone."""
        channels = tuple(range(self.channels))
        return [channels[first : first + 2] for first in channels[::2]]


def input_devices(*, rescan: bool = False) -> list[Device]:
    """List the microphones. ``rescan`` finds newly plugged ones, and ends every open stream."""
    if rescan and not _end_streams(PATIENCE):
        raise AudioError(_NOT_RESPONDING)
    with _portaudio() as sounddevice:
        if rescan:
            _refresh(sounddevice)
        inputs = [info for info in sounddevice.query_devices() if info["max_input_channels"]]
        default = sounddevice.default.device[0]

    devices = []
    names = [info["name"] for info in inputs]
    for place, info in enumerate(inputs):
        namesakes = names[:place].count(info["name"])
        name = f"{info['name']} ({namesakes + 1})" if namesakes else info["name"]
        index, rate = info["index"], round(info["default_samplerate"])
        devices.append(Device(name, index, info["max_input_channels"], rate, index == default))
    return devices


def choose_device(devices: list[Device], name: str | None = None) -> Device:
    """Return the device that a name, or a part of just one name, stands for; else the default."""
    if not devices:
        raise AudioError("No microphone was found. Plug one in, then try again.")
    if name is None:
        return max(devices, key=lambda device: device.is_default)
    matches = [device for device in devices if device.name == name] or [
        device for device in devices if name.casefold() in device.name.casefold()
    ]
    if len(matches) != 1:
        choices = ", ".join(f'"{device.name}"' for device in matches or devices)
        fault = "Several microphones match" if matches else "No microphone is called"
        raise AudioError(f'{fault} "{name}". Choose one of {choices}.')
    return matches[0]


class StreamThread(threading.Thread):
    """Opens a PortAudio stream, hands it to ``use`` and closes it, all in the background."""

    def __init__(
        self, open_stream: Callable[[ModuleType], Any], use: Callable[[Any], object], failure: str
    ) -> None:
        """``use`` returns once ``ending`` is set. ``failure`` words a PortAudio error, at {}."""
        super().__init__(name="sound stream", daemon=True)
        self._open_stream, self._use, self._failure = open_stream, use, failure
        self.ending = threading.Event()
        self.error: str | None = None

    def run(self) -> None:
        try:
            self._run_stream()
        except AudioError as error:
            self.error = str(error)
        finally:
            _streams.discard(self)

    def _run_stream(self) -> None:
        # Some devices take one stream at a time, and the last may still be closing.
        _wait_for([other for other in list(_streams) if other.ending.is_set()], 0.5)
        with _portaudio() as sounddevice, self._reporting(sounddevice):
            _streams.add(self)
            try:
                stream = self._open_stream(sounddevice)
            except (sounddevice.PortAudioError, AudioError):
                _refresh(sounddevice)  # The device may have been plugged in, or renumbered, since.
                stream = self._open_stream(sounddevice)
        try:
            with self._reporting(sounddevice):
                stream.start()
                self._use(stream)
        finally:
            stream.abort()  # This blocks on a stalled device, so it stays outside the lock.
            with _lock:
                stream.close()

    @contextmanager
    def _reporting(self, sounddevice: ModuleType) -> Iterator[None]:
        try:
            yield
        except sounddevice.PortAudioError as error:
            raise AudioError(self._failure.format(error.args[0])) from error


@contextmanager
def _portaudio() -> Iterator[ModuleType]:
    if not _lock.acquire(timeout=PATIENCE):
        raise AudioError(_NOT_RESPONDING)
    try:
        yield _import_sounddevice()
    finally:
        _lock.release()


@cache
def _import_sounddevice() -> ModuleType:
    try:
        import sounddevice
    except OSError as error:
        raise AudioError(
            "Recording and playing need the PortAudio library. Install it (on Debian and Ubuntu: "
            "sudo apt install libportaudio2), then start twovox again. Files open without it."
        ) from error

    @atexit.register
    def abandon_stalled_streams() -> None:
        if not _end_streams(0.5):
            atexit.unregister(sounddevice._exit_handler)  # It would wait for them for ever.

    return sounddevice


def _refresh(sounddevice: ModuleType) -> None:
    """Restart PortAudio, which lists devices only as it starts, unless others are using it."""
    if _streams <= {threading.current_thread()}:
        sounddevice._terminate()
        sounddevice._initialize()


def _end_streams(seconds: float) -> bool:
    streams = list(_streams)
    for stream in streams:
        stream.ending.set()
    return _wait_for(streams, seconds)


def _wait_for(streams: list[StreamThread], seconds: float) -> bool:
    """Say whether the streams all closed in time."""
    deadline = time.monotonic() + seconds
    for stream in streams:
        stream.join(max(0.0, deadline - time.monotonic()))
    return not any(stream.is_alive() for stream in streams)
