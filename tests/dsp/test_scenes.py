import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twovox.dsp import scenes
from twovox.dsp.errors import AudioError


def hiss(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length).astype(np.float32)


def decibels(strong, weak):
    return 10 * np.log10(np.mean(strong**2) / np.mean(weak**2))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(-20, 20), st.integers(100, 900), st.integers(100, 900))
def test_the_ratio_counts_each_talker_over_their_own_length(tir, target_length, other_length):
    target = hiss(target_length)
    mixture = scenes.mix(target, 7 * hiss(other_length, 1), tir)
    assert len(mixture) == max(target_length, other_length)
    mixture[:target_length] -= target
    assert decibels(target, mixture[:other_length]) == pytest.approx(tir, abs=0.01)


def test_two_noises_share_the_stated_ratio_equally():
    speech, time = hiss(16000), np.arange(16000) / 16000
    noises = [np.sin(2 * np.pi * 100 * time), 50 * np.sin(2 * np.pi * 900 * time)]
    added = scenes.add_noise(speech, noises, 5) - speech
    spectrum = np.abs(np.fft.rfft(added))
    assert decibels(speech, added) == pytest.approx(5, abs=0.01)
    assert spectrum[100] == pytest.approx(spectrum[900], rel=1e-3)


def test_silence_cannot_be_mixed_at_a_ratio():
    with pytest.raises(AudioError, match="silent"):
        scenes.mix(hiss(100), np.zeros(100), 0)


def test_convolution_matches_the_direct_sum():
    signal, response = hiss(500), hiss((60, 2), 1)
    direct = np.stack([np.convolve(signal, taps)[:500] for taps in response.T], axis=1)
    np.testing.assert_allclose(scenes.convolve(signal, response), direct, atol=1e-4)


def test_a_short_noise_is_looped():
    looped = scenes.excerpt(np.arange(3), 7, np.random.default_rng(0))
    assert looped.tolist() == [0, 1, 2, 0, 1, 2, 0]


def test_a_source_on_the_right_reaches_that_microphone_first_and_louder():
    left, right = scenes.simulated_response(60).T
    assert 6 <= np.abs(left).argmax() - np.abs(right).argmax() <= 9
    assert decibels(right, left) > 6


def test_a_simulated_room_decays_at_its_reverberation_time():
    response = scenes.simulated_response(0, rt60=0.4)
    assert decibels(response[800:1600], response[4000:4800]) == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("kind", ["white", "pink", "factory", "engine"])
def test_synthetic_noise_follows_its_seed(kind):
    first, again, other = (scenes.synthetic_noise(kind, 0.5, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.5
    assert np.std(first) == pytest.approx(0.05, rel=0.05)
