import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from twovox import dsp, gui, models
from twovox.gui.control import loader
from twovox.gui.lanes.lane import GUTTER, MARGIN
from twovox.gui.state.document import Phase
from twovox.gui.widgets import theme


def test_the_demo_names_both_talkers_without_touching_the_users_library(launch, scene, tmp_path):
    user = launch(tmp_path / "mine.db")
    assert [button.text() for button in user.window.welcome.buttons] == [
        "Open",
        "Record",
        "Try the demo",
    ]
    user.click(user.window.welcome.buttons[2])
    assert user.talkers == ["Cori", "John"]
    assert user.speakers == ["Cori", "John", "LJSpeech"]
    assert "synthetic" in user.window.windowTitle()
    user.press("I")
    assert not list(dsp.asset_path("demo").glob("*.twovox"))

    user.drop(scene)
    assert user.speakers == []
    assert not (tmp_path / "mine.db").exists()


def test_the_window_shows_the_same_analysis_as_the_library(user, scene):
    expected = dsp.analyze(dsp.AudioFile(scene))
    np.testing.assert_allclose(user.document.frames.f0, expected.f0, rtol=1e-4)
    assert user.window.windowTitle() == "scene.flac - twovox"
    assert user.talkers == ["Cori", "John"]
    assert {bar.label for bar in user.window.result.ranking.rows[:2]} == {"Cori", "John"}


def test_open_by_menu_and_again_from_the_recent_files(launch, scene, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(scene), ""))
    first = launch()
    first.choose("File", "Open…")
    first.choose("File", "Close")
    assert first.window.welcome.isVisible()
    first.window.close()
    second = launch()
    second.choose("File", "Open recent", str(scene))
    assert second.document.path == scene


def test_a_bad_file_is_explained_and_the_open_recording_stays(user, scene, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "<b>notes.wav").write_text("not audio")
    for name, cause in [
        ("gone.wav", "does not exist"),
        ("empty.wav", "empty"),
        ("<b>notes.wav", "not audio"),
    ]:
        user.drop(tmp_path / name)
        assert name in user.message and cause in user.message
        assert user.document.path == scene and user.document.phase is Phase.READY
    assert user.window.banner.message.textFormat() == Qt.TextFormat.PlainText
    user.press("Esc")
    assert not user.message


@pytest.mark.parametrize(
    ("seconds", "told"), [(2, "No speech"), (0.05, "Too short"), (0.002, "Too short")]
)
def test_silence_and_scraps_open_and_say_why_nobody_is_named(launch, tmp_path, seconds, told):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(round(seconds * 16_000)), 16_000)
    user = launch()
    user.drop(tmp_path / "quiet.wav")
    user.press("Right", "Alt+Right", "Ctrl+1", "Ctrl+A", "Ctrl+U", "Ctrl+Up")
    assert told in user.window.result.scope.text()
    assert user.talkers == []


def test_cancel_keeps_what_is_analysed_and_the_analysis_can_be_completed(
    launch, demo, tmp_path, qtbot
):
    samples = np.tile(dsp.read_audio(demo / "test/John.flac").samples, (12, 1))
    rate = dsp.AudioFile(demo / "test/John.flac").rate
    soundfile.write(tmp_path / "long.wav", samples, rate)
    user = launch()
    user.document.grew.connect(lambda: user.document.frames and user.window.status.cancel.click())
    user.drop(tmp_path / "long.wav")
    assert user.document.phase is Phase.STOPPED
    assert 0 < user.document.analysed_seconds < len(samples) / rate
    assert not user.window.exporter.ready

    user.window.status.cancel.setEnabled(False)
    user.choose("Analysis", "Analyse again")
    assert user.document.analysed_seconds == pytest.approx(len(samples) / rate, abs=0.02)
    assert "John" in user.talkers


def test_a_read_error_is_not_forgotten_by_the_next_analysis(tmp_path):
    soundfile.write(tmp_path / "gone.wav", np.zeros(dsp.RATE), dsp.RATE)
    blocks = loader._Blocks(dsp.AudioFile(tmp_path / "gone.wav"))
    (tmp_path / "gone.wav").unlink()
    for _ in range(2):
        with pytest.raises(dsp.AudioError, match="does not exist"):
            list(blocks)


def test_closing_in_the_middle_of_the_analysis_leaves_no_worker_and_no_cache(launch, scene, qtbot):
    user = launch()
    with qtbot.waitSignal(user.document.grew, timeout=60_000):
        user.drop(scene, wait=False)
    assert user.window.close()
    assert user.window.jobs.idle and user.document.audio is None
    assert list(scene.parent.iterdir()) == [scene]


