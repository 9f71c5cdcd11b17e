"""Who is speaking now: answers about the last few seconds, joined into one steady account."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from twovox.dsp import spans
from twovox.dsp.frames import FRAME_RATE, Frames
from twovox.models.diarization.matching import match_talkers
from twovox.models.methods.auto import link_voiceprints
from twovox.models.results import Identification, Match, Talker

WINDOW = 4.0
"""Seconds that each answer should cover."""
LEAST_SPEECH = 1.0
"""Seconds of speech in a window below which an answer would be a guess."""

# A turn's first second is easily misjudged, so later answers may rewrite this many seconds.
_REVISED = 2.5
# A talker stays announced through a pause this long.
_PAUSE = 1.0
# A change of turn often looks like a third voice for a moment, so a stranger must last this long.
_STRANGER_SECONDS = 1.5
_SURE = 0.9
_SCORE_HALF_LIFE = 1.0


@dataclass(frozen=True)
class Account:
    """Everyone heard so far, and who is speaking at the end of it."""

    identification: Identification
    """Of the whole take so far. Its ranking is smoothed over recent answers."""
    speaking: tuple[Talker, ...]
    """Those who speak now, and whom two answers in a row, or one sure answer, have found."""


@dataclass(eq=False)
class _Track:
    """One talker through the whole take."""

    id: int
    name: str | None
    confidence: float = 0.0
    segments: spans.Spans = ()
    embedding: np.ndarray | None = None

    @property
    def established(self) -> bool:
        return self.name is not None or spans.seconds(self.segments) >= _STRANGER_SECONDS

    def talker(self) -> Talker:
        return Talker(self.id, self.name, self.confidence, self.segments, self.embedding)

    def forget_after(self, time: float) -> None:
        self.segments = tuple((a, min(b, time)) for a, b in self.segments if a < time)

    def extend(self, talker: Talker, since: float) -> None:
        fresh = spans.without(talker.segments, [(0.0, since)])
        if talker.embedding is not None and self.embedding is not None:
            total = self.embedding * spans.seconds(self.segments)
            total += talker.embedding * spans.seconds(fresh)
            self.embedding = total / np.linalg.norm(total)
        else:
            self.embedding = talker.embedding
        self.segments = spans.union([*self.segments, *fresh])
        self.confidence = talker.confidence


class Rolling:
    """Joins the identifications of overlapping windows. A talker keeps one id throughout."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._last_heard: list[_Track] = []
        self._scores: dict[str, float] = {}
        self._owners = np.zeros((0, 2), np.int16)
        self._end = 0.0

    def add(self, answer: Identification, window: Frames) -> Account:
        """Take the answer about the newest window of frames."""
        start, end = window.first / FRAME_RATE, (window.first + len(window)) / FRAME_RATE
        first = round(max(start, min(self._end, end - _REVISED)) * FRAME_RATE)
        since = round((first - 0.5) / FRAME_RATE, 3)  # Segments end between frames.
        recent = [talker for talker in answer.talkers if talker.segments[-1][1] > since]
        tracks = self._follow(recent, since)
        if recent:
            self._smooth(answer.ranking, end - self._end)

        ids = np.zeros(len(answer.talkers) + 1, answer.owners.dtype)
        ids[[talker.id for talker in recent]] = [track.id for track in tracks]
        ranking = sorted(self._scores.items(), key=lambda entry: -entry[1])
        shown = [track for track in self._tracks if track.established]
        fresh = ids[answer.owners[first - window.first :]]
        earlier = self._owners[:first]
        self._owners = np.concatenate([np.pad(earlier, ((0, first - len(earlier)), (0, 0))), fresh])
        whole = replace(
            answer,
            talkers=tuple(track.talker() for track in shown),
            ranking=tuple(Match(*entry) for entry in ranking),
            owners=self._owners * np.isin(self._owners, [track.id for track in shown]),
        )
        speaking = tuple(
            track.talker()
            for track in sorted(tracks, key=lambda track: track.id)
            if track.established
            and track.segments[-1][1] > end - _PAUSE
            and (track in self._last_heard or (track.name and track.confidence >= _SURE))
        )
        self._last_heard, self._end = tracks, end
        return Account(whole, speaking)

    def _follow(self, talkers: list[Talker], since: float) -> list[_Track]:
        """Rewrite the account from ``since`` on, and return each talker's track."""
        known: dict[int, _Track] = {}
        for talker in talkers:
            free = [t for t in self._tracks if t.name == talker.name and t not in known.values()]
            if track := next(iter(free), None) if talker.name else _same_stranger(talker, free):
                known[talker.id] = track
        for track in self._tracks:
            track.forget_after(since)
        for track in [track for track in self._tracks if track not in known.values()]:
            if not (track.segments and track.established):
                self._tracks.remove(track)
                self._owners[self._owners == track.id] = 0

        for talker in talkers:
            if talker.id not in known:
                taken = {track.id for track in self._tracks}
                known[talker.id] = _Track(next(n for n in count(1) if n not in taken), talker.name)
                self._tracks.append(known[talker.id])
            known[talker.id].extend(talker, since)
        return [known[talker.id] for talker in talkers]

    def _smooth(self, ranking: tuple[Match, ...], elapsed: float) -> None:
        kept = 0.5 ** (elapsed / _SCORE_HALF_LIFE)
        self._scores = {
            match.name: kept * self._scores.get(match.name, match.score) + (1 - kept) * match.score
            for match in ranking
        }


def _same_stranger(talker: Talker, strangers: list[_Track]) -> _Track | None:
    """Find a stranger again: by their voice or, if the method gives none, by unbroken speech."""
    if talker.embedding is None:
        same = match_talkers([talker], [track.talker() for track in strangers], least_share=0)
        return next((track for track in strangers if track.id == same.get(talker.id)), None)
    voices = [track for track in strangers if track.embedding is not None]
    if not voices:
        return None
    *labels, own = link_voiceprints(
        np.array([*(track.embedding for track in voices), talker.embedding]),
        np.array([*(spans.seconds(track.segments) for track in voices), talker.seconds]),
        np.array([0] * len(voices) + [1]),
    )
    return voices[labels.index(own)] if own in labels else None
