import csv
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from twovox import dsp


def lines(run):
    return [json.loads(line) for line in run.out.splitlines()]


def process(*arguments, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {key: value for key, value in os.environ.items() if key not in hidden} | environment
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def test_enroll_then_identify_with_the_default_library(twovox, demo):
    assert twovox("enroll", "Cori", *(demo / "enroll/Cori").iterdir()).status == 0
    assert twovox("enroll", "John", demo / "enroll/John").out.startswith("John: 3 new takes")
    run = twovox("identify", demo / "scene.flac", "--json")
    (answer,) = lines(run)
    assert (run.status, list(answer)) == (0, ["file", "method", "talkers", "ranking"])
    assert [list(talker) for talker in answer["talkers"]] == [
        ["id", "name", "confidence", "segments"]
    ] * 2
    assert [(one["id"], one["name"]) for one in answer["talkers"]] == [(1, "Cori"), (2, "John")]
    assert [list(match) for match in answer["ranking"]] == [["name", "score"]] * 2
    assert "Cori" in twovox("identify", demo / "test/Cori.flac").out.splitlines()[1]


@pytest.mark.parametrize("method", ["auto", "usable-mfcc", "gtf-ica", "mfcc"])
def test_every_method_takes_the_options(twovox, enrolled, demo, method):
    options = f"--method {method} --talkers 1 --closed-set --among Cori --among John --json"
    (answer,) = lines(
        twovox("identify", demo / "test/John.flac", "--library", enrolled.path, *options.split())
    )
    assert (answer["method"], [one["name"] for one in answer["talkers"]]) == (method, ["John"])
    assert [match["name"] for match in answer["ranking"]] == ["John", "Cori"]


def test_a_bad_file_is_reported_and_the_others_still_run(twovox, enrolled, demo, tmp_path):
    dsp.write_audio(tmp_path / "silent.wav", dsp.Audio(np.zeros(dsp.RATE)))
    files = ["./gone.wav", tmp_path / "silent.wav", demo / "test/Cori.flac"]
    table = tmp_path / "table.csv"
    run = twovox("identify", *files, "--library", enrolled.path, "--json", "--csv", table)
    gone, silent, cori = lines(run)
    assert (run.status, list(gone), gone["file"]) == (1, ["file", "error"], "./gone.wav")
    assert (silent["talkers"], cori["talkers"][0]["name"]) == ([], "Cori")
    assert "gone.wav does not exist" in run.err
    assert [row["talker"] for row in csv.DictReader(table.read_text().splitlines())] == [
        "",
        "",
        "Cori",
    ]


def test_a_library_that_is_empty_or_damaged(twovox, demo, tmp_path):
    command = ("identify", demo / "test/Cori.flac", "--json", "--library", tmp_path / "a.db")
    run = twovox(*command)
    assert (run.status, lines(run)[0]["talkers"][0]["name"]) == (0, None)
    assert "No one is enrolled" in run.err
    assert "no one is enrolled" in lines(twovox(*command, "--closed-set"))[0]["error"]
    assert not list(tmp_path.iterdir())
    (tmp_path / "a.db").write_text("not a library")
    run = twovox(*command)
    assert (run.status, "damaged" in lines(run)[0]["error"]) == (1, True)


def test_a_stretch_of_one_channel(twovox, enrolled, demo, tmp_path):
    cori, john = (dsp.read_audio(demo / f"test/{name}.flac", end=4) for name in ("Cori", "John"))
    dsp.write_audio(
        tmp_path / "a.wav", dsp.Audio(np.hstack([cori.samples, john.samples]), cori.rate)
    )
    command = ("identify", tmp_path / "a.wav", "--library", enrolled.path, "--json")
    (talker,) = lines(twovox(*command, "--channels", 2, "--start", 1, "--end", 3.5))[0]["talkers"]
    assert talker["name"] == "John"
    assert 0.99 <= talker["segments"][0][0] < talker["segments"][-1][1] <= 3.5
    both = lines(twovox(*command, "--separate-channels"))[0]["talkers"]
    assert {talker["name"] for talker in both} == {"Cori", "John"}


def test_analyze_names_talkers_only_with_a_library(twovox, enrolled, demo, tmp_path):
    assert twovox("enroll", "John", demo / "enroll/John").status == 0
    command = ("analyze", demo / "test/John.flac", "--out", tmp_path)
    assert twovox(*command, "--tracker", "paper", "--floor", 80).status == 0
    assert (tmp_path / "John.csv").read_text().startswith("time_s,f0_a_hz,f0_b_hz,state,confidence")
    twovox(*command, "--format", "rttm")
    assert " Unknown_1 " in (tmp_path / "John.rttm").read_text()
    twovox(*command, "--format", "rttm", "--library", enrolled.path)
    assert " John <NA>" in (tmp_path / "John.rttm").read_text()


def test_every_format_with_no_display_also_of_silence_and_a_scrap(enrolled, demo, tmp_path):
    dsp.write_audio(silent := tmp_path / "silent.wav", dsp.Audio(np.zeros(dsp.RATE)))
    dsp.write_audio(scrap := tmp_path / "scrap.wav", dsp.Audio(np.ones(9)))
    formats = "csv,textgrid,pitchtier,rttm,audacity,usable-wav,png"
    options = ("--out", tmp_path / "out", "--format", formats, "--library", enrolled.path)
    run = process("-m", "twovox", "analyze", demo / "scene.flac", silent, scrap, *options)
    assert run.returncode == 0, run.stderr
    shared = ["csv", "TextGrid", "rttm", "labels.txt", "png", "twovox.json"]
    own = [f"{name}.{end}" for name in ("Cori", "John") for end in ("PitchTier", "usable.wav")]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *(f"{stem}.{end}" for stem in ("scene", "silent", "scrap") for end in shared),
        *(f"scene.{end}" for end in own),
    }
    assert (tmp_path / "out/scene.png").read_bytes().startswith(b"\x89PNG")


