"""The commands that use a microphone."""

import math
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twovox.cli.console import say
from twovox.cli.options import channel_picks

if TYPE_CHECKING:
    from twovox.dsp.realtime.meter import Meter
    from twovox.dsp.realtime.recorder import Recorder

_BAR_WIDTH = 20


def devices() -> None:
    """List the microphones."""
    from twovox.dsp.realtime.devices import input_devices

    found = input_devices()
    if not found:
        say("No microphone was found. Plug one in, then try again.")
    width = max((len(device.name) for device in found), default=0)
    for device in found:
        mark = "  (default)" if device.is_default else ""
        print(f"{device.name:{width}}  {device.channels:2} ch  {device.rate} Hz{mark}")


def record(
    out: Annotated[Path, typer.Argument(metavar="OUT.wav", help="A new file to record to.")],
    seconds: Annotated[
        float | None, typer.Option(metavar="N", help="Stop after this long [default: at Ctrl-C].")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A name from `twovox devices`, or a part of one."),
    ] = None,
    channels: Annotated[
        str | None,
        typer.Option(metavar="N[,M]", help="The channels to record, from 1 [default: 1,2]."),
    ] = None,
) -> None:
    """Record from a microphone. The file grows in place, and is whole at every moment."""
    from twovox.dsp import AudioError
    from twovox.dsp.realtime.capture import Microphone
    from twovox.dsp.realtime.devices import choose_device, input_devices
    from twovox.dsp.realtime.recorder import Recorder
    from twovox.dsp.realtime.take import TakeFile

    if out.suffix.lower() != ".wav":
        raise AudioError("Recordings are WAV files. Give a name that ends in .wav.")
    if seconds is not None and not seconds > 0:
        raise AudioError("--seconds must be above 0.")
    chosen = choose_device(input_devices(), device)
    microphone = Microphone(chosen, channel_picks(channels))
    take = TakeFile(out, microphone.rate, microphone.channels)
    recorder = Recorder(microphone, take, seconds=seconds or math.inf)
    say(f'Recording from "{chosen.name}" at {chosen.rate} Hz. Ctrl-C stops.')
    recorder.start()
    with suppress(KeyboardInterrupt):
        _watch(recorder)
    recorder.finish()

    length = f"{recorder.meter.seconds:.1f} s"
    if recorder.error:
        kept = f" The first {length} are kept in {out}." if out.exists() else ""
        raise AudioError(f"{recorder.error}{kept}")
    say(f"Recorded {length} to {out}." if out.exists() else "Nothing was recorded.")


def _watch(recorder: "Recorder") -> None:
    """Tell each warning once and, on a terminal, keep a line of meters, until recording ends."""
    told: set[str] = set()
    while recorder.is_alive():
        line = _meter_line(recorder.meter) if sys.stderr.isatty() else ""
        print(line, end="", file=sys.stderr, flush=True)
        try:
            time.sleep(0.1)
        finally:
            print(line and "\r" + " " * (len(line) + 2) + "\r", end="", file=sys.stderr)
        for warning in set(recorder.warnings) - told:
            told.add(warning)
            say(warning)


def _meter_line(meter: "Meter") -> str:
    bars = (
        f"[{'#' * round(_BAR_WIDTH * share):{_BAR_WIDTH}}]{'!' if clipping else ' '}"
        for share, clipping in zip(meter.shares[:2], meter.clipping, strict=False)
    )
    return f"{meter.seconds:7.1f} s  {' '.join(bars)}"
