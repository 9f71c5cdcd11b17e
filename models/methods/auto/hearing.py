"""Finding the one or two voices of a passage, and the evidence about each."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from twovox.models.methods.auto.background import Background
from twovox.models.methods.auto.direction import Directions, unshaded_power
from twovox.models.methods.auto.naming import worth
from twovox.models.methods.auto.overlap import Overlap
from twovox.models.methods.auto.passages import Passage, smooth
from twovox.models.methods.auto.scene import Scene
from twovox.models.methods.auto.splitting import Split, best_split, signs_of_two
from twovox.models.methods.auto.voice import Voice
from twovox.models.methods.auto.voiceprints import frame_vectors, voiceprint

_LEAST_FRAMES = 25
_TWO_SEATS = 0.42
"""From this spread, two talkers are better divided by direction than by how they sound."""
_LEAK = np.float32(0.15)
"""What is left of the other direction: deep holes in a spectrum mislead more than it does."""
_LEAD_TRUST, _DIRECTION_TRUST = 0.05, 0.25
"""Log odds that a band is a talker's, for leading in that frame, or for coming from their side."""
_MOST_RATIO_DB = 12
_LOUD_NATS = 4
_SUPPOSITIONS = 2
"""How often, at most, each talker is weighed against a guess at who the other is."""


