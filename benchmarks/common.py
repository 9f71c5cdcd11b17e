"""What the benchmarks share: figures, timers, long inputs and large libraries."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import soundfile
import soxr

from twovox import dsp, models

CACHE = Path(tempfile.gettempdir()) / "twovox-benchmarks"
"""Where made inputs are kept between runs."""

TWOVOX = (sys.executable, "-m", "twovox")


@dataclass(frozen=True)
class Figure:
    """One measurement, and a peer's from the same run if there is one."""

    measure: str
    value: float
    unit: str
    peer: str = ""
    peer_value: float | None = None


@dataclass
class Cost:
    """Seconds of wall clock and of CPU, and for a command its peak memory in MB."""

    wall: float = 0.0
    cpu: float = 0.0
    peak_mb: float = 0.0


@contextmanager
def timed() -> Iterator[Cost]:
    """Time the body, in this process. The cost is filled in when the body ends."""
    cost, wall, cpu = Cost(), time.perf_counter(), time.process_time()
    yield cost
    cost.wall, cost.cpu = time.perf_counter() - wall, time.process_time() - cpu


def best_of(call: Callable[[], object], repeats: int = 3) -> Cost:
    """Return the least cost of several calls, which leaves out compiling and cold caches."""
    costs = []
    for _ in range(repeats):
        with timed() as cost:
            call()
        costs.append(cost)
    return Cost(min(cost.wall for cost in costs), min(cost.cpu for cost in costs))


def run_process(command: Sequence[str | Path]) -> Cost:
    """Run a command, which must succeed. Memory is summed over it and its workers."""
    cost, before, began = Cost(), os.times(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        with ThreadPoolExecutor(1) as watcher:
            peak = watcher.submit(_peak_mb, process)
            status = process.wait()
            cost.wall = time.perf_counter() - began
        cost.peak_mb = peak.result()
        if status:
            log.seek(0)
            raise subprocess.SubprocessError(f"{command} failed:\n{log.read()}")
    cost.cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return cost


def _peak_mb(process: subprocess.Popen) -> float:
    peak = 0
    while process.returncode is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    return peak / 1e6


def speakers(corpus: Path) -> dict[str, list[Path]]:
    """Return the audio files of each speaker in a corpus, in name order."""
    folders = sorted(path for path in corpus.iterdir() if path.is_dir())
    return {folder.name: dsp.find_audio([folder]) for folder in folders}


def long_recording(data: Path, seconds: float, rate: int = 48_000, channels: int = 2) -> Path:
    """Return a 16-bit WAV file in which the first four of ``voices`` take overlapping turns."""
    path = CACHE / f"turns-{seconds:g}s-{rate}-{channels}.wav"
    if path.exists():
        return path
    readers = list(speakers(data / "voices").values())[:4]
    turns = [
        (seat, soxr.resample(dsp.read_audio(clips[turn]).samples[:, 0], dsp.RATE, rate))
        for turn in range(5, 10)
        for seat, clips in enumerate(readers)
    ]
    rng = np.random.default_rng(0)
    left, tail = round(seconds * rate), np.zeros((0, channels))
    with dsp.atomic(path) as draft, soundfile.SoundFile(draft, "w", rate, channels) as file:
        for seat, clip in cycle(turns):
            delays = np.arange(channels) * (seat - 1) * (rate // 8000)
            turn = 0.5 * np.stack([np.roll(clip, delay) for delay in delays], axis=1)
            turn[: len(tail)] += tail
            turn, tail = np.split(turn, [len(turn) - rng.integers(rate)])
            file.write(turn[:left] + rng.normal(0, 1e-4, turn[:left].shape))
            left -= len(turn)
            if left <= 0:
                break
    return path


def library_of(data: Path, count: int) -> models.Library:
    """Return a library of ``count`` speakers with about 15 s each, the 38 of ``voices`` first.

    After ``crowd`` runs out, its speakers return faster or slower: such a library measures
    speed, not accuracy.
    """
    library = models.Library(CACHE / f"library-{count}.db")
    smaller = [path for n in range(count) if (path := CACHE / f"library-{n}.db").exists()]
    if smaller and not library.path.exists():
        shutil.copy(smaller[-1], library.path)
    readers = list(speakers(data / "voices").items())[:38]
    crowd = list(speakers(data / "crowd").items())
    people = [(name, files[:5], dsp.RATE) for name, files in readers] + [
        (f"{name} at {rate}", files, rate)
        for rate in (16_000, 15_000, 17_000, 14_000, 18_000, 13_000)
        for name, files in crowd
    ]
    present = {speaker.name for speaker in library.speakers()}
    for name, files, rate in people[:count]:
        if name not in present:
            samples = np.concatenate([dsp.read_audio(file).samples for file in files])
            pcm = np.round(samples[: 15 * rate].clip(-1, 0.999) * 2**15) / 2**15
            take = dsp.Recording(dsp.Audio(pcm, rate))
            library.add_takes(name, [take], method=models.METHODS["auto"])
    return library


def print_table(figures: Iterable[Figure]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| Measure | twovox | Peer |\n|---|---|---|")
    for figure in figures:
        peer = figure.peer
        if figure.peer_value is not None:
            peer += f" {_number(figure.peer_value)} {figure.unit}"
        print(f"| {figure.measure} | {_number(figure.value)} {figure.unit} | {peer} |", flush=True)


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def main(run: Callable[[Path], Iterable[Figure]]) -> None:
    """Run one area's benchmark on the folder that the command line names."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("data", type=Path, help="folder with voices/, crowd/, noise/ and rooms/")
    print_table(run(parser.parse_args().data))
