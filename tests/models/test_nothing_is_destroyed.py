"""Outputs that could replace, expose or leave behind what matters."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from twovox.models import Library, batch
from twovox.models.evaluation import store
from twovox.models.project import Project, save_project

KILLED_EXPORT = """
import os, sys
from twovox.models import Library

copy = Library._copy
Library._copy = lambda *arguments: (copy(*arguments), os._exit(9))
Library(sys.argv[1]).export(sys.argv[2])
"""


@pytest.fixture
def audio(demo, tmp_path):
    return Path(shutil.copy(demo / "test/John.flac", tmp_path / "scene.flac"))


def test_no_table_replaces_a_library_edits_or_audio(twovox, audio, library, enrolled, tmp_path):
    others = [
        shutil.copy(path, tmp_path / f"{n}.dat") for n, path in enumerate([audio, enrolled.path])
    ]
    for target in (library.path, save_project(audio, Project()), audio, *others):
        before = target.read_bytes()
        run = twovox("identify", audio, "--library", library.path, "--csv", target)
        assert (run.status, target.read_bytes()) == (2, before) and "would replace" in run.err


@pytest.mark.parametrize("digests", [{}, {"sha256": {}}])
def test_an_export_that_may_have_been_corrected_is_kept(audio, tmp_path, digests):
    record = json.loads((Path(__file__).parent / "released/export-record-1.json").read_text())
    del record["exports"][0]["sha256"]
    record["exports"][0] |= digests
    (tmp_path / "scene.twovox.json").write_text(
        json.dumps(record | {"source": str(audio.resolve())})
    )
    (tmp_path / "scene.rttm").write_text("corrected")
    (result,) = batch.export_files(audio, tmp_path, ["rttm"])
    assert result.written[0].name == "scene-2.rttm"
    assert (tmp_path / "scene.rttm").read_text() == "corrected"


@pytest.mark.skipif(os.name != "posix", reason="Needs POSIX permissions")
def test_exports_are_no_more_open_than_the_recording(audio, tmp_path):
    audio.chmod(0o600)
    (result,) = batch.export_files(audio, tmp_path / "out", ["csv", "textgrid", "usable-wav"])
    assert [path.stat().st_mode & 0o777 for path in result.written] == [0o600] * 4


def test_a_killed_export_of_speakers_is_cleared_by_any_later_use(enrolled, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_EXPORT, enrolled.path, tmp_path / "copy.db"])
    assert list(tmp_path.iterdir())
    Library()
    assert not list(tmp_path.iterdir())


def test_the_longest_file_names_work_or_get_a_message(twovox, audio, tmp_path):
    longest = audio.rename(tmp_path / f"{'a' * 250}.flac")
    assert twovox("analyze", longest, "--out", tmp_path / "out", "--format", "rttm").status == 0
    beyond = tmp_path / ("b" * 300)
    for arguments in (["--csv", beyond], ["--library", beyond], [beyond]):
        run = twovox("identify", longest, *arguments)
        assert run.status == 1 and "unexpected" not in run.err


def test_trials_are_keyed_by_the_code_that_ran_them(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "files", lambda package: tmp_path)
    (tmp_path / "constants.py").write_text("THRESHOLD = 0.6")
    before = store.code_digest()
    (tmp_path / "constants.py").write_text("THRESHOLD = 0.7")
    assert store.code_digest() != before
