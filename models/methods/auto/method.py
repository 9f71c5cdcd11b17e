"""The steps of the default method, in order."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twovox.dsp import FRAME_RATE, Frames, Progress, Recording, no_progress
from twovox.dsp.streaming.ahead import side_by_side
from twovox.models.methods.auto import encoder, passages, speaker, turns
from twovox.models.methods.auto.background import Background, shipped
from twovox.models.methods.auto.band import TELEPHONE, WIDE, Band, lacks_treble
from twovox.models.methods.auto.hearing import Hearing
from twovox.models.methods.auto.linking import Talkers
from twovox.models.methods.auto.naming import Namer
from twovox.models.methods.auto.passages import Passage, smooth
from twovox.models.methods.auto.scene import Scene
from twovox.models.methods.auto.voice import Voice
from twovox.models.methods.auto.voiceprints import voiceprint
from twovox.models.methods.protocol import Gallery, Model
from twovox.models.results import Identification, Match, Options, Talker

SHORTLIST = 40
"""Models of the scene are built for this many speakers, however many are enrolled."""
_PLAUSIBLE = 0.8
_BRIEF_FRAMES, _BRIEF_CONFIDENCE = FRAME_RATE // 2, 0.95
"""A scrap of speech must be surer than usual to bring in a new name."""
_TELEPHONE_NOTE = "Only the telephone band was compared, as one side holds nothing above it."


@dataclass(frozen=True, eq=False)
class AutoMethod:
    """Scene-matched mixtures and voiceprints, built on the pitch and both microphones."""

    name: str = "auto"
    own_background: Background | None = None

    @cached_property
    def model_key(self) -> str:
        learned = self.background
        arrays = learned.encoder["out"], learned.mean_voiceprint, learned.covariances
        return f"auto-3-{zlib.crc32(b''.join(map(np.ndarray.tobytes, arrays))):08x}"

    @property
    def background(self) -> Background:
        return self.own_background or shipped()

    def enroll(self, takes: Sequence[Recording]) -> Model:
        return speaker.enroll([take.frames for take in takes], self.background)

    def identify(
        self,
        recording: Recording,
        gallery: Gallery,
        options: Options,
        progress: Progress = no_progress,
    ) -> Identification:
        frames = recording.frames
        cuts = passages.cut(frames)
        if not cuts:
            return Identification((), np.zeros(frames.f0.shape, np.int16), method=self.name)
        band = self._shared_band(frames, cuts, gallery, progress)
        namer = self.namer(gallery, band, options.closed_set)
        expected = options.talkers
        # Told of more talkers than there are passages, we must find two in one.
        doubt = 0.0 if expected is None else -np.inf if expected > len(cuts) else -1.0

        def voices_in(scene: list[slice]) -> list[Voice]:
            hearings = self.hearings(frames, scene, gallery, band, options.closed_set)
            if expected == 1:
                return [hearing.as_one() for hearing in hearings]
            return [voice for hearing in hearings for voice in hearing.voices(doubt)]

        talkers, scenes = Talkers(namer, expected), list(passages.by_scene(cuts))
        for done, voices in enumerate(side_by_side(voices_in, scenes), 1):
            talkers.add(voices)
            progress(done / len(scenes))
        named = _name(talkers.finish(), namer, options)
        notes = (_TELEPHONE_NOTE,) if band is TELEPHONE and gallery.names else ()
        found, ranking, owners = _report(frames, named, namer, gallery)
        return Identification(found, owners, notes, method=self.name, ranking=ranking)

    def namer(self, gallery: Gallery, band: Band, closed_set: bool = False) -> Namer:
        seconds = (
            gallery.stacked("counts").sum(axis=1) / FRAME_RATE if gallery.names else np.zeros(0)
        )
        return Namer(_prints(gallery, band), seconds, self.background, closed_set)

    def hearings(
        self,
        frames: Frames,
        cuts: list[slice],
        gallery: Gallery,
        band: Band,
        closed_set: bool = False,
    ) -> list[Hearing]:
        """Return the passages of one scene."""
        background, prints = self.background, _prints(gallery, band)
        heard = [Passage.of(frames, rows, band, background) for rows in cuts]
        shortlist = np.argsort(-self._resemblance(heard, prints))[:SHORTLIST]
        scene = Scene(passages.around(frames, cuts), band, gallery, sorted(shortlist), background)
        return [Hearing(passage, scene, prints, background, closed_set) for passage in heard]

    def _resemblance(self, heard: list[Passage], prints: np.ndarray) -> np.ndarray:
        """Score each speaker by the best passage, and the best second, to be had for them."""
        wholes = np.array([passage.vectors.sum(axis=0) for passage in heard])
        seconds = np.concatenate([smooth(passage.vectors.T, 75).T[::25] for passage in heard])
        matches = [prints @ voiceprint(sums, self.background).T for sums in (wholes, seconds)]
        return matches[0].max(axis=1) + matches[1].max(axis=1)

    def _shared_band(
        self, frames: Frames, cuts: list[slice], gallery: Gallery, progress: Progress
    ) -> Band:
        speech = frames.speech
        sample = frames.mel[speech][:: 1 + int(speech.sum()) // 10_000]
        if lacks_treble(np.exp(sample, dtype=np.float32).mean(axis=0)):
            return TELEPHONE
        if gallery.names and (by_telephone := gallery.stacked("telephone")[:, 0]).any():
            # One telephone take in the library should cost only recordings that it might match.
            prints = _prints(gallery, TELEPHONE)[by_telephone]
            for rows in cuts:
                progress(0)
                passage = Passage.of(frames, rows, TELEPHONE, self.background)
                if self._resemblance([passage], prints).max() > _PLAUSIBLE:
                    return TELEPHONE
        return WIDE


def _prints(gallery: Gallery, band: Band) -> np.ndarray:
    if not gallery.names:
        return np.zeros((0, encoder.SIZE), np.float32)
    return gallery.stacked("voiceprints")[:, int(band is TELEPHONE)]


@dataclass(frozen=True, eq=False)
class _Named:
    voice: Voice
    speaker: int | None
    confidence: float


def _name(voices: list[Voice], namer: Namer, options: Options) -> list[_Named]:
    """Name the surest talker first. A name is used once; without a count, namesakes merge."""
    named: list[_Named] = []
    for voice in sorted(voices, key=lambda voice: -namer.ratios(voice).max(initial=-np.inf)):
        taken = [one.speaker for one in named if one.speaker is not None]
        ratios = namer.ratios(voice)
        if options.talkers:
            ratios[taken] = -np.inf
        *chances, stranger = namer.probabilities(ratios)
        best = int(np.argmax(chances)) if chances else None
        brief = voice.frames < _BRIEF_FRAMES and best not in taken
        needed = max(options.min_confidence, _BRIEF_CONFIDENCE * brief)
        if best is None or not (options.closed_set or chances[best] >= needed):
            named.append(_Named(voice, None, stranger))
        elif best in taken:
            named = [
                _Named(one.voice + voice, best, one.confidence) if one.speaker == best else one
                for one in named
            ]
        else:
            named.append(_Named(voice, best, chances[best]))
    return named


def _report(
    frames: Frames, named: list[_Named], namer: Namer, gallery: Gallery
) -> tuple[tuple[Talker, ...], tuple[Match, ...], np.ndarray]:
    spans, owners = turns.follow(frames, [one.voice for one in named])
    order = sorted(range(len(named)), key=lambda index: spans[index][0])
    talkers = tuple(
        Talker(
            number,
            None if (speaker := named[index].speaker) is None else gallery.names[speaker],
            float(named[index].confidence),
            tuple(spans[index]),
            voiceprint(named[index].voice.vector, namer.background),
        )
        for number, index in enumerate(order, 1)
    )
    numbers = np.append(0, np.argsort(order) + 1).astype(np.int16)
    scores = np.max([namer.ratios(one.voice) for one in named], axis=0)
    ranking = tuple(Match(gallery.names[k], float(scores[k])) for k in np.argsort(-scores))
    return talkers, ranking, numbers[owners]