def test_pitch_settings_analyse_again_within_the_new_range(user):
    assert np.nanmin(user.document.frames.f0) < 120
    user.choose("Analysis", "Pitch settings")
    user.dialog.floor.setValue(600)
    assert not user.dialog.confirm.isEnabled()
    user.dialog.floor.setValue(150)
    user.click(user.dialog.confirm)
    assert np.nanmin(user.document.frames.f0) >= 148
    assert min(user.lanes["pitch"].ticks()) == 150


def test_channels_can_be_picked_or_taken_as_one_talker_each(launch, demo, tmp_path):
    voices = [dsp.read_audio(demo / f"test/{name}.flac", end=3.5) for name in ("John", "LJSpeech")]
    soundfile.write(
        tmp_path / "call.wav", np.hstack([one.samples for one in voices]), voices[0].rate
    )
    user = launch()
    user.drop(tmp_path / "call.wav")
    user.choose("Analysis", "Channels")
    user.dialog.separate.setChecked(True)
    user.click(user.dialog.confirm)
    assert sorted(user.talkers) == ["John", "LJSpeech"]
    assert user.document.project.separate

    user.choose("Analysis", "Channels")
    user.dialog.separate.setChecked(False)
    user.dialog.channels.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.click(user.dialog.confirm)
    assert "LJSpeech" in user.talkers and "John" not in user.talkers
    assert "channel 2" in user.lanes.headers["waveform"].legend.text


def test_the_layout_and_the_view_settings_are_remembered(launch, scene):
    first = launch()
    first.drop(scene)
    first.window.workspace.moveSplitter(333, 1)
    first.choose("View", "Narrowband")
    first.window.close()
    second = launch()
    second.drop(scene)
    assert second.window.workspace.sizes()[0] == pytest.approx(333, abs=2)
    assert second.lanes["spectrum"].accessibleName() == "Narrowband spectrogram"


def test_a_picture_of_an_excerpt_has_each_talkers_colour(qapp, scene, enrolled, tmp_path):
    theme.apply(theme.LIGHT)
    recording = dsp.Recording(dsp.AudioFile(scene, start=6.0))
    found = models.identify(recording, enrolled)
    gui.render_png(tmp_path / "scene.png", recording, found)
    image = QImage(tmp_path / "scene.png").convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    for talker in found.talkers:
        columns = np.flatnonzero((pixels == theme.LIGHT.talker(talker.id).rgb()).any(axis=0))
        ends = (talker.segments[-1][1] - 6) / (len(recording.frames) / 100)
        assert (columns[-1] - GUTTER) / (image.width() - GUTTER - MARGIN) == pytest.approx(
            ends, abs=0.01
        )


def test_a_dropped_folder_gives_a_table_whose_rows_open_their_files(launch, demo, tmp_path):
    folder = shutil.copytree(
        demo / "test", tmp_path / "interviews", ignore=shutil.ignore_patterns("[CL]*")
    )
    user = launch()
    user.drop(folder)
    table = user.window.tools.batch.files
    user.click(table.viewport(), table.visualRect(table.model().index(0, 0)).center())
    assert user.document.path == folder / "John.flac" and "John" in user.talkers


def test_the_command_opens_a_window_that_quits_cleanly(scene):
    script = f"""
from twovox import cli
from twovox.gui.shell import app
from PySide6.QtCore import QTimer

def start(*arguments, real=app.start):
    window = real(*arguments)
    window.document.grew.connect(lambda: print(window.windowTitle()))
    window.document.grew.connect(lambda: QTimer.singleShot(0, window.close))
    return window

app.start = start
cli.main([{str(scene)!r}])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert done.stdout.startswith("scene.flac - twovox")


def test_a_mixture_opens_with_each_sources_own_pitch_under_the_tracks(launch, demo):
    user = launch()
    user.choose("Tools", "Mix")
    user.dialog.target.edit.setText(str(demo / "test/Cori.flac"))
    user.dialog.interferer.edit.setText(str(demo / "test/John.flac"))
    user.click(user.dialog.confirm)
    assert user.window.windowTitle().startswith("Cori + John at 0 dB")
    lane, truth = user.lanes["pitch"], user.document.true_pitch
    image = lane.grab().toImage()
    rows, sources = np.nonzero(np.isfinite(truth))
    beside = zip(lane.xs(rows / 100), lane.ys(truth[rows, sources]) + 2.5, strict=True)
    inked = [image.pixelColor(int(x), int(y)).name() != theme.LIGHT.surface for x, y in beside]
    assert np.mean(inked) > 0.95
