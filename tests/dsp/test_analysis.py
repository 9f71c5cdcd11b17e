"""The streaming analysis, as its users see it."""

import threading
from dataclasses import fields
from functools import cache

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from twovox import dsp
from twovox.dsp import RATE, Analyzer, Audio, Frames, PitchSettings, State, analyze, scenes
from twovox.dsp.features.spectrum import stokes

TRACKERS = ["auto", "paper"]


@cache
def demo(name):
    return soundfile.read(dsp.asset_path(f"demo/{name}.flac"), dtype="float32")[0]


def tone(hz, seconds=1.0, harmonics=12):
    time = np.arange(round(seconds * RATE)) / RATE
    orders = [k for k in range(1, harmonics + 1) if k * hz < RATE / 2]
    return (0.1 * sum(np.sin(2 * np.pi * k * hz * time) / k for k in orders)).astype("f4")


def agreement(a, b):
    """The share of frames with the same pitches, to within 1%."""
    a, b = np.sort(a.f0[: len(b)]), np.sort(b.f0[: len(a)])
    return np.isclose(a, b, rtol=0.01, equal_nan=True).all(axis=1).mean()


@pytest.mark.parametrize(
    ("tracker", "rate"), [("auto", 16_000), ("auto", 44_100), ("paper", 16_000)]
)
@settings(max_examples=6, deadline=None, derandomize=True)
@given(cuts=st.lists(st.integers(0, 16_000), max_size=30))
def test_any_block_size_gives_the_same_frames(tracker, rate, cuts):
    samples = soxr.resample(demo("scene")[5 * RATE : 6 * RATE], RATE, rate)
    whole = analyze(Audio(samples, rate), PitchSettings(tracker))
    analyzer = Analyzer(rate, 2, PitchSettings(tracker))
    parts = [analyzer.push(block) for block in np.split(samples, sorted(cuts))]
    streamed = Frames.join([*parts, analyzer.finish()])
    assert len(whole) == 100 and whole.voiced.any()
    for field in fields(Frames):
        np.testing.assert_array_equal(getattr(streamed, field.name), getattr(whole, field.name))


def test_provisional_frames_follow_the_final_ones_and_change_nothing():
    samples = demo("test/John")[: 2 * RATE, None]
    analyzer = Analyzer(RATE, 1, start=3.0)
    head = analyzer.push(samples[:RATE])
    guess = analyzer.provisional()
    assert head.first == 300 and guess.first == 300 + len(head)
    assert guess.times[-1] >= 3.93
    joined = Frames.join([head, analyzer.push(samples[RATE:]), analyzer.finish()])
    np.testing.assert_array_equal(joined.f0, analyze(Audio(samples)).f0)


@pytest.mark.parametrize("tracker", TRACKERS)
@pytest.mark.parametrize("gain", [1e-3, 3e4])
def test_gain_changes_nothing(tracker, gain):
    samples, chosen = demo("scene")[4 * RATE : 7 * RATE], PitchSettings(tracker)
    plain, scaled = (analyze(Audio(samples * g), chosen) for g in (1, gain))
    assert agreement(plain, scaled) > 0.99
    assert np.mean(plain.state == scaled.state) > 0.99


def with_holes(x):
    x = x.copy()
    x[[500, 9000, 20_000]] = [np.nan, np.inf, 3e38]
    return x


@pytest.mark.parametrize(
    "fault",
    [
        lambda x: np.c_[x, x],
        lambda x: np.c_[x, -x],
        lambda x: np.c_[0 * x, x],
        lambda x: np.c_[0 * x, 0 * x, 0 * x, 0 * x, x, 0 * x],
        lambda x: x + 0.3,
        with_holes,
    ],
    ids=["equal", "inverted", "dead", "one of many", "offset", "non-finite"],
)
def test_wiring_faults_give_the_clean_pitch(fault):
    samples = demo("test/Cori")
    frames = analyze(Audio(fault(samples)))
    assert agreement(frames, analyze(Audio(samples))) > 0.98
    assert np.isfinite(frames.mel).all()


@pytest.mark.parametrize("hz", [65.0, 100.0, 120.0, 173.3, 311.1, 487.0, 702.5])
@pytest.mark.parametrize("harmonics", [1, 12])
def test_a_steady_tone_is_measured_within_a_fifth_of_a_percent(hz, harmonics):
    frames = analyze(Audio(tone(hz, harmonics=harmonics)), PitchSettings(ceiling=800))[10:-10]
    assert (frames.state == State.USABLE).all()
    np.testing.assert_allclose(np.nanmax(frames.f0, axis=1), hz, rtol=0.002)


