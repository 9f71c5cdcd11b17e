import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from twovox import dsp
from twovox.gui.dialogs.evaluate import EvaluateDialog
from twovox.gui.dialogs.mix import MixDialog

PATIENCE_MS = 180_000


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


def confirm(qtbot, dialog):
    qtbot.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)


def test_mix_makes_a_scene_with_each_sources_own_pitch(qtbot, jobs, parent, demo):
    dialog = MixDialog(jobs, parent)
    dialog.open()
    dialog.target.edit.insert(str(demo / "test" / "Cori.flac"))
    assert not dialog.confirm.isEnabled()
    dialog.interferer.edit.insert(str(demo / "test" / "John.flac"))
    dialog.tir.setValue(-30)
    with qtbot.waitSignal(dialog.mixed, timeout=PATIENCE_MS) as mixed:
        confirm(qtbot, dialog)
    audio, title, pitch = mixed.args
    john = dsp.read_audio(demo / "test" / "John.flac").samples[:, 0]
    assert np.corrcoef(audio.samples[: len(john), 0], john)[0, 1] > 0.98
    assert np.abs(audio.samples).max() < 1
    assert title == "Cori + John at -30 dB"
    assert np.nanmedian(pitch[:, 0]) > 1.3 * np.nanmedian(pitch[:, 1])


def test_mix_says_which_file_is_missing(qtbot, jobs, parent, demo):
    dialog = MixDialog(jobs, parent)
    dialog.open()
    dialog.target.edit.insert(str(demo / "test" / "Cori.flac"))
    qtbot.waitUntil(dialog.isActiveWindow)
    qtbot.keyClick(dialog, Qt.Key.Key_I, Qt.KeyboardModifier.AltModifier)
    qtbot.keyClicks(dialog.focusWidget(), "~/gone.wav")
    with qtbot.waitSignal(jobs.failed, timeout=PATIENCE_MS) as failed:
        confirm(qtbot, dialog)
    assert "gone.wav does not exist" in failed.args[0]


def test_evaluate_runs_in_the_background_and_opens_the_report(
    qtbot, jobs, parent, demo, tmp_path, monkeypatch
):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    dialog = EvaluateDialog(jobs, parent)
    dialog.open()
    assert not dialog.confirm.isEnabled()
    dialog.experiment.setCurrentIndex(dialog.experiment.findData("pitch"))
    dialog.corpus.edit.insert(str(demo / "enroll"))
    dialog.out.edit.insert(str(tmp_path))
    dialog.trials.setValue(1)
    with qtbot.waitSignal(dialog.noted, timeout=PATIENCE_MS):
        confirm(qtbot, dialog)
        assert [job.label for job in jobs.shown] == ["Evaluating"]
    assert [url.toLocalFile() for url in opened] == [(tmp_path / "report.html").as_posix()]
    assert "Frames right" in (tmp_path / "report.html").read_text(encoding="utf-8")
