"""One job for each of many files, on all cores, where a bad file does not stop the rest."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from twovox.dsp import AudioFile, Progress, TwovoxError, no_progress, stage

Result = TypeVar("Result")

_WORTH_WORKERS_SECONDS = 60
"""Less audio than this is done sooner than worker processes start."""
_IDLE_SECONDS = 60
"""Workers end by themselves after this long, even if their program was killed."""
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

_work: Any = None
"""In a worker process, its job. It is sent once, so that what it caches serves every file."""


def for_each_file(
    work: Callable[[Path, Progress], Result], paths: Sequence[Path], progress: Progress
) -> Iterator[tuple[Path, Result | TwovoxError]]:
    """Yield each path with its result or its error, as they finish. ``work`` must pickle."""
    if (workers := _workers_for(paths)) > 1:
        yield from _in_processes(work, paths, progress, workers)
        return
    for number, path in enumerate(paths):
        step = stage(progress, number / len(paths), (number + 1) / len(paths))
        yield path, _attempt(work, path, step)


def _workers_for(paths: Sequence[Path]) -> int:
    totals = accumulate(map(_duration, paths))
    if len(paths) < 2 or all(total <= _WORTH_WORKERS_SECONDS for total in totals):
        return 1
    from joblib import cpu_count

    return min(cpu_count(), len(paths))


def _in_processes(
    work: Callable[[Path, Progress], Result],
    paths: Sequence[Path],
    progress: Progress,
    workers: int,
) -> Iterator[tuple[Path, Result | TwovoxError]]:
    # joblib.Parallel blocks until a file is finished; its executor lets Cancel act at once.
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, initializer=_adopt, initargs=(work,), env=_ONE_THREAD
    )
    waiting, running, finished = list(reversed(paths)), dict[Any, Path](), 0
    try:
        while waiting or running:
            while waiting and len(running) < 2 * workers:
                running[pool.submit(_run, waiting[-1])] = waiting[-1]
                waiting.pop()
            progress(finished / len(paths))
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                finished += 1
                yield running.pop(future), future.result()
    except BrokenProcessPool as error:
        raise TwovoxError(
            "A worker process was stopped, most likely for lack of memory. "
            "Close other programs, or work on the longest files one at a time."
        ) from error
    finally:
        pool.shutdown(kill_workers=bool(running))


def _duration(path: Path) -> float:
    try:
        return AudioFile(path).duration or _WORTH_WORKERS_SECONDS
    except TwovoxError:
        return 0.0


def _adopt(work: object) -> None:
    global _work
    _work = work


def _run(path: Path) -> object:
    return _attempt(_work, path, no_progress)


class _Cancelled(BaseException):
    """Carries what a progress callback raised past the handling of a file's own errors."""


def _attempt(
    work: Callable[[Path, Progress], Result], path: Path, progress: Progress
) -> Result | TwovoxError:
    def report(share: float) -> None:
        try:
            progress(share)
        except Exception as error:
            raise _Cancelled(error) from None

    try:
        return work(path, report)
    except _Cancelled as cancelled:
        raise cancelled.args[0] from None
    except TwovoxError as error:
        return error
    except Exception as error:
        logging.getLogger("twovox").exception("Unexpected error in %s", path)
        return TwovoxError(f"twovox met an unexpected error ({error!r}). Please report it.")
