"""From a voice's evidence to the probability of each name, and of none."""

import numpy as np

from dsp import FRAME_RATE
from models.methods.auto.background import Background
from models.methods.auto.voice import Voice
from models.methods.auto.voiceprints import reliability, voiceprint

_CONVINCING_SECONDS = 6.0
"""More speech than this is no more convincing: what doubt remains is about the day and the room."""
_USUAL_ENROLLMENT, _CONVINCING_ENROLLMENT = 15.0, 25.0
_COHORT_NEIGHBOURS, _RIVALS = 12, 5
_LARGEST_CALIBRATED = 200
_TYPICAL_RIVAL = 0.8


def rough_worth(evidence: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Weigh `mixtures.evidence` a frame and voiceprints well enough to put speakers in order."""
    return evidence[:, 0] + evidence[:, 1] / 2 + 3 * cosines


class Namer:
    """Weighs voices against the enrolled speakers."""

    def __init__(
        self, prints: np.ndarray, seconds: np.ndarray, background: Background, closed_set: bool
    ) -> None:
        """``prints`` and ``seconds`` are each speaker's voiceprint and amount of speech."""
        self.background, self._prints, self._closed_set = background, prints, closed_set
        self._commonness = self._nearest_cohort(prints)
        self._enrollment = np.log(seconds.clip(2, _CONVINCING_ENROLLMENT) / _USUAL_ENROLLMENT)

    def __len__(self) -> int:
        return len(self._prints)

    def cues(self, voice: Voice, slips: np.ndarray | float = 0) -> np.ndarray:
        """Return (enrolled, cues): the evidence for each name, and how it was come by.

        Training adds ``slips`` to the voiceprints' cosines.
        """
        own, trust = voiceprint(voice.vector, self.background), reliability(voice.frames)
        evidence, cosines = voice.evidence / voice.frames, self._prints @ own / trust
        scores, refiltered, miscolouring = evidence.T
        ones, rough = np.ones(len(scores)), rough_worth(evidence, cosines)
        # The runners-up show how much of a good score is owed to the room or the kind of voice.
        rivals = np.argsort(-rough)[1 : 1 + _RIVALS]
        rivalry = np.c_[rough, cosines, refiltered, ones][rivals].sum(axis=0)
        rivalry = (rivalry + np.array([_TYPICAL_RIVAL, 0, 0, 0])) / (len(rivals) + 1)
        cosines = cosines + slips
        main = np.c_[
            scores, cosines, ones, refiltered, np.log(miscolouring + 0.05), rivalry[0] * ones
        ]
        conditions = [
            1,
            np.log(min(voice.frames / FRAME_RATE, _CONVINCING_SECONDS) / 3),
            voice.noisiness / voice.frames,
            voice.paired / voice.frames,
            voice.seated / voice.frames,
            np.log(np.clip(len(scores), 1, _LARGEST_CALIBRATED)) / 3,
        ]
        return np.c_[
            np.kron(conditions, main),
            self._enrollment[:, None] * main[:, :3],
            self._commonness,
            np.outer(ones, [*rivalry[1:], self._nearest_cohort(own) / trust]),
        ]

    def ratios(self, voice: Voice) -> np.ndarray:
        """Return the log of how much likelier each name makes the voice than a stranger does."""
        return self.cues(voice) @ self.background.naming_weights

    def probabilities(self, ratios: np.ndarray) -> np.ndarray:
        """Return each name's probability and, last, a stranger's, whose prior is one half."""
        odds = np.append(ratios, -np.inf if self._closed_set else np.log(max(1, len(ratios))))
        odds = np.exp(odds - odds.max())
        return odds / odds.sum()

    def _nearest_cohort(self, prints: np.ndarray) -> np.ndarray:
        """Say how common a kind of voice is: a match between two common voices means less."""
        return np.sort(prints @ self.background.cohort.T)[..., -_COHORT_NEIGHBOURS:].mean(axis=-1)
