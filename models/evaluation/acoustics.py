"""The rooms and noises of an experiment: the user's own, or else simulated ones."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr

from twovox.dsp import RATE, TwovoxError, find_audio, read_audio, scenes
from twovox.dsp.annotations import distinct
from twovox.models.evaluation.corpus import Clip
from twovox.models.evaluation.plan import Plan

_OFFICE_RT60 = 0.32


@dataclass(frozen=True)
class Room:
    """A pair of microphones, with a measured or a simulated response to each direction."""

    name: str
    rt60: float = 0.0
    files: tuple[tuple[Path, int], ...] = ()
    """The measured responses, each with its time of change."""

    @classmethod
    def of(cls, name: str, folder: Path | None, rt60: float) -> "Room":
        if folder is None:
            return cls(name, rt60)
        if not folder.is_dir():
            raise TwovoxError(f"{folder} is not a folder. Choose one of room responses.")
        paths = find_audio([folder.absolute()])
        return cls(name, files=tuple((path, path.stat().st_mtime_ns) for path in paths))

    def response(self, azimuth: int) -> np.ndarray:
        """Return (taps, 2) for a source at ``azimuth`` degrees, positive to the right."""
        return _response(self, azimuth)


@lru_cache(maxsize=32)
def _response(room: Room, azimuth: int) -> np.ndarray:
    if not room.files:
        return scenes.simulated_response(azimuth, room.rt60)
    stem = f"{'left' if azimuth < 0 else 'right'}{abs(azimuth)}" if azimuth else "front"
    audio = next((read_audio(path) for path, _ in room.files if path.stem == stem), None)
    if audio is None or audio.channels != 2:
        raise TwovoxError(
            f"The {room.name} room needs a stereo impulse response named {stem}, such as "
            f"{stem}.wav. Add it, or leave the option out to use a simulated room."
        )
    return soxr.resample(audio.samples, audio.rate, RATE)


@dataclass(frozen=True)
class Noise:
    """A recorded noise, or a synthetic one of a kind."""

    name: str
    source: Clip | scenes.NoiseKind

    @property
    def samples(self) -> np.ndarray:
        return self.source.samples if isinstance(self.source, Clip) else _synthetic(self.source)


@lru_cache(maxsize=4)
def _synthetic(kind: scenes.NoiseKind) -> np.ndarray:
    return scenes.synthetic_noise(kind, 60)


def rooms(plan: Plan) -> tuple[Room, Room]:
    """Return the dry room and the office."""
    return Room.of("dry", plan.dry_room, 0.0), Room.of("office", plan.room, _OFFICE_RT60)


def noises(plan: Plan) -> list[Noise]:
    if not plan.noises:
        return [Noise("factory", "factory"), Noise("engine", "engine")]
    names = distinct(path.stem for path in plan.noises)
    return [Noise(name, Clip.of(path)) for name, path in zip(names, plan.noises, strict=True)]


def simulated(plan: Plan, *, with_rooms: bool = True) -> list[str]:
    """Return a note of what had to be made up, if anything."""
    given: dict[str, object] = {"the noises": plan.noises}
    if with_rooms:
        given |= {"the dry room": plan.dry_room, "the office": plan.room}
    missing = [name for name, paths in given.items() if not paths]
    return [f"Simulated, as no recordings were given: {', '.join(missing)}."] if missing else []
