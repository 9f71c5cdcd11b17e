"""An identification method as a contender, asked as the command line would ask it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from twovox.dsp import PitchSettings
from twovox.models.evaluation.plan import Plan
from twovox.models.evaluation.rows import Tally
from twovox.models.evaluation.script import Scene
from twovox.models.identification import TooLittleSpeech, answer, nobody
from twovox.models.methods import METHODS
from twovox.models.methods.protocol import Gallery, Method, Model
from twovox.models.results import Identification, Options


class Question(Protocol):
    def __call__(self, namer: "Namer", scene: Scene, gallery: Gallery) -> Tally:
        """Ask who speaks in the scene, and score the answer."""


@dataclass(frozen=True)
class Namer:
    """A failure to find enough speech counts as naming nobody."""

    method: Method
    settings: PitchSettings = PitchSettings()

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def key(self) -> str:
        return repr((self.name, self.method.model_key, self.settings))

    def enroll(self, takes: Sequence[Scene]) -> Model:
        return self.method.enroll([take.recording for take in takes])

    def gallery(self, models: Mapping[str, Model]) -> Gallery:
        return Gallery.of(models)

    def judge(self, question: Question, scene: Scene, gallery: Gallery) -> Tally:
        return question(self, scene, gallery)

    def ask(self, scene: Scene, gallery: Gallery, options: Options) -> Identification:
        try:
            return answer(scene.recording, self.method, gallery, options)
        except TooLittleSpeech as error:
            return nobody(scene.recording, self.name, str(error))


def namers(plan: Plan, peers: Sequence[Namer] = ()) -> dict[str, Namer]:
    """Return twovox's methods, and any others that are to take the same trials, by name."""
    own = [Namer(method, plan.pitch) for method in METHODS.values()]
    return {namer.name: namer for namer in (*own, *peers)}
