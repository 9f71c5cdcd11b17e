"""twovox enroll: adding people to the library."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from twovox.cli import options
from twovox.cli.console import progress_bar, say


def enroll(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Who speaks in the files.")
    ] = None,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Recordings of them alone, or folders of those."),
    ] = None,
    folders: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Enroll each sub-folder as a speaker named for it."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Enroll NAME from where this TextGrid, RTTM or Audacity file has them alone.",
        ),
    ] = None,
    library: options.LibraryPath = None,
    start: options.Start = 0,
    end: options.End = None,
    channels: options.Channels = None,
) -> None:
    """Add a person's speech to the library. Ten seconds or more is best."""
    if bool(folders) == (name is not None) or (name is not None and not files):
        raise typer.BadParameter("give either NAME FILE... or --folders DIR.")
    if labels and len(files or ()) != 1:
        raise typer.BadParameter(
            "give NAME and the one FILE that it labels.", param_hint="--labels"
        )
    picks = options.channel_picks(channels)

    from twovox import dsp, models
    from twovox.dsp.annotations import read_labels

    target = models.Library(library)
    open_file = partial(dsp.AudioFile, start=start, end=end, channels=picks)
    with progress_bar("Enrolling") as progress:
        if name is None or files is None:
            results = models.enroll_folders(target, str(folders), progress, open_file)
        elif labels:
            turns = read_labels(labels, files[0].stem)
            results = models.enroll_labels(target, open_file(files[0]), turns, progress, [name])
        else:
            results = [models.enroll(target, name, files, progress, open_file)]
    for result in results:
        for message in (*result.failures, *result.warnings):
            say(f"{result.name}: {message}" if folders else message)
        if result.seconds:
            takes = f"{result.added} new take{'s' * (result.added != 1)}"
            print(f"{result.name}: {takes}, {result.seconds:.1f} s of speech in all")
    raise typer.Exit(int(any(result.failures for result in results)))
