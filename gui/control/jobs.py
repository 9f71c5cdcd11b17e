"""Slow work off the GUI thread, with progress and Cancel, where the newest request wins."""

import itertools
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from twovox.dsp.audio import Progress
from twovox.dsp.errors import TwovoxError

Result = TypeVar("Result")
OnError = Callable[[str], None]


class Cancelled(Exception):
    """Unwinds a worker whose job is no longer wanted."""


@dataclass(eq=False)
class Job:
    """One request. Those with a label are shown to the user, who may cancel them."""

    key: str
    label: str
    work: Callable[[Progress], Iterator[Any]]
    each: Callable[[Any], None]
    ended: Callable[[], None] | None = None
    failed: OnError | None = None
    share: float = 0.0
    cancelled: threading.Event = field(default_factory=threading.Event)

    def progress(self, share: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.share = share


class Jobs(QObject):
    """Runs jobs, one at a time for each key. Every callback runs on the GUI thread."""

    changed = Signal()
    """A labelled job began or ended."""
    failed = Signal(str)
    """In plain words, why a job with no ``failed`` callback of its own did not finish."""
    aborted = Signal(str)
    """The user cancelled the job with this key."""
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._workers: dict[str, ThreadPoolExecutor] = {}
        self._current: dict[str, Job] = {}
        self._waiting: dict[str, Job] = {}
        self._numbers = itertools.count()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        key: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        *,
        label: str = "",
        failed: OnError | None = None,
    ) -> None:
        """Run ``work(progress)`` and then ``done(result)``, cancelling this key's earlier job."""
        self.stream(key, partial(_once, work), done, label=label, failed=failed)

    def stream(
        self,
        key: str,
        work: Callable[[Progress], Iterator[Result]],
        each: Callable[[Result], None],
        *,
        label: str = "",
        ended: Callable[[], None] | None = None,
        failed: OnError | None = None,
    ) -> None:
        """Like `start`, for work that yields results. ``ended`` follows the last one."""
        self.cancel(key)
        self._submit(Job(key, label, work, each, ended, failed))

    def refresh(self, key: str, work: Callable[[], Result], done: Callable[[Result], None]) -> None:
        """Run brief work that is asked for constantly, such as a picture that follows the cursor.

        The running job still delivers, or a moving cursor would never get a picture. Of those
        that arrive meanwhile, only the newest runs.
        """
        job = Job(key, "", partial(_once, lambda _: work()), done)
        if key in self._current:
            self._waiting[key] = job
        else:
            self._submit(job)

    def queue(
        self,
        key: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        *,
        label: str = "",
    ) -> None:
        """Like `start`, but waits its turn. With no label it runs even if the window closes."""
        self._submit(Job(f"{key}#{next(self._numbers)}", label, partial(_once, work), done))

    def cancel(self, key: str) -> None:
        """Stop a job at its next report of progress. None of its callbacks runs after this."""
        self._waiting.pop(key, None)
        if job := self._current.get(key):
            job.cancelled.set()
            self._retire(job)

    def abort(self, key: str) -> None:
        """Cancel a job on the user's word."""
        self.cancel(key)
        self.aborted.emit(key)

    def running(self, key: str) -> bool:
        return key in self._current

    @property
    def idle(self) -> bool:
        return not self._current

    @property
    def shown(self) -> list[Job]:
        """The labelled jobs under way, oldest first."""
        return [job for job in self._current.values() if job.label]

    def shutdown(self) -> None:
        """Cancel all that may be cancelled, and wait for the workers."""
        for job in list(self._current.values()):
            if job.label or "#" not in job.key:
                self.cancel(job.key)
        while self._workers:
            self._workers.popitem()[1].shutdown()

    def _submit(self, job: Job) -> None:
        key = job.key.partition("#")[0]
        if key not in self._workers:
            self._workers[key] = ThreadPoolExecutor(1, f"twovox-{key}")
        self._current[job.key] = job
        self._workers[key].submit(self._run, job)
        if job.label:
            self.changed.emit()

    def _run(self, job: Job) -> None:
        try:
            job.progress(0.0)
            for result in job.work(job.progress):
                self._posted.emit(partial(self._deliver, job, result))
                job.progress(job.share)
        except Cancelled:
            return
        except Exception as error:
            self._posted.emit(partial(self._end, job, explain(error)))
        else:
            self._posted.emit(partial(self._end, job, None))

    def _call(self, callback: Callable[[], None]) -> None:
        callback()

    def _deliver(self, job: Job, result: object) -> None:
        try:
            if not job.cancelled.is_set():
                job.each(result)
        except (OSError, TwovoxError) as error:
            # Later results would build on one that was never taken in.
            self._end(job, explain(error))
            job.cancelled.set()

    def _end(self, job: Job, error: str | None) -> None:
        if job.cancelled.is_set():
            return
        self._retire(job)
        if error is not None:
            (job.failed or self.failed.emit)(error)
        elif job.ended:
            job.ended()

    def _retire(self, job: Job) -> None:
        del self._current[job.key]
        if following := self._waiting.pop(job.key, None):
            self._submit(following)
        if job.label:
            self.changed.emit()


def explain(error: BaseException) -> str:
    """Return what to tell the user about an error. One that nobody expected is also logged."""
    if isinstance(error, TwovoxError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    logging.getLogger("twovox").error("Unexpected error", exc_info=error)
    return f"twovox met an unexpected error ({error!r}). The terminal has the details."


def _once(work: Callable[[Progress], Result], progress: Progress) -> Iterator[Result]:
    yield work(progress)