def test_a_lost_tail_is_reported(twovox, demo, tmp_path):
    (tmp_path / "cut.flac").write_bytes((demo / "scene.flac").read_bytes()[:100_000])
    run = twovox("analyze", tmp_path / "cut.flac", "--out", tmp_path)
    assert (run.status, "truncated" in run.err) == (0, True)


def test_enrolling_from_labels_and_with_a_bad_file(twovox, demo):
    labelled = twovox("enroll", "John", demo / "scene.flac", "--labels", demo / "scene-turns.txt")
    assert labelled.out.startswith("John: 1 new take,")
    run = twovox("enroll", "Cori", demo / "README.md", demo / "test/Cori.flac")
    assert (run.status, "README.md" in run.err, "1 new take" in run.out) == (1, True, True)


def test_looking_after_speakers(twovox, library, tmp_path):
    def speakers(*arguments):
        assert twovox("speakers", *arguments, "--library", library.path).status == 0
        listed = twovox("speakers", "list", "--library", library.path).out.splitlines()
        return [line.split("\t")[0:3:2] for line in listed]

    speakers("export", tmp_path / "john.db", "John")
    assert speakers("rename", "Cori", "[b]Zoë")[0] == ["[b]Zoë", "3 takes"]
    assert speakers("merge", "LJSpeech", "[b]Zoë") == [["[b]Zoë", "6 takes"], ["John", "3 takes"]]
    assert speakers("remove", "John", "[b]Zoë") == []
    assert speakers("import", tmp_path / "john.db") == [["John", "3 takes"]]


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("identfy a.flac", 2, "No such command"),
        ("identify a.flac --talkers 0", 2, "--talkers"),
        ("identify a.flac --channels 0", 2, "--channels"),
        ("identify a.flac --csv a.flac", 2, "--csv"),
        ("identify a.flac --channels 3", 1, "has 1 channel"),
        ("identify a.flac --end 0.05", 1, "Too short"),
        ("analyze a.flac --out . --format pdf", 2, "pdf"),
        ("analyze a.flac --out . --floor 900", 1, "pitch range"),
        ("analyze a.flac --out a.flac", 1, "Cannot write"),
        ("enroll Ann", 2, "NAME FILE"),
        ("enroll --folders .", 1, "sub-folder"),
        ("enroll Ann a.flac --library .", 1, "library"),
        ("speakers remove Ann", 1, "not enrolled"),
    ],
)
def test_misuse_is_explained(twovox, demo, tmp_path, monkeypatch, command, status, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo / "test/Cori.flac", "a.flac")
    run = twovox(*command.split())
    assert (run.status, run.out, len(list(tmp_path.iterdir()))) == (status, "", 1)
    assert cause in run.err


def test_help_imports_nothing_heavy():
    run = process("-X", "importtime", "-m", "twovox", "--help")
    assert "identify" in run.stdout
    assert not {"numpy", "PySide6", "rich"} & set(run.stderr.split())


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "xcb"}])
def test_with_no_display_the_window_points_to_the_other_commands(environment):
    run = process("-m", "twovox", "--demo", **environment)
    assert run.returncode == 1
    assert "display" in run.stderr
    assert "identify" in run.stderr
