"""Time each command and its Python call, on short and long audio and small and large libraries.

The quick size takes a few minutes. --full goes up to an hour of audio and 1,000 speakers, and
takes about half an hour the first time. Long audio is 48 kHz stereo.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.common import (
    TWOVOX,
    Cost,
    Figure,
    best_of,
    library_of,
    long_recording,
    print_table,
    run_process,
    speakers,
)
from twovox import dsp, models
from twovox.models.export import FORMATS, export

EVERY_FORMAT = ",".join(FORMATS)


def run(data: Path, full: bool = False) -> Iterator[Figure]:
    lengths, sizes = ((3, 300, 3600), (3, 188, 1000)) if full else ((3, 60), (3, 188))
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        out = Path(scratch)
        yield Figure("`twovox --help`", min(twovox("--help").wall for _ in range(5)), "s")
        yield from calls(data, out)
        yield from whole_commands(data, out, lengths)
        for size in sizes:
            yield from with_library(data, out, size)
        if shutil.which("taskset"):
            yield from one_long_file(data, out, 3600 if full else 300)
            yield from folder(data, out, files=16 if full else 8)


def twovox(*arguments: object) -> Cost:
    return run_process([*TWOVOX, *map(str, arguments)])


def on_one_core_and_two(*arguments: object) -> list[Cost]:
    command = [*TWOVOX, *map(str, arguments)]
    return [run_process(["taskset", "-c", cores, *command]) for cores in ("0", "0,1")]


def process_figures(title: str, cost: Cost) -> Iterator[Figure]:
    yield Figure(f"{title}: wall clock", cost.wall, "s")
    yield Figure(f"{title}: CPU", cost.cpu, "s")
    yield Figure(f"{title}: peak memory", cost.peak_mb, "MB")


def calls(data: Path, out: Path) -> Iterator[Figure]:
    """CPU time of each Python call, per second of audio."""
    import librosa

    seconds, unit = 30, "ms CPU/s"
    path, library = long_recording(data, seconds), library_of(data, 38)

    def cost(call: partial, repeats: int = 2) -> float:
        return 1000 * best_of(call, repeats).cpu / seconds

    audio = dsp.read_audio(path)
    yield Figure("`read_audio`", cost(partial(dsp.read_audio, path)), unit)
    mono = dsp.read_audio(long_recording(data, seconds, dsp.RATE, 1))
    pyin = partial(librosa.pyin, fmin=65, fmax=500, sr=dsp.RATE, frame_length=1024, hop_length=160)
    pyin(mono.samples[: dsp.RATE, 0])
    peer = ("`librosa.pyin`", cost(partial(pyin, mono.samples[:, 0]), 1))
    for tracker in ("auto", "paper"):
        analyze = partial(dsp.analyze, settings=dsp.PitchSettings(tracker))
        title = f"`analyze`, tracker `{tracker}`"
        yield Figure(f"{title}, 16 kHz mono", cost(partial(analyze, mono)), unit, *peer)
        yield Figure(f"{title}, 48 kHz stereo", cost(partial(analyze, audio)), unit)
    recording = dsp.Recording(audio)
    for method in models.METHODS:
        identify = partial(models.identify, recording, library, method)
        yield Figure(
            f"`identify` after the analysis, `{method}`, 38 enrolled", cost(identify), unit
        )
    result = models.identify(recording, library)
    for name in [name for name in FORMATS if name != "png"]:
        write = partial(export, recording, result, path, out, [name])
        yield Figure(f"`export`, {name}", cost(write), unit)


def whole_commands(data: Path, out: Path, lengths: tuple[int, ...]) -> Iterator[Figure]:
    """Whole processes, which include starting Python and loading the compiled kernels."""
    library = ("--library", library_of(data, 38).path)
    for seconds in lengths:
        path = long_recording(data, seconds)
        analyze = ("analyze", path, "--out", out)
        for title, arguments in (
            ("`twovox analyze`", analyze),
            ("`twovox analyze`, every format", (*analyze, "--format", EVERY_FORMAT, *library)),
            ("`twovox identify`, 38 enrolled", ("identify", path, *library)),
        ):
            yield from process_figures(f"{title}, {seconds} s", twovox(*arguments))


def with_library(data: Path, out: Path, size: int) -> Iterator[Figure]:
    library, title = library_of(data, size), f"{size} enrolled"
    clip = long_recording(data, 5)
    audio = dsp.read_audio(clip)
    answer = best_of(lambda: models.identify(audio, library))
    yield Figure(f"`identify` of 5 s, {title}", answer.cpu, "s CPU")
    opening = best_of(lambda: models.Library(library.path).speakers())
    yield Figure(f"Listing the speakers, {title}", 1000 * opening.cpu, "ms CPU")
    cost = twovox("identify", clip, "--library", library.path)
    yield from process_figures(f"`twovox identify`, 5 s, {title}", cost)

    copy = models.Library(shutil.copy(library.path, out / "copy.db"))
    first, second = list(speakers(data / "voices").values())[38:40]
    cost = twovox("enroll", "First", *first[:5], "--library", copy.path)
    yield Figure(f"`twovox enroll`, 16 s, {title}: wall clock", cost.wall, "s")
    enrolling = best_of(lambda: models.enroll(copy, "Second", second[:5]), repeats=1)
    yield Figure(f"`enroll` of 16 s, {title}", enrolling.cpu, "s CPU")
    yield Figure(f"Library file, {title}", library.path.stat().st_size / 1e6, "MB")


def one_long_file(data: Path, out: Path, seconds: int) -> Iterator[Figure]:
    one, two = on_one_core_and_two("analyze", long_recording(data, seconds), "--out", out)
    title = f"`twovox analyze`, {seconds} s"
    yield Figure(f"{title}: two cores against one", one.wall / two.wall, "times as fast")


def folder(data: Path, out: Path, files: int) -> Iterator[Figure]:
    (out / "folder").mkdir()
    for number in range(files):
        shutil.copy(long_recording(data, 60), out / "folder" / f"{number}.wav")
    command = ("identify", out / "folder", "--library", library_of(data, 38).path)
    one, two = on_one_core_and_two(*command)
    title = f"`twovox identify`, {files} files of 60 s"
    yield from process_figures(f"{title}, two cores", two)
    yield Figure(f"{title}: two cores against one", one.wall / two.wall, "times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with voices/ and crowd/")
    parser.add_argument("--full", action="store_true")
    print_table(run(**vars(parser.parse_args())))
