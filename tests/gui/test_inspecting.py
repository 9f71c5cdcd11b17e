from collections import Counter

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QColor, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from twovox import dsp
from twovox.dsp.realtime.playback import Hum
from twovox.gui.dialogs.help import KeySheet
from twovox.gui.widgets import theme

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
PIXEL = 0.02
"""Seconds, when the whole scene is in view."""


def wheel(lane, at, notches, key):
    place, turn = QPointF(at), QPoint(0, 120 * notches)
    phase = Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        lane, QWheelEvent(place, place, QPoint(), turn, Qt.MouseButton.NoButton, key, phase, False)
    )


def test_the_mouse_selects_as_in_praat(user):
    lane = user.lanes["waveform"]
    user.drag(lane, 5, 2)
    assert user.view.selection == pytest.approx((2, 5), abs=PIXEL)
    user.click(lane, user.at(lane, 4.4), SHIFT)
    assert user.view.selection == pytest.approx((2, 4.4), abs=PIXEL)
    user.drag(user.lanes["pitch"], 2, 1)
    assert user.view.selection == pytest.approx((1, 4.4), abs=PIXEL)
    assert "% usable" in user.window.status.readout.text
    user.click(lane, user.at(lane, 8))
    assert user.view.selection is None and user.view.cursor == pytest.approx(8, abs=PIXEL)


def test_zooming_and_panning_by_wheel_keys_and_overview(user):
    lane, view = user.lanes["spectrum"], user.view
    at = user.at(lane, 9)
    wheel(lane, at, 6, CONTROL)
    assert view.width < 4 and lane.time_at(at.x()) == pytest.approx(9, abs=PIXEL)
    start = view.visible[0]
    wheel(lane, at, 2, Qt.KeyboardModifier.NoModifier)
    assert view.visible[0] == pytest.approx(start - view.width / 5)
    user.click(user.lanes.overview, user.at(user.lanes.overview, 3))
    assert np.mean(view.visible) == pytest.approx(3, abs=PIXEL)
    user.drag(lane, 2.5, 3.5)
    user.press("Ctrl+E")
    assert view.visible == pytest.approx(view.selection)
    user.press("Ctrl+F")
    assert view.visible == (0, view.length)


def test_the_keyboard_alone_reaches_segments_and_talkers(user):
    user.press("Right", "Right", "Shift+Right")
    assert user.view.selection == pytest.approx((0.24, 0.36))
    user.press("Down", "Down", "Alt+Right")
    john = user.document.identification.talkers[1]
    assert user.view.selection == john.segments[0]
    user.press("End", "Alt+Left")
    assert user.view.selection == john.segments[-1]


@pytest.mark.parametrize("picture", ["Cochleagram", "Narrowband"])
def test_a_tone_is_drawn_where_the_axes_say_it_is(launch, tmp_path, picture):
    time = np.arange(3 * 16_000) / 16_000
    soundfile.write(
        tmp_path / "tone.wav",
        0.3 * np.sin(2 * np.pi * 1500 * time) * np.exp(-(((time - 2) / 0.1) ** 2)),
        16_000,
    )
    user = launch()
    user.drop(tmp_path / "tone.wav")
    user.choose("View", picture)
    lane = user.lanes["spectrum"]
    lane.grab()
    user.wait()
    image = lane.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    light = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)[
        2:-2, 90 : image.width() - 20
    ]
    y, x = np.argwhere(light >= light.max() - 5).mean(axis=0) + np.array([2, 90])
    assert lane.time_at(x) == pytest.approx(2, abs=0.02)
    QTest.mouseMove(lane, QPoint(round(x), round(y)))
    assert lane.pointed_hertz == pytest.approx(1500, rel=0.05)


