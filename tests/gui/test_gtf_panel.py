import numpy as np
import pytest

from twovox import dsp
from twovox.dsp import gtf_ica
from twovox.gui.panels.gtf_ica import GtfPanel
from twovox.gui.state.document import Document, Phase
from twovox.gui.state.roster import Roster
from twovox.gui.state.storage import AudioStore


@pytest.fixture
def audio(demo):
    return dsp.read_audio(demo / "test" / "Cori.flac")


@pytest.fixture
def document(qapp, audio):
    document, store = Document(), AudioStore(audio.rate, audio.channels)
    store.append(audio.samples)
    document.begin("Cori", store, Phase.LOADING, length=audio.duration)
    return document


@pytest.fixture
def roster(jobs, library):
    roster = Roster(jobs, library.path)
    roster.reload()
    return roster


@pytest.fixture
def panel(qtbot, jobs, document, roster):
    panel = GtfPanel(document, jobs, roster)
    qtbot.addWidget(panel)
    panel.resize(290, 280)
    panel.show()
    qtbot.waitUntil(lambda: jobs.idle, timeout=120_000)
    return panel


def until(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


def test_the_matrix_follows_the_cursor_then_the_selection(qtbot, panel, document, audio):
    document.view.point(1.5)
    until(qtbot, lambda: panel.here and "1.50" in panel.here.caption)
    np.testing.assert_allclose(panel.here.matrix, gtf_ica.matrix_at(audio, 1.5), atol=1e-3)
    at_cursor = panel.grab().toImage()

    document.view.select(1.0, 2.0)
    until(qtbot, lambda: " to " in panel.here.caption)
    expected = gtf_ica.mean_matrix(audio.between(1, 2))
    np.testing.assert_allclose(panel.here.matrix, expected, atol=1e-3)
    assert panel.grab().toImage() != at_cursor
    assert "mono" in panel.keys.text


def test_the_speaker_who_talks_correlates_best(qtbot, panel, document):
    document.view.select(0, 3.5)
    until(qtbot, lambda: panel.here and " to " in panel.here.caption)
    shown = {}
    for name in ("Cori", "John"):
        panel.set_speaker(name)
        until(qtbot, lambda: panel.average)
        shown[panel.average.caption] = float(panel.keys.text.rpartition("r = ")[2])
    assert shown["Cori"] > shown["John"]


def test_a_removed_speaker_and_a_closed_recording_leave_the_panel(qtbot, panel, document, roster):
    panel.set_speaker("John")
    document.view.point(1.5)
    until(qtbot, lambda: panel.average and panel.here)
    roster.library.remove("John")
    roster.reload()
    document.close()
    until(qtbot, lambda: panel.average is None)
    assert panel.here is None


def test_a_hidden_panel_does_no_work(qtbot, jobs, panel, document):
    panel.hide()
    before = panel.here
    document.view.point(2.0)
    qtbot.wait(150)
    assert jobs.idle and panel.here is before
