"""The entry point. Command modules import the library only when they run, so that help is quick."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from twovox.cli import analyze, enroll, evaluate, identify, record, speakers, window
from twovox.cli.console import say

app = typer.Typer(
    help="See and name who is speaking, even when two people talk at once.\n\n"
    "With no command, or only a FILE or --demo, twovox opens its window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
app.command()(window.window)
app.command()(analyze.analyze)
app.command()(analyze.formats)
app.command()(enroll.enroll)
app.command()(identify.identify)
app.add_typer(speakers.app, name="speakers")
app.add_typer(evaluate.app, name="evaluate")
app.command()(record.devices)
app.command()(record.record)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("twovox", version("twovox"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with 0, with 1 if anything failed, or with 2 if it was misused."""
    # The matrices here are small: more threads would only compete with the workers.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Imports make a million objects and no garbage; looking for some takes a tenth of the start.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or _is_for_window(arguments[0]):
        arguments.insert(0, "window")
    try:
        app(arguments, prog_name="twovox")
    except Exception as error:
        from twovox.dsp import TwovoxError

        if not isinstance(error, TwovoxError | OSError):
            raise
        say(str(error))
        sys.exit(1)


def _is_for_window(first: str) -> bool:
    """A bare word that is neither a command nor a file is a mistyped command."""
    if first in ("--help", "-h", "--version", *typer.main.get_group(app).commands):
        return False
    return not first.isalpha() or Path(first).exists()
