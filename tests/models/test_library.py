import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from twovox import dsp, models
from twovox.models import Library, LibraryError
from twovox.models.library import library as library_module
from twovox.models.library import lossless


def take(seed, rate=16_000, channels=1, bits=None, seconds=0.3):
    samples = np.random.default_rng(seed).normal(0, 0.1, (round(seconds * rate), channels))
    samples = np.round(samples * 2 ** (bits - 1)) / 2 ** (bits - 1) if bits else samples
    return dsp.Recording(dsp.Audio(samples.astype(np.float32), rate))


class Counting:
    """A method whose model is the first sample of each take."""

    name = "counting"

    def __init__(self, model_key="1"):
        self.model_key, self.built = model_key, 0

    def enroll(self, takes):
        self.built += 1
        firsts = np.array([take.source.samples[0, 0] for take in takes])
        return {"firsts": firsts, "mark": np.frombuffer(b"MODEL" + firsts.tobytes(), np.uint8)}


@pytest.fixture
def small(tmp_path):
    library = Library(tmp_path / "small.db")
    library.add_takes("Ann", [take(1), take(2)])
    library.add_takes("Bruno", [take(3)])
    return library


def contents(library):
    return {speaker.name: speaker.takes for speaker in library.speakers()}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize(
    "kind",
    [{"bits": 16}, {"bits": 24, "rate": 96_001}, {"channels": 2}, {"channels": 9, "bits": 16}],
)
def test_takes_are_kept_exactly(tmp_path, kind):
    library, original = Library(tmp_path / "new" / "a.db"), take(0, **kind)
    library.add_takes("Ann", [original])
    kept = library.take_audio(library.takes("Ann")[0].id)
    np.testing.assert_array_equal(kept.samples, original.source.samples)
    assert kept.rate == original.source.rate


def test_samples_that_are_not_finite_are_stored_as_zero(small):
    samples = np.array([0.5, np.nan, np.inf, -np.inf] * 500)
    small.add_takes("Cora", [dsp.Recording(dsp.Audio(samples))])
    assert small.take_audio(small.takes("Cora")[0].id).samples[:4, 0].tolist() == [0.5, 0, 0, 0]


def test_reading_and_refused_changes_create_nothing(tmp_path):
    library = Library(tmp_path / "a.db")
    assert library.speakers() == []
    assert library.gallery(Counting()).names == ()
    with pytest.raises(LibraryError, match="not enrolled"):
        library.remove("Ann")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_a_library_and_its_export_are_for_their_owner_alone(small, tmp_path):
    small.export(tmp_path / "copy.db")
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}


def test_the_same_audio_adds_nothing_even_through_a_merge(small):
    assert small.add_takes("Ann", [take(2), take(4), take(4)]) == 1
    small.add_takes("Bruno", [take(1)])
    small.merge("Bruno", "Ann")
    assert contents(small) == {"Ann": 4}


def test_removal_leaves_no_trace_in_the_file(small, tmp_path):
    secret = take(9, seconds=3)
    small.add_takes("Zebedee", [secret], ["private-call.wav"], Counting())
    small.add_takes("Cora", [take(5, seconds=3)])
    samples = secret.source.samples
    traces = [b"Zebedee", b"private-call", b"MODEL" + samples[0].tobytes()]
    traces += [samples[n : n + 4].tobytes() for n in (100, 20_000, 47_000)]
    assert all(trace in small.path.read_bytes() for trace in traces)
    small.remove("Zebedee")
    left = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert not any(trace in left for trace in traces)
    assert contents(small) == {"Ann": 2, "Bruno": 1, "Cora": 1}


def test_the_last_take_takes_its_speaker_with_it(small):
    for name in ("Ann", "Bruno"):
        small.remove_take(small.takes(name)[0].id)
    assert contents(small) == {"Ann": 1}
    assert small.gallery(Counting()).names == ("Ann",)


def test_renaming_never_merges_and_accents_have_one_spelling(small):
    with pytest.raises(LibraryError, match="already enrolled"):
        small.rename("Ann", "Bruno")
    small.rename("Ann", " Zoe\u0308 ")
    small.add_takes("Zo\u00eb", [take(7)])
    assert contents(small) == {"Bruno": 1, "Zoë": 3}


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "a\tb", "Unknown 2", "x" * 101, "caf\udce9"])
def test_names_that_would_break_an_export_are_refused(small, name):
    with pytest.raises(LibraryError):
        small.rename("Ann", name)


def test_models_are_built_once_and_only_for_whoever_changed(small):
    method = Counting()
    assert small.gallery(method) is small.gallery(method)
    Library(small.path).gallery(method)
    assert method.built == 2
    Library(small.path).add_takes("Bruno", [take(8)])
    small.rename("Ann", "Anna")
    gallery = small.gallery(method)
    assert (gallery.names, method.built) == (("Anna", "Bruno"), 3)
    assert gallery.fetch("Bruno", "firsts").tolist() == [
        take(seed).source.samples[0, 0] for seed in (3, 8)
    ]


