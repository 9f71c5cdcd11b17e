"""The microphone in the window: real clicks, and real PortAudio."""

import errno
import subprocess
import sys
import threading
from dataclasses import fields
from pathlib import Path

import numpy as np
import platformdirs
import pytest
import soundfile
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QToolBar

from tests.virtual_sound import wait_until
from twovox import dsp
from twovox.gui.live import session
from twovox.gui.state.document import Phase
from twovox.gui.state.storage import FrameStore


@pytest.fixture
def answer(qapp):
    """Queue replies to the dialogs to come: a button's text, or a path to save to."""
    replies = []

    def reply():
        dialog = QApplication.activeModalWidget()
        if replies and isinstance(dialog, QMessageBox):
            text = replies.pop(0)
            click(next(button for button in dialog.buttons() if button.text() == text))
        elif replies and isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(replies.pop(0)))
            dialog.accept()

    timer = QTimer(interval=20)
    timer.timeout.connect(reply)
    timer.start()
    yield lambda *more: replies.extend(more)
    timer.stop()
    assert not replies


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


@pytest.fixture
def record(sound, answer, launch, until):
    """Return a function that opens a window, unless given a user, and clicks Record."""

    def record(user=None):
        user = user or launch()
        click(record_button(user))
        until(lambda: user.document.phase is Phase.LIVE and user.document.frames)
        return user

    yield record
    if unsaved_takes():
        answer("Discard")  # For when the window closes.


def click(button):
    assert button.isVisible() and button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def record_button(user):
    return user.window.findChild(QToolBar).widgetForAction(user.window.live.record_action)


def stop(user):
    click(record_button(user))
    user.wait(lambda: user.document.phase is Phase.READY)


def say(sound, *paths):
    clips = [dsp.read_audio(path) for path in paths]
    return sound.say(np.concatenate([clip.samples for clip in clips]), clips[0].rate)


def speaking(user):
    return [bar.label for bar in user.window.live.speaking_now.talkers.rows]


def unsaved_takes():
    return list(platformdirs.user_data_path("twovox").glob("unsaved/*/*.wav"))


def assert_equals_analysis_of(path, frames):
    expected = dsp.analyze(dsp.AudioFile(path))
    for name in (field.name for field in fields(frames)):
        np.testing.assert_array_equal(getattr(frames, name), getattr(expected, name), name)


def test_enroll_by_microphone_then_record_and_be_named(
    record, sound, launch, library, demo, until, answer, tmp_path
):
    library.remove("John")
    user = launch()
    user.window.live.enroll_action.trigger()
    dialog = user.dialog
    QTest.keyClicks(dialog.name, "<b>Jo</b>")
    click(dialog.record)
    until(lambda: dialog.meters.recorder.meter.seconds)
    reading = say(sound, demo / "enroll/John/1.flac")
    assert not dialog.enroll.isEnabled()
    until(lambda: reading.poll() is not None)
    click(dialog.record)
    until(dialog.enroll.isEnabled)
    assert 5 < dialog.bar.value() / dsp.FRAME_RATE < 9
    heard = sound.listen()
    click(dialog.listen)
    until(lambda: np.abs(heard()).max() > 0.05)
    answer("Keep")
    click(dialog.cancel)
    click(dialog.enroll)
    user.wait(lambda: "<b>Jo</b>" in user.speakers)
    assert not unsaved_takes()

    record(user)
    say(sound, demo / "test/John.flac")
    until(lambda: speaking(user) == ["<b>Jo</b>"] and user.document.frames.speech_seconds > 3)
    assert user.window.live.speaking_now.ranking.rows[0].label == "<b>Jo</b>"
    assert user.document.provisional.first == len(user.document.frames)
    assert user.document.identification.owners.any()
    stop(user)
    assert user.talkers == ["<b>Jo</b>"]

    answer(tmp_path / "my take")
    user.press("Ctrl+S")
    assert user.window.windowTitle() == "my take.wav - twovox"
    assert not unsaved_takes()
    assert_equals_analysis_of(tmp_path / "my take.wav", user.document.frames)


def test_an_enrollment_take_goes_when_replaced_or_cancelled(sound, launch, until):
    user, takes = launch(), []
    user.choose("Speakers", "Enroll by microphone")
    dialog = user.dialog
    for _ in range(2):
        click(dialog.record)
        until(lambda: dialog.meters.recorder.meter.seconds)
        click(dialog.record)
        until(dialog.listen.isEnabled)
        takes += unsaved_takes()
    assert len(set(takes)) == len(takes) == 2
    click(dialog.cancel)
    assert not unsaved_takes()


def test_a_slow_analysis_says_so_and_catches_up(
    record, sound, demo, until, answer, tmp_path, monkeypatch
):
    user, held = record(), threading.Event()
    push = dsp.Analyzer.push
    monkeypatch.setattr(dsp.Analyzer, "push", lambda *given: held.wait(60) and push(*given))
    monkeypatch.setattr(session, "_LONGEST_STEP", 0.37)
    say(sound, demo / "scene.flac")
    lag = user.window.live.speaking_now.lag
    until(lag.isVisible)
    held.set()
    until(lag.isHidden)
    stop(user)
    frames = user.document.frames
    answer("Save…", tmp_path / "take.wav")
    assert user.window.close()
    assert_equals_analysis_of(tmp_path / "take.wav", frames)


