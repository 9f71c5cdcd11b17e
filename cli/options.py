"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[str], typer.Argument(metavar="FILE", help="Audio or video files, or folders of them.")
]
LibraryPath = Annotated[
    Path | None,
    typer.Option(
        "--library", metavar="PATH", help="The speaker library [default: in your data folder]."
    ),
]
Start = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Read from this time.")]
End = Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Read up to this time.")]
Channels = Annotated[
    str | None,
    typer.Option(
        metavar="N[,M]",
        help="The channels to use, counted from 1 [default: the first two live ones].",
    ),
]
Separate = Annotated[
    bool,
    typer.Option("--separate-channels", help="Each channel is one talker: calls, lapel mics."),
]
IgnoreEdits = Annotated[
    bool, typer.Option("--ignore-edits", help="Leave out the corrections saved by the window.")
]


def channel_picks(text: str | None) -> tuple[int, ...] | None:
    """Turn "1,2" into the library's channel numbers, which count from 0."""
    if text is None:
        return None
    numbers = [part.strip() for part in text.split(",")]
    if not all(number.isdecimal() and int(number) > 0 for number in numbers):
        raise typer.BadParameter("give numbers from 1, such as 2 or 3,4.", param_hint="--channels")
    return tuple(dict.fromkeys(int(number) - 1 for number in numbers))
