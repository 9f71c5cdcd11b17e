"""The user's edits, with undo and redo."""

from collections.abc import Sequence

from twovox.models.edits import Edit


class History:
    """A step is the edits that one command made."""

    def __init__(self, edits: Sequence[Edit] = ()) -> None:
        self.all = tuple(edits)
        """Every edit, those that were undone included."""
        self._ends = list(range(len(edits) + 1))
        self._done = len(edits)

    @property
    def edits(self) -> tuple[Edit, ...]:
        """The edits in force."""
        return self.all[: self._ends[self._done]]

    @property
    def undoable(self) -> str:
        """The title of the step that Undo would take back; empty if there is none."""
        return self.edits[-1].title if self._done else ""

    @property
    def redoable(self) -> str:
        return next((edit.title for edit in self.all[len(self.edits) :]), "")

    def push(self, edits: Sequence[Edit]) -> None:
        self.all = (*self.edits, *edits)
        self._done += 1
        self._ends[self._done :] = [len(self.all)]

    def move(self, steps: int) -> None:
        """Undo with -1, redo with 1."""
        self._done = min(max(self._done + steps, 0), len(self._ends) - 1)
