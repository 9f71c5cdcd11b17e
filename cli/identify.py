"""twovox identify: who speaks in each file."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from twovox.cli import options
from twovox.cli.console import progress_bar, report, say

if TYPE_CHECKING:
    from twovox.models.batch import FileResult

_RANKED_IN_TEXT = 3


def identify(
    files: options.Files,
    library: options.LibraryPath = None,
    method: Annotated[
        Literal["auto", "usable-mfcc", "gtf-ica", "mfcc"], typer.Option(help="How to name them.")
    ] = "auto",
    talkers: Annotated[str, typer.Option(metavar="auto|N", help="How many people speak.")] = "auto",
    closed_set: Annotated[
        bool, typer.Option("--closed-set", help="Promise that every talker is enrolled.")
    ] = False,
    among: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Consider only this speaker. Repeat it for each one."),
    ] = None,
    min_confidence: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="P", help="A less likely name is left unknown."),
    ] = 0.6,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line per file.")] = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Also write a table of files and talkers.")
    ] = None,
    start: options.Start = 0,
    end: options.End = None,
    channels: options.Channels = None,
    separate: options.Separate = False,
    ignore_edits: options.IgnoreEdits = False,
) -> None:
    """Say who speaks in each file, and when."""
    if talkers != "auto" and not (talkers.isdecimal() and int(talkers) > 0):
        raise typer.BadParameter("give auto, or a number from 1.", param_hint="--talkers")
    picks = options.channel_picks(channels)

    from twovox import dsp
    from twovox.models import Library, Options, batch
    from twovox.models.export import check_replaceable

    count = None if talkers == "auto" else int(talkers)
    known = Options(count, closed_set, tuple(among or ()), min_confidence)
    speakers = Library(library)
    request = batch.Request(
        speakers,
        method,
        known,
        start=start,
        end=end,
        channels=picks,
        separate=separate,
        use_edits=not ignore_edits,
    )
    paths, done, status = dsp.find_audio(files), {}, 0
    if csv:
        try:
            check_replaceable(csv)
            if csv.resolve() == speakers.path.resolve():
                raise dsp.TwovoxError(f"{csv} is the speaker library.")
        except dsp.TwovoxError as error:
            raise typer.BadParameter(str(error), param_hint="--csv") from error
    try:
        if not speakers.speakers() and not closed_set and not among:
            say(f"No one is enrolled in {speakers.path}, so every talker is unknown.")
        with progress_bar("Identifying") as progress:
            for result in batch.identify_files(paths, request, progress):
                done[result.path] = result
                report(result)
    except KeyboardInterrupt:
        status = 130
    except dsp.TwovoxError as error:
        say(str(error))
        done = {path: batch.FileResult(path, error=str(error)) for path in paths} | done
    results = batch.link_strangers([done[path] for path in paths if path in done])
    as_typed = {Path(file): file for file in files}
    for result in results:
        name = as_typed.get(result.path, str(result.path))
        if as_json:
            print(json.dumps({"file": name, **_fields(result, label=len(paths) > 1)}))
        elif not result.error:
            print(name, *_lines(result), sep="\n  ")
    if csv:
        batch.write_table(csv, results)
    raise typer.Exit(status or int(any(result.error for result in results)))


def _fields(result: "FileResult", label: bool) -> dict[str, Any]:
    found = result.identification
    if found is None:
        return {"error": result.error}
    talkers = [
        {
            "id": talker.id,
            "name": talker.name,
            "confidence": round(float(talker.confidence), 4),
            "segments": [[round(float(time), 3) for time in span] for span in talker.segments],
            **({"label": result.labels[talker.id]} if label and talker.name is None else {}),
        }
        for talker in found.talkers
    ]
    ranking = [{"name": one.name, "score": round(float(one.score), 3)} for one in found.ranking]
    return {"method": found.method, "talkers": talkers, "ranking": ranking}


def _lines(result: "FileResult") -> list[str]:
    width = max(map(len, result.labels.values()), default=0)
    lines = [
        # A match is evidence and not proof, so it never reads 100%.
        f"{result.labels[talker.id]:{width}}  {min(talker.confidence, 0.99):3.0%}"
        f"  {talker.seconds:6.1f} s"
        for talker in result.talkers
    ]
    if result.identification and (best := result.identification.ranking[:_RANKED_IN_TEXT]):
        lines.append("ranking: " + ", ".join(f"{one.name} {one.score:+.1f}" for one in best))
    return lines or ["no speech"]
