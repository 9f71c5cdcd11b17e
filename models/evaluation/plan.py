"""What the user chooses about an experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from twovox.dsp import PitchSettings, TwovoxError

Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Each experiment reads the choices that concern it. None or empty means its own default."""

    corpus: Path
    """One sub-folder per speaker, with audio at any depth inside it."""
    out: Path
    trials: int | None = None
    """The most trials in each condition. Raising it later adds to the finished ones."""
    seed: int = 0
    speakers: int | None = None
    methods: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    """Patterns such as ``tir=0`` or ``office/*``."""
    tracker: str | None = None
    later: Path | None = None
    """The same speakers on another day."""
    noises: tuple[Path, ...] = ()
    dry_room: Path | None = None
    """A folder of stereo impulse responses: ``front``, ``left60``, ``right60`` and so on."""
    room: Path | None = None
    """The same for a reverberant room."""
    meetings: Path | None = None
    """A folder of recordings, each with an RTTM file."""
    enroll_from: tuple[str, ...] = ()
    """``NAME=RECORDING`` for each speaker of the meetings who is to be known."""
    jobs: int | None = None
    finished_only: bool = False
    """Run nothing, and report the trials that earlier runs finished."""

    def __post_init__(self) -> None:
        if any(n is not None and n < 1 for n in (self.trials, self.speakers, self.jobs)):
            raise TwovoxError("The numbers of trials, speakers and jobs must be 1 or more.")
        if self.seed < 0:
            raise TwovoxError("The seed must be 0 or more.")

    @property
    def pitch(self) -> PitchSettings:
        return PitchSettings(self.tracker or "auto")

    def wants(self, condition: str) -> bool:
        return any(fnmatchcase(condition, pattern) for pattern in self.conditions or ["*"])

    def pick(self, offered: Mapping[str, Item], default: Iterable[str] = ()) -> list[Item]:
        """Return the methods asked for, or else the default ones, or else all."""
        if unknown := [name for name in self.methods if name not in offered]:
            raise TwovoxError(
                f"This experiment has no method {unknown[0]!r}. Choose from {', '.join(offered)}."
            )
        return [offered[name] for name in dict.fromkeys(self.methods or default or offered)]

    def describe(self) -> dict[str, str]:
        """Return the choices that were made and that bear on the results, as text."""
        described = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in ("out", "jobs") and value not in (None, ()) and value is not False:
                parts = value if isinstance(value, tuple) else [value]
                described[field.name.replace("_", " ")] = ", ".join(map(str, parts))
        return described
