"""twovox analyze: pitch, states and talkers as files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from twovox.cli import options, window
from twovox.cli.console import progress_bar, report, say


def analyze(
    files: options.Files,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            metavar="NAME,...",
            help="Such as csv, textgrid or rttm; `twovox formats` lists them [default: csv].",
        ),
    ] = None,
    tracker: Annotated[Literal["auto", "paper"], typer.Option(help="The pitch tracker.")] = "auto",
    floor: Annotated[float, typer.Option(metavar="HZ", help="The lowest pitch.")] = 60,
    ceiling: Annotated[float, typer.Option(metavar="HZ", help="The highest pitch.")] = 500,
    library: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Name the talkers from this library.")
    ] = None,
    start: options.Start = 0,
    end: options.End = None,
    channels: options.Channels = None,
    separate: options.Separate = False,
    ignore_edits: options.IgnoreEdits = False,
) -> None:
    """Write both pitch tracks, the segments and the talkers."""
    from twovox import dsp
    from twovox.models import Library, batch
    from twovox.models.export import FORMATS

    chosen = {name.strip().lower() for names in formats or ["csv"] for name in names.split(",")}
    if unknown := chosen - {*FORMATS}:
        known = ", ".join(FORMATS)
        raise typer.BadParameter(f"{min(unknown)!r} is not one of {known}.", param_hint="--format")
    if "png" in chosen:
        window.load_gui()
    request = batch.Request(
        Library(library) if library else None,
        settings=dsp.PitchSettings(tracker, floor, ceiling),
        start=start,
        end=end,
        channels=options.channel_picks(channels),
        separate=separate,
        use_edits=not ignore_edits,
    )
    if request.library and not request.library.speakers():
        say(f"No one is enrolled in {library}, so every talker is unknown.")
    failed = False
    with progress_bar("Analysing") as progress:
        for result in batch.export_files(files, out, chosen, request, progress, window.paint):
            report(result)
            failed |= bool(result.error)
            for path in result.written:
                print(path)
    raise typer.Exit(int(failed))


def formats() -> None:
    """List the formats that analyze writes."""
    from twovox.models.export import FORMATS

    for name, format in FORMATS.items():
        print(f"{name:{max(map(len, FORMATS))}}  {format.about}")
