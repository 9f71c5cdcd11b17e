"""Resemblyzer, a pretrained neural encoder, on twovox's own trials.

Run it in an environment of its own, which holds twovox[bench], torch, webrtcvad-wheels and,
installed with --no-deps, resemblyzer:

python -m benchmarks.resemblyzer_peer DATA accuracy|cost
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import resemblyzer

from benchmarks import accuracy, common
from benchmarks.common import Figure
from twovox import dsp
from twovox.models import Identification, Options, Talker
from twovox.models.evaluation import Namer, evaluate, write_report
from twovox.models.evaluation.script import Scene
from twovox.models.methods.protocol import Gallery, Model

_CLOSED_SET = ("one-talker", "one-talker/later", "two-talkers/*", "office/*")

_ONE_CLIP = """
import sys, numpy, resemblyzer
enrolled = numpy.load(sys.argv[1])
voice = resemblyzer.VoiceEncoder("cpu").embed_utterance(resemblyzer.preprocess_wav(sys.argv[2]))
print((enrolled @ voice).argmax())
"""


@cache
def _encoder() -> resemblyzer.VoiceEncoder:
    return resemblyzer.VoiceEncoder("cpu", verbose=False)


def _embed(takes: Sequence[dsp.Audio]) -> np.ndarray:
    mono = [resemblyzer.preprocess_wav(take.samples.mean(axis=1)) for take in takes]
    return _encoder().embed_speaker(mono)


@dataclass(frozen=True)
class Resemblyzer(Namer):
    """For N talkers it names the N speakers whose embeddings are nearest to the recording's."""

    method: None = None
    name = key = "resemblyzer"

    def enroll(self, takes: Sequence[Scene]) -> Model:
        return {"embedding": _embed([take.audio for take in takes])}

    def ask(self, scene: Scene, gallery: Gallery, options: Options) -> Identification:
        similarity = gallery.stacked("embedding") @ _embed([scene.audio])
        nearest = enumerate(np.argsort(-similarity)[: options.talkers], 1)
        talkers = tuple(Talker(n, gallery.names[k], float(similarity[k]), ()) for n, k in nearest)
        return Identification(talkers, np.zeros((0, 2), np.int16), method=self.name)


def _accuracy(data: Path, scratch: Path) -> Iterator[Figure]:
    for part, experiment, plan in accuracy.plans(data, scratch):
        if part in ("everyday", "crowd"):
            conditions = plan.conditions or _CLOSED_SET
            plan = replace(plan, methods=("resemblyzer",), conditions=conditions, jobs=1)
            plan = replace(plan, out=scratch / f"resemblyzer-{part}")
            findings = evaluate(experiment, plan, peers=[Resemblyzer()])
            write_report(findings, plan)
            yield from accuracy.figures(part, findings.rows)


def _whole_process(data: Path, scratch: Path) -> Iterator[Figure]:
    readers = list(common.speakers(data / "voices").values())[:38]
    embeddings = [_embed([dsp.read_audio(file) for file in files[:5]]) for files in readers]
    scratch.mkdir(parents=True, exist_ok=True)
    np.save(scratch / "enrolled.npy", embeddings)
    clip, library = readers[0][5], common.library_of(data, 38)
    commands = (
        [*common.TWOVOX, "identify", clip, "--library", library.path],
        [sys.executable, "-c", _ONE_CLIP, scratch / "enrolled.npy", clip],
    )
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    ours, theirs = map(common.run_process, commands)
    measure = "Identify one clip among 38, whole process"
    yield Figure(f"{measure}: wall clock", ours.wall, "s", "Resemblyzer", theirs.wall)
    yield Figure(f"{measure}: CPU", ours.cpu, "s", "Resemblyzer", theirs.cpu)
    yield Figure(f"{measure}: memory", ours.peak_mb, "MB", "Resemblyzer", theirs.peak_mb)


def main() -> None:
    parts = {"accuracy": _accuracy, "cost": _whole_process}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with voices/, crowd/, noise/ and rooms/")
    parser.add_argument("part", choices=parts)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the reports")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        common.print_table(parts[asked.part](asked.data, asked.keep or Path(scratch)))


if __name__ == "__main__":
    main()
