"""Messages and progress, which go to standard error so that results can be piped."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from twovox.models.batch import FileResult


def say(text: str) -> None:
    print(text, file=sys.stderr)


def report(result: "FileResult") -> None:
    """Tell a file's error and notes, each with the name of the file."""
    for message in filter(None, (result.error, *result.notes)):
        if str(result.path) in message:
            say(message)
        elif message.startswith(result.path.name):
            say(f"{result.path}{message.removeprefix(result.path.name)}")
        else:
            say(f"{result.path}: {message}")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a `dsp.Progress` that draws a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(escape(title), total=1)
        yield lambda share: bar.update(task, completed=share)
