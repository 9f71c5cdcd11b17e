"""A folder of speakers, read only as far as an experiment needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from twovox.dsp import RATE, AudioError, AudioFile, Progress, TwovoxError, conditioned, find_audio
from twovox.models.evaluation.sexes import read_sexes

_LONGEST_CLIP = 60.0


@dataclass(frozen=True)
class Clip:
    """One file as 16 kHz mono. It names its audio without holding it, so it travels lightly."""

    path: Path
    length: int
    modified: int
    """So that a changed file does not pass for the one that earlier results came from."""

    @classmethod
    def of(cls, path: Path, longest: float | None = _LONGEST_CLIP) -> "Clip":
        modified = path.stat().st_mtime_ns if path.exists() else 0
        samples = _decode(path.absolute(), modified, longest)
        if not samples.any():
            raise AudioError(f"{path.name} is silent. Choose a recording with sound.")
        return cls(path.absolute(), len(samples), modified)

    @property
    def samples(self) -> np.ndarray:
        longest = _LONGEST_CLIP if self.length <= _LONGEST_CLIP * RATE else None
        return _decode(self.path, self.modified, longest)


@lru_cache(maxsize=400)
def _decode(path: Path, modified: int, longest: float | None) -> np.ndarray:
    return np.concatenate(list(conditioned(AudioFile(path, end=longest)))).mean(axis=1)


@dataclass(frozen=True)
class Person:
    name: str
    clips: tuple[Clip, ...]
    """In name order."""
    sex: str = ""
    """"f", "m", or empty if it is not known."""


@dataclass(frozen=True)
class Need:
    """How much audio an experiment takes from each speaker: the least, and all it can use."""

    files: tuple[int, int] = (1, 1)
    seconds: tuple[float, float] = (0, 0)

    def met(self, clips: Sequence[Clip], bound: int = 0) -> bool:
        seconds = sum(clip.length for clip in clips) / RATE
        return len(clips) >= self.files[bound] and seconds >= self.seconds[bound]

    def __str__(self) -> str:
        files = [f"{self.files[0]} readable file{'s' * (self.files[0] > 1)}"]
        return " and ".join(files + [f"{self.seconds[0]:g} s of audio"] * bool(self.seconds[0]))


def read_corpus(
    folder: Path,
    need: Need,
    note: Callable[[str], None],
    progress: Progress,
    *,
    most: int | None = None,
    among: Sequence[str] | None = None,
    fewest: int = 2,
) -> list[Person]:
    """Return the first speakers who have enough audio, and ``note`` whatever is left out."""
    if not folder.is_dir():
        raise TwovoxError(f"{folder} is not a folder. Choose one with a sub-folder per speaker.")
    homes = [home for home in sorted(folder.glob("[!.]*")) if home.is_dir()]
    homes = [home for home in homes if among is None or home.name in among]
    sexes, people = read_sexes(folder.absolute(), note), list[Person]()
    for home in homes:
        if len(people) == most:
            break
        progress(len(people) / min(most or len(homes), len(homes)))
        clips: list[Clip] = []
        for path in filter(Path.is_file, find_audio([home])):
            if need.met(clips, bound=1):
                break
            try:
                clips.append(Clip.of(path))
            except AudioError as error:
                note(f"Left out a file of {home.name}: {error}")
        if need.met(clips):
            people.append(Person(home.name, tuple(clips), sexes.get(home.name, "")))
        else:
            note(f"Left out {home.name}, who has too little audio: a speaker needs {need}.")
    if len(people) < fewest:
        raise TwovoxError(
            f"{folder} has {len(people)} usable speakers, and this experiment needs {fewest}. "
            f"Give each speaker a sub-folder with at least {need}."
        )
    return people
