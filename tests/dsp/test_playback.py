"""Playing, through real PortAudio."""

import numpy as np
import pytest

from tests.virtual_sound import RATE, wait_until
from twovox.dsp import Audio
from twovox.dsp.realtime.devices import input_devices
from twovox.dsp.realtime.playback import Hum, Player

NOISE = np.random.default_rng(0).uniform(0.1, 0.5, (2 * RATE, 2)).astype(np.float32)
FADE = 90


def play(sound, *arguments):
    """Return what the loudspeaker gave, and the positions that were reported meanwhile."""
    heard, player, positions = sound.listen(), Player(), []
    player.play(*arguments)
    wait_until(lambda: positions.append(player.position) or positions[-1] is None)
    assert player.error is None
    samples = heard()
    return samples[np.abs(samples).max(axis=1) > 1e-4], np.array(positions[:-1])


def test_spans_play_back_to_back_to_their_very_end(sound):
    heard, positions = play(sound, Audio(NOISE, RATE, start=10), [(10.2, 10.5), (11.7, 99)])
    first, second = NOISE[int(0.2 * RATE) : RATE // 2], NOISE[int(1.7 * RATE) :]
    assert len(heard) == pytest.approx(len(first) + len(second), abs=4)
    np.testing.assert_allclose(heard[FADE - 1 :][:1000], first[FADE:][:1000], atol=1e-5)
    np.testing.assert_allclose(heard[-1000:-FADE], second[-1000:-FADE], atol=1e-5)
    assert (abs(positions - 10.35) < 0.151).any() and positions[-1] == 12
    assert ((abs(positions - 10.35) < 0.151) | (abs(positions - 11.85) < 0.151)).all()


def test_another_rate_and_a_lone_live_channel_are_heard_at_the_right_pitch(sound):
    samples = np.zeros((4000, 5), np.float32)
    samples[:, 3] = 0.5 * np.sin(2 * np.pi * 440 * np.arange(4000) / 8000)
    heard, _ = play(sound, Audio(samples, 8000))
    assert np.abs(np.fft.rfft(heard[:, 1], RATE)).argmax() == pytest.approx(440, abs=1)


def test_a_loop_repeats_until_it_is_stopped(sound):
    heard, player = sound.listen(), Player()
    player.play(Audio(NOISE, RATE), [(1.0, 1.1)], loop=True)
    wait_until(lambda: heard().any(axis=1).sum() > 0.45 * RATE)
    assert 1.0 <= player.position <= 1.1
    player.stop()
    assert player.position is None
    wait_until(lambda: not heard()[-RATE // 10 :].any())


@pytest.mark.parametrize(("fault", "words"), [("unplug", "not be played"), ("stall", "stopped")])
def test_a_failing_loudspeaker_is_reported(sound, fault, words):
    player = Player()
    player.play(Audio(NOISE, RATE), loop=True)
    wait_until(lambda: player.position)
    getattr(sound, fault)()
    wait_until(lambda: player.position is None)
    assert words in player.error


def test_a_loudspeaker_is_missed_and_then_found(sound):
    sound.unplug()
    input_devices(rescan=True)
    player = Player()
    player.play(Audio(NOISE, RATE))
    wait_until(lambda: player.position is None)
    assert "No loudspeaker" in player.error
    sound.plug_in()
    assert len(play(sound, Audio(NOISE[:4000], RATE))[0]) > 3990


def test_a_hum_follows_the_track_and_joins_without_clicks():
    hum = Hum(np.repeat([110.0, np.nan, 233.0], 100), start=5.0)
    for start, hertz in ((5, 110), (7, 233)):
        assert np.abs(np.fft.rfft(hum.between(start, start + 1).samples[:, 0])).argmax() == hertz
    assert not hum.between(6.01, 6.98).samples.any()
    edges = np.linspace(5, 8, 78)
    pieces = np.concatenate([piece.samples for piece in map(hum.between, edges, edges[1:])])
    np.testing.assert_allclose(pieces, hum.between(0, 99).samples, atol=1e-6)
    assert np.abs(np.diff(pieces[:, 0])).max() < 0.07
