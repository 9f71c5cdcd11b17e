import shutil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QListWidget

from twovox import models

AWKWARD = '=<b>Zoë & "ʃ"'


def test_a_stranger_is_named_with_one_click_and_known_in_another_recording(
    launch, scene, demo, tmp_path
):
    user = launch(tmp_path / "new.db")
    user.drop(scene)
    assert user.talkers == ["Unknown 1", "Unknown 2"]
    user.click(user.window.result.talkers.links[1])
    user.dialog.name.lineEdit().insert("Unknown 7")
    assert not user.dialog.confirm.isEnabled() and user.dialog.objection.text()
    user.dialog.name.clearEditText()
    user.type_name(AWKWARD)
    assert user.talkers == ["Unknown 1", AWKWARD] and user.speakers == [AWKWARD]
    assert "only" in user.message and "⚠" in user.window.speakers.list.topLevelItem(0).text(1)

    user.drop(shutil.copy(demo / "enroll/John/1.flac", tmp_path / "later.flac"))
    assert AWKWARD in user.talkers


def test_enrolling_from_files_a_folder_and_the_selection(
    launch, scene, demo, tmp_path, monkeypatch
):
    shutil.copytree(demo / "enroll/John", tmp_path / "people/John")
    files = [str(path) for path in (demo / "enroll/Cori").iterdir()]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (files, ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "people"))
    user = launch(tmp_path / "new.db")
    user.drop(scene)
    user.choose("Speakers", "Enroll from files")
    user.type_name("Cori")
    assert user.talkers == ["Cori", "Unknown 1"]
    user.choose("Speakers", "Enroll a folder")
    assert user.talkers == ["Cori", "John"]

    user.drop(shutil.copy(demo / "enroll/LJSpeech/1.flac", tmp_path / "third.flac"))
    user.drag(user.lanes["waveform"], 1, 1.1)
    user.choose("Speakers", "Enroll the selection")
    user.type_name("Linda")
    assert user.message and user.speakers == ["Cori", "John"]
    user.drag(user.lanes["waveform"], 0.5, 5.5)
    user.choose("Speakers", "Enroll the selection")
    user.type_name("Linda")
    assert 3 < models.Library(tmp_path / "new.db").speakers()[2].seconds <= 5.1


def test_imported_labels_get_a_lane_and_enroll_their_speakers(launch, scene, demo, tmp_path):
    user = launch(tmp_path / "new.db")
    user.drop(demo / "scene-turns.txt")
    assert "recording first" in user.message
    user.drop(demo / "scene-turns.txt", scene)
    assert [row.name for row in user.lanes["reference"].rows] == ["Cori", "John"]
    user.choose("Speakers", "Enroll from the imported labels")
    user.dialog.findChild(QListWidget).item(0).setCheckState(Qt.CheckState.Unchecked)
    user.click(user.dialog.confirm)
    assert user.speakers == ["John"]


def test_identify_answers_for_the_selection_until_it_changes(user):
    button = user.window.menus.toolbar.widgetForAction(user.window.menus.identify)
    user.drag(user.lanes["waveform"], 3.7, 6.4)
    user.click(button)
    assert user.talkers == ["John"] and "3.7" in user.window.result.scope.text()
    assert user.window.result.talkers.rows[0].colour == user.lanes["talkers"].rows[1].colour
    assert len(user.lanes["talkers"].rows) == 2

    user.drag(user.lanes["waveform"], 1, 1.08)
    assert user.talkers == ["Cori", "John"]
    user.click(button)
    assert "Too short" in user.message and "needed" in user.message


def test_the_candidates_and_the_method_can_be_chosen(user):
    user.click(user.window.result.options)
    for row in (1, 2):
        user.dialog.among.item(row).setCheckState(Qt.CheckState.Checked)
    user.dialog.strictness.setValue(70)
    user.click(user.dialog.confirm)
    assert user.talkers == ["Unknown 1", "John"]
    assert user.window.roster.options.min_confidence == 0.7
    user.choose("Analysis", "Method", "MFCC")
    assert user.document.identification.method == "mfcc"
    assert user.window.menus.method.currentText() == "MFCC"


def test_a_damaged_library_is_reported_and_left_alone_while_pitch_still_shows(
    launch, scene, tmp_path
):
    (tmp_path / "broken.db").write_bytes(b"not a database" * 100)
    user = launch(tmp_path / "broken.db")
    assert "broken.db" in user.message
    user.drop(scene)
    assert user.document.frames.voiced.any() and "broken.db" in user.window.result.scope.text()
    assert (tmp_path / "broken.db").read_bytes() == b"not a database" * 100


def test_switching_libraries_names_the_open_recording_again(
    launch, scene, enrolled, tmp_path, monkeypatch
):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(enrolled.path), ""))
    user = launch(tmp_path / "new.db")
    user.drop(scene)
    user.click(user.window.speakers.manage)
    user.click(user.dialog.switch)
    user.dialog.accept()
    assert user.talkers == ["Cori", "John"] and len(user.speakers) == 3


def test_speakers_enrolled_from_files_during_the_demo_are_the_users_own(
    launch, demo, tmp_path, monkeypatch
):
    files = [str(demo / "test/John.flac")]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (files, ""))
    user = launch(tmp_path / "own.db")
    user.choose("File", "Try the demo")
    user.choose("Speakers", "Enroll from files")
    user.type_name("Jack")
    assert user.speakers == ["Jack"] and user.window.roster.library.path.name == "own.db"