def test_the_paper_tracker_gives_whole_sample_periods():
    frames = analyze(Audio(tone(173.3)), PitchSettings("paper"))[10:-10]
    np.testing.assert_allclose(frames.f0[:, 0], RATE / 92)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_two_voices_at_once_give_both_pitches(tracker):
    voices = [demo(f"test/{name}")[: 4 * RATE] for name in ("John", "LJSpeech")]
    truth = np.sort(np.c_[tuple(np.fmax(*analyze(Audio(x)).f0.T) for x in voices)])
    frames = analyze(Audio(scenes.mix(*voices, 0)), PitchSettings(tracker))
    both = np.isfinite(truth).all(axis=1)
    assert np.isclose(np.sort(frames.f0), truth, rtol=0.1)[both].all(axis=1).mean() > 0.4


@pytest.mark.parametrize("tracker", TRACKERS)
def test_pitches_stay_within_the_chosen_range(tracker):
    f0 = analyze(Audio(demo("scene")[: 6 * RATE]), PitchSettings(tracker, 150, 250)).f0
    assert 150 <= np.nanmin(f0) < np.nanmax(f0) <= 250


@pytest.mark.parametrize("hz", [50, 60])
def test_mains_hum_is_not_a_voice(hz):
    assert analyze(Audio(tone(hz, 3))).voiced.mean() < 0.02


@pytest.mark.parametrize("kind", ["white", "factory", "engine"])
def test_machines_are_not_voices(kind):
    assert analyze(Audio(scenes.synthetic_noise(kind, 4))).voiced.mean() < 0.02


def test_a_whine_behind_a_talker_is_not_a_second_voice():
    speech = demo("test/John")
    frames = analyze(Audio(scenes.mix(speech, tone(330, 6, 5)[: len(speech)], 10)))[100:]
    assert np.mean(np.abs(frames.f0 - 330) < 5) < 0.02
    assert frames.voiced.mean() > 0.3


@pytest.mark.parametrize("length", [0, 1, 161, RATE])
def test_silence_of_any_length_is_silence(length):
    frames = analyze(Audio(np.zeros(length, "f4")))
    assert len(frames) == -(-length // 160)
    assert (frames.state == State.SILENCE).all()


def test_segments_tile_the_recording_with_all_four_states():
    segments = analyze(Audio(demo("scene"))).segments()
    assert {segment.state for segment in segments} == set(State)
    assert [s.end for s in segments[:-1]] == [s.start for s in segments[1:]]


def test_level_and_cochleagram_are_relative_to_full_scale():
    frames = analyze(Audio(tone(dsp.COCHLEAGRAM_CENTRES[30], harmonics=1)))
    assert frames.level[50] == pytest.approx(-23, abs=0.2)
    assert frames.cochleagram[50].argmax() == 30
    assert frames.cochleagram[50].max() == pytest.approx(-23, abs=0.2)


def test_frames_keep_each_microphones_own_spectrum():
    scene = demo("scene")[: 3 * RATE]
    frames = analyze(Audio(scene))
    power, vectors = stokes(frames.mel, frames.direction)
    error = np.log(power * (1 + vectors[..., 0]) + 1e-20) - analyze(Audio(scene[:, 0])).mel
    assert np.median(np.abs(error[frames.voiced])) < 0.03


@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_correlogram_at_the_cursor_supports_the_decoded_period(tracker):
    audio, chosen = Audio(demo("test/Cori")), PitchSettings(tracker)
    frames = analyze(audio, chosen)
    best = np.nanargmax(frames.confidence[:, 0] * frames.level.clip(-60) ** -2)
    view = dsp.correlogram_at(audio, frames.times[best], chosen)
    lag = round(RATE / frames.f0[best, 0])
    assert view.support[lag] > 0.7 and view.summary[lag] > 0.5
    assert view.peaks[:, lag - 2 : lag + 3].sum() > len(view.centres) / 5


@pytest.mark.parametrize(
    "wrong", [{"tracker": "yin"}, {"floor": 10}, {"floor": 300, "ceiling": 200}]
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(dsp.TwovoxError):
        PitchSettings(**wrong)


def test_cancelling_through_progress_stops_every_thread():
    class Cancelled(Exception):
        pass

    def progress(share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        analyze(Audio(demo("scene")), progress=progress)
    assert not [thread for thread in threading.enumerate() if "ahead" in thread.name]