def test_stale_and_damaged_models_are_rebuilt(small):
    good = small.gallery(Counting()).fetch("Ann", "firsts")
    newer = Counting("2")
    small.gallery(newer)
    assert newer.built == 2
    sql(small.path, "UPDATE parts SET npy = zeroblob(length(npy))")
    np.testing.assert_array_equal(small.gallery(newer).fetch("Ann", "firsts"), good)


def test_a_read_only_library_still_answers(small, monkeypatch):
    before, method = small.path.read_bytes(), Counting()
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root ignores real permissions.
    gallery = small.gallery(method)
    assert [len(gallery.fetch(name, "firsts")) for name in gallery.names] == [2, 1]
    assert (method.built, small.path.read_bytes()) == (2, before)


def test_export_and_import_carry_only_the_chosen(small, tmp_path):
    small.export(tmp_path / "ann.db", ["Ann"])
    assert b"Bruno" not in (tmp_path / "ann.db").read_bytes()
    other = Library(tmp_path / "other.db")
    other.add_takes("Ann", [take(2)])
    assert [other.import_from(path) for path in (tmp_path / "ann.db", small.path)] == [1, 1]
    assert other.import_from(other.path) == 0
    assert contents(other) == contents(small)
    for path in (other.path, small.path):
        with pytest.raises(LibraryError, match="already exists"):
            small.export(path)


def test_a_damaged_take_is_named_and_stops_an_import_whole(small, tmp_path):
    sql(small.path, "UPDATE audio SET file = substr(file, 1, 900) WHERE take = 3")
    other = Library(tmp_path / "other.db")
    with pytest.raises(LibraryError, match=r"Bruno.*damaged"):
        other.import_from(small.path)
    assert other.speakers() == []


def _overwrite_middle(path):
    content = bytearray(path.read_bytes())
    content[-60_000:-20_000] = b"\xff" * 40_000
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("My thesis\n" * 99), "damaged"),
        (lambda path: path.write_text("x"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:70_000]), "damaged"),
        (_overwrite_middle, "damaged"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "not a twovox"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "newer version"),
    ],
)
def test_a_bad_file_is_refused_and_left_as_it_is(small, spoil, cause):
    spoil(small.path)
    before = small.path.read_bytes()
    with pytest.raises(LibraryError, match=cause):
        Library(small.path).add_takes("Cora", [take(5)])
    assert small.path.read_bytes() == before


def test_the_limits_refuse_and_change_nothing(small, monkeypatch):
    monkeypatch.setattr(library_module, "MAX_SPEAKERS", 2)
    with pytest.raises(LibraryError, match="at most 2 speakers"):
        small.add_takes("Cora", [take(5)])
    hours = dsp.Audio(np.broadcast_to(np.float32(0), (3 * 3600 * dsp.RATE, 1)))
    with pytest.raises(lossless.TooLong, match="30 minutes"):
        small.add_takes("Ann", [dsp.Recording(hours)])
    assert contents(small) == {"Ann": 2, "Bruno": 1}


WRITER = """
import sys, dsp, models, numpy as np
from twovox.models.library import library
path, name, count, stall = sys.argv[1:]
if stall == "yes":
    library._takes_changed = lambda *_: (print("mid-transaction", flush=True), input())
noise = np.random.default_rng(0).normal(0, 0.1, (int(count), 1_500_000 if stall == "yes" else 999))
frames = dsp.analyze(dsp.Audio(noise[0, :999]))
print("ready", flush=True), input()
for samples in noise:
    models.Library(path).add_takes(name, [dsp.Recording(dsp.Audio(samples), frames=frames)])
"""


def writer(*arguments):
    command = [sys.executable, "-c", WRITER, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_kill_9_in_mid_enrollment_leaves_the_library_as_it_was(small):
    before = small.path.read_bytes()
    with writer(small.path, "Cora", 1, "yes") as process:
        print(file=process.stdin, flush=True)
        assert [process.stdout.readline() for _ in range(2)][1] == "mid-transaction\n"
        assert small.path.stat().st_size > len(before)
        process.kill()
    assert contents(small) == {"Ann": 2, "Bruno": 1}
    assert small.path.read_bytes() == before


def test_two_programs_and_two_threads_write_a_new_library_at_once(tmp_path):
    library, takes = Library(tmp_path / "a.db"), [take(seed) for seed in range(10)]
    with writer(library.path, "Ann", 15, "no") as one, writer(library.path, "Bo", 15, "no") as two:
        assert one.stdout.readline() == two.stdout.readline() == "ready\n"
        for process in (one, two):
            print(file=process.stdin, flush=True)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: library.add_takes("Ann", [each], (), Counting()), takes))
    assert (one.returncode, two.returncode) == (0, 0)
    assert contents(library) == {"Ann": 25, "Bo": 15}
    assert len(library.gallery(Counting()).fetch("Ann", "firsts")) == 25


def test_a_version_1_library_still_names_its_speakers(demo, tmp_path):
    old = Library(shutil.copy(Path(__file__).parent / "released" / "library-1.db", tmp_path))
    assert sql(old.path, "PRAGMA user_version") == [(1,)]
    for name in ("Cori", "John"):
        clip = dsp.AudioFile(demo / "test" / f"{name}.flac")
        assert models.identify(clip, old).talkers[0].name == name
