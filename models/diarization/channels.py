"""Calls and lapel microphones: each channel of a recording is one talker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twovox.dsp import (
    Frames,
    PitchSettings,
    Progress,
    Recording,
    Source,
    State,
    no_progress,
    stage,
)
from twovox.dsp.frames import bridge, runs
from twovox.models.diarization.matching import in_speaking_order
from twovox.models.identification import (
    MIN_SPEECH_SECONDS,
    candidates,
    has_speech,
    identify,
    nobody,
)
from twovox.models.library import Library
from twovox.models.results import Identification, Match, Options

_SAME_PITCH_OCTAVES = 0.07
_FAINT_DB = 15.0
"""A pitch this far below another channel's sound is taken as that sound, whatever its value."""
_SHORTEST_CONTOUR, _LONGEST_PAUSE = 5, 25


@dataclass(frozen=True, eq=False)
class _Channel:
    source: Source
    number: int
    channels: int = 1

    @property
    def rate(self) -> int:
        return self.source.rate

    @property
    def start(self) -> float:
        return self.source.start

    def blocks(self, progress: Progress = no_progress) -> Iterator[np.ndarray]:
        return (block[:, self.number, None] for block in self.source.blocks(progress))


def identify_channels(
    source: Source,
    library: Library | None = None,
    method: str = "auto",
    options: Options = Options(),
    settings: PitchSettings = PitchSettings(),
    progress: Progress = no_progress,
) -> tuple[Frames, Identification]:
    """Analyse and name each channel by itself, and return them as one recording.

    A voice that leaks into other channels belongs to the channel where it is loudest.
    """
    count, options = source.channels, replace(options, talkers=1)
    enrolled = candidates(library, method, options).names
    heard: list[Recording] = []
    for n in range(count):
        channel = Recording(_Channel(source, n), settings)
        channel.analyze(stage(progress, n / count / 2, (n + 1) / count / 2))
        if has_speech(channel):
            heard.append(channel)
    own = _without_leaks(heard) if heard else ()
    voices = [one for one in own if one.frames.speech_seconds >= MIN_SPEECH_SECONDS]
    if not voices:
        return channel.frames, nobody(channel, method, "No channel holds enough speech.")
    edges = np.linspace(0.5, 1, len(voices) + 1).tolist()
    answers = [
        identify(voice, library, method, options, stage(progress, *edges[n : n + 2]))
        for n, voice in enumerate(voices)
    ]
    talkers, free = [], list(enrolled)
    found = [(answer.talkers[0], n) for n, answer in enumerate(answers) if answer.talkers]
    for talker, n in sorted(found, key=lambda pair: -pair[0].confidence):
        if talker.name is not None and talker.name not in free:
            # A surer channel has this name, and no one speaks on two.
            rest = replace(options, among=tuple(free), closed_set=options.closed_set and bool(free))
            talker = identify(voices[n], library if free else None, method, rest).talkers[0]
        free = [name for name in free if name != talker.name]
        segments = tuple(voices[n].frames.spans(bridge(voices[n].frames.speech, _LONGEST_PAUSE)))
        talkers.append(replace(talker, id=n + 1, segments=segments))
    frames, owners = _combined([voice.frames for voice in voices])
    found_all = Identification(tuple(talkers), owners, method=method, ranking=_ranking(answers))
    return frames, in_speaking_order(found_all)


def _ranking(answers: Sequence[Identification]) -> tuple[Match, ...]:
    """Rank each speaker by their best score on any channel."""
    best: dict[str, Match] = {}
    for match in sorted((m for one in answers for m in one.ranking), key=lambda m: -m.score):
        best.setdefault(match.name, match)
    return tuple(best.values())


def _without_leaks(channels: Sequence[Recording]) -> Iterator[Recording]:
    """Leave each channel its own talker's pitch, in the first track."""
    analyses = [channel.frames for channel in channels]
    # Half of the difference between the channels' peaks is put down to gain. All of it would
    # raise the channel of someone who never speaks to the level of the voices that leak into it.
    levels = np.array([one.level - np.percentile(one.level, 99) / 2 for one in analyses])
    window = np.ones(5) / 5
    levels = np.array([np.convolve(level, window)[2:-2] for level in levels])
    for number, frames in enumerate(analyses):
        mine = np.isfinite(frames.f0)
        for other, rival in enumerate(analyses):
            ahead = levels[other] - levels[number]
            louder = (ahead > 0) | ((ahead == 0) & (other < number))
            strongest = np.nan_to_num(rival.confidence, nan=-1).argmax(axis=1)[:, None]
            octaves = np.log2(frames.f0 / np.take_along_axis(rival.f0, strongest, axis=1))
            same = np.abs(octaves - octaves.round()) < _SAME_PITCH_OCTAVES
            mine &= ~(louder[:, None] & same) & (ahead < _FAINT_DB)[:, None]
        voiced = mine.any(axis=1)
        for start, end in runs(voiced):
            voiced[start:end] = end - start >= _SHORTEST_CONTOUR
        best = np.where(mine, frames.confidence, -1).argmax(axis=1)
        f0, confidence = np.full((2, len(frames), 2), np.nan, frames.f0.dtype)
        f0[voiced, 0] = frames.f0[voiced, best[voiced]]
        confidence[voiced, 0] = frames.confidence[voiced, best[voiced]]
        loudest = (levels[number] >= levels.max(axis=0)) & (frames.state != State.SILENCE)
        state = np.select([voiced, loudest], [State.USABLE, State.UNVOICED], State.SILENCE)
        own = replace(frames, f0=f0, confidence=confidence, state=state.astype(np.uint8))
        yield Recording(channels[number].source, channels[number].settings, own)


def _combined(voices: Sequence[Frames]) -> tuple[Frames, np.ndarray]:
    """Lay the voices' contours on two tracks, and return them with their owners."""
    f0, confidence = np.full((2, len(voices[0]), 2), np.nan, voices[0].f0.dtype)
    owners = np.zeros(f0.shape, np.int16)
    for number, voice in enumerate(voices):
        for start, end in runs(voice.voiced):
            order = [number % 2, 1 - number % 2]
            track = min(order, key=lambda track: np.count_nonzero(owners[start:end, track]))
            rows = start + np.flatnonzero(owners[start:end, track] == 0)
            f0[rows, track], confidence[rows, track] = voice.f0[rows, 0], voice.confidence[rows, 0]
            owners[rows, track] = number + 1
    loudest = {
        name: np.max([getattr(voice, name) for voice in voices], axis=0)
        for name in ("state", "level", "cochleagram", "mel")
    }
    loudest["state"][owners.all(axis=1)] = State.OVERLAP
    return replace(voices[0], f0=f0, confidence=confidence, **loudest), owners
