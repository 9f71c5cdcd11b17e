"""From a voice's evidence to the probability of each name, and of none."""

import numpy as np

from twovox.dsp import FRAME_RATE
from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.voice import Voice
from twovox.models.methods.auto.voiceprints import reliability, voiceprint

_PASSAGE_SECONDS, _CONVINCING_SECONDS = 4.0, 12.0
"""More speech than that is no more convincing: the doubt left is about the day and the room."""
_USUAL_ENROLLMENT, _CONVINCING_ENROLLMENT = 15.0, 25.0
_COHORT_NEIGHBOURS, _RIVALS = 12, 3
_LARGEST_CALIBRATED = 200
_TYPICAL_RIVAL = 0.8


def worth(evidence: np.ndarray, cosines: np.ndarray, paired: float) -> np.ndarray:
    """Put speakers in order, by `mixtures.evidence` a frame and by their voiceprints' cosines.

    These few weights are fixed: learned ones fit the simulated microphones and miss real ones.
    """
    return evidence @ [0.4, 0.17 + 0.25 * paired, 0, 0.6] + 3 * cosines


class Namer:
    """Weighs voices against the enrolled speakers."""

    def __init__(
        self, prints: np.ndarray, seconds: np.ndarray, background: Background, closed_set: bool
    ) -> None:
        """``prints`` and ``seconds`` are each speaker's voiceprint and amount of speech."""
        self.background, self._prints, self._closed_set = background, prints, closed_set
        self._enrollment = np.log(seconds.clip(2, _CONVINCING_ENROLLMENT) / _USUAL_ENROLLMENT)

    def __len__(self) -> int:
        return len(self._prints)

    def cues(self, voice: Voice) -> np.ndarray:
        """Return (enrolled, cues): each name's `worth`, and what decides how much that means."""
        own, trust = voiceprint(voice.vector, self.background), reliability(voice.frames)
        evidence, cosines = voice.evidence / voice.frames, self._prints @ own / trust
        scores, refiltered, miscolouring, votes = evidence.T
        paired, ones = voice.paired / voice.frames, np.ones(len(self))
        worths = worth(evidence, cosines, paired)
        order = np.argsort(-worths)
        details = np.c_[scores - votes, refiltered, cosines, paired * np.log(miscolouring + 0.05)]
        leader = details[order[:1]].sum(axis=0)
        # The runners-up show how much of a good score is owed to the room or the kind of voice.
        rivals = np.c_[worths, cosines, refiltered, ones][order[1 : 1 + _RIVALS]]
        rivalry = np.vstack([rivals, [_TYPICAL_RIVAL, 0, 0, 0]]).mean(axis=0)
        seconds = voice.frames / FRAME_RATE
        conditions = [
            1,
            np.log(min(seconds, _PASSAGE_SECONDS) / 3),
            np.log(np.clip(seconds, _PASSAGE_SECONDS, _CONVINCING_SECONDS) / _PASSAGE_SECONDS),
            voice.noisiness / voice.frames,
            paired,
            voice.seated / voice.frames,
            np.log(np.clip(len(self), 1, _LARGEST_CALIBRATED)) / 3,
        ]
        return np.c_[
            np.kron(conditions, np.c_[worths, ones, rivalry[0] * ones]),
            self._enrollment[:, None] * np.c_[worths, ones],
            np.outer(ones, [*leader, *rivalry[1:], self._commonness(own) / trust]),
        ]

    def ratios(self, voice: Voice) -> np.ndarray:
        """Return the log of how much likelier each name makes the voice than a stranger does."""
        return self.cues(voice) @ self.background.naming_weights

    def probabilities(self, ratios: np.ndarray) -> np.ndarray:
        """Return each name's probability and, last, a stranger's, whose prior is one half."""
        odds = np.append(ratios, -np.inf if self._closed_set else np.log(max(1, len(ratios))))
        odds = np.exp(odds - odds.max())
        return odds / odds.sum()

    def _commonness(self, own: np.ndarray) -> float:
        """Say how common a kind of voice is: a match between two common voices means less."""
        return np.sort(self.background.cohort @ own)[-_COHORT_NEIGHBOURS:].mean()