@pytest.mark.parametrize("dress", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_each_pitch_is_drawn_at_its_height_in_its_talkers_colour(user, dress):
    theme.apply(dress)
    frames, owners, lane = (
        user.document.frames,
        user.document.identification.owners,
        user.lanes["pitch"],
    )
    for switch in ("Logarithmic", "Fit the pitch", "Logarithmic"):
        user.choose("View", switch)
        image = lane.grab().toImage()
        for talker in (1, 2):
            rows, tracks = np.nonzero((owners == talker) & (frames.confidence > 0.9))
            points = zip(lane.xs(frames.times[rows]), lane.ys(frames.f0[rows, tracks]), strict=True)
            colours = Counter(image.pixelColor(int(x), int(y)).name() for x, y in points)
            assert colours[dress.talker(talker).name()] > 0.6 * len(rows) > 0


def test_the_cursor_shows_both_pitches_and_the_correlogram_that_explains_them(user):
    frames = user.document.frames
    both = np.convolve(np.nan_to_num(frames.confidence.min(axis=1)), np.ones(7), "same").argmax()
    user.click(user.lanes["waveform"], user.at(user.lanes["waveform"], frames.times[both]))
    panel = user.window.correlogram
    user.wait(lambda: panel.moment and panel.moment.time == user.view.cursor)
    found, readout = panel.moment.correlogram, user.window.status.readout.text
    voices = user.document.voices_at(user.view.cursor)
    assert len(voices) == 2
    for (hertz, _), name in zip(voices, ["Cori", "John"], strict=True):
        assert f"{name} {hertz:.1f} Hz" in readout
        assert (
            found.support[np.abs(found.lags * hertz - 1) < 0.05].max() > 0.3 * found.support.max()
        )


def test_statistics_follow_the_selection(user):
    cori, john = user.window.statistics.statistics
    assert cori.median_hz > 160 > john.median_hz
    user.drag(user.lanes["waveform"], 4, 5)
    (john,) = user.window.statistics.statistics
    assert john.label == "John" and 0.7 < john.seconds <= 1.05 and john.overlap_seconds == 0


class Loudspeaker:
    """Stands in for the player, which has its own tests through real PortAudio."""

    position = error = None

    def play(self, sound, spans, *, loop):
        self.sound, self.spans, self.loop, self.position = sound, list(spans), loop, spans[0][0]

    def stop(self):
        self.position = None


@pytest.fixture
def loudspeaker(monkeypatch):
    loudspeaker = Loudspeaker()
    monkeypatch.setattr("twovox.gui.control.playback.Player", lambda: loudspeaker)
    return loudspeaker


def test_playback_plays_what_was_asked_for(loudspeaker, user):
    cori, john = user.document.identification.talkers
    frames, talkers = user.document.frames, user.lanes["talkers"]
    user.drag(user.lanes["waveform"], 1, 6)
    user.press("L", "Space")
    assert loudspeaker.spans == [user.view.selection] and loudspeaker.loop
    user.press("Tab")
    assert loudspeaker.position is None

    user.press("Down", "Down", "T")
    assert loudspeaker.spans == list(dsp.spans.within(john.segments, [user.view.selection]))
    user.press("U")
    heard = dsp.spans.covers(loudspeaker.spans, frames.times)
    assert heard.sum() > 50 and (frames.state[heard] == dsp.State.USABLE).all()
    assert np.nanmedian(frames.f0[heard]) < 160
    user.press("H")
    assert isinstance(loudspeaker.sound, Hum)

    longest = max(cori.segments, key=np.ptp)
    user.click(talkers, user.at(talkers, np.mean(longest), user.row("Cori")))
    assert loudspeaker.spans == [longest] and loudspeaker.sound is user.document.audio


def test_the_view_and_the_correlogram_follow_playback_and_a_failure_is_told(loudspeaker, user):
    user.press("Ctrl+1", "Ctrl+1", "Space")
    loudspeaker.position = 9.0
    user.wait(lambda: getattr(user.window.correlogram.moment, "time", None) == 9.0)
    assert user.view.visible[0] < 9 < user.view.visible[1]
    loudspeaker.position, loudspeaker.error = None, "The loudspeaker stopped responding."
    user.wait(lambda: user.message == loudspeaker.error)
    assert user.view.playhead is None and user.view.cursor == 0


def test_every_key_does_one_thing_and_is_on_the_key_sheet(user):
    keys = Counter(
        key.toString() for action in user.window.findChildren(QAction) for key in action.shortcuts()
    )
    assert keys.most_common(1)[0][1] == 1
    user.press("F1")
    sections = user.window.findChild(KeySheet).sections
    listed = {
        key
        for section in sections.values()
        for text in section.values()
        for key in text.split(", ")
    }
    assert set(keys) <= listed


def test_the_window_fits_a_small_laptop(user):
    least = user.window.minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 680
    assert all(
        user.window.menus.toolbar.widgetForAction(action).isVisible()
        for action in user.window.menus.toolbar.actions()
    )


@pytest.mark.parametrize("dress", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks_for(dress):
    def luminance(colour):
        rgb = np.array(QColor(colour).getRgbF()[:3])
        return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ [
            0.2126,
            0.7152,
            0.0722,
        ]

    inks = (dress.text, dress.muted, dress.accent, dress.warning, dress.danger)
    pairs = [(ink, paper) for ink in inks for paper in (dress.window, dress.surface)]
    for pair in [*pairs, (dress.on_accent, dress.accent)]:
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_icons_follow_a_change_of_theme(qapp):
    theme.apply(theme.LIGHT)
    icon = theme.icon("square")
    theme.apply(theme.DARK)
    assert icon.pixmap(16).toImage().pixelColor(8, 8).name() == theme.DARK.text
