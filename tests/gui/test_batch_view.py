import shutil
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui.dialogs import click_and_pick, click_row, column
from twovox.models import batch
from twovox.models.project import load_project


@pytest.fixture
def folder(demo, tmp_path):
    (folder := tmp_path / "calls").mkdir()
    for name, source in (("a", "test/John"), ("b", "scene"), ("d", "test/Cori")):
        shutil.copy(demo / f"{source}.flac", folder / f"{name}.flac")
    (folder / "c.wav").write_text("not audio")
    return folder


def test_a_dropped_folder_fills_a_table_that_sorts_opens_and_saves(launch, folder, monkeypatch):
    monkeypatch.setattr("twovox.gui.dialogs.batch._ROWS_AT_ONCE", 3)
    user = launch()
    user.drop(folder)
    view = user.window.tools.batch
    user.wait(lambda: len(view.files.keys) == 4)
    assert column(view.files, 1) == ["John", "Cori, John", "", "Cori"]
    assert "not audio" in column(view.files, 4)[2]

    header = view.files.header()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(3) + 15, 8))
    assert column(view.files, 0)[::3] == ["c.wav", "b.flac"]
    click_row(user, view.files, str(folder / "d.flac"))
    assert user.document.path == folder / "d.flac"

    click_and_pick(user, view.save, folder / "table.csv")
    assert len((folder / "table.csv").read_text().splitlines()) == 6


def test_naming_a_stranger_once_names_them_in_every_file(launch, library, folder):
    library.remove("John")
    user = launch()
    user.drop(folder)
    view = user.window.tools.batch
    click_row(user, view.voices, "Unknown 1")
    assert column(view.files, 0) == ["a.flac", "b.flac"]
    user.click(view.name)
    user.type_name("Jack")
    assert column(view.files, 1) == ["Jack", "Cori, Jack", "", "Cori"]
    assert "Jack" in user.speakers


def test_an_opened_file_keeps_the_tables_numbers_and_saves_its_own(launch, folder, tmp_path):
    user = launch(tmp_path / "nobody.db")
    user.drop(folder)
    view = user.window.tools.batch
    assert column(view.files, 1)[1] == "Unknown 2, Unknown 1"
    click_row(user, view.files, str(folder / "b.flac"))
    assert user.window.isActiveWindow() and user.talkers == ["Unknown 2", "Unknown 1"]

    user.drag(user.lanes["waveform"], 0.6, 1.6)
    user.choose("Edit", "Reassign to", "Unknown 1")
    assert [user.document.voices_at(1.0)[0][1], user.view.talker] == [2, 2]
    assert user.talkers == ["Unknown 2", "Unknown 1"]
    (edit,) = load_project(folder / "b.flac").edits
    assert [fact.talker for fact in edit.facts] == [2]

    view.close()
    user.click(user.window.result.table)
    click_row(user, view.files, str(folder / "d.flac"))
    assert user.talkers == ["Unknown 2"]
    user.press("Ctrl+Shift+E")
    user.click(user.dialog.confirm)
    assert "Unknown 2" in (folder / "d.TextGrid").read_text("utf-8")
    user.click(user.window.result.talkers.links[0])
    user.type_name("Cora")
    assert user.talkers == ["Cora"]


def test_cancel_keeps_the_files_that_are_done(launch, folder, qtbot, monkeypatch):
    identify_one = batch._identify_one

    def stall_after_the_first(request, path, progress):
        while path.name != "a.flac" and not threading.Event().wait(0.01):
            progress(0)
        return identify_one(request, path, progress)

    monkeypatch.setattr(batch, "_identify_one", stall_after_the_first)
    user = launch()
    user.drop(folder, wait=False)
    view = user.window.tools.batch
    qtbot.waitUntil(lambda: len(view.results) == 1, timeout=60_000)
    QTest.mouseClick(view.status.cancel, Qt.MouseButton.LeftButton)
    user.wait()
    assert view.status.message.text() == "Cancelled. 1 file identified."
    assert (column(view.files, 1), view.save.isEnabled()) == (["John"], True)