class Hearing:
    """One passage in its scene."""

    def __init__(
        self,
        passage: Passage,
        scene: Scene,
        prints: np.ndarray,
        background: Background,
        closed_set: bool,
    ) -> None:
        """``prints`` holds every enrolled speaker's voiceprint."""
        self._passage, self._scene, self._background = passage, scene, background
        self._enrolled, self._prints = len(prints), prints[scene.shortlist]
        self._closed_set, self._directions = closed_set, Directions.of(passage, scene.noise)
        self._fit = scene.mixtures.fit(scene.features(passage.power))

    def voices(self, doubt: float) -> list[Voice]:
        """Return two voices if the log odds of two exceed ``doubt``, and otherwise one."""
        odds = self.signs_of_two() @ self._background.split_weights
        if odds <= doubt:
            return [self.as_one()]
        voices, least = self.as_two(), _LEAST_FRAMES if doubt > -np.inf else 1
        if min(voice.frames for voice in voices) < least:
            return [self.as_one()]
        return [replace(voice, apart=voice.frames * max(0, odds)) for voice in voices]

    def as_two(self) -> list[Voice]:
        return self._seated() if self._directions.spread > _TWO_SEATS else self._unseated()

    def as_one(self) -> Voice:
        return self._part(self._passage.speech)

    def signs_of_two(self) -> np.ndarray:
        noisiness, spread = self._scene.noisiness, self._directions.spread
        return signs_of_two(self._passage, self._split, noisiness, spread, self._background)

    @cached_property
    def _split(self) -> Split:
        return best_split(
            self._passage, self._fit.scores, self._prints, self._background, self._closed_set
        )

    def _unseated(self) -> list[Voice]:
        """Return the voices of the split, which is redone if their overlap points to others."""
        split, power, known = self._split, self._passage.power, len(self._prints)
        voices = self._divided(split.first)
        shares = np.broadcast_to(split.first[:, None], power.shape).astype(np.float32)
        pair, evidence = self._together(voices, power, shares, seated=False)
        if max(*split.rows, *pair) < known:
            voices = self._divided(replace(split, rows=pair).first)
        return list(map(self._paired, voices, evidence))

    def _seated(self) -> list[Voice]:
        """Return the voices of two directions."""
        passage, shares, voices = self._passage, self._directions.shares(), []
        total = unshaded_power(passage)
        total *= passage.power.mean() / total.mean()
        for share in (shares, 1 - shares):
            power = total * (share + _LEAK)
            own = passage.speech & (smooth(share.mean(axis=1), 3) > 0.5)
            vectors = frame_vectors(power, self._scene.band, self._background)
            fit = self._scene.mixtures.fit(self._scene.features(power)[own])
            voices.append(self._voice(own, vectors, fit.evidence(np.ones(own.sum(), np.float32))))
        _, evidence = self._together(voices, total, shares, seated=True)
        return [replace(one, seated=one.frames) for one in map(self._paired, voices, evidence)]

    def _together(
        self, voices: list[Voice], power: np.ndarray, shares: np.ndarray, seated: bool
    ) -> tuple[tuple[int, int], list[np.ndarray]]:
        """Return the likeliest pair, and the evidence of every frame about each of the voices.

        A pair's members count along the shortlist, and one past its end is a voice in general.
        """
        scene, speech = self._scene, self._passage.speech
        if not len(scene.shortlist):
            return (0, 0), [voice.evidence for voice in voices]
        louder, softer = (np.vdot(power, share) + 1e-30 for share in (shares, 1 - shares))
        ratio_db = np.clip(10 * np.log10(louder / softer), -_MOST_RATIO_DB, _MOST_RATIO_DB)
        trust = _DIRECTION_TRUST if seated else _LEAD_TRUST
        leaning = trust * (2 * shares[speech] - 1) @ scene.band.pooling
        overlap = Overlap(scene.mixtures, scene.features(power)[speech], ratio_db, leaning)
        if seated:  # Sound from the side is coloured as no enrollment was.
            overlap.equalise()
        pair = self._likeliest(voices, [voice.evidence[scene.shortlist] for voice in voices])
        for _ in range(_SUPPOSITIONS):
            supposed, evidence = pair, overlap.evidence(*pair)
            if (pair := self._likeliest(voices, evidence)) == supposed:
                break
        return pair, [self._for_everyone(own) for own in evidence]

    def _likeliest(self, voices: list[Voice], evidence: list[np.ndarray]) -> tuple[int, int]:
        worths = []
        for voice, own in zip(voices, evidence, strict=True):
            cosines = self._prints @ voiceprint(voice.vector, self._background)
            each = worth(own / max(1, voice.frames), cosines, paired=1)
            worths.append(np.append(voice.frames * each, 0))
        joint = np.add.outer(*worths)
        np.fill_diagonal(joint[:-1, :-1], -np.inf)
        return divmod(int(joint.argmax()), len(joint))

    def _paired(self, voice: Voice, evidence: np.ndarray) -> Voice:
        # The evidence is of every frame, and not only of those that the voice dominates.
        heard = (voice.frames + self._passage.speech.sum() / 2) / 2
        return replace(voice, evidence=evidence * voice.frames / heard, paired=voice.frames)

    def _divided(self, first: np.ndarray) -> list[Voice]:
        return [self._part(self._passage.speech & own) for own in (first, ~first)]

    def _part(self, own: np.ndarray) -> Voice:
        weights = self._voice_amid_noise * own
        weights *= own.sum() / (weights.sum() + 1e-30)
        return self._voice(own, self._passage.vectors, self._fit.evidence(weights))

    @cached_property
    def _voice_amid_noise(self) -> np.ndarray:
        """Weigh frames by how much voice the encoder hears, so that a clatter counts for little."""
        vectors, scene = self._passage.vectors, self._scene
        din = np.log(self._passage.power / scene.noise).clip(0, _LOUD_NATS).mean(axis=1)
        return (np.vecdot(vectors, vectors) * np.exp(-din)) ** min(1, scene.noisiness)

    def _voice(self, own: np.ndarray, vectors: np.ndarray, evidence: np.ndarray) -> Voice:
        count = float(own.sum())
        return Voice(
            frames=count,
            vector=vectors[own].sum(axis=0),
            evidence=self._for_everyone(evidence),
            noisiness=count * self._scene.noisiness,
            paired=0,
            seated=0,
            apart=0,
            bearing=self._directions.bearing(own[:, None]),
            parts=((self._passage.frames.first, own),),
        )

    def _for_everyone(self, evidence: np.ndarray) -> np.ndarray:
        """Those left off the shortlist count as middling members of it."""
        everyone = np.zeros((self._enrolled, evidence.shape[1]))
        if len(evidence):
            everyone[:] = np.median(evidence, axis=0)
            everyone[self._scene.shortlist] = evidence
        return everyone
