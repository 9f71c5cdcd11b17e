"""Where the user is in a recording: what is in view, what is selected, and the cursor."""

from PySide6.QtCore import QObject, Signal

from twovox.dsp.spans import Span

NARROWEST = 0.01
LIVE_WIDTH = 10.0
FIRST_WIDTH = 30.0


class Viewport(QObject):
    """All in seconds, and always inside the recording."""

    moved = Signal()
    """The visible span or the recording's length changed."""
    selected = Signal()
    pointed = Signal()
    """The cursor or the playhead moved."""
    chose = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.length = 0.0
        self.visible: Span = (0.0, LIVE_WIDTH)
        self.selection: Span | None = None
        self.cursor = 0.0
        self.playhead: float | None = None
        """Where playback or recording has got to, while there is one."""
        self.talker = 0
        """The id of the talker whom corrections and playback apply to, or 0."""

    @property
    def width(self) -> float:
        return self.visible[1] - self.visible[0]

    @property
    def focus(self) -> float:
        """The instant that the readouts and the correlogram show."""
        return self.cursor if self.playhead is None else self.playhead

    def reset(self, length: float) -> None:
        """Go to the start of a recording. A length of 0 is one that has yet to grow."""
        self.length, self.playhead, self.talker = length, None, 0
        self.visible = (0.0, min(length, FIRST_WIDTH) or LIVE_WIDTH)
        self.moved.emit()
        self.point(0.0)

    def set_length(self, length: float) -> None:
        if length != self.length:
            self.length = length
            self.moved.emit()

    def show(self, start: float, end: float) -> None:
        """Show a span, or as nearly as the recording allows."""
        # A take that is still shorter than the view keeps its scale while it grows.
        widest = max(self.length, self.width if self.playhead is not None else NARROWEST)
        width = min(max(end - start, NARROWEST), widest)
        start = max(min((start + end - width) / 2, self.length - width), 0.0)
        if (start, start + width) != self.visible:
            self.visible = (start, start + width)
            self.moved.emit()

    def show_all(self) -> None:
        self.show(0.0, self.length)

    def show_selection(self) -> None:
        self.show(*self.selection or self.visible)

    def pan(self, seconds: float) -> None:
        self.show(self.visible[0] + seconds, self.visible[1] + seconds)

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Magnify, keeping one instant in its place: the cursor if it is in view."""
        start, end = self.visible
        if about is None:
            about = self.focus if start <= self.focus <= end else (start + end) / 2
        factor = min(factor, self.width / NARROWEST)
        self.show(about - (about - start) / factor, about + (end - about) / factor)

    def reveal(self, time: float) -> None:
        """Turn the page if an instant is out of view."""
        if not self.visible[0] <= time <= self.visible[1]:
            self.pan(time - self.visible[0] - 0.1 * self.width)

    def point(self, time: float) -> None:
        """Put the cursor somewhere, and select nothing."""
        self.select(time, time)

    def select(self, anchor: float, edge: float, cursor: float | None = None) -> None:
        """Select between two instants. The cursor goes to the second, unless it is given."""
        times = (anchor, edge, edge if cursor is None else cursor)
        anchor, edge, self.cursor = (min(max(time, 0.0), self.length) for time in times)
        selection = (min(anchor, edge), max(anchor, edge)) if anchor != edge else None
        if selection != self.selection:
            self.selection = selection
            self.selected.emit()
        self.pointed.emit()

    def far_edge(self, time: float) -> float:
        """Return the edge of the selection that stays when the nearer one moves to ``time``."""
        return max(self.selection or (self.cursor,), key=lambda edge: abs(edge - time))

    def set_playhead(self, time: float | None) -> None:
        self.playhead = time
        self.pointed.emit()

    def choose(self, talker: int) -> None:
        if talker != self.talker:
            self.talker = talker
            self.chose.emit()
