"""twovox speakers: looking after the library."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twovox.cli.console import progress_bar, say
from twovox.cli.options import LibraryPath

if TYPE_CHECKING:
    from twovox.models import Library

app = typer.Typer(
    help="List, rename, merge, remove, export or import speakers.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="An enrolled speaker.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]


@app.command("list")
def list_speakers(library: LibraryPath = None) -> None:
    """Show each name, seconds of speech and takes, between tabs."""
    opened = _open(library)
    speakers = opened.speakers()
    if not speakers:
        say(f"No one is enrolled in {opened.path}. Add someone with: twovox enroll NAME FILE")
    for speaker in speakers:
        takes = f"{speaker.takes} take{'s' * (speaker.takes != 1)}"
        warning = "\ttoo little speech" * speaker.too_little
        print(f"{speaker.name}\t{speaker.seconds:.1f} s\t{takes}{warning}")


@app.command()
def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="A name not in use.")],
    library: LibraryPath = None,
) -> None:
    """Give a speaker another name."""
    _open(library).rename(name, new_name)
    say(f"Renamed {name} to {new_name}.")


@app.command()
def merge(
    name: Name,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The name that stays.")],
    library: LibraryPath = None,
    yes: Yes = False,
) -> None:
    """Move NAME's takes to INTO, who is the same person."""
    _confirm(f"Merge {name} into {into}? They cannot be parted again.", yes)
    _open(library).merge(name, into)
    say(f"Merged {name} into {into}.")


@app.command()
def remove(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="Enrolled speakers.")],
    library: LibraryPath = None,
    yes: Yes = False,
) -> None:
    """Erase speakers, with their audio and models."""
    _confirm(f"Erase {', '.join(names)}? This cannot be undone.", yes)
    _open(library).remove(*names)
    say(f"Erased {', '.join(names)}.")


@app.command()
def export(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The new library file.")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="Whom [default: everyone].")
    ] = None,
    library: LibraryPath = None,
) -> None:
    """Copy speakers, with their audio, to a new library file."""
    _open(library).export(out, names or ())
    print(out)


@app.command("import")
def import_speakers(
    other: Annotated[
        Path, typer.Argument(metavar="OTHER", help="A library file, or an export of one.")
    ],
    library: LibraryPath = None,
) -> None:
    """Add another library's speakers. Equal names are taken to be one person."""
    with progress_bar("Importing") as progress:
        added = _open(library).import_from(other, progress)
    say(f"Imported {added} new take{'s' * (added != 1)}.")


def _open(path: Path | None) -> "Library":
    from twovox.models import Library

    return Library(path)


def _confirm(question: str, yes: bool) -> None:
    """Ask a person at a terminal. A script has said what it wants."""
    if not yes and sys.stdin.isatty():
        typer.confirm(question, abort=True, err=True)
