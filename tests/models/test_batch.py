import csv
import os
import shutil
import time

import pytest

from twovox import dsp
from twovox.models import batch, identify, workers
from twovox.models.edits import NameTalker, Reassign, Unvoice
from twovox.models.project import Project, save_project


@pytest.fixture
def folder(demo, tmp_path):
    """Two files of John, one of Cori and a bad one."""
    folder = tmp_path / "calls"
    (folder / "deep").mkdir(parents=True)
    for name, source in (("a", "test/John"), ("b", "test/Cori"), ("deep/a", "enroll/John/1")):
        shutil.copy(demo / f"{source}.flac", folder / f"{name}.flac")
    (folder / "bad.wav").write_text("not audio")
    return folder


def labels(results):
    return [list(result.labels.values()) for result in results]


def test_a_stranger_has_one_label_and_is_named_everywhere_at_once(folder, library, demo):
    library.remove("John", "Cori")
    results = batch.link_strangers(list(batch.identify_files([folder], batch.Request(library))))
    assert labels(results) == [["Unknown 1"], ["Unknown 2"], [], ["Unknown 1"]]
    assert "not audio" in results[2].error

    enrollment, results = batch.enroll_stranger(library, "=Jon", "Unknown 1", results)
    assert (enrollment.added, labels(results)) == (2, [["=Jon"], ["Unknown 2"], [], ["=Jon"]])
    assert identify(dsp.AudioFile(demo / "enroll/John/2.flac"), library).talkers[0].name == "=Jon"

    batch.write_table(folder / "table.csv", results)
    rows = list(csv.DictReader((folder / "table.csv").read_text().splitlines()))
    assert [(row["talker"], row["enrolled"], bool(row["error"])) for row in rows[:3]] == [
        ("'=Jon", "yes", False),
        ("Unknown 2", "no", False),
        ("", "", True),
    ]


def test_worker_processes_write_what_one_process_writes(folder, enrolled, tmp_path, monkeypatch):
    def exported(out):
        results = list(batch.export_files([folder], out, ["csv", "rttm"], batch.Request(enrolled)))
        assert sum(bool(result.error) for result in results) == 1
        return {path.name: path.read_text() for path in out.iterdir()}

    alone = exported(tmp_path / "alone")
    monkeypatch.setattr(workers, "_workers_for", lambda paths: 2)
    assert exported(tmp_path / "shared") == alone
    assert "John" in alone["a-2.rttm"]


def test_saved_edits_reach_exports_and_names(folder, enrolled, tmp_path):
    path = folder / "a.flac"
    edits = (Unvoice(0, 1.5), NameTalker("John", "Jack"))
    save_project(path, Project(edits=edits, identification=identify(dsp.AudioFile(path), enrolled)))
    for request, name in (
        (batch.Request(enrolled), "Jack"),
        (batch.Request(enrolled, use_edits=False), "John"),
        (batch.Request(enrolled, start=0.5), "John"),
    ):
        assert labels(batch.identify_files([path], request)) == [[name]]
    (result,) = batch.export_files([path], tmp_path / "out")
    rows = list(csv.DictReader(result.written[0].read_text().splitlines()))
    voiced = [row for row in rows if row["state"] == "usable"]
    assert float(voiced[0]["time_s"]) >= 1.5
    assert {row["talker_a"] or row["talker_b"] for row in voiced} == {"Jack"}


def test_a_stranger_is_linked_although_saved_edits_hold_no_embedding(folder):
    paths = [folder / "a.flac", folder / "deep/a.flac"]
    found, edits = identify(dsp.AudioFile(paths[0])), (Reassign(0, 0.6, "Unknown 1", None),)
    save_project(paths[0], Project(edits=edits, identification=found))
    assert labels(batch.link_strangers(list(batch.identify_files(paths)))) == [["Unknown 1"]] * 2


def test_exports_inside_the_folder_are_not_taken_for_recordings(folder):
    first, second = (
        {one.path: one.written for one in batch.export_files(deep, deep / "out", ["usable-wav"])}
        for deep in [folder / "deep"] * 2
    )
    assert second == first
    speech = first[folder / "deep/a.flac"][0]
    assert [one.path for one in batch.export_files(speech.parent, folder / "again")] == [speech]


def test_an_unforeseen_error_spoils_only_its_file(folder):
    paths = dsp.find_audio([folder])
    outcomes = dict(workers.for_each_file(lambda p, _: 1 / (p.stem != "b"), paths, dsp.no_progress))
    assert "unexpected" in str(outcomes.pop(folder / "b.flac"))
    assert list(outcomes.values()) == [1, 1, 1]


@pytest.mark.skipif(os.name != "posix", reason="Asks with a signal whether a process lives")
def test_cancelling_stops_busy_workers(folder, monkeypatch):
    def work(path, progress):
        (folder / f"{os.getpid()}.pid").touch()
        time.sleep(600)

    def cancel(share):
        if list(folder.glob("*.pid")):
            raise InterruptedError

    monkeypatch.setattr(workers, "_workers_for", lambda paths: 2)
    with pytest.raises(InterruptedError):
        list(workers.for_each_file(work, dsp.find_audio([folder]), cancel))
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(folder.glob("*.pid")).stem), 0)
