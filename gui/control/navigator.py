"""Moving the cursor, the selection and the chosen talker from the keyboard."""

from twovox.dsp import FRAME_RATE, State
from twovox.gui.state.document import Document


class Navigator:
    def __init__(self, document: Document) -> None:
        self._document, self._view = document, document.view

    def go(self, time: float) -> None:
        self._view.point(time)
        self._view.reveal(self._view.cursor)

    def step(self, direction: int, *, extend: bool = False) -> None:
        """Move by a hundredth of the view, in whole frames."""
        view = self._view
        time = (
            round(view.cursor * FRAME_RATE) + direction * max(round(view.width), 1)
        ) / FRAME_RATE
        view.select(view.far_edge(view.cursor) if extend else time, time)
        view.reveal(view.cursor)

    def next_segment(self, direction: int) -> None:
        """Select the chosen talker's next or previous segment; with none chosen, a voiced one."""
        view, frames = self._view, self._document.frames
        if talker := self._document.chosen_talker:
            spans = list(talker.segments)
        else:
            states = (State.USABLE, State.OVERLAP)
            spans = (
                [span for state in states for span in frames.spans(frames.state == state)]
                if frames
                else []
            )
        here = view.selection or (view.cursor, view.cursor)
        if direction > 0:
            found = min((span for span in spans if span > here), default=None)
        else:
            found = max((span for span in spans if span[0] < here[0]), default=None)
        if found:
            view.select(*found, cursor=sum(found) / 2)
            view.reveal(found[1])
            view.reveal(found[0])

    def next_talker(self, direction: int) -> None:
        found = self._document.identification
        ids = [0, *(found.labels if found else ())]
        self._view.choose(ids[(ids.index(self._view.talker) + direction) % len(ids)])