def test_closing_while_recording_asks_first_and_cancel_records_on(record, answer, until):
    user = record()
    answer("Cancel")
    assert not user.window.close()
    asked_at = user.document.audio.duration
    until(lambda: user.document.audio.duration > asked_at + 0.5)
    stop(user)
    length = user.document.audio.duration
    assert [soundfile.info(path).duration for path in unsaved_takes()] == [length]
    answer("Discard")
    assert user.window.close()
    assert not unsaved_takes()


def test_a_failed_save_keeps_the_take(record, answer, tmp_path):
    user = record()
    answer("Save…", tmp_path / "take.mp3")
    assert not user.window.close()
    assert ".wav" in user.message and len(unsaved_takes()) == 1


def test_unplugging_keeps_the_take_and_rescan_finds_the_device(record, sound, answer, until):
    user = record()
    bar = user.window.live.device_bar
    sound.unplug()
    user.wait(lambda: user.document.phase is Phase.READY)
    assert all(words in user.message for words in ("unplugged", "kept", "Rescan"))
    assert soundfile.info(unsaved_takes()[0]).duration == user.document.audio.duration
    user.click(bar.rescan)
    assert bar.picker.count() == 0 and "No microphone" in user.message
    sound.plug_in()
    user.click(bar.rescan)
    answer("Discard")
    record(user)


def test_a_full_disk_stops_the_recording_and_keeps_it(record, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    user = record()
    monkeypatch.setattr(FrameStore, "append", full)
    user.wait(lambda: user.document.phase is not Phase.LIVE)
    assert "No space left" in user.message and "kept" in user.message
    assert soundfile.info(unsaved_takes()[0]).duration == user.document.audio.duration


def test_monitoring_shows_levels_and_records_nothing(sound, launch, until):
    user = launch()
    bar = user.window.live.device_bar
    QTest.keyClick(bar.picker, Qt.Key.Key_Up)
    click(bar.monitor)
    until(lambda: "permission" in user.message)
    sound.say(np.ones((8_000, 1)) * [0.1, 0.2])
    until(lambda: not user.message)
    sound.say(np.ones((20_000, 1)) * [0.1, 1.0])
    until(lambda: "clipping" in user.message)
    assert bar.meters.recorder.meter.clipping.tolist() == [False, True]
    assert user.document.phase is Phase.EMPTY and not unsaved_takes()
    click(bar.monitor)
    assert launch().window.live.device_bar.picker.currentText() == "virtual_mic"


def test_play_as_live_names_the_talker_and_returns_to_the_file(sound, launch, demo, until):
    user, path = launch(), demo / "test/Cori.flac"
    user.drop(path)
    heard, length = sound.listen(), user.document.audio.duration
    user.window.live.play_live_action.trigger()
    until(lambda: speaking(user) == ["Cori"])
    assert user.document.audio.duration < length and heard().any()
    stop(user)
    assert (user.document.path, user.document.audio.duration) == (path, length)


RECORDING_WINDOW = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from twovox.gui.shell.app import start

app = QApplication()
window = start(app)
getattr(window.live, sys.argv[1]).trigger()
def close_and_discard():
    box = app.activeModalWidget()
    if hasattr(box, "record"):
        box.record.click()
        timer.stop()
    elif box:
        next(button for button in box.buttons() if button.text() == "Discard").click()
    elif "stopped sending" in window.banner.message.text():
        QTimer.singleShot(0, window.close)
timer = QTimer(interval=100, timeout=close_and_discard)
timer.start()
sys.exit(app.exec())
"""


@pytest.fixture
def recording_process(sound, request):
    action = getattr(request, "param", "record_action")
    with subprocess.Popen([sys.executable, "-c", RECORDING_WINDOW, action]) as process:
        try:
            wait_until(lambda: sum(take.stat().st_size for take in unsaved_takes()) > 1e5, 120)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("recording_process", ["record_action", "enroll_action"], indirect=True)
def test_a_take_survives_kill_9_and_is_offered_back(recording_process, answer, launch, tmp_path):
    user = launch()
    user.window.live.offer_recovery()  # Asks nothing: the take's own window is still alive.
    recording_process.kill()
    recording_process.wait()
    length = soundfile.info(unsaved_takes()[0]).duration
    answer("Later", "Open")
    user.window.live.offer_recovery()
    user.window.live.offer_recovery()
    user.wait(lambda: user.document.phase is Phase.READY)
    assert user.document.audio.duration == length > 0.3
    user.press("Ctrl+Shift+E")
    assert user.dialog.folder == Path.home()  # The take's own folder is about to be erased.
    user.dialog.reject()
    answer("Save…", tmp_path / "found.wav")
    assert user.window.close()
    assert soundfile.info(tmp_path / "found.wav").duration == length and not unsaved_takes()


def test_the_window_exits_cleanly_after_its_device_stalls(recording_process, sound):
    sound.stall()
    assert recording_process.wait(60) == 0
