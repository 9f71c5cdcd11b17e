"""Who may be speaking: the library in use, and how its speakers are to be named."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from twovox.gui.control.jobs import Jobs
from twovox.gui.state import demo
from twovox.models import Library, Options, Speaker
from twovox.models.pipeline import Request
from twovox.models.project import Project


class Roster(QObject):
    """The window's view of a library, which is read on a worker because it may be locked."""

    changed = Signal()
    """The speakers were read again, or the method or the options changed."""

    def __init__(self, jobs: Jobs, path: Path | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.library = self._own = Library(path)
        self.demo_library = demo.library()
        self.speakers: list[Speaker] = []
        self.method = "auto"
        self.options = Options()

    @property
    def in_demo(self) -> bool:
        return self.library is self.demo_library

    @property
    def names(self) -> list[str]:
        return [speaker.name for speaker in self.speakers]

    @property
    def state(self) -> object:
        """Compares equal for as long as the same question would get the same answer."""
        return self.library.path, self.speakers, self.method, self.options

    def request(self, project: Project) -> Request:
        """Return what the window asks of the pipeline about a recording."""
        return Request(
            self.library,
            self.method,
            self.options,
            project.settings,
            channels=project.channels,
            separate=project.separate,
        )

    def use(self, library: Library) -> None:
        self.library, self.speakers, self.options = library, [], Options()
        if not self.in_demo:
            self._own = library
        self.changed.emit()
        self.reload()

    def leave_demo(self) -> None:
        if self.in_demo:
            self.use(self._own)

    def reload(self) -> None:
        """Read the speakers again. Call it after changing the library."""
        library = self.library
        self._jobs.start("roster", lambda _: library.speakers(), self._on_speakers)

    def set_method(self, method: str) -> None:
        self.configure(method, self.options)

    def configure(self, method: str, options: Options) -> None:
        if (method, options) != (self.method, self.options):
            self.method, self.options = method, options
            self.changed.emit()

    def _on_speakers(self, speakers: list[Speaker]) -> None:
        self.speakers = speakers
        among = tuple(name for name in self.options.among if name in self.names)
        self.options = replace(self.options, among=among)
        self.changed.emit()
