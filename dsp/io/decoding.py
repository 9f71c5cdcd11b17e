"""Reading audio files of any container and codec, block by block."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from twovox.dsp.audio import MAX_CHANNELS, Audio, Progress, no_progress
from twovox.dsp.errors import AudioError

MAX_HOURS = 12
MIN_RATE, MAX_RATE = 4_000, 384_000

# Other containers state no length, or one that FFmpeg guessed from the bit rate.
_EXACT_LENGTH = {"aiff", "au", "flac", "matroska", "mov", "nistsphere", "wav"}
_CODEC_PADDING = 0.15
_TIMESTAMP_JITTER = 0.06
_LONGEST_GAP = 60.0
"""A longer jump in the timestamps is a clock that was reset, and not lost audio."""
_UNKNOWN_RIFF_SIZE = 0x7FFF_0000


class AudioFile:
    """A local audio or video file as a `Source`, or a stretch and some channels of it.

    ``start`` and ``end`` are in seconds, and ``channels`` are counted from 0. Afterwards,
    ``duration`` is the stated length of the stretch, which may be None or wrong, and ``notes``
    says what reading found missing or damaged.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        start: float = 0.0,
        end: float | None = None,
        channels: Sequence[int] | None = None,
    ) -> None:
        if not 0 <= start < (np.inf if end is None else end):
            raise AudioError("The start must be 0 s or later, and the end must come after it.")
        self.path = Path(path)
        self.start, self._end = start, end
        self.notes: tuple[str, ...] = ()
        self._ignore_length = False
        if not self._probe():
            # An RF64 file written to a pipe states a length of zero.
            self._ignore_length = True
            if self._kind != "wav" or not self._probe():
                raise AudioError(f"{self.path.name} holds no samples. Record or copy it again.")
        self._picks = list(range(self._width) if channels is None else channels)
        self.channels = len(self._picks)
        stops = [time for time in (end, self._stated) if time is not None]
        self.duration = max(0.0, min(stops) - start) if stops else None
        self._check_limits()

    def blocks(self, progress: Progress = no_progress) -> Iterator[np.ndarray]:
        """Yield float32 blocks shaped (samples, channels), about a second each."""
        first = round(self.start * self.rate)
        last = round(min(self._end or np.inf, self.start + MAX_HOURS * 3600 + 1) * self.rate)
        picks = slice(None) if self._picks == list(range(self._width)) else self._picks
        position, damage = 0, list[float]()
        with self._open() as container:
            for block in self._samples(container, damage):
                wanted = block[max(0, first - position) : last - position, picks]
                position += len(block)
                done = max(0, min(position, last) - first) / self.rate
                self._check_duration(done)
                progress(min(1.0, done / self.duration) if self.duration else 0.0)
                if len(wanted):
                    yield wanted
                if position >= last:
                    break
        seconds = position / self.rate
        if min(position, last) <= first:
            raise AudioError(
                f"{self.path.name} has no audio in the stretch from {self.start:g} s. "
                "Choose an earlier start or a later end."
            )
        self.notes = self._describe(damage, seconds, reached_end=position < last)

    @contextmanager
    def _open(self) -> Iterator[InputContainer]:
        name = self.path.name
        # With no protocol allowed, a playlist cannot lead to the network or to other files.
        options = {"protocol_whitelist": "none"}
        if self._ignore_length:
            options["ignore_length"] = "1"
        try:
            if self.path.is_dir():
                raise AudioError(f"{self.path} is a folder with no audio files in it.")
            if not self.path.is_file():
                problem = "is not an ordinary file" if self.path.exists() else "does not exist"
                raise AudioError(f"{self.path} {problem}. Check the name.")
            if not self.path.stat().st_size:
                raise AudioError(f"{name} is empty. Record or copy it again.")
            with (
                self.path.open("rb") as file,
                av.open(file, "r", container_options=options) as opened,
            ):
                if not opened.streams.audio:
                    raise AudioError(f"{name} holds no audio. Choose a recording.")
                yield opened
        except av.FFmpegError as error:
            raise AudioError(
                f"{name} is not audio that twovox can read, or it is damaged. "
                "If another program plays it, save it from there as WAV or FLAC."
            ) from error
        except OSError as error:
            raise AudioError(f"Cannot read {self.path}: {error.strerror}.") from error

    def _probe(self) -> bool:
        """Learn the rate and channels from decoded audio, since headers can be wrong."""
        with self._open() as container:
            stream, self._kind = container.streams.audio[0], container.format.name.split(",")[0]
            self._check_width(stream.codec_context.channels if stream.codec_context else 0)
            frame = next(_frames(container, []), None)
            if frame is None:
                return False
            self.rate, self._width = frame.sample_rate, frame.layout.nb_channels
            self._layout = frame.layout.name
            self._stated = container.duration / av.time_base if container.duration else None
            if stream.duration and stream.time_base:
                self._stated = float(stream.duration * stream.time_base)
            # An MP3 file has a start time if it has a Xing header, which counts its frames.
            exact = self._kind in _EXACT_LENGTH or (self._kind == "mp3" and bool(stream.start_time))
            self._exact = exact and bool(stream.duration or not container.streams.video)
        return True

    def _samples(self, container: InputContainer, damage: list[float]) -> Iterator[np.ndarray]:
        # Files joined end to end can change their rate or channels on the way.
        for _, frames in groupby(
            _frames(container, damage), lambda f: (f.format.name, f.layout.name, f.sample_rate)
        ):
            resampler = av.AudioResampler("flt", self._layout, self.rate, frame_size=self.rate)
            for frame in chain(frames, [None]):
                for second in resampler.resample(frame):
                    yield second.to_ndarray().reshape(-1, self._width)

    def _describe(self, damage: list[float], seconds: float, reached_end: bool) -> tuple[str, ...]:
        notes = []
        inside = [time for time in damage if time < seconds - _CODEC_PADDING]
        if inside:
            notes.append(f"{self.path.name} has a gap at {inside[0]:.1f} s, where audio is lost.")
        short = self._exact and seconds < (self._stated or 0) - _CODEC_PADDING
        if reached_end and (short or len(inside) < len(damage) or self._riff_cut_short()):
            notes.append(f"{self.path.name} is truncated: its end, after {seconds:.2f} s, is lost.")
        return tuple(notes)

    def _riff_cut_short(self) -> bool:
        """FFmpeg replaces a truncated WAV file's stated length without saying so."""
        with self.path.open("rb") as file:
            kind, size = file.read(4), int.from_bytes(file.read(4), "little")
        return kind == b"RIFF" and self.path.stat().st_size < size < _UNKNOWN_RIFF_SIZE

    def _check_limits(self) -> None:
        self._check_width(self._width)
        self._check_duration(self.duration or 0)
        if not MIN_RATE <= self.rate <= MAX_RATE:
            raise AudioError(
                f"{self.path.name} is sampled at {self.rate} Hz, and twovox reads "
                f"{MIN_RATE} to {MAX_RATE} Hz. Resample it first."
            )
        if not self._picks or not all(0 <= pick < self._width for pick in self._picks):
            raise AudioError(
                f"{self.path.name} has {self._width} channel{'s' * (self._width > 1)}. "
                "Choose only channels that it has."
            )

    def _check_width(self, channels: int) -> None:
        if channels > MAX_CHANNELS:
            raise AudioError(
                f"{self.path.name} has {channels} channels, and the limit is {MAX_CHANNELS}. "
                "Save the ones that you need as a file of their own."
            )

    def _check_duration(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise AudioError(
                f"{self.path.name} is longer than the limit of {MAX_HOURS} hours. "
                "Split it, or choose a stretch with --start and --end."
            )


def _frames(container: InputContainer, damage: list[float]) -> Iterator[av.AudioFrame]:
    """Decode all that can be decoded, and add the time of each failure to ``damage``."""
    seconds, due, failed = 0.0, np.nan, False
    try:
        for packet in container.demux(container.streams.audio[0]):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                damage.append(seconds)
                failed = True
                continue
            for frame in frames:
                assert isinstance(frame, av.AudioFrame)
                time = due if frame.time is None else frame.time
                gap = time - due
                if (1 / frame.sample_rate if failed else _TIMESTAMP_JITTER) < gap < _LONGEST_GAP:
                    damage.append(seconds)
                    seconds += gap
                    yield _silence(frame, gap)  # It keeps all later times right.
                length = frame.samples / frame.sample_rate
                seconds, due, failed = seconds + length, time + length, False
                yield frame
            if packet.is_corrupt and container.format.name in ("caf", "w64"):
                damage.append(seconds)
    except av.FFmpegError:
        if not seconds:
            raise
        damage.append(seconds)


def _silence(like: av.AudioFrame, seconds: float) -> av.AudioFrame:
    frame = av.AudioFrame("s16", like.layout.name, round(seconds * like.sample_rate))
    frame.planes[0].update(bytes(frame.planes[0].buffer_size))
    frame.sample_rate = like.sample_rate
    return frame


def read_audio(
    path: Path | str,
    *,
    start: float = 0.0,
    end: float | None = None,
    channels: Sequence[int] | None = None,
) -> Audio:
    """Decode a file into memory, at its own rate. `AudioFile` streams it instead."""
    file = AudioFile(path, start=start, end=end, channels=channels)
    return Audio(np.concatenate(list(file.blocks())), file.rate, file.start)
