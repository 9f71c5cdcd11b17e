"""Turning the selection and the chosen talker into edits."""

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from twovox.dsp.spans import Span, seconds, within
from twovox.gui.dialogs.name import NameDialog
from twovox.gui.state.document import Document
from twovox.gui.state.roster import Roster
from twovox.models import Talker
from twovox.models.edits import ChoosePitch, MarkUnusable, MoveEdges, Reassign, SwapTracks, Unvoice

SAME_PITCH = 1.04
"""Candidates nearer to a pitch than this ratio are that pitch."""


class Corrections(QObject):
    noted = Signal(str)

    def __init__(self, document: Document, roster: Roster, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._view, self._roster, self._window = (
            document,
            document.view,
            roster,
            window,
        )

    @property
    def _span(self) -> Span:
        assert self._view.selection is not None
        return self._view.selection

    @property
    def _labels(self) -> dict[int, str]:
        return self._document.identification.labels if self._document.identification else {}

    @property
    def _talker(self) -> Talker | None:
        """The chosen talker if they speak in the selection, or else whoever speaks most in it."""
        found = self._document.identification
        speech = {
            t: seconds(within(t.segments, [self._span])) for t in (found.talkers if found else ())
        }
        chosen = self._document.chosen_talker
        return (
            chosen
            if chosen and speech[chosen]
            else max(speech, key=speech.__getitem__, default=None)
        )

    @property
    def others(self) -> list[str]:
        """The talkers to whom the selection could be given."""
        giver = self._talker
        return [label for talker, label in self._labels.items() if giver and talker != giver.id]

    def reassign(self, to: str | None) -> None:
        """Give a talker's part of the selection to someone else, or to nobody."""
        if (talker := self._speaking()) is not None:
            self._document.edit(
                Reassign(*self._span, talker.id, self._document.talker_id(to or "") or to)
            )
            self._view.choose(self._document.talker_id(to or ""))

    def ask_talker(self) -> None:
        known = list(dict.fromkeys([*self.others, *self._roster.names]))
        NameDialog(
            self._window, "Reassign", "Who speaks in the selection?", known, self.reassign
        ).open()

    def fit_segment(self) -> None:
        """Move the edges of the talker's segment that the selection covers most."""
        if (talker := self._speaking()) is not None:
            segment = max(talker.segments, key=lambda span: seconds(within([span], [self._span])))
            self._document.edit(MoveEdges(*segment, talker.id, *self._span))

    def _speaking(self) -> Talker | None:
        talker = self._talker
        if talker and within(talker.segments, [self._span]):
            return talker
        self.noted.emit("Nobody speaks in the selection. Drag a segment's edge to extend it.")
        return None

    def mark_unusable(self) -> None:
        self._document.edit(MarkUnusable(*self._span))

    def swap(self) -> None:
        self._document.edit(SwapTracks(*self._span))

    def unvoice(self) -> None:
        """Remove the chosen talker's pitch from the selection, or both pitches."""
        frames = self._document.frames
        assert frames is not None
        frames = frames.between(*self._span)
        owned = self._document.owned()[frames.first :][: len(frames)]
        edits = [
            Unvoice(*span, track) for track in range(2) for span in frames.spans(owned[:, track])
        ]
        if edits:
            self._document.edit(*edits)
        else:
            self.noted.emit("The chosen talker has no pitch in the selection.")

    def candidates(self) -> list[float]:
        """Return the pitches weighed at the cursor but not chosen, highest first."""
        frame = self._document.frame_at(self._view.cursor)
        weighed = frame.candidates[0].tolist() if frame else []
        taken = [hertz for hertz, _ in self._document.voices_at(self._view.cursor)]
        free = [
            hertz
            for hertz in weighed
            if hertz > 0 and not any(1 / SAME_PITCH < hertz / other < SAME_PITCH for other in taken)
        ]
        return sorted(free, reverse=True)

    def step_candidate(self, direction: int) -> None:
        """Choose the nearest candidate above or below the pitch at the cursor."""
        frame = self._document.frame_at(self._view.cursor)
        now = frame.f0[0, self._track(frame.first)] if frame else np.nan
        beyond = [hertz for hertz in self.candidates() if not (hertz - now) * direction <= 0]
        if beyond:
            self.choose(beyond[-1] if direction > 0 else beyond[0])
        else:
            way = "higher" if direction > 0 else "lower"
            self.noted.emit(f"The tracker weighed no {way} pitch at the cursor.")

    def choose(self, hertz: float) -> None:
        """Follow a candidate through the selection, or through the contour at the cursor."""
        frames, time = self._document.frames, self._view.cursor
        frame = self._document.frame_at(time)
        assert frames is not None and frame is not None
        track = self._track(frame.first)
        voiced = np.isfinite(frames.f0[:, track])
        alike = frames.spans(voiced == voiced[frame.first])
        start, end = self._view.selection or next(
            span for span in alike if span[1] > frame.times[0]
        )
        self._document.edit(ChoosePitch(start, end, track, time, hertz))

    def _track(self, number: int) -> int:
        """Return the track of the chosen talker in a frame; if they have none, a free one."""
        frames, owned = self._document.frames, self._document.owned()[number]
        assert frames is not None
        return int(np.argmax(owned if owned.any() else np.isnan(frames.f0[number])))
