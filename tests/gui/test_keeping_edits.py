"""Ways in which a window could lose what the user has corrected."""

import json

import pytest

from twovox import dsp
from twovox.gui.control import autosave
from twovox.models.project import ProjectFile, load_project


def give(user, start, end, name):
    user.drag(user.lanes["waveform"], start, end)
    user.press("Ctrl+B")
    user.type_name(name)


def turns(user, name):
    return next(t.segments for t in user.document.identification.talkers if t.name == name)


@pytest.mark.parametrize("looks_again", [True, False])
def test_two_windows_lose_no_edit(user, launch, scene, monkeypatch, looks_again):
    if not looks_again:
        monkeypatch.setattr(autosave.Autosave, "look_again", lambda self: None)
    other = launch()
    other.drop(scene)
    for start, name in ((0.6, "A"), (1.2, "B"), (4.0, "C")):
        give(user, start, start + 0.4, name)
    give(other, 10.5, 11, "D")
    assert other.talkers == ["Cori", "John", "A", "B", "C", "D"]
    give(user, 8.0, 8.4, "E")
    assert user.talkers == ["Cori", "John", "A", "B", "C", "D", "E"]
    assert len(load_project(scene).edits) == 5


def test_a_correction_outlasts_renaming_and_enrolling(user, scene, library, twovox):
    give(user, 3.7, 5.2, "Bob")
    given = turns(user, "Bob")
    library.rename("John", "John Lee")
    user.choose("Speakers", "Enroll the selection")
    user.type_name("Bob")
    user.wait(lambda: "Bob" in user.speakers)
    assert set(given) <= set(turns(user, "Bob"))
    talkers = json.loads(twovox("identify", scene, "--library", library.path, "--json").out)[
        "talkers"
    ]
    bob = next(talker for talker in talkers if talker["name"] == "Bob")
    assert pytest.approx(list(given[0]), abs=1e-3) in bob["segments"]


def test_edits_are_not_saved_for_audio_that_has_changed(user, scene):
    original = scene.read_bytes()
    dsp.write_audio(scene, dsp.read_audio(scene, start=3))
    give(user, 4.0, 5.0, "Bob")
    assert "The audio has changed" in user.message and load_project(scene) is None
    scene.write_bytes(original)
    assert len(load_project(scene).edits) == 1


def test_edits_follow_a_recording_that_is_renamed_while_open(user, launch, scene):
    moved = scene.rename(scene.with_name("renamed.flac"))
    give(user, 4.0, 5.0, "Bob")
    again = launch()
    again.drop(moved)
    assert "Bob" in again.talkers


def test_quitting_asks_while_edits_cannot_be_saved(user, scene, monkeypatch):
    def refuse(*_):
        raise dsp.TwovoxError("No space left.")

    with monkeypatch.context() as full:
        full.setattr(ProjectFile, "save", refuse)
        give(user, 4.0, 5.0, "Bob")
        assert "No space" in user.message
        full.setattr(autosave, "ask", lambda *_: "Cancel")
        assert not user.window.close()
    assert user.window.close() and len(load_project(scene).edits) == 1
