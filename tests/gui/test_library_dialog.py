from pathlib import Path

import numpy as np
import pytest

from tests.gui.dialogs import click_and_pick, click_row, column
from twovox.models import Library


@pytest.fixture
def manager(launch):
    user = launch()
    user.press("Ctrl+L")
    yield user, (dialog := user.dialog)
    dialog.close()


def test_renaming_shows_markup_as_text_and_refuses_a_taken_name(manager, library):
    user, dialog = manager
    for name in ("<b>Jo</b>", "Cori"):
        click_row(user, dialog.speakers, dialog.speakers.keys[1 if name != "Cori" else 0])
        user.click(dialog.rename)
        user.dialog.name.clearEditText()
        user.type_name(name)
    assert column(dialog.speakers, 0) == user.speakers == ["<b>Jo</b>", "Cori", "LJSpeech"]
    assert "already enrolled" in dialog.status.problem.text()


def test_merging_and_removing_wait_for_confirmation(manager, library):
    user, dialog = manager
    for button in (dialog.merge, dialog.remove, dialog.remove_take):
        user.click(button)
        user.dialog.reject()
        user.wait()
    assert [speaker.takes for speaker in library.speakers()] == [3, 3, 3]
    for button, takes in (
        (dialog.merge, [6, 3]),
        (dialog.remove_take, [5, 3]),
        (dialog.remove, [3]),
    ):
        user.click(button)
        user.click(user.dialog.confirm)
        assert [speaker.takes for speaker in library.speakers()] == takes
        assert column(dialog.speakers, 2) == list(map(str, takes))


def test_adding_a_take_of_someone_else_warns(manager, demo):
    user, dialog = manager
    click_and_pick(user, dialog.add_takes, demo / "test/John.flac")
    assert column(dialog.takes, 0) == ["1.flac", "2.flac", "3.flac", "John.flac"]
    assert "sounds like John" in dialog.status.problem.text()


def test_export_switch_and_import(manager, tmp_path):
    user, dialog = manager
    user.click(dialog.export)
    click_and_pick(user, user.dialog.confirm, tmp_path / "shared.db")
    click_and_pick(user, dialog.new, tmp_path / "study.db")
    assert (user.speakers, dialog.remove.isEnabled()) == ([], False)
    click_and_pick(user, dialog.import_, tmp_path / "shared.db")
    assert len(Library(tmp_path / "study.db").speakers()) == len(user.speakers) == 3
    click_and_pick(user, dialog.switch, Path(__file__))
    assert "not a twovox speaker library" in dialog.status.problem.text()
    assert user.window.roster.library.path.name == "study.db"


def test_a_take_is_heard_until_stop(sound, manager):
    user, dialog = manager
    heard = sound.listen()
    user.click(dialog.play)
    user.wait(lambda: np.abs(heard()).max() > 0.05)
    user.click(dialog.play)
    assert dialog.play.text() == "&Play"
