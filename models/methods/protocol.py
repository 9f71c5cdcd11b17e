"""What every identification method provides, and the enrolled speakers as a method sees them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from twovox.dsp import Progress, Recording, no_progress
from twovox.models.results import Identification, Options

Model = dict[str, np.ndarray]
"""One speaker under one method: named arrays that depend on no other speaker."""


class Gallery:
    """The enrolled speakers' models, each array fetched only when it is needed."""

    def __init__(self, names: Sequence[str], fetch: Callable[[str, str], np.ndarray]) -> None:
        """``fetch(name, part)`` returns one array of one speaker's model."""
        self.names = tuple(names)
        self.fetch = fetch
        self._stacks: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, models: Mapping[str, Model]) -> "Gallery":
        return cls(list(models), lambda name, part: models[name][part])

    def among(self, names: Sequence[str]) -> "Gallery":
        return Gallery(names, self.fetch)

    def stacked(self, part: str) -> np.ndarray:
        """Return one equally shaped array of every speaker, in the order of ``names``."""
        if part not in self._stacks:
            self._stacks[part] = np.stack([self.fetch(name, part) for name in self.names])
        return self._stacks[part]


class Method(Protocol):
    """A way to model speakers and to name them. Callers apply ``Options.among`` beforehand."""

    @property
    def name(self) -> str: ...

    @property
    def model_key(self) -> str:
        """Changes whenever stored models would be stale."""

    def enroll(self, takes: Sequence[Recording]) -> Model: ...

    def identify(
        self,
        recording: Recording,
        gallery: Gallery,
        options: Options,
        progress: Progress = no_progress,
    ) -> Identification:
        """Say who speaks in a recording that holds enough speech."""
