import numpy as np
import pytest

from twovox.dsp import Audio
from twovox.dsp.features.spectrogram import spectrogram


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_a_tone_shows_at_its_frequency_level_and_time(rate):
    time = np.arange(rate) / rate
    tone = 0.1 * np.sin(2 * np.pi * 1000 * time) * (time >= 0.5)
    levels, hertz = spectrogram(
        Audio(tone, rate, start=3.0), np.array([2.0, 3.45, 3.55, 4.0]), 0.03
    )
    assert hertz[levels[2].argmax()] == pytest.approx(1000, abs=10)
    assert levels[2].max() == pytest.approx(20 * np.log10(0.1 / np.sqrt(2)), abs=1)
    assert levels[3].max() == pytest.approx(levels[2].max() - 6, abs=1)
    assert levels[:2].max() < -120


def test_opposite_channels_do_not_cancel():
    noise = np.random.default_rng(0).normal(size=16_000)
    same, opposite = (
        spectrogram(Audio(np.column_stack([noise, sign * noise])), np.array([0.5]), 0.005)[0]
        for sign in (1, -1)
    )
    np.testing.assert_allclose(same, opposite, atol=1e-3)
