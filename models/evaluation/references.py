"""The true pitch of a clean source: from a file beside it, from Praat, or as twovox tracks it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from twovox.dsp import FRAME_RATE, RATE, Audio, PitchSettings, TwovoxError, analyze
from twovox.dsp.frames import HOP
from twovox.models.evaluation.corpus import Clip

PRAAT_RANGE = (65, 500)
_PRAAT_SHORTEST = RATE // 10
_FORM = (
    "Each line must hold a time in seconds, later than the last,"
    " and a pitch in Hz, which is 0 where there is none."
)


def has_praat() -> bool:
    return find_spec("parselmouth") is not None


def pitch_file(clip: Clip) -> Path | None:
    path = clip.path.with_suffix(".f0")
    return path if path.is_file() else None


def reference(clip: Clip) -> np.ndarray:
    """Return a clip's pitch in Hz every 10 ms from time 0, NaN where it is unvoiced."""
    if path := pitch_file(clip):
        return _on_frames(*_read(path), clip.length)
    if not has_praat():
        raise TwovoxError(
            f"There is no reference pitch for {clip.path.name}. Put {clip.path.stem}.f0 beside it,"
            " or install Praat with: pip install praat-parselmouth"
        )
    return praat_pitch(clip.samples)


def praat_pitch(samples: np.ndarray) -> np.ndarray:
    """Return what Praat's autocorrelation method finds in mono samples, as `reference` does."""
    import parselmouth

    padded = np.pad(samples.astype(np.float64), (0, max(0, _PRAAT_SHORTEST - len(samples))))
    floor, ceiling = PRAAT_RANGE
    pitch = parselmouth.Sound(padded, RATE).to_pitch_ac(
        1 / FRAME_RATE, floor, pitch_ceiling=ceiling
    )
    return _on_frames(pitch.xs(), pitch.selected_array["frequency"], len(samples))


@lru_cache(maxsize=1024)
def tracked_pitch(clip: Clip, settings: PitchSettings) -> np.ndarray:
    """Return what twovox finds in a clean clip, as `reference` does: the surer of any two."""
    frames = analyze(Audio(clip.samples), settings)
    surer = np.nan_to_num(frames.confidence, nan=-1).argmax(axis=1)
    return frames.f0[np.arange(len(frames)), surer]


def as_columns(tracks: Sequence[np.ndarray]) -> np.ndarray:
    """Lay out one or two tracks of any lengths like `Frames.f0`."""
    columns = np.full((max(map(len, tracks)), 2), np.nan)
    for column, track in enumerate(tracks):
        columns[: len(track), column] = track
    return columns


def _read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    points: list[tuple[float, float]] = []
    try:
        lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise TwovoxError(f"Cannot read {path}: {error.strerror}.") from error
    for number, line in enumerate(lines, 1):
        if not re.match(r"\s*[-+]?[\d.]", line):  # A heading, as in Praat's pitch listing.
            continue
        point = _point(line)
        if point is None or (points and point[0] <= points[-1][0]):
            raise TwovoxError(f"Cannot read line {number} of {path}. {_FORM}")
        points.append(point)
    if not points:
        raise TwovoxError(f"Cannot read {path}. {_FORM}")
    times, hz = np.transpose(points)
    return times, hz


def _point(line: str) -> tuple[float, float] | None:
    text = line.partition("#")[0].replace("--undefined--", "0").replace(";", " ")
    fields = text.replace(",", " ").split()
    try:
        time, hz = map(float, fields if len(fields) == 2 else text.replace(",", ".").split())
    except ValueError:
        return None
    return time, hz


def _on_frames(times: np.ndarray, hz: np.ndarray, samples: int) -> np.ndarray:
    """Interpolate between voiced points. The nearest point says whether a frame is voiced."""
    centres = np.arange(-(-samples // HOP)) / FRAME_RATE
    hz = np.where(hz > 0, hz, np.nan)
    nearest = np.rint(np.interp(centres, times, np.arange(len(times)))).astype(int)
    between = np.interp(centres, times, hz)
    step = np.median(np.diff(times)) if len(times) > 1 else 1 / FRAME_RATE
    covered = np.abs(times[nearest] - centres) <= 0.51 * step
    return np.where(covered, np.where(np.isnan(between), hz[nearest], between), np.nan)
