import csv
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from twovox.dsp import State, spans


def speech(user, label, start, end):
    found = user.document.identification
    talker = next(one for one in found.talkers if found.labels[one.id] == label)
    return spans.seconds(spans.within(talker.segments, [(start, end)]))


def pitches(user, talker, start, end):
    frames, owners = user.document.frames, user.document.identification.owners
    return frames.f0[
        (owners == talker)
        & spans.covers([(start, end)], frames.times)[:, None]
        & np.isfinite(frames.f0)
    ]


def test_a_stretch_is_reassigned_undone_and_redone(user):
    before = speech(user, "John", 4, 5)
    user.drag(user.lanes["waveform"], 3.95, 5.05)
    user.choose("Edit", "Reassign to", "Cori")
    assert speech(user, "John", 4, 5) == 0 and speech(user, "Cori", 4, 5) == pytest.approx(before)
    assert np.median(pitches(user, 1, 4, 5)) < 160
    user.press("Ctrl+Z")
    assert speech(user, "John", 4, 5) == before > 0.5
    user.choose("Edit", "Redo reassign")
    assert speech(user, "John", 4, 5) == 0
    user.press("Ctrl+B")
    user.type_name("Guest")
    assert user.talkers == ["Cori", "John", "Guest"]


def test_dragging_a_segments_edge_moves_it(user):
    start, end = user.document.identification.talkers[0].segments[0]
    user.drag(user.lanes["talkers"], start, start + 0.3, user.row("Cori"))
    assert user.document.identification.talkers[0].segments[0] == pytest.approx(
        (start + 0.3, end), abs=0.02
    )


def test_pitch_corrections_apply_to_the_talker_whose_pitch_was_clicked(user):
    lane = user.lanes["pitch"]
    cori, john = (pitches(user, talker, 6.6, 7.6) for talker in (1, 2))
    assert len(cori) and len(john)
    user.drag(user.lanes["waveform"], 6.55, 7.65)
    before = user.document.frames.between(6.6, 7.6).f0
    user.press("Ctrl+T")
    np.testing.assert_array_equal(user.document.frames.between(6.6, 7.6).f0, before[:, ::-1])
    user.press("Ctrl+Z")

    frames = user.document.frames.between(6.7, 7.5)
    time = frames.times[np.convolve(frames.state == State.OVERLAP, np.ones(5), "same").argmax()]
    user.click(
        lane,
        user.at(lane, time, lane.ys(np.nanmin(user.document.frame_at(time).f0))),
        button=Qt.MouseButton.RightButton,
    )
    user.press("Ctrl+Backspace")
    assert len(pitches(user, 2, 6.6, 7.6)) == 0
    np.testing.assert_array_equal(pitches(user, 1, 6.6, 7.6), cori)
    user.press("Ctrl+Z")
    np.testing.assert_array_equal(pitches(user, 2, 6.6, 7.6), john)


def test_another_candidate_can_be_chosen(user):
    frames = user.document.frames.between(4, 5)
    user.view.point(frames.times[np.nanargmax(np.nan_to_num(frames.confidence).max(axis=1))])
    ((before, _),) = user.document.voices_at(user.view.cursor)
    offered = user.window.corrections.candidates()
    user.press("Ctrl+Up" if offered[0] > before else "Ctrl+Down")
    ((after, owner),) = user.document.voices_at(user.view.cursor)
    assert after in offered and owner == 2


def test_identification_leaves_out_what_is_marked_unusable(user):
    user.drag(user.lanes["waveform"], 1.85, 11.8)
    user.press("Ctrl+U")
    assert not (user.document.frames.between(2, 11.7).state == State.USABLE).any()
    user.press("Ctrl+Shift+A", "I")
    assert user.talkers == ["Cori"]


def test_edits_are_on_disk_at_once_and_come_back_after_the_folder_moves(
    user, launch, scene, tmp_path
):
    audio = scene.read_bytes()
    assert list(scene.parent.iterdir()) == [scene]
    user.drag(user.lanes["waveform"], 4, 5)
    user.press("Ctrl+Backspace", "Ctrl+B")
    user.type_name("Guest")
    moved = shutil.copytree(scene.parent, tmp_path / "moved")  # The first window never closes.

    again = launch(tmp_path / "another.db")
    again.drop(moved / "scene.flac")
    assert again.talkers == ["Cori", "John", "Guest"]
    np.testing.assert_array_equal(again.document.frames.f0, user.document.frames.f0)
    again.press("Ctrl+Z")
    assert again.talkers == ["Cori", "John"]
    assert scene.read_bytes() == audio


def test_a_damaged_project_is_reported_and_the_recording_still_opens(launch, scene):
    scene.with_name("scene.flac.twovox").write_text("{")
    user = launch()
    user.drop(scene)
    assert "damaged" in user.message and user.talkers == ["Cori", "John"]


def test_exports_carry_the_names_the_edits_and_the_selection(user, scene):
    user.drag(user.lanes["waveform"], 4, 4.5)
    user.press("Ctrl+Backspace")
    user.drag(user.lanes["waveform"], 3.7, 6)
    user.choose("File", "Export results")
    user.dialog.selection_only.setChecked(True)
    user.dialog.boxes["rttm"].setChecked(True)
    user.click(user.dialog.confirm)
    with scene.with_suffix(".csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(rows[n]["time_s"]) for n in (0, -1)] == pytest.approx([3.7, 6], abs=0.03)
    assert {row["state"] for row in rows if 4.03 < float(row["time_s"]) < 4.47} <= {
        "unvoiced",
        "silence",
    }
    assert {row[column] for row in rows for column in ("talker_a", "talker_b")} == {"", "John"}
    assert {line.split()[7] for line in scene.with_suffix(".rttm").read_text().splitlines()} == {
        "John"
    }
    assert scene.with_suffix(".TextGrid").exists()


def test_the_view_and_the_selections_arrays_are_exported(user, tmp_path, monkeypatch):
    def accept(dialog):
        dialog.setDirectory(str(tmp_path))
        dialog.selectFile("out")
        return True

    monkeypatch.setattr(QFileDialog, "exec", accept)
    user.choose("File", "Export the view")
    assert QImage(tmp_path / "out.png").width() == user.lanes.width()
    user.view.select(4.0, 4.05)
    user.choose("File", "Export the selection's")
    with np.load(tmp_path / "out.npz") as arrays:
        assert arrays["time_s"] == pytest.approx([4.0, 4.01, 4.02, 4.03, 4.04])
